import { Decisions } from "./bellman.kernel";
import { Doubles, Integers } from "./span";
import { Lanes } from "./twofold";

/**
 * One side of the diagonal of a policy's moves. A band's rows lie together, where its outcomes start in the process.
 * The move to the adjacent state is kept apart, so that a sweep need not wait to read what it has just written.
 */
@unmanaged
export class Triangle {
  ends!: Integers;
  indices!: Integers;
  weights!: Doubles;
  adjacent!: Doubles;
}

/**
 * A policy's equations, each divided by its pivot in an incomplete elimination that changes only the diagonal:
 * `(diagonal - L - U - C) x = b`. `C` holds the moves between bands. They lie in `lower`, negated and with `size` added
 * to their indices, so that a forward sweep reads them from the vector that follows its own.
 */
@unmanaged
export class PolicyRows {
  size!: i32;
  lower!: Triangle;
  upper!: Triangle;
  diagonal!: Doubles;
}

/** A longer row is not searched for a move back. */
const LONGEST_SEARCHED = 8;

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
  const lowIndices = rows.lower.indices;
  const lowWeights = rows.lower.weights;
  const highIndices = rows.upper.indices;
  const highWeights = rows.upper.weights;
  const highEnds = rows.upper.ends;
  const nexts = process.indices;
  const chances = process.chances;
  const base = process.starts[process.choiceStarts[first]];
  let low = base;
  let high = base;
  let returning: f64 = 0;
  for (let state = first; state < last; state++) {
    const choice = policy[state];
    const here = v[state];
    const lowStart = low;
    const highStart = high;
    let leaving: f64 = 0;
    let sum: f64 = 0;
    let before: f64 = 0;
    let after: f64 = 0;
    let returned: f64 = 0;
    for (let at = process.starts[max(choice, 0)], end = choice < 0 ? 0 : process.starts[choice + 1]; at < end; at++) {
      const next = nexts[at];
      const chance = chances[at];
      if (next === state) continue;
      leaving += chance;
      sum += chance * (v[next] - here);
      if (<u32>(next - first) >= <u32>(last - first)) {
        lowIndices[low] = next + rows.size;
        lowWeights[low++] = -chance;
      } else if (next === state - 1) before += chance;
      else if (next === state + 1) after += chance;
      else if (next > state) {
        highIndices[high] = next;
        highWeights[high++] = chance;
      } else {
        lowIndices[low] = next;
        lowWeights[low++] = chance;
        const stop = highEnds[next];
        let back = next > first ? highEnds[next - 1] : base;
        if (stop - back > LONGEST_SEARCHED) continue;
        for (; back < stop; back++) if (highIndices[back] === state) returned += chance * highWeights[back];
      }
    }
    const total = choice < 0 ? 1 : 1 - discount + discount * leaving;
    const inverse = 1 / (total - discount * (returned + before * returning));
    const scale = discount * inverse;
    for (let at = lowStart; at < low; at++) lowWeights[at] *= scale;
    for (let at = highStart; at < high; at++) highWeights[at] *= scale;
    returning = after * scale;
    rows.lower.adjacent[state] = before * scale;
    rows.upper.adjacent[state] = returning;
    rows.lower.ends[state] = low;
    highEnds[state] = high;
    rows.diagonal[state] = total * inverse;
    source[state] = choice < 0 ? 0 : (rewards[choice] + discount * sum - (1 - discount) * here) * inverse;
  }
}

/** `t = (I - U)⁻¹ x`. */
export function sweepBackward(
  _band: i32,
  first: i32,
  last: i32,
  rows: PolicyRows,
  process: Decisions,
  t: Doubles,
  x: Doubles,
): void {
  const ends = rows.upper.ends;
  const indices = rows.upper.indices;
  const weights = rows.upper.weights;
  const adjacent = rows.upper.adjacent;
  const base = process.starts[process.choiceStarts[first]];
  let latest: f64 = 0;
  for (let state = last - 1, at = ends[state] - 1; state >= first; state--) {
    let sum = x[state];
    for (const stop = state > first ? ends[state - 1] : base; at >= stop; at--) sum += weights[at] * t[indices[at]];
    latest = sum + adjacent[state] * latest;
    t[state] = latest;
  }
}

/**
 * `y = t + (I - L)⁻¹ (x + (diagonal - 2) t - C t)`, where `t` follows the scratch `z` in memory. After `sweepBackward`,
 * that is the preconditioned product for the price of a plain one (Eisenstat 1981). The band reports the inner products
 * of `y` with `other` and with itself.
 */
export function sweepForward(
  band: i32,
  first: i32,
  last: i32,
  rows: PolicyRows,
  process: Decisions,
  z: Doubles,
  y: Doubles,
  x: Doubles,
  other: Doubles,
  reports: Doubles,
): void {
  const ends = rows.lower.ends;
  const indices = rows.lower.indices;
  const weights = rows.lower.weights;
  const adjacent = rows.lower.adjacent;
  const diagonal = rows.diagonal;
  const t = z.from(rows.size);
  let latest: f64 = 0;
  let across: f64 = 0;
  let square: f64 = 0;
  for (let state = first, at = process.starts[process.choiceStarts[first]]; state < last; state++) {
    const swept = t[state];
    let sum = x[state] + (diagonal[state] - 2) * swept;
    for (const end = ends[state]; at < end; at++) sum += weights[at] * z[indices[at]];
    latest = sum + adjacent[state] * latest;
    z[state] = latest;
    const product = swept + latest;
    y[state] = product;
    across += product * other[state];
    square += product * product;
  }
  reports[2 * band] = across;
  reports[2 * band + 1] = square;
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
