import { Rows } from "./rows";
import { Doubles, fetchEntries, Integers, readThrough } from "./span";
import { Thread } from "./thread";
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

/** A longer vector would not stay in the cache. */
const LONGEST_FETCHED: i32 = 2 ** 20;
/** Rows whose entries are fetched together. */
const RUN: i32 = 1024;

/**
 * `y = W x + diagonal · x`, for both vectors. The band's edges may come in either order.
 * `fetched` tells for each thread the last `step` whose `x` it has read.
 */
export function multiplyPairs(
  _band: i32,
  first: i32,
  last: i32,
  y: Doubles,
  rows: Rows,
  diagonal: Doubles,
  x: Doubles,
  fetched: Integers,
  step: i32,
): void {
  // Other cores wrote most of `x`, and fetching it in order is far quicker than at random.
  if (fetched[Thread.index] !== step && rows.size <= LONGEST_FETCHED) {
    fetched[Thread.index] = step;
    readThrough(x.address(0), 16 * rows.size);
  }
  for (let row = min(first, last), stop = max(first, last); row < stop; row += RUN)
    multiplyRun(y, rows, diagonal, x, row, min(row + RUN, stop));
}

function multiplyRun(y: Doubles, rows: Rows, diagonal: Doubles, x: Doubles, first: i32, last: i32): void {
  const starts = rows.starts;
  const indices = rows.indices;
  const values = rows.values;
  fetchEntries(indices.address(starts[first]), values.address(starts[first]), starts[last] - starts[first]);
  for (let row = first; row < last; row++) {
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
