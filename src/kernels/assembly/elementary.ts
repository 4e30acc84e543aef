import { Doubles } from "./span";
import { Lanes } from "./twofold";

// The exponential and the logarithm of both lanes, to about a unit in the last place. The compiler's own versions
// bring static tables; here the caller lends one, which `elementaryTable` fills.

/** After these constants, each in both lanes, the table holds `2^(k / 256)`, less `k` at bit 44. */
const SCALE: i32 = 0;
const ROUNDER: i32 = 2;
const TERMS: i32 = 4;
const LEAST: i32 = 12;
const POWERS: i32 = 14;

export class Elementary {
  /**
   * Overwrites `count` entries, at most 0, with their exponentials. Where that would be below 2^-960 the entry stays,
   * and shows by being negative, so that nothing is lost. Tang (1989): `x = (k + r) ln 2 / 256`, and a polynomial in
   * `r`. The error is that of one rounding of `x`.
   */
  @inline
  static raise(values: Doubles, count: i32, table: Doubles): void {
    const scale = table.lanes(SCALE);
    const rounder = table.lanes(ROUNDER);
    const linear = table.lanes(TERMS);
    const quadratic = table.lanes(TERMS + 2);
    const cubic = table.lanes(TERMS + 4);
    const quartic = table.lanes(TERMS + 6);
    for (let at = values.address(0), end = values.address(count); at < end; at += 16) {
      const x = v128.load(at);
      v128.store(at, Elementary.one(x, table, scale, rounder, linear, quadratic, cubic, quartic));
    }
  }

  @inline
  static one(x: v128, table: Doubles, scale: v128, rounder: v128, a: v128, b: v128, c: v128, d: v128): v128 {
    const scaled = f64x2.mul(x, scale);
    const rounded = f64x2.add(scaled, rounder);
    const r = f64x2.sub(scaled, f64x2.sub(rounded, rounder));
    const first = v128.load64_zero(table.address(i8x16.extract_lane_u(rounded, 0)), POWERS * 8);
    const both = v128.load64_lane(table.address(i8x16.extract_lane_u(rounded, 8)), first, 1, POWERS * 8);
    const power = i64x2.add(both, i64x2.shl(rounded, 44));
    const upper = f64x2.mul(f64x2.mul(r, r), f64x2.add(c, f64x2.mul(r, d)));
    const rest = f64x2.add(f64x2.add(a, f64x2.mul(r, b)), upper);
    const value = f64x2.add(power, f64x2.mul(f64x2.mul(power, r), rest));
    return v128.bitselect(x, value, f64x2.lt(x, table.lanes(LEAST)));
  }

  /** `raise` for one pair. */
  @inline
  static expOrSame(x: v128, table: Doubles): v128 {
    const terms = table.from(TERMS);
    return Elementary.one(
      x,
      table,
      table.lanes(SCALE),
      table.lanes(ROUNDER),
      terms.lanes(0),
      terms.lanes(2),
      terms.lanes(4),
      terms.lanes(6),
    );
  }

  /** `exp(x)` for `x` up to 0, and 0 where that is below 2^-960. */
  @inline
  static exp(x: v128, table: Doubles): v128 {
    return f64x2.pmax(Elementary.expOrSame(x, table), f64x2.splat(0));
  }
}

export function exponential(x: f64, table: Doubles): f64 {
  return Lanes.first(Elementary.exp(f64x2.splat(x), table));
}

/** Of a finite number above 0: `m 2^e` with `m` near 1, and the series of `2 artanh((m - 1) / (m + 1))`. */
export function logarithm(x: f64): f64 {
  const isSubnormal = x < 1e-300;
  const bits = reinterpret<i64>(isSubnormal ? x * 4294967296.0 * 4294967296.0 : x);
  const exponent = (bits - reinterpret<i64>(Math.SQRT1_2)) >> 52;
  const m = reinterpret<f64>(bits - (exponent << 52));
  const s = (m - 1) / (m + 1);
  const z = s * s;
  const w = z * z;
  const even = 1.0 / 3 + w * (1.0 / 7 + w * (1.0 / 11 + w * (1.0 / 15 + w * (1.0 / 19))));
  const odd = 1.0 / 5 + w * (1.0 / 9 + w * (1.0 / 13 + w * (1.0 / 17 + w * (1.0 / 21))));
  return <f64>(<i32>exponent - (isSubnormal ? 64 : 0)) * Math.LN2 + 2 * (s + s * (z * even + w * odd));
}
