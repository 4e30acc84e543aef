import { Front, Fronts } from "./fronts";
import { addScaled, dot, Real } from "./real";
import { columnsOf, Rows } from "./rows";
import { Doubles, Integers, Span } from "./span";

// With `D` the pivots, `L` the multipliers and `U` the divided rows, a block's matrix is `(D - L)(I - U)`.
// `steps` lists the fronts of each block, then their complements (`~front`) in reverse: the lower and the upper
// triangle of `A x = b`. Read backward, the same list solves `x A = b`.

/** Takes the steps `[first, last)` in place on `x`. Returns the smallest magnitude above 0 that it found, for doubles. */
export function substitute(
  fronts: Fronts,
  steps: Integers,
  first: i32,
  last: i32,
  left: bool,
  x: Doubles,
  wide: bool,
  scratch: Doubles,
): f64 {
  const wideX = changetype<Span<v128>>(x);
  const wideScratch = changetype<Span<v128>>(scratch);
  let smallest: f64 = Infinity;
  for (let at = first; at < last; at++) {
    const step = steps[left ? first + last - 1 - at : at];
    if (fronts.wide) takeStep<v128, v128>(fronts, step, left, wideX, wideScratch);
    else if (wide) takeStep<v128, f64>(fronts, step, left, wideX, wideScratch);
    else {
      takeStep<f64, f64>(fronts, step, left, x, scratch);
      for (let k = Front.pivots(fronts, step < 0 ? ~step : step) - 1; k >= 0; k--) {
        if (scratch[k] !== 0 && abs(scratch[k]) < smallest) smallest = abs(scratch[k]);
      }
    }
  }
  return smallest;
}

/** Carries values over the moves that leave the block of `states[first, last)`: in on the right, out on the left. */
export function carryAcross(
  moves: Rows,
  blockOf: Integers,
  states: Integers,
  first: i32,
  last: i32,
  left: bool,
  x: Doubles,
): void {
  for (let at = first; at < last; at++) {
    const state = states[at];
    if (left) pushAcross<f64>(moves, blockOf, state, moves.starts.from(state), x[state], x);
    else x[state] += pullAcross<f64>(moves, blockOf, state, moves.starts.from(state), x);
  }
}

export function widen(wide: Doubles, x: Doubles, length: i32): void {
  for (let at = 0; at < length; at++) wide.setLanes(2 * at, Real.from<v128, f64>(x[at]));
}

function takeStep<X, F>(fronts: Fronts, step: i32, left: bool, x: Span<X>, t: Span<X>): void {
  const front = step < 0 ? ~step : step;
  const pivots = Front.pivots(fronts, front);
  const length = Front.borderLength(fronts, front);
  const size = pivots + length;
  const stride = Front.stride(fronts, front);
  const states = Front.states(fronts, front);
  const border = Front.border(fronts, front);
  const table = Front.table<F>(fronts, front);
  const multipliers = Front.multipliers<F>(fronts, front);
  for (let k = 0; k < pivots; k++) t[k] = x[states[k]];
  for (let i = 0; i < length; i++) t[pivots + i] = x[border[i]];

  if (step >= 0 && !left) {
    for (let k = 0; k < pivots; k++) {
      const row = table.from(k * stride);
      const known = Real.add<X>(
        t[k],
        pullAcross<X>(fronts.moves, fronts.blockOf, states[k], fronts.crossings.from(2 * states[k]), x),
      );
      t[k] = Real.divide<X>(Real.add<X>(known, dot<X, F>(t, row, k)), Real.from<X, F>(row[k]));
    }
    for (let i = 0; i < length; i++) {
      x[border[i]] = Real.add<X>(t[pivots + i], dot<X, F>(t, multipliers.from(i * pivots), pivots));
    }
  } else if (!left) {
    for (let k = pivots - 1; k >= 0; k--) {
      t[k] = Real.add<X>(t[k], dot<X, F>(t.from(k + 1), table.from(k * stride + k + 1), size - k - 1));
    }
  } else if (step < 0) {
    for (let k = 0; k < pivots; k++) addScaled<X, F>(t.from(k + 1), t[k], table.from(k * stride + k + 1), size - k - 1);
    for (let i = 0; i < length; i++) x[border[i]] = t[pivots + i];
  } else {
    for (let i = 0; i < length; i++) addScaled<X, F>(t, t[pivots + i], multipliers.from(i * pivots), pivots);
    for (let k = pivots - 1; k >= 0; k--) {
      const row = table.from(k * stride);
      t[k] = Real.divide<X>(t[k], Real.from<X, F>(row[k]));
      addScaled<X, F>(t, t[k], row, k);
      pushAcross<X>(fronts.moves, fronts.blockOf, states[k], fronts.crossings.from(2 * states[k]), t[k], x);
    }
  }
  for (let k = 0; k < pivots; k++) x[states[k]] = t[k];
}

/** What a state gets from the states outside its block, whose values are known by now. `entries` holds a start and an end. */
function pullAcross<X>(moves: Rows, blockOf: Integers, state: i32, entries: Integers, x: Span<X>): X {
  const block = blockOf[state];
  const columns = columnsOf(moves, state);
  let sum = Real.from<X, f64>(0);
  for (let entry = entries[0], end = entries[1]; entry < end; entry++) {
    const next = columns[entry];
    if (blockOf[next] !== block)
      sum = Real.add<X>(sum, Real.multiply<X>(Real.from<X, f64>(moves.values[entry]), x[next]));
  }
  return sum;
}

/** Sends a state's flow to the states outside its block. */
function pushAcross<X>(moves: Rows, blockOf: Integers, state: i32, entries: Integers, value: X, x: Span<X>): void {
  const block = blockOf[state];
  const columns = columnsOf(moves, state);
  for (let entry = entries[0], end = entries[1]; entry < end; entry++) {
    const next = columns[entry];
    if (blockOf[next] !== block)
      x[next] = Real.add<X>(x[next], Real.multiply<X>(Real.from<X, f64>(moves.values[entry]), value));
  }
}
