// The bounds here are proved in docs/decision-accuracy.md.
import { ROUNDOFF, unlessInaccurate } from "../../core/accuracy.js";
import type { Watched } from "../../core/progress.js";
import { withArena } from "../../kernels/arena.js";
import type { Doubles } from "../../kernels/span.js";
import type { Proof } from "../../linalg/solver/system.js";
import { blendInto, rangeOf } from "../../linalg/vectors.js";
import { type Choices, magnitudeOf, type Process } from "../model.js";
import { Bellman, type Shaped } from "./bellman.js";
import { type Method, Optimizer } from "./optimize.js";

export interface Search extends Watched {
  method?: Method;
  /** The absolute error to work toward, for values of this size. */
  aim(size: number): number;
}

export interface Found extends Proof {
  value: Float64Array;
  policy: Choices;
  /** What each choice is worth beyond its state's value, where that came with the answer. */
  advantages?: Float64Array;
}

/** Covers the few roundings in working out a bound. */
export const SAFETY = 1 + 2 ** -20;
const MOST_PASSES = 12;
/** As shares of the largest value. The last is still well above its rounding. */
const CHARGES = [1e-5, 1e-8, 1e-11, 1e-13];

/** For a discount of 1: a policy that is sure to end, and perhaps another way from a first solution to a proved one. */
interface Ending {
  sure: Choices;
  shortcut?(rough: Pick<Found, "value" | "policy" | "method">): Found | undefined;
}

/**
 * The best discounted value; with a discount of 1, the best of the policies that are sure to end. Each pass solves in
 * plain doubles, and shapes the rewards so that the next solves for its error.
 */
export function bestValue(process: Process, discount: number, search: Search, ending?: Ending): Found {
  return withArena((arena) => {
    const bellman = new Bellman(arena, process, ending?.sure);
    const optimizer = new Optimizer(bellman, search);
    const total = arena.doubles(bellman.value.length);
    const scratch = () => arena.doubles(process.rewards.length);
    const trial = ending && { rewards: scratch(), lows: scratch(), slack: scratch() };
    const current = (value: Doubles) => ({
      value: value.copy(),
      policy: bellman.policy.copy(),
      method: optimizer.name,
    });
    let best: Found | undefined;
    if (
      trial &&
      process.rewards.includes(0) &&
      process.rewards.length > ending.sure.filter((choice) => choice >= 0).length
    ) {
      hurry(bellman, optimizer, trial.rewards);
      best = ending.shortcut?.(current(bellman.value));
      if (best && best.errorBound <= search.aim(magnitudeOf(best.value))) return best;
    }
    for (let pass = 0, size = 0, rounding = 0; pass < MOST_PASSES && !(best && optimizer.gaveUp); pass++) {
      const target = (part: number) => 0.9 * (1 - discount) * search.aim(pass > 0 ? size : part);
      optimizer.run({ rewards: bellman.rewards, discount, target, resumes: pass === 0 });
      blendInto(total, 1, bellman.value, 1);
      size = rangeOf(total).largest;
      const rough = current(total);
      if (size === Infinity) return best ?? { ...rough, errorBound: Infinity };
      if (pass > 0) rounding += ROUNDOFF * size;

      bellman.shape(discount);
      const { lower, upper } = bellman.bracket();
      const residual = Math.max(magnitudeOf(lower), magnitudeOf(upper));
      const error = trial
        ? errorUntilEnd(bellman, optimizer, trial, residual, rough.policy)
        : residual / (1 - discount);
      const [errorBound, before] = [(error + rounding) * SAFETY, best?.errorBound ?? Infinity];
      if (!best || errorBound < before) best = { ...rough, advantages: bellman.rewards.copy(), errorBound };
      if (errorBound <= search.aim(size) || error <= 4 * ROUNDOFF * size || (pass >= 2 && !(errorBound < before / 2)))
        break;
    }
    return best as Found;
  });
}

/** Where steps are free, ties would let the search stray into policies that take ages. A falling charge for each step does not. */
function hurry(bellman: Bellman, optimizer: Optimizer, charged: Doubles): void {
  const sure = bellman.policy.copy();
  const { least, largest } = bellman.improve(bellman.rewards, 0);
  bellman.policy.view().set(sure);
  let size = Math.max(largest, -least) || magnitudeOf(bellman.process.rewards);
  for (const share of CHARGES) {
    const charge = share * size;
    charged.view().set(bellman.process.rewards.map((reward) => reward - charge));
    optimizer.run({ rewards: charged, discount: 1, target: () => charge / 4, resumes: share < CHARGES[0] });
    size = rangeOf(bellman.value).largest;
  }
}

/**
 * The size of a vector `w` such that, added to the value, it is above what any choice gives, and taken from the value,
 * below what the policy gives. It is the best value with a bonus at every step of a few times the residual.
 */
function errorUntilEnd(
  bellman: Bellman,
  optimizer: Optimizer,
  trial: Shaped,
  residual: number,
  policy: Choices,
): number {
  for (
    let choice = 0, [bonus, shaped] = [trial.rewards.view(), bellman.rewards.view()];
    choice < bonus.length;
    choice++
  )
    bonus[choice] = shaped[choice] + 4 * residual;
  unlessInaccurate(() =>
    optimizer.run({ rewards: trial.rewards, discount: 1, target: () => residual, ceiling: 1e18 * residual }),
  );
  bellman.policy.view().set(policy);
  const bracketed = () => {
    for (const part of ["rewards", "lows", "slack"] as const) blendInto(trial[part], 1, bellman[part]);
    bellman.shape(1, trial);
    return bellman.bracket(trial);
  };
  const isAbove = bracketed().upper.every((most) => most <= 0);
  blendInto(bellman.value, -1, bellman.value);
  return isAbove && bracketed().lower.every((least) => least >= 0) ? rangeOf(bellman.value).largest : Infinity;
}

/** What each choice is worth beyond its state's `value`, right to the last digit of that value. */
export function advantagesOf(process: Process, discount: number, value: Float64Array): Float64Array {
  return withArena((arena) => {
    const bellman = new Bellman(arena, process);
    bellman.value.view().set(value.subarray(0, bellman.value.length));
    bellman.shape(discount);
    return bellman.rewards.copy();
  });
}
