import { InputError } from "../core/errors.js";
import { nameOfStep, placeOf, type SeenNumbers, stepCount } from "../core/observations.js";
import { progress, type Watched } from "../core/progress.js";
import { sequenceStart } from "../core/sequences.js";
import { grouped } from "../core/words.js";
import type { Dense } from "../linalg/matrix.js";
import { identity, isSameRoot, jointRoot, times } from "../linalg/roots.js";
import { LOG_TWO_PI } from "../stats/special.js";
import type { System } from "./model.js";
import { addRowProduct, backwardOf, type Stage, stageOf, whitenInto } from "./stage.js";

export interface Filtered {
  /** A row for each step. */
  means: Float64Array;
  /** The `ν` of each step, at the start of a row as wide as the observations. */
  innovations: Float64Array;
  /** Once the covariance has settled, steps share a stage. */
  stages: Stage[];
  logLikelihood: number;
}

/** The stages that are kept may hold this many numbers, 2 GiB. */
const MOST_KEPT = 2 ** 28;
/** What the arrays of a stage cost beside their numbers, in numbers. */
const OVERHEAD = 80;

export function forward(system: System, seen: SeenNumbers, smooths: boolean, watched: Watched): Filtered {
  const { size, width, offset, view, step: move } = system;
  const steps = stepCount(seen);
  const [means, innovations] = [new Float64Array(steps * size), new Float64Array(steps * width)];
  const stageAt = stager(system, seen, smooths, watched);
  const stages = new Array<Stage>(steps);
  let logLikelihood = 0;
  for (let sequence = 0, step = 0; step < steps; step++) {
    if (step === seen.ends[sequence]) sequence++;
    const isFirst = step === sequenceStart(seen.ends, sequence);
    const stage = stageAt(step, isFirst ? undefined : stages[step - 1]);
    const [mean, row, count] = [step * size, step * width, stage.seen.length];
    if (isFirst) means.set(system.start, mean);
    else addRowProduct(means, mean, size, means, mean - size, size, move);
    for (let at = 0; at < count; at++) {
      const column = stage.seen[at];
      let miss = seen.values[row + column] - offset[column];
      for (let k = 0; k < size; k++) miss -= means[mean + k] * view.values[k * width + column];
      innovations[row + at] = miss;
    }
    whitenInto(innovations, row, stage);
    addRowProduct(means, mean, size, innovations, row, count, stage.table, 0, count);
    let squares = count * LOG_TWO_PI;
    for (let at = row; at < row + count; at++) squares += innovations[at] * innovations[at];
    logLikelihood -= squares / 2 + stage.logSpread;
    stages[step] = stage;
    for (let k = mean; k < mean + size; k++) if (!Number.isFinite(means[k])) throw overflow(seen, step);
  }
  return { means, innovations, stages, logLikelihood };
}

/** Gives the stage that follows `before`. Covariances depend only on which values are missing, so stages recur. */
function stager(system: System, seen: SeenNumbers, smooths: boolean, watched: Watched) {
  const { width } = system;
  const { values } = seen;
  const followers = new Map<Stage | undefined, Stage[]>();
  let kept = 0;
  let settled: Stage | undefined;
  const fits = ({ seen: columns }: Stage, step: number) => {
    for (let column = 0, at = 0; column < width; column++) {
      const isExpected = at < columns.length && columns[at] === column;
      if (isExpected === Number.isNaN(values[step * width + column])) return false;
      if (isExpected) at++;
    }
    return true;
  };
  return (step: number, before: Stage | undefined): Stage => {
    if (before && before === settled && fits(before, step)) return before;
    const known = followers.get(before)?.find((stage) => fits(stage, step));
    if (known) {
      if (known === before) settled = known;
      return known;
    }
    progress(watched, "filtering", step, stepCount(seen));
    const columns = [...Array(width).keys()].filter((column) => !Number.isNaN(values[step * width + column]));
    const stage = stageOf(system, before?.root, columns, smooths);
    if (!stage.table.values.every((value) => Math.abs(value) < 1e150)) throw overflow(seen, step);
    if (Number.isNaN(stage.logSpread)) throw certain(seen, step);
    kept += stage.table.values.length + 3 * stage.root.values.length + OVERHEAD;
    if (kept > MOST_KEPT) throw tooLong(step);
    followers.get(before)?.push(stage) ?? followers.set(before, [stage]);
    // After a gap the covariance comes back to where it had settled, and what followed there follows again.
    if (settled && isSameRoot(stage.root, settled.root)) followers.set(stage, followers.get(settled) as Stage[]);
    else if (before && isSameRoot(stage.root, before.root)) followers.set(stage, [stage]);
    return stage;
  };
}

/** What is known of one step given its whole sequence. Steps that are alike share one. */
export interface Hindsight {
  stage: Stage;
  /** The root of the covariance of `e`. */
  own: Dense;
  /** Above `rest`, the root for the `e` of the step before, on the sources of `own` and on new ones. */
  carried: Dense;
  rest: Dense;
  earlier: Dense;
}

/** Turns the filtered means into smoothed ones, in place. */
export function backward({ size, width }: System, filtered: Filtered, ends: Int32Array, watched: Watched): Hindsight[] {
  const { means, innovations, stages } = filtered;
  const hindsights = new Array<Hindsight>(stages.length);
  const unknown = identity(size);
  // Many sequences end alike, so the last answer for each stage is kept.
  const latest = new Map<Stage, Hindsight>();
  for (let sequence = ends.length - 1; sequence >= 0; sequence--) {
    let [shift, next] = [new Float64Array(size), new Float64Array(size)];
    let later: Hindsight | undefined;
    for (let step = ends[sequence] - 1; step >= sequenceStart(ends, sequence); step--) {
      const stage = stages[step];
      const own = later?.earlier ?? unknown;
      if (later?.stage !== stage || later.own !== own) later = latest.get(stage);
      if (later?.own !== own) {
        progress(watched, "smoothing", stages.length - step, stages.length);
        later = hindsightOf(stage, own);
        latest.set(stage, later);
      }
      hindsights[step] = later;
      const count = stage.seen.length;
      addRowProduct(means, step * size, size, shift, 0, size, stage.root);
      for (let at = 0; at < size; at++) next[at] = 0;
      addRowProduct(next, 0, size, innovations, step * width, count, stage.table, 0, count + size);
      addRowProduct(next, 0, size, shift, 0, size, stage.table, count, count + size);
      [shift, next] = [next, shift];
    }
  }
  return hindsights;
}

function hindsightOf(stage: Stage, own: Dense): Hindsight {
  const [carry, rest] = backwardOf(stage);
  const carried = times(own, carry);
  const earlier = jointRoot(rest, carried);
  return { stage, own, carried, rest, earlier: isSameRoot(earlier, own) ? own : earlier };
}

function overflow(seen: SeenNumbers, step: number): InputError {
  const problem = `At ${nameOfStep(seen, step)}, the state or its variance passes the range of doubles.`;
  const mend = "Check the transition: a part of the state grows without end, and is not observed.";
  return new InputError("too-large", problem, mend);
}

function certain(seen: SeenNumbers, step: number): InputError {
  const problem = `The model leaves no variance in what is observed at ${nameOfStep(seen, step)}, so it has no density.`;
  const mend = "Give some observation noise, or leave out a column that the others fix.";
  return new InputError("not-applicable", problem, mend, { ...placeOf(seen, step), column: undefined });
}

function tooLong(step: number): InputError {
  const problem = `After ${grouped(step)} steps the covariances have not settled, and they pass the limit of 2 GiB.`;
  return new InputError("too-large", problem, "Give the series in parts.");
}
