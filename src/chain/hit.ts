import type { Labels } from "../core/labels.js";
import { checkKeys } from "../core/options.js";
import { dot, type Scalar, type Vector } from "../linalg/arithmetic.js";
import { withSolver } from "../linalg/solver/solve.js";
import { jointProof, SOLVE_KEYS } from "../linalg/solver/system.js";
import { asChain, type Model } from "./build.js";
import { lawInTime } from "./continuous/law.js";
import { requireInexact, timeOf } from "./continuous/time.js";
import { arrivalByTime } from "./continuous/within.js";
import { farQuantiles, type Trip } from "./far-quantiles.js";
import { type Accuracy, accuracyOf } from "./forward.js";
import { fieldOf } from "./model.js";
import { overStates } from "./network.js";
import {
  finiteMeans,
  hitProbabilities,
  infiniteWhereMissed,
  isSure,
  type Passage,
  passageOf,
  type TargetOptions,
} from "./passage.js";
import { arrivalWithin, type LawOptions, type PassageLaw, passageLaw, type Within } from "./passage-law.js";
import { type Start, startOf } from "./start.js";
import { finiteVariances } from "./variance.js";

export interface HitOptions extends TargetOptions, LawOptions {
  /** Count only arrivals within this many steps, or for rates this time, in `probability`. */
  within?: number;
  /** Add the whole distribution of the time from this start, and its quantiles. */
  from?: Start;
}

export interface Hit<N extends Scalar = number> extends Accuracy {
  states: Labels;
  /** From each state, the probability of reaching the target before any state to avoid. */
  probability: Vector<N>;
  /** With `within`: the probability of reaching it at any time. */
  everProbability?: Vector<N>;
  /** In steps, or in the unit of the rates. It is 0 on the target, and infinite where the target may be missed. */
  meanTime: Vector<N>;
  timeVariance: Vector<N>;
  /** With `from`. */
  law?: PassageLaw<N>;
}

/**
 * The probability of reaching `to` from each state, and the mean and the variance of the time that it takes.
 * `errorBound` is on the relative error of each probability and each mean, values under 1e-290 aside. It gives way to an
 * `errorEstimate` only with `within`, on a chain of rates that is both large and stiff.
 *
 * @example
 * const coin = chain([[0.5, 0.5], [0, 1]], { states: ["tails", "heads"] });
 * hit(coin, { to: "heads" }).meanTime; // => [2, 0]
 * hit(coin, { to: "heads", within: 3 }).probability; // => [0.875, 1]
 * hit(coin, { to: "heads", from: "tails", quantiles: [0.99] }).law.quantiles; // => [{ level: 0.99, steps: 7 }]
 * hit([[-1, 1], [0, 0]], { within: Math.LN2 }).probability; // => [0.5, 1]
 *
 * @throws {InputError} if `to` or `avoid` names a state that the chain lacks.
 * @throws {AccuracyError} if the error cannot be proved to be within `tolerance`.
 */
export function hit<N extends Scalar = number>(model: Model<N>, options: HitOptions = {}): Hit<N> {
  checkKeys("hit", options, ["to", "avoid", "within", "from", "horizon", "quantiles", ...SOLVE_KEYS]);
  const chain = asChain(model);
  const passage = passageOf(chain, options);
  const wantsLaw = [options.from, options.horizon, options.quantiles].some((given) => given !== undefined);
  const start = wantsLaw ? startOf(chain, options.from) : undefined;
  const inTime = options.within === undefined ? undefined : withinOf(passage, options.within, options);
  const chances = hitProbabilities(passage, options);
  const ever = overStates(chain, chances.x);
  const [times, variances] = withSolver(passage.systemWhere(isSure), options, (solver) => {
    const means = finiteMeans(passage, solver);
    return [means, finiteVariances(passage, solver, means.x)] as const;
  });
  const proof = jointProof([chances, times, inTime ?? times], true);
  return {
    states: chain.states,
    ...(inTime ? { probability: inTime.probability, everProbability: ever } : { probability: ever }),
    meanTime: infiniteWhereMissed(passage, times.x),
    timeVariance: infiniteWhereMissed(passage, variances),
    ...(start && { law: lawOf(passage, start, ever, options) }),
    ...accuracyOf({ error: proof.errorBound, isProved: inTime?.isProved ?? true, method: proof.method }),
  };
}

export function withinOf<N extends Scalar>(
  passage: Passage<N>,
  within: number,
  options: HitOptions,
): Within<N> & { isProved?: boolean } {
  const { chain } = passage;
  if (chain.time === "discrete") return arrivalWithin(chain, passage, within, options);
  const { probability, error, isProved, method } = arrivalByTime(
    passage as Passage<Scalar> as Passage<number>,
    timeOf(chain, within, "within"),
    options,
  );
  return { probability: probability as Vector<Scalar> as Vector<N>, errorBound: error, isProved, method };
}

function lawOf<N extends Scalar>(
  passage: Passage<N>,
  start: Vector<N>,
  ever: Vector<N>,
  options: HitOptions,
): PassageLaw<N> {
  const { chain } = passage;
  const trip = { passage, start, chances: ever } as unknown as Trip;
  if (chain.time === "continuous") {
    requireInexact(chain);
    return lawInTime(trip, options) as PassageLaw<Scalar> as PassageLaw<N>;
  }
  const estimate = fieldOf(chain).exact ? undefined : (levels: number[]) => farQuantiles(trip, levels, options);
  return passageLaw(chain, passage, start, dot(start, ever), options, estimate);
}
