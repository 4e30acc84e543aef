import type { Labels } from "../core/labels.js";
import { checkKeys } from "../core/options.js";
import type { Scalar, Vector } from "../linalg/arithmetic.js";
import { withSolver } from "../linalg/solver/solve.js";
import { jointProof, type Proof, SOLVE_KEYS, type SolveOptions } from "../linalg/solver/system.js";
import { asChain, type Model } from "./build.js";
import { overStates } from "./network.js";
import {
  finiteMeans,
  hitProbabilities,
  infiniteWhereMissed,
  isSure,
  passageOf,
  type TargetOptions,
} from "./passage.js";
import { finiteVariances } from "./variance.js";

export interface Hit<N extends Scalar = number> extends Proof {
  states: Labels;
  /** From each state, the probability of reaching the target before any state to avoid. */
  probability: Vector<N>;
  /** In steps, or in the unit of the rates. It is 0 on the target, and infinite where the target may be missed. */
  meanTime: Vector<N>;
  timeVariance: Vector<N>;
}

/**
 * The probability of reaching `to` from each state, and the mean and the variance of the time that it takes.
 * `errorBound` is on the relative error of each probability and each mean, values under 1e-290 aside.
 *
 * @example
 * const coin = chain([[0.5, 0.5], [0, 1]], { states: ["tails", "heads"] });
 * hit(coin, { to: "heads" }).meanTime; // => [2, 0]
 *
 * @throws {InputError} if `to` or `avoid` names a state that the chain lacks.
 * @throws {AccuracyError} if the error cannot be proved to be within `tolerance`.
 */
export function hit<N extends Scalar = number>(model: Model<N>, options: TargetOptions & SolveOptions = {}): Hit<N> {
  checkKeys("hit", options, ["to", "avoid", ...SOLVE_KEYS]);
  const passage = passageOf(asChain(model), options);
  const { chain } = passage;
  const chances = hitProbabilities(passage, options);
  const [times, variances] = withSolver(passage.systemWhere(isSure), options, (solver) => {
    const means = finiteMeans(passage, solver);
    return [means, finiteVariances(passage, solver, means.x)] as const;
  });
  return {
    states: chain.states,
    probability: overStates(chain, chances.x),
    meanTime: infiniteWhereMissed(passage, times.x),
    timeVariance: infiniteWhereMissed(passage, variances),
    ...jointProof([chances, times], true),
  };
}
