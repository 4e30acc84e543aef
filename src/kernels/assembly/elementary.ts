import { Doubles } from "./span";
import { Lanes } from "./twofold";

// The exponential and the logarithm of both lanes, to about a unit in the last place. The compiler's own versions
// bring static tables; here the caller lends one, which `elementaryTable` fills.

/** After these constants, each in both lanes, the table holds `2^(k / 256)`. */
const SCALE: i32 = 0;
const ROUNDER: i32 = 2;
const HIGH: i32 = 4;
const LOW: i32 = 6;
const HALF: i32 = 8;
const SIXTH: i32 = 10;
const QUARTIC: i32 = 12;
const LEAST: i32 = 14;
const POWERS: i32 = 16;

export class Elementary {
  /**
   * `exp(x)` for `x` up to 0. Where that would be below 2^-960 it gives `x` itself, which is negative, so that no
   * information is lost. Tang (1989): `x = k ln 2 / 256 + r`, and a polynomial in `r`.
   */
  @inline
  static expOrSame(x: v128, table: Doubles): v128 {
    const rounded = f64x2.add(f64x2.mul(x, table.lanes(SCALE)), table.lanes(ROUNDER));
    const k = f64x2.sub(rounded, table.lanes(ROUNDER));
    const r = f64x2.sub(f64x2.sub(x, f64x2.mul(k, table.lanes(HIGH))), f64x2.mul(k, table.lanes(LOW)));
    const first = v128.load64_zero(table.address(i8x16.extract_lane_u(rounded, 0)), POWERS * 8);
    const power = v128.load64_lane(table.address(i8x16.extract_lane_u(rounded, 8)), first, 1, POWERS * 8);
    const square = f64x2.mul(r, r);
    const lower = f64x2.add(table.lanes(HALF), f64x2.mul(r, table.lanes(SIXTH)));
    const rest = f64x2.add(r, f64x2.mul(square, f64x2.add(lower, f64x2.mul(square, table.lanes(QUARTIC)))));
    const value = i64x2.add(f64x2.add(power, f64x2.mul(power, rest)), i64x2.shl(i64x2.shr_u(rounded, 8), 52));
    return v128.bitselect(x, value, f64x2.lt(x, table.lanes(LEAST)));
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
