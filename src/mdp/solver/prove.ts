// The bounds here are proved in docs/accuracy.md, under "Decision processes".
import { ROUNDOFF, unlessInaccurate } from "../../core/accuracy.js";
import type { Watched } from "../../core/progress.js";
import { withArena } from "../../kernels/arena.js";
import { withSolver } from "../../linalg/solver/solve.js";
import type { Proof } from "../../linalg/solver/system.js";
import { blendInto, rangeOf } from "../../linalg/vectors.js";
import { type Choices, magnitudeOf, type Process } from "../model.js";
import { Bellman, type Shaped } from "./bellman.js";
import { chosenBy } from "./graph.js";
import { type Method, Optimizer } from "./optimize.js";
import { policySystem, solveSigned } from "./policy-system.js";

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

/**
 * The best discounted value. With a discount of 1, the best of the policies that are sure to end, of which `sure` is
 * one. Each pass solves in plain doubles, and shapes the rewards so that the next solves for its error.
 */
export function bestValue(process: Process, discount: number, search: Search, sure?: Choices): Found {
  const found = withArena((arena) => {
    const bellman = new Bellman(arena, process, sure);
    const optimizer = new Optimizer(bellman, search);
    const total = arena.doubles(bellman.value.length);
    const trial = discount === 1 && {
      rewards: arena.copy(process.rewards),
      slack: arena.doubles(process.rewards.length),
    };
    let best: Found | undefined;
    for (let pass = 0, size = 0, rounding = 0; pass < MOST_PASSES && !optimizer.gaveUp; pass++) {
      const target = (part: number) => 0.9 * (1 - discount) * search.aim(pass > 0 ? size : part);
      optimizer.run({ rewards: bellman.rewards, discount, target });
      blendInto(total, 1, bellman.value, 1);
      size = rangeOf(total).largest;
      if (pass > 0) rounding += ROUNDOFF * size;
      bellman.shape(discount);
      const { lower, upper } = bellman.bracket();
      const [residual, policy] = [Math.max(magnitudeOf(lower), magnitudeOf(upper)), bellman.policy.copy()];
      const error =
        trial && residual < Infinity
          ? errorUntilEnd(bellman, optimizer, trial, residual, policy)
          : residual / (1 - discount);
      const [errorBound, before] = [(error + rounding) * SAFETY, best?.errorBound ?? Infinity];
      if (!best || errorBound < before)
        best = { value: total.copy(), policy, advantages: bellman.rewards.copy(), errorBound, method: optimizer.name };
      const isAtRounding = error <= 4 * ROUNDOFF * size;
      if (
        errorBound <= search.aim(size) ||
        isAtRounding ||
        size === Infinity ||
        (pass >= 2 && !(errorBound < before / 2))
      )
        break;
    }
    return best as Found;
  });
  const needsMore =
    discount === 1 && found.errorBound > search.aim(magnitudeOf(found.value)) && search.method !== "value";
  const other = needsMore ? unlessInaccurate(() => ofSoleBest(process, found, search)) : undefined;
  return other && other.errorBound < found.errorBound ? other : found;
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
  unlessInaccurate(() => optimizer.run({ rewards: trial.rewards, discount: 1, target: () => residual }));
  bellman.policy.view().set(policy);
  const bracketed = () => {
    blendInto(trial.rewards, 1, bellman.rewards);
    blendInto(trial.slack, 1, bellman.slack);
    bellman.shape(1, trial);
    return bellman.bracket(trial);
  };
  const isAbove = bracketed().upper.every((most) => most <= 0);
  blendInto(bellman.value, -1, bellman.value);
  return isAbove && bracketed().lower.every((least) => least >= 0) ? rangeOf(bellman.value).largest : Infinity;
}

/**
 * Where the end is too many steps away for any residual to prove much, elimination still bounds the value of one
 * policy. That is the best value, if every other choice is then clearly worse.
 */
function ofSoleBest(process: Process, { policy, method }: Found, { onProgress }: Search): Found | undefined {
  const chosen = chosenBy(process, policy);
  const given = Float64Array.from(policy, (choice) => (choice < 0 ? 0 : process.rewards[choice]));
  const solved = withSolver(policySystem(process, chosen, 1), { onProgress }, (solver) =>
    solveSigned(solver, "right", given, "usual"),
  );
  // Outcomes that lead to one state were added up.
  const errorBound =
    (solved.errorBound + 2 * ROUNDOFF * process.outcomes.values.length * solved.gross + 1e-280) * SAFETY;
  const advantages = advantagesOf(process, 1, solved.x);
  const isSole = advantages.every((advantage, choice) => chosen[choice] || advantage < -3 * errorBound);
  return isSole ? { value: solved.x, policy, advantages, errorBound, method } : undefined;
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
