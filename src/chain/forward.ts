import { demand, type Goal, goalOf, ROUNDOFF } from "../core/accuracy.js";
import { lazy } from "../core/cache.js";
import { progress, type Watched } from "../core/progress.js";
import { grouped } from "../core/words.js";
import type { Fraction } from "../exact/fraction.js";
import { withArena } from "../kernels/arena.js";
import type { Scalar, Vector } from "../linalg/arithmetic.js";
import { flow } from "./continuous/flow.js";
import { BY_FRACTIONS, exactSteps } from "./exact-steps.js";
import { type Chain, fieldOf, transitionMatrix } from "./model.js";
import { type Pace, paceFor, persistence, rowDefect } from "./pace.js";
import { type Precision, powerError, raise, TWOFOLD } from "./precision.js";
import { absorbed, type Settled, settler } from "./settled.js";
import { loadRounding, loadStep, stepWork } from "./step.js";

export interface StepOptions extends Watched {
  /** The largest error to accept. Without it the aim is 1e-9, and 1e-6 is accepted. */
  tolerance?: number;
}

export const STEP_KEYS = ["tolerance", "onProgress"] as const;

/** Exactly one of the two errors is given. */
export interface Accuracy {
  /** Proved, rounding included; 0 for fractions. */
  errorBound?: number;
  /** Where a proof would cost too much: very many steps of a chain of some hundreds to 5,000 states. */
  errorEstimate?: number;
  method: string;
}

/** An error in the 1-norm. */
export interface Moved {
  error: number;
  isProved: boolean;
  /** Even a tiny entry is right relative to its own size, down to 1e-290. A chain that settled does not give that. */
  entrywise: boolean;
  method: string;
}

/** Is lent the distribution at `times[index]`, and must copy what it keeps. */
export type Visit<N extends Scalar> = (index: number, x: Vector<N>) => void;

/** Fewer steps, or less work in nanoseconds, are cheaper to take than the limit is to solve for. */
const [SETTLING_STEPS, SETTLING_WORK] = [2000, 1e8];
const [FIRST_LOOK, LOOK_GROWTH] = [32, 1.25];

/** Moves `start` forward to each of the rising `times`, by the cheapest way that meets the tolerance. */
export function forward<N extends Scalar>(
  chain: Chain<N>,
  start: Vector<N>,
  times: readonly number[],
  { tolerance, onProgress }: StepOptions,
  visit: Visit<N>,
): Moved {
  const goal = goalOf(tolerance);
  if (fieldOf(chain).exact) {
    const matrix = transitionMatrix(chain as Chain<Scalar> as Chain<Fraction>);
    let index = 0;
    for (const x of exactSteps(matrix, "left", start as Fraction[], times, { onProgress })) {
      (visit as Visit<Scalar>)(index++, x);
    }
    return { error: 0, isProved: true, entrywise: true, method: BY_FRACTIONS.method };
  }
  const [plain, shares, show] = [chain as Chain<Scalar> as Chain, start as Float64Array, visit as Visit<Scalar>];
  if (chain.time === "continuous")
    return flow({ chain: plain, start: shares, times, goal, watched: { onProgress }, visit: show });
  const last = times[times.length - 1];
  const pace = paceFor(plain, last, goal, { rows: times.length });
  let moved =
    pace.patience > 0 || last === 0 ? byStepping(plain, shares, times, pace, goal, { onProgress }, show) : undefined;
  if (pace.precision && !(moved && moved.error <= goal.limit)) {
    const { size } = chain.states;
    const { values } = raise(pace.precision, transitionMatrix(plain), shares, times, { onProgress });
    for (const index of times.keys()) show(index, values.subarray(index * size, (index + 1) * size));
    moved = squaringError(pace.precision, size, last, goal);
  }
  const cause = pace.precision
    ? "Rounding builds up over so many steps."
    : `The chain is too large to square, ${grouped(last)} steps are too many to take one by one, and it did not settle in a trial. Ask for fewer steps, or use limit for the long run.`;
  demand(goal, (moved as Moved).error, cause);
  return moved as Moved;
}

export function squaringError(precision: Precision, size: number, steps: number, goal: Goal): Moved {
  const proved = powerError(precision, size, steps);
  const isProved = proved <= goal.limit || precision === TWOFOLD;
  // Rescaled rows keep the error of one squaring from doubling in the next, so in practice the errors only add up.
  const error = isProved ? proved : Math.log2(steps + 2) * precision.error(size);
  return { error, isProved, entrywise: true, method: precision.method };
}

export function accuracyOf({ error, isProved, method }: Omit<Moved, "entrywise">): Accuracy {
  return isProved ? { errorBound: error, method } : { errorEstimate: error, method };
}

/** Steps to the end, or until the chain has settled. The error is above the goal's limit if it gave up. */
function byStepping(
  chain: Chain,
  start: Float64Array,
  times: readonly number[],
  pace: Pace,
  goal: Goal,
  watched: Watched,
  visit: Visit<number>,
): Moved {
  const last = times[times.length - 1];
  const maySettle = pace.patience < last || (last >= SETTLING_STEPS && last * stepWork(chain) >= SETTLING_WORK);
  const settle = lazy(() => settler(chain, goal, watched));
  const goesOn = persistence(chain, pace, goal);
  return withArena((arena) => {
    const [stepInto, roundingOf] = [loadStep(arena, chain, "left"), loadRounding(arena, chain, rowDefect(chain)).after];
    let [x, y] = [arena.copy(start), arena.doubles(start.length)];
    let [index, error, look] = [0, 4 * ROUNDOFF, Math.min(FIRST_LOOK, pace.patience)];
    for (let step = 0; error <= goal.limit; step++) {
      for (; times[index] === step; index++) visit(index, x.view());
      if (step === last) return { error, isProved: true, entrywise: true, method: "stepping" };
      if (maySettle && step >= look) {
        look = step < pace.patience ? Math.min(pace.patience, LOOK_GROWTH * step) : LOOK_GROWTH * step;
        let end = settle()(x.copy());
        const errorOf = (settled?: Settled) => (settled ? error + settled.distance + settled.doubt : Infinity);
        const isClose = end && end.distance <= Math.max(goal.aim / 1000, error + end.doubt);
        if ((isClose && errorOf(end) <= goal.limit) || !goesOn(step, end?.distance ?? Infinity)) {
          if (errorOf(end) > goal.aim && !pace.precision) {
            const other = absorbed(chain, x.copy(), times[index] - step, watched);
            if (errorOf(other) < errorOf(end)) end = other;
          }
          for (; end && errorOf(end) <= goal.limit && index < times.length; index++) {
            visit(index, end.after(times[index] - step));
          }
          return { error: errorOf(end), isProved: true, entrywise: false, method: end?.method ?? "stepping" };
        }
      }
      progress(watched, "stepping", step, pace.patience === last ? last : undefined);
      stepInto(y, x);
      [x, y] = [y, x];
      error += roundingOf(x) * (1 + 4 * error + 2 ** -20);
    }
    return { error: Infinity, isProved: true, entrywise: false, method: "stepping" };
  });
}
