// One step of expectation-maximisation (Shumway and Stoffer 1982). It works on the two noises as the present model
// explains them, not on the states and observations, whose squares would cancel where their level is high.
import type { SeenNumbers } from "../core/observations.js";
import type { Watched } from "../core/progress.js";
import { sequenceStart } from "../core/sequences.js";
import { type Dense, toRows } from "../linalg/matrix.js";
import {
  blockOf,
  gram,
  identity,
  joined,
  placeInto,
  plus,
  rootOf,
  solveByRoot,
  times,
  zeros,
} from "../linalg/roots.js";
import { denseOf, type FullModel, flipped, type System, systemOf } from "./model.js";
import { backward, forward, type Hindsight } from "./passes.js";
import { addRowProduct } from "./stage.js";

export const LEARNABLE = ["transition", "processNoise", "observation", "observationNoise", "initialMean"] as const;
export type Learnable = (typeof LEARNABLE)[number];

/** The sum over `count` steps of the expected products of a noise followed by the state that it is regressed on. */
interface Moments {
  count: number;
  sums: Dense;
}

/** The likelihood of `model`, and a model whose likelihood is no lower. */
export function update(model: FullModel, seen: SeenNumbers, learn: readonly Learnable[], watched: Watched) {
  const system = systemOf(model);
  const pass = forward(system, seen, true, watched);
  const hindsights = backward(system, pass, seen.ends, watched);
  const repeats = new Map<Hindsight, number>();
  for (let step = 0, first = 0; step < hindsights.length; first = step) {
    while (hindsights[step] === hindsights[first]) step++;
    repeats.set(hindsights[first], (repeats.get(hindsights[first]) ?? 0) + step - first);
  }
  const next = { ...model };
  const regress = (map: "transition" | "observation", noise: "processNoise" | "observationNoise", moments: Moments) => {
    if (moments.count === 0) return;
    const [width, size] = [model[map].length, system.size];
    const across = blockOf(moments.sums, width, 0, size, width);
    const root = learn.includes(map) && rootOf(blockOf(moments.sums, width, width, size, size), Infinity);
    const change = root ? solveByRoot(root, across) : zeros(size, width);
    next[map] = toRows(plus(denseOf(model[map]), flipped(change)));
    const left = toRows(plus(blockOf(moments.sums, 0, 0, width, width), times(flipped(change), across), -1));
    if (learn.includes(noise)) next[noise] = inBlocksOf(model[noise], left, moments.count);
  };
  regress("transition", "processNoise", stepMoments(system, pass.means, seen.ends, repeats));
  regress("observation", "observationNoise", viewMoments(system, pass.means, seen, hindsights, repeats));
  if (learn.includes("initialMean")) {
    const firsts = Array.from(seen.ends, (_, sequence) => sequenceStart(seen.ends, sequence) * system.size);
    next.initialMean = model.initialMean.map(
      (_, part) => firsts.reduce((sum, first) => sum + pass.means[first + part], 0) / firsts.length,
    );
  }
  return { logLikelihood: pass.logLikelihood, next };
}

function stepMoments(
  { size, step: move }: System,
  means: Float64Array,
  ends: Int32Array,
  repeats: Map<Hindsight, number>,
) {
  const moments = { count: 0, sums: zeros(2 * size, 2 * size) };
  const pair = new Float64Array(2 * size);
  for (let sequence = 0; sequence < ends.length; sequence++) {
    for (let step = sequenceStart(ends, sequence) + 1; step < ends[sequence]; step++) {
      for (let at = 0; at < size; at++) {
        pair[at] = -means[step * size + at];
        pair[size + at] = -means[(step - 1) * size + at];
      }
      addRowProduct(pair, 0, size, means, (step - 1) * size, size, move);
      addSquare(moments, pair);
    }
  }
  for (const [{ stage, own, carried, rest }, count] of repeats) {
    if (!stage.before) continue;
    const earlier = times(joined([[carried], [rest]]), stage.before);
    const noise = plus(joined([[times(own, stage.root)], [zeros(size, size)]]), times(earlier, move), -1);
    moments.sums = plus(moments.sums, gram(joined([[noise, earlier]])), count);
  }
  return moments;
}

/** Steps are summed apart by which columns they have. The noise of a missing column is then predicted from the others'. */
function viewMoments(
  system: System,
  means: Float64Array,
  seen: SeenNumbers,
  hindsights: Hindsight[],
  repeats: Map<Hindsight, number>,
) {
  const { size, width, view, offset } = system;
  const patterns = new Map<string, Moments & { columns: readonly number[] }>();
  const groupOf = ({ stage: { seen: columns } }: Hindsight) => {
    const group = patterns.get(columns.join()) ?? { columns, count: 0, sums: zeros(width + size, width + size) };
    patterns.set(columns.join(), group);
    return group;
  };
  const pair = new Float64Array(width + size);
  for (let step = 0, group = groupOf(hindsights[0]); step < hindsights.length; step++) {
    if (step > 0 && hindsights[step].stage !== hindsights[step - 1].stage) group = groupOf(hindsights[step]);
    for (let at = 0; at < width; at++) pair[at] = offset[at] - seen.values[step * width + at] || 0;
    for (let at = 0; at < size; at++) pair[width + at] = -means[step * size + at];
    addRowProduct(pair, 0, width, means, step * size, size, view);
    addSquare(group, pair);
  }
  for (const [hindsight, count] of repeats) {
    const [state, group] = [times(hindsight.own, hindsight.stage.root), groupOf(hindsight)];
    const noise = plus(zeros(size, width), times(state, view), -1);
    group.sums = plus(group.sums, gram(joined([[noise, state]])), count);
  }
  const total = { count: 0, sums: zeros(width + size, width + size) };
  const covariance = gram(system.viewRoot);
  for (const { columns, count, sums } of patterns.values()) {
    if (columns.length === 0) continue;
    const isSeen = (at: number) => columns.includes(at % width) && columns.includes(Math.floor(at / width));
    const masked = { ...covariance, values: covariance.values.map((value, at) => (isSeen(at) ? value : 0)) };
    const weights = solveByRoot(rootOf(masked, Infinity) as Dense & { pivots: number[] }, covariance);
    const [completion, unexplained] = [identity(width + size), zeros(width + size, width + size)];
    placeInto(completion, 0, 0, weights);
    placeInto(unexplained, 0, 0, gram(plus(system.viewRoot, times(system.viewRoot, weights), -1)));
    total.sums = plus(plus(total.sums, times(flipped(completion), times(sums, completion))), unexplained, count);
    total.count += count;
  }
  return total;
}

function addSquare(moments: Moments, row: Float64Array): void {
  const { values, columns } = moments.sums;
  for (let i = 0; i < columns; i++) for (let j = 0; j < columns; j++) values[i * columns + j] += row[i] * row[j];
  moments.count++;
}

/** The mean of `sums`, with 0 between the groups of variables that `pattern` keeps independent, and for those it fixes. */
function inBlocksOf(pattern: number[][], sums: number[][], count: number): number[][] {
  let groups = pattern.map((_, at) => at);
  for (const [i, row] of pattern.entries()) {
    for (const [j, value] of row.entries()) {
      const [from, to] = [groups[i], groups[j]];
      if (value !== 0 && from !== to) groups = groups.map((group) => (group === from ? to : group));
    }
  }
  const isFree = (i: number, j: number) =>
    groups[i] === groups[j] && pattern[i][i] > 0 && sums[i][i] > 0 && sums[j][j] > 0;
  return sums.map((row, i) => row.map((sum, j) => (isFree(i, j) ? (sum + sums[j][i]) / (2 * count) : 0)));
}
