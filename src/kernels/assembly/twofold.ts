import { Doubles } from "./span";

export const ROUNDOFF: f64 = reinterpret<f64>((<i64>(1023 - 53)) << 52);
export const TINY: f64 = reinterpret<f64>((<i64>1) << 52);
/** Splits a double into two halves whose products are exact (Dekker 1971): 2^27 + 1. */
const SPLITTER: f64 = 134217729;

/** What rounding drops from a sum or a product, exactly, in both lanes. */
export class Lost {
  /** Knuth's TwoSum. */
  @inline
  static inSum(a: v128, b: v128, sum: v128): v128 {
    const taken = f64x2.sub(sum, a);
    return f64x2.add(f64x2.sub(a, f64x2.sub(sum, taken)), f64x2.sub(b, taken));
  }

  /** Dekker's TwoProduct, since WebAssembly has no fused multiply-add. */
  @inline
  static inProduct(a: v128, b: v128, product: v128): v128 {
    const aHigh = Lost.upperHalf(a);
    const bHigh = Lost.upperHalf(b);
    const aLow = f64x2.sub(a, aHigh);
    const bLow = f64x2.sub(b, bHigh);
    const leading = f64x2.add(f64x2.sub(f64x2.mul(aHigh, bHigh), product), f64x2.mul(aHigh, bLow));
    return f64x2.add(f64x2.add(leading, f64x2.mul(aLow, bHigh)), f64x2.mul(aLow, bLow));
  }

  @inline
  static upperHalf(a: v128): v128 {
    const scaled = f64x2.mul(a, f64x2.splat(SPLITTER));
    return f64x2.sub(scaled, f64x2.sub(scaled, a));
  }
}

export class Lanes {
  @inline
  static of(first: f64, second: f64): v128 {
    return f64x2.replace_lane(f64x2.splat(first), 1, second);
  }

  @inline
  static first(pair: v128): f64 {
    return f64x2.extract_lane(pair, 0);
  }

  @inline
  static second(pair: v128): f64 {
    return f64x2.extract_lane(pair, 1);
  }

  @inline
  static swapped(pair: v128): v128 {
    return f64x2.shuffle(pair, pair, 1, 0);
  }

  @inline
  static largest(pair: v128): f64 {
    return Lanes.first(f64x2.pmax(pair, Lanes.swapped(pair)));
  }

  @inline
  static total(pair: v128): f64 {
    return Lanes.first(pair) + Lanes.second(pair);
  }
}

/** Adds a term to a twofold number: a leading part, and in the second lane what that lacks. */
export function addToTwofold(twofold: v128, term: f64): v128 {
  const before = Lanes.first(twofold);
  const sum = before + term;
  const taken = sum - before;
  return Lanes.of(sum, Lanes.second(twofold) + (before - (sum - taken) + (term - taken)));
}

/** Two lanes of running sums and of their losses, as one twofold number. */
export function joinLanes(sum: v128, lost: v128): v128 {
  return addToTwofold(Lanes.of(Lanes.first(sum), Lanes.total(lost)), Lanes.second(sum));
}

/** The sum of `count` values, as a twofold number (Ogita, Rump and Oishi 2005). */
export function twofoldSum(values: Doubles, count: i32): v128 {
  let sum = f64x2.splat(0);
  let lost = f64x2.splat(0);
  for (let at = 0; at < count; at += 2) {
    const term = at + 1 < count ? values.lanes(at) : v128.load64_zero(values.address(at));
    const next = f64x2.add(sum, term);
    lost = f64x2.add(lost, Lost.inSum(sum, term, next));
    sum = next;
  }
  return joinLanes(sum, lost);
}
