import { Doubles } from "./span";
import { Lanes } from "./twofold";

/** The total-variation distance of each row of a table from `target`. */
export function distancesOfRows(
  _band: i32,
  first: i32,
  last: i32,
  distances: Doubles,
  table: Doubles,
  stride: i32,
  target: Doubles,
  size: i32,
): void {
  for (let row = first; row < last; row++) distances[row] = variation(table.from(row * stride), target, size);
}

/** The band's share of the total-variation distance of `x` from `target`. */
export function distanceOfVector(band: i32, first: i32, last: i32, shares: Doubles, x: Doubles, target: Doubles): void {
  shares[band] = variation(x.from(first), target.from(first), last - first);
}

function variation(x: Doubles, y: Doubles, count: i32): f64 {
  let sums = f64x2.splat(0);
  for (let at = 0; at + 1 < count; at += 2) sums = f64x2.add(sums, f64x2.abs(f64x2.sub(x.lanes(at), y.lanes(at))));
  return (Lanes.total(sums) + (count & 1 ? abs(x[count - 1] - y[count - 1]) : 0)) / 2;
}
