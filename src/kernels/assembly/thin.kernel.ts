import { Rows } from "./rows";
import { Doubles, Integers } from "./span";
import { Lanes } from "./twofold";

/** Entries picked from a dense matrix, at most `room` a row. A band's rows follow each other from `first · room`. */
@unmanaged
export class MoveList {
  room!: i32;
  columns!: Integers;
  kept!: Doubles;
  /** For each row; -1 if it had too many, and then its band stopped. */
  counts!: Integers;
}

/** Picks the entries that are at least `share` of the largest in their row, which has four columns or more. */
export function findStrong(_band: i32, first: i32, last: i32, rows: Rows, list: MoveList, share: f64): void {
  const size = rows.size;
  for (let row = first, next = first * list.room; row < last; row++) {
    const values = rows.values.from(row * size);
    const least = share * largestOf(values, size);
    const start = next;
    list.counts[row] = -1;
    for (let at = 0; at < size && least > 0; at += 4) {
      // Most entries are weak, and are passed over four at a time.
      const four = values.from(min(at, size - 4));
      if (!v128.any_true(f64x2.ge(f64x2.pmax(four.lanes(0), four.lanes(2)), f64x2.splat(least)))) continue;
      for (let column = at, end = min(at + 4, size); column < end; column++) {
        if (values[column] < least) continue;
        if (next - start === list.room) return;
        next = put(list, next, column, values[column]);
      }
    }
    list.counts[row] = next - start;
  }
}

/** Picks the moves within each cluster, and sums the others by cluster, at its first member. Clusters rise by that one. */
export function lumpCrossings(
  _band: i32,
  first: i32,
  last: i32,
  rows: Rows,
  list: MoveList,
  clusters: i32,
  starts: Integers,
  members: Integers,
  clusterOf: Integers,
): void {
  for (let row = first, next = first * list.room; row < last; row++) {
    const values = rows.values.from(row * rows.size);
    const own = clusterOf[row];
    const start = next;
    for (let cluster = 0, member = starts[own]; cluster <= clusters; cluster++) {
      const leader = cluster < clusters ? members[starts[cluster]] : rows.size;
      for (; member < starts[own + 1] && members[member] < leader; member++)
        next = put(list, next, members[member], values[members[member]]);
      if (cluster === own || cluster === clusters) continue;
      let sum: f64 = 0;
      for (let at = starts[cluster], end = starts[cluster + 1]; at < end; at++) sum += values[members[at]];
      next = put(list, next, leader, sum);
    }
    list.counts[row] = next - start;
  }
}

function put(list: MoveList, next: i32, column: i32, value: f64): i32 {
  list.columns[next] = column;
  list.kept[next] = value;
  return next + <i32>(value > 0);
}

function largestOf(values: Doubles, count: i32): f64 {
  let even = values.lanes(count - 4);
  let odd = values.lanes(count - 2);
  for (let at = 0; at + 4 <= count; at += 4) {
    even = f64x2.pmax(even, values.lanes(at));
    odd = f64x2.pmax(odd, values.lanes(at + 2));
  }
  return Lanes.largest(f64x2.pmax(even, odd));
}
