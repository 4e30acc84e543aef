import { Rows } from "./rows";
import { Doubles } from "./span";
import { Lanes } from "./twofold";

// Two vectors with their entries side by side. A sparse product spends its time on fetching, so it does both at once.

export function joinPairs(_band: i32, first: i32, last: i32, pairs: Doubles, one: Doubles, other: Doubles): void {
  for (let at = first; at < last; at++) pairs.setLanes(2 * at, Lanes.of(one[at], other[at]));
}

export function splitPairs(_band: i32, first: i32, last: i32, one: Doubles, other: Doubles, pairs: Doubles): void {
  for (let at = first; at < last; at++) {
    one[at] = pairs[2 * at];
    other[at] = pairs[2 * at + 1];
  }
}

/** `y = W x + diagonal · x`, for both vectors. The band's edges may come in either order. */
export function multiplyPairs(
  _band: i32,
  first: i32,
  last: i32,
  y: Doubles,
  rows: Rows,
  diagonal: Doubles,
  x: Doubles,
): void {
  const starts = rows.starts;
  const indices = rows.indices;
  const values = rows.values;
  for (let row = min(first, last), stop = max(first, last); row < stop; row++) {
    let sums = f64x2.mul(f64x2.splat(diagonal[row]), x.lanes(2 * row));
    let at = starts[row];
    const end = starts[row + 1];
    for (; at + 1 < end; at += 2) {
      const former = f64x2.mul(v128.load64_splat(values.address(at)), x.lanes(2 * indices[at]));
      const latter = f64x2.mul(
        v128.load64_splat(values.address(at), 8),
        x.lanes(2 * load<i32>(indices.address(at), 4)),
      );
      sums = f64x2.add(sums, f64x2.add(former, latter));
    }
    if (at < end) sums = f64x2.add(sums, f64x2.mul(v128.load64_splat(values.address(at)), x.lanes(2 * indices[at])));
    y.setLanes(2 * row, sums);
  }
}

/** Reads one entry of each cache line, in order. The sum is kept only so that the reading is. */
export function touchLines(band: i32, first: i32, last: i32, sums: Doubles, x: Doubles): void {
  let sum: f64 = 0;
  for (let at = first; at < last; at += 8) sum += x[at];
  sums[band] = sum;
}
