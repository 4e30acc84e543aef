import { Doubles } from "./span";
import { Lanes } from "./twofold";

/** Writes the band's smallest magnitude above 0, and its largest, which is infinite if there is a NaN. */
export function findRange(band: i32, first: i32, last: i32, values: Doubles, ranges: Doubles): void {
  const zero = f64x2.splat(0);
  const infinite = f64x2.splat(Infinity);
  let smallest = infinite;
  let largest = zero;
  for (let at = first; at < last; at += 2) {
    const size = f64x2.abs(at + 1 < last ? values.lanes(at) : v128.load64_zero(values.address(at)));
    smallest = f64x2.pmin(smallest, v128.or(size, v128.and(infinite, f64x2.eq(size, zero))));
    largest = f64x2.pmax(largest, f64x2.pmin(infinite, size));
  }
  ranges[2 * band] = min(Lanes.first(smallest), Lanes.second(smallest));
  ranges[2 * band + 1] = max(Lanes.first(largest), Lanes.second(largest));
}

/** `y = a x + b y`. With `b` at 0, whatever `y` held is ignored. */
export function blend(_band: i32, first: i32, last: i32, y: Doubles, a: f64, x: Doubles, b: f64): void {
  let at = first;
  for (; at + 1 < last; at += 2) {
    const part = f64x2.mul(f64x2.splat(a), x.lanes(at));
    y.setLanes(at, b === 0 ? part : f64x2.add(part, f64x2.mul(f64x2.splat(b), y.lanes(at))));
  }
  if (at < last) y[at] = b === 0 ? a * x[at] : a * x[at] + b * y[at];
}

/** `y = x · factors`, entry by entry, or with `inverse` the quotient. Where `x` is 0, so is `y`. */
export function scaleEach(
  _band: i32,
  first: i32,
  last: i32,
  y: Doubles,
  x: Doubles,
  factors: Doubles,
  inverse: bool,
): void {
  for (let at = first; at < last; at += 2) {
    const both = x.lanes(at);
    const scaled = inverse ? f64x2.div(both, factors.lanes(at)) : f64x2.mul(both, factors.lanes(at));
    const result = v128.and(scaled, f64x2.ne(both, f64x2.splat(0)));
    if (at + 1 < last) y.setLanes(at, result);
    else y[at] = Lanes.first(result);
  }
}

export function dropNegatives(_band: i32, first: i32, last: i32, y: Doubles): void {
  for (let at = first; at < last; at++) if (y[at] < 0) y[at] = 0;
}

export function fillOnes(_band: i32, first: i32, last: i32, y: Doubles): void {
  for (let at = first; at < last; at++) y[at] = 1;
}
