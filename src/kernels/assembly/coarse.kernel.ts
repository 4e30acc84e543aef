import { Doubles, Integers } from "./span";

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
