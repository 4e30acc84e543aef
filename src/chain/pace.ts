import { type Goal, ROUNDOFF } from "../core/accuracy.js";
import { cached } from "../core/cache.js";
import { wholeNumber } from "../core/options.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { rowStart, rowSums } from "../linalg/matrix.js";
import { requireOwnClock } from "./continuous/time.js";
import { type Chain, MOST_DENSE_ENTRIES } from "./model.js";
import { type Precision, powerError, SINGLE, TWOFOLD } from "./precision.js";
import { stepWork } from "./step.js";

// How to cover a number of steps. Work is counted, never timed, so that the choice is the same on every machine.

const SECOND = 1e9;
/** No job is begun that would take more than about ten minutes. */
export const MOST_WORK = 600 * SECOND;
/** Spent on a chain that is too large for anything else, to see whether it settles. */
const TRIAL_WORK = 4 * SECOND;
const TRIAL_STEPS = 240;
/** Spent on turning an estimate into a proof. */
export const PROOF_WORK = 10 * SECOND;
/** Spent on turning an acceptable bound into a good one. */
export const AIM_WORK = 1.5 * SECOND;
/** Not worth a trial of anything else. */
export const SLIGHT_WORK = SECOND / 10;

const MOST_STEPS = 1e15;

export interface Pace {
  /** How many single steps to take, in the hope that the chain settles. It may be all of them. */
  patience: number;
  /** How to square if they do not suffice; nothing if the chain is too large. */
  precision?: Precision;
}

/** A count of steps as a user gave it. This is where a chain in continuous time is turned away. */
export function stepsOf(chain: Chain<Scalar>, steps: unknown, option = "steps"): number {
  requireOwnClock(chain, { steps: true });
  return wholeNumber(steps, option, 0, MOST_STEPS);
}

/** `rows` is how many vectors a squaring carries along. With `mustProve`, an estimate of the error will not do. */
export function paceFor(chain: Chain, steps: number, goal: Goal, { rows = 1, mustProve = false } = {}): Pace {
  const { size } = chain.states;
  const each = stepWork(chain);
  const precision = precisionFor(size, steps, goal, mustProve);
  if (!precision) return { patience: steps * each <= MOST_WORK ? steps : trialSteps(chain) };
  const squaring = powerWork(precision, size, steps) * (1 + rows / size);
  const likelyError = steps * (chain.moves.values.length / size + 14) * ROUNDOFF;
  const wanted = squaring <= PROOF_WORK ? goal.aim : goal.limit;
  if (steps * each <= squaring && likelyError <= wanted) return { patience: steps, precision };
  return { patience: squaring <= SLIGHT_WORK ? 0 : Math.floor(squaring / each / 4), precision };
}

/** A few seconds' worth of steps, and enough for a chain that mixes fast to settle. */
export function trialSteps(chain: Chain): number {
  return Math.max(TRIAL_STEPS, Math.floor(TRIAL_WORK / stepWork(chain)));
}

export function precisionFor(size: number, steps: number, goal: Goal, mustProve = false): Precision | undefined {
  if (size * size > MOST_DENSE_ENTRIES || powerWork(SINGLE, size, steps) > MOST_WORK) return undefined;
  const error = powerError(SINGLE, size, steps);
  if (error <= goal.aim) return SINGLE;
  const twofold = powerWork(TWOFOLD, size, steps);
  if (twofold <= (error <= goal.limit ? AIM_WORK : PROOF_WORK)) return TWOFOLD;
  if (error <= goal.limit || !mustProve) return SINGLE;
  return twofold <= MOST_WORK ? TWOFOLD : undefined;
}

function powerWork(precision: Precision, size: number, steps: number): number {
  return Math.log2(Math.max(2, steps)) * precision.work(size);
}

/**
 * Tells, each time that it is given the error that settling would have now, whether to take more steps: always within
 * the patience, and where squaring is no way out, also while the error falls fast enough to end within the limit of work.
 */
export function persistence(chain: Chain, pace: Pace, goal: Goal): (step: number, error: number) => boolean {
  let [earlier, later] = [0, 0].map((step) => ({ step, error: Infinity }));
  return (step, error) => {
    if (step >= 1.5 * later.step) [earlier, later] = [later, { step, error }];
    if (step < pace.patience) return true;
    const rate = Math.log(earlier.error / error) / (step - earlier.step);
    return !pace.precision && rate > 0 && (step + Math.log(error / goal.aim) / rate) * stepWork(chain) <= MOST_WORK;
  };
}

/** How far from 1 a row sums, at most. Bounds refer to the chain with each row divided by its sum. */
export const rowDefect = cached(({ moves, stay, restart }: Chain): number => {
  const sums = rowSums(moves);
  let most = 0;
  for (let state = 0; state < sums.length; state++) {
    most = Math.max(most, Math.abs(sums[state] + (stay as Float64Array)[state] + (restart?.chance[state] ?? 0) - 1));
  }
  return most + (restart ? 6 : 3) * ROUNDOFF;
});

/** The relative error that a step on the right adds to each entry of a vector with none negative, and to their sums. */
export function rightRounding(chain: Chain): number {
  let longest = 0;
  for (let state = 0; state < chain.states.size; state++) {
    longest = Math.max(longest, rowStart(chain.moves, state + 1) - rowStart(chain.moves, state));
  }
  return (longest + 8) * ROUNDOFF + rowDefect(chain);
}
