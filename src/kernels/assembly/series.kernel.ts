import { Doubles } from "./span";
import { Lanes } from "./twofold";

/**
 * One term of a series of vectors with a short recurrence: `next = scale · moved + keep · next`, and
 * `total += weight · next`. Writes the band's share of the 1-norm of `next`. The vectors have an even length.
 */
export function addSeriesTerm(
  band: i32,
  first: i32,
  last: i32,
  norms: Doubles,
  total: Doubles,
  weight: f64,
  next: Doubles,
  keep: f64,
  moved: Doubles,
  scale: f64,
): void {
  const weights = f64x2.splat(weight);
  const keeps = f64x2.splat(keep);
  const scales = f64x2.splat(scale);
  let norm = f64x2.splat(0);
  for (let at = first; at < last; at += 2) {
    const term = f64x2.add(f64x2.mul(scales, moved.lanes(at)), f64x2.mul(keeps, next.lanes(at)));
    next.setLanes(at, term);
    total.setLanes(at, f64x2.add(total.lanes(at), f64x2.mul(weights, term)));
    norm = f64x2.add(norm, f64x2.abs(term));
  }
  norms[band] = Lanes.total(norm);
}

/** `y = max(x, 0)`. The vectors have an even length. */
export function keepPositive(_band: i32, first: i32, last: i32, y: Doubles, x: Doubles): void {
  for (let at = first; at < last; at += 2) y.setLanes(at, f64x2.pmax(f64x2.splat(0), x.lanes(at)));
}
