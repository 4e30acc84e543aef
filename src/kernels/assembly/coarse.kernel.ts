import { Rows } from "./rows";
import { Doubles, Integers } from "./span";
import { Lanes } from "./twofold";

/** `coarse[g]` is the sum of `weights · fine` over group `g`. */
export function sumGroups(
  _band: i32,
  first: i32,
  last: i32,
  coarse: Doubles,
  fine: Doubles,
  weights: Doubles,
  starts: Integers,
  members: Integers,
): void {
  for (let group = first; group < last; group++) {
    let sum: f64 = 0;
    for (let at = starts[group]; at < starts[group + 1]; at++) sum += weights[members[at]] * fine[members[at]];
    coarse[group] = sum;
  }
}

/** Adds each group's value, times `weights`, to its members. */
export function spreadGroups(
  _band: i32,
  first: i32,
  last: i32,
  fine: Doubles,
  coarse: Doubles,
  weights: Doubles,
  groupOf: Integers,
): void {
  for (let at = first; at < last; at++) if (groupOf[at] >= 0) fine[at] += weights[at] * coarse[groupOf[at]];
}

/**
 * Lists the columns of a dense matrix whose entries are at least `share` of the largest in their row, `room`
 * places a row. `counts` goes on past `room`.
 */
export function findStrong(
  _band: i32,
  first: i32,
  last: i32,
  rows: Rows,
  share: f64,
  room: i32,
  columns: Integers,
  counts: Integers,
): void {
  const size = rows.size;
  for (let row = first; row < last; row++) {
    const values = rows.values.from(row * size);
    let largest = f64x2.splat(values[size - 1]);
    for (let at = 0; at + 1 < size; at += 2) largest = f64x2.pmax(largest, values.lanes(at));
    const least = share * max(Lanes.first(largest), Lanes.second(largest));
    let count = 0;
    for (let at = 0; at < size && least > 0; at++) {
      // Most entries are weak, and are passed over four at a time.
      while (
        at + 4 < size &&
        !v128.any_true(f64x2.ge(f64x2.pmax(values.lanes(at), values.lanes(at + 2)), f64x2.splat(least)))
      )
        at += 4;
      if (values[at] < least) continue;
      if (count < room) columns[row * room + count] = at;
      count++;
    }
    counts[row] = count;
  }
}
