// Journeys are short, so Gauss-Seidel sweeps settle fast. Rising from 0, the part of a reward h that follows a channel is
// short of the truth by at most what the same sweeps leave of h itself when nothing feeds it. That is one bound for all
// channels, and known before any is swept.
import { ROUNDOFF } from "../core/accuracy.js";
import { groupAt, groupCount } from "../graph/graph.js";
import type { Arena } from "../kernels/arena.js";
import { kernels } from "../kernels/engine.js";
import { rowSums } from "../linalg/matrix.js";
import { transpose } from "../linalg/rearrange.js";
import { loadMatrix } from "../linalg/resident.js";
import { aheadOf } from "./by-solver.js";
import { START } from "./contexts.js";
import { doorsOf, LANES, type Method, type Problem } from "./problem.js";

const ALL = [...Array(LANES).keys()];
const MOST_SWEEPS = 1500;
/** The share of a reward that may be left unaccounted for in the rarest channel's effect, and in the variances. */
const [LEAST_LEFT, ROUGHLY] = [1e-20, 1e-7];
const METHOD = "Gauss-Seidel sweeps";

/** All channels of a large chain. `undefined` if the sweeps would settle too slowly. */
export function bySweeps(problem: Problem, arena: Arena): Method | undefined {
  const { moves, entries, goal } = problem;
  const size = moves.rows;
  const totals = rowSums(moves);
  const ahead = aheadOf(problem);
  /** The channel whose first touch leads into each state, or -1. */
  const entered = new Int32Array(size).fill(-1);
  for (let channel = 0; channel < groupCount(entries); channel++) {
    for (const state of groupAt(entries, channel)) entered[state] = channel;
  }

  const [forward, backward] = [moves, transpose(moves)].map((matrix) => loadMatrix(arena, matrix).record);
  const [work, sums, doors] = [arena.doubles(LANES * size), arena.copy(totals), arena.copy(entered)];
  const [wholes, nothing] = [ahead.map(({ x }) => arena.copy(x)), arena.doubles(size)];
  const sweepBack = (first: number, reward: number) =>
    kernels().sweepChannels(work, forward, sums, doors, first, wholes[reward], -1);

  /** For each reward, what is left at the start after each number of sweeps. */
  const left = ahead.map(({ x }) => [x[START]]);
  const rest = work.view();
  for (const [lane, { x }] of ahead.entries())
    for (let state = 0; state < size; state++) rest[LANES * state + lane] = x[state];
  while (left.some((each) => each[each.length - 1] > LEAST_LEFT * each[0])) {
    if (left[0].length > MOST_SWEEPS) return undefined;
    sweepBack(-2 * LANES, 0);
    for (const [lane, each] of left.entries()) each.push(rest[LANES * START + lane]);
  }

  function sweptBack(first: number, reward: number) {
    const { x: whole } = ahead[reward];
    const x = work.view().fill(0);
    const hasPart = (lane: number) =>
      first + lane < groupCount(entries) && groupAt(entries, first + lane).some((state) => whole[state] > 0);
    const lanes = ALL.filter(hasPart);
    const isShort = (gap: number) => lanes.some((lane) => gap > (goal.aim / 2) * x[LANES * START + lane]);
    let sweeps = 0;
    for (; sweeps < left[reward].length - 1 && isShort(left[reward][sweeps]); sweeps++) {
      sweepBack(first, reward);
    }
    return ALL.map((lane) => {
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

  function sweptOn(first: number): Float64Array {
    const times = work
      .view()
      .fill(0)
      .fill(1 / totals[START], LANES * START, LANES * (START + 1));
    for (let sweeps = 0; left[0][sweeps] > ROUGHLY * left[0][0]; sweeps++) {
      kernels().sweepChannels(work, backward, sums, doors, first, nothing, 1);
    }
    return times.slice();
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

function laneOf(lanes: Float64Array, lane: number): Float64Array {
  const own = new Float64Array(lanes.length / LANES);
  for (let state = 0; state < own.length; state++) own[state] = lanes[LANES * state + lane];
  return own;
}
