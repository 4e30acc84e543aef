import { Decisions } from "./bellman.kernel";
import { Doubles, Integers } from "./span";
import { Lanes } from "./twofold";

/**
 * The equations `x = b + W x` of one policy, with self-loops divided out. A band's rows lie together, where its
 * outcomes start in the process. A state outside the band has `size` added to its index, so that a sweep over a
 * vector reads it from the vector that follows, which no band changes.
 */
@unmanaged
export class PolicyRows {
  size!: i32;
  lengths!: Integers;
  indices!: Integers;
  weights!: Doubles;
}

/** Copies the rows of `policy`, and writes as `source` what is left of each equation at `v`. */
export function gatherPolicy(
  _band: i32,
  first: i32,
  last: i32,
  rows: PolicyRows,
  process: Decisions,
  rewards: Doubles,
  discount: f64,
  v: Doubles,
  policy: Integers,
  source: Doubles,
): void {
  const indices = rows.indices;
  const weights = rows.weights;
  const nexts = process.indices;
  const chances = process.chances;
  let filled = process.starts[process.choiceStarts[first]];
  for (let state = first; state < last; state++) {
    const choice = policy[state];
    const begin = filled;
    let left: f64 = 0;
    if (choice >= 0) {
      const here = v[state];
      let leaving: f64 = 0;
      let sum: f64 = 0;
      for (let at = process.starts[choice], end = process.starts[choice + 1]; at < end; at++) {
        const next = nexts[at];
        if (next === state) continue;
        indices[filled] = <u32>(next - first) < <u32>(last - first) ? next : next + rows.size;
        weights[filled++] = chances[at];
        leaving += chances[at];
        sum += chances[at] * (v[next] - here);
      }
      const time = 1 / (1 - discount + discount * leaving);
      for (let at = begin; at < filled; at++) weights[at] *= discount * time;
      left = (rewards[choice] + discount * sum - (1 - discount) * here) * time;
    }
    rows.lengths[state] = filled - begin;
    source[state] = left;
  }
}

/**
 * Sweeps the band forward and back by Gauss-Seidel. `y` is followed in memory by `x`, the vector to start from.
 * With `sourced`, `y` becomes the result for `other` as `b`. Otherwise `b` is 0, `y` becomes `x` less the result, and
 * the band reports the inner products of that with `other` and with itself.
 */
export function sweepPolicy(
  band: i32,
  first: i32,
  last: i32,
  rows: PolicyRows,
  process: Decisions,
  y: Doubles,
  other: Doubles,
  sourced: bool,
  reports: Doubles,
): void {
  const lengths = rows.lengths;
  const indices = rows.indices;
  const weights = rows.weights;
  const x = y.from(rows.size);
  memory.copy(y.address(first), x.address(first), <usize>(last - first) * 8);
  let at = process.starts[process.choiceStarts[first]];
  for (let state = first; state < last; state++) {
    const length = lengths[state];
    y[state] = Row.sum(indices.from(at), weights.from(at), length, y, sourced ? other[state] : 0);
    at += length;
  }
  for (let state = last - 1; state >= first; state--) {
    const length = lengths[state];
    at -= length;
    y[state] = Row.sum(indices.from(at), weights.from(at), length, y, sourced ? other[state] : 0);
  }
  if (sourced) return;
  let across: f64 = 0;
  let square: f64 = 0;
  for (let state = first; state < last; state++) {
    const change = x[state] - y[state];
    y[state] = change;
    across += change * other[state];
    square += change * change;
  }
  reports[2 * band] = across;
  reports[2 * band + 1] = square;
}

class Row {
  /** Four terms at a time shorten the wait for the value that the row before has just written. */
  @inline
  static sum(indices: Integers, weights: Doubles, length: i32, y: Doubles, start: f64): f64 {
    let at = 0;
    for (; at + 4 <= length; at += 4) {
      const near = weights[at] * y[indices[at]] + weights[at + 1] * y[indices[at + 1]];
      start += near + (weights[at + 2] * y[indices[at + 2]] + weights[at + 3] * y[indices[at + 3]]);
    }
    for (; at < length; at++) start += weights[at] * y[indices[at]];
    return start;
  }
}

/** `y = x + a u + b w`, any of which may be `y`. The band reports the inner products of `y` with `other` and itself. */
export function combineThree(
  band: i32,
  first: i32,
  last: i32,
  y: Doubles,
  x: Doubles,
  a: f64,
  u: Doubles,
  b: f64,
  w: Doubles,
  other: Doubles,
  reports: Doubles,
): void {
  let across = f64x2.splat(0);
  let square = f64x2.splat(0);
  for (let at = first; at < last; at += 2) {
    let sum = f64x2.add(f64x2.mul(f64x2.splat(a), u.lanes(at)), f64x2.mul(f64x2.splat(b), w.lanes(at)));
    sum = f64x2.add(x.lanes(at), sum);
    let against = other.lanes(at);
    if (at + 1 < last) y.setLanes(at, sum);
    else {
      y[at] = Lanes.first(sum);
      sum = f64x2.replace_lane(sum, 1, 0);
      against = f64x2.replace_lane(against, 1, 0);
    }
    across = f64x2.add(across, f64x2.mul(sum, against));
    square = f64x2.add(square, f64x2.mul(sum, sum));
  }
  reports[2 * band] = Lanes.total(across);
  reports[2 * band + 1] = Lanes.total(square);
}
