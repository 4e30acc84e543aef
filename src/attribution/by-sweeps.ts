// Journeys are short, so Gauss-Seidel sweeps settle fast. Rising from 0, the part of a reward h that follows a channel is
// short of the truth by at most what the same sweeps leave of h itself when nothing feeds it. That is one bound for all
// channels, and known before any is swept.
import { ROUNDOFF } from "../core/accuracy.js";
import { groupAt, groupCount } from "../graph/graph.js";
import { rowSums, type Sparse } from "../linalg/matrix.js";
import { transpose } from "../linalg/rearrange.js";
import { aheadOf } from "./by-solver.js";
import { START } from "./contexts.js";
import { doorsOf, type Method, type Problem } from "./problem.js";

/** Channels are swept this many at a time, which share each look at a move. */
const LANES = 4;
const MOST_SWEEPS = 1500;
/** The share of a reward that may be left unaccounted for in the rarest channel's effect, and in the variances. */
const [LEAST_LEFT, ROUGHLY] = [1e-20, 1e-7];
const METHOD = "Gauss-Seidel sweeps";

/** All channels of a large chain. `undefined` if the sweeps would settle too slowly. */
export function bySweeps(problem: Problem): Method | undefined {
  const { moves, entries, goal } = problem;
  const size = moves.rows;
  const totals = rowSums(moves);
  const ahead = aheadOf(problem);
  /** The channel whose first touch leads into each state, or -1. */
  const entered = new Int32Array(size).fill(-1);
  for (let channel = 0; channel < groupCount(entries); channel++) {
    for (const state of groupAt(entries, channel)) entered[state] = channel;
  }

  /** For each reward, what is left at the start after each number of sweeps. */
  const left = ahead.map(({ x }) => [x[START]]);
  const rest = new Float64Array(LANES * size);
  for (const [lane, { x }] of ahead.entries())
    for (let state = 0; state < size; state++) rest[LANES * state + lane] = x[state];
  while (left.some((each) => each[each.length - 1] > LEAST_LEFT * each[0])) {
    if (left[0].length > MOST_SWEEPS) return undefined;
    sweepInto(rest, moves, totals, entered, -2 * LANES, ahead[0].x, -1);
    for (const [lane, each] of left.entries()) each.push(rest[LANES * START + lane]);
  }

  function sweptBack(first: number, reward: number) {
    const { x: whole } = ahead[reward];
    const x = new Float64Array(LANES * size);
    const hasPart = (lane: number) =>
      first + lane < groupCount(entries) && groupAt(entries, first + lane).some((state) => whole[state] > 0);
    const lanes = [0, 1, 2, 3].filter(hasPart);
    const isShort = (gap: number) => lanes.some((lane) => gap > (goal.aim / 2) * x[LANES * START + lane]);
    let sweeps = 0;
    for (; sweeps < left[reward].length - 1 && isShort(left[reward][sweeps]); sweeps++) {
      sweepInto(x, moves, totals, entered, first, whole, -1);
    }
    return [0, 1, 2, 3].map((lane) => {
      const own = laneOf(x, lane);
      // A state's roundings reach the start as often as the state is visited, which is known from its count.
      let rounding = 0;
      for (let state = 0; state < size; state++) {
        const roundings = moves.starts[state + 1] - moves.starts[state] + 4;
        rounding += (roundings * ROUNDOFF * own[state] * totals[state]) / totals[START];
      }
      const errorBound = lanes.includes(lane) ? (left[reward][sweeps] + rounding) / own[START] : 0;
      return { x: own, errorBound, method: METHOD };
    });
  }

  const [incoming, nothing] = [transpose(moves) as Sparse, new Float64Array(size)];
  function sweptOn(first: number): Float64Array {
    const times = new Float64Array(LANES * size).fill(1 / totals[START], LANES * START, LANES * (START + 1));
    for (let sweeps = 0; left[0][sweeps] > ROUGHLY * left[0][0]; sweeps++) {
      sweepInto(times, incoming, totals, entered, first, nothing, 1);
    }
    return times;
  }

  let batch: { first: number; parts: ReturnType<typeof sweptBack>[]; times?: Float64Array } | undefined;
  function lossOf(channel: number) {
    if (doorsOf(problem, ahead, channel).length === 0) return undefined;
    const lane = channel % LANES;
    const first = channel - lane;
    if (batch?.first !== first) batch = { first, parts: ahead.map((_, reward) => sweptBack(first, reward)) };
    const own = batch;
    const times = () => {
      own.times ??= sweptOn(first);
      return laneOf(own.times, lane);
    };
    return { parts: own.parts.map((lanes) => lanes[lane]), times };
  }
  return { ahead, lossOf };
}

/**
 * One sweep over all states but the end: down to the start, or up from the one after it. Lane `k` is the channel
 * `first + k`, whose entry states hold their `fixed` value.
 */
function sweepInto(
  x: Float64Array,
  { rows, starts, indices, values }: Sparse,
  totals: Float64Array,
  entered: Int32Array,
  first: number,
  fixed: Float64Array,
  direction: 1 | -1,
): void {
  for (let state = direction > 0 ? START + 1 : rows - 2; state >= 0 && state < rows - 1; state += direction) {
    let a = 0;
    let b = 0;
    let c = 0;
    let d = 0;
    for (let move = starts[state], end = starts[state + 1]; move < end; move++) {
      const at = LANES * indices[move];
      const count = values[move];
      a += count * x[at];
      b += count * x[at + 1];
      c += count * x[at + 2];
      d += count * x[at + 3];
    }
    const at = LANES * state;
    const share = 1 / totals[state];
    x[at] = a * share;
    x[at + 1] = b * share;
    x[at + 2] = c * share;
    x[at + 3] = d * share;
    const lane = entered[state] - first;
    if (lane >= 0 && lane < LANES) x[at + lane] = fixed[state];
  }
}

function laneOf(lanes: Float64Array, lane: number): Float64Array {
  const own = new Float64Array(lanes.length / LANES);
  for (let state = 0; state < own.length; state++) own[state] = lanes[LANES * state + lane];
  return own;
}
