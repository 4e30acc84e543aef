import { type Goal, goalOf, unlessOutOfReach } from "../core/accuracy.js";
import { checkKeys, numberBetween } from "../core/options.js";
import type { Watched } from "../core/progress.js";
import { doubles, type Scalar, smallestOf } from "../linalg/arithmetic.js";
import type { Budget } from "../linalg/eigen/budget.js";
import type { Solution } from "../linalg/solver/system.js";
import { asChain, type Model } from "./build.js";
import { type MixingTime, mixingTimeOf } from "./mixing-time.js";
import { type Chain, inDoubles, transitionMatrix } from "./model.js";
import { isReversible } from "./reversibility.js";
import { type Gap, gapOf, SENSITIVE, UNKNOWN_GAP } from "./spectral/gap.js";
import { eigenvaluesOf } from "./spectral/leading.js";
import { logWeightsOf } from "./spectral/part.js";
import { listOfEigenvalues } from "./spectrum.js";

export interface MixingOptions extends Watched {
  /** How near counts as mixed, in total variation; by default 0.25. */
  epsilon?: number;
  /** The largest estimated error to accept in the eigenvalues; by default 1e-6. */
  tolerance?: number;
}

/** How fast a chain forgets its start. A figure that is `null` has its reason in `notes`. */
export interface Convergence extends Gap, Pick<MixingTime, "mixingTime" | "leastDistance"> {
  epsilon: number;
  /** All of them as `[re, im]`, by falling modulus. */
  eigenvalues: [number, number][] | null;
  notes: string[];
}

export interface Mixing extends Convergence, MixingTime {
  /** `(relaxationTime - 1) ln(1 / 2ε)`, which the mixing time is never below. In continuous time, without the 1. */
  spectralLowerBound: number | null;
  /** `relaxationTime · ln(1 / (ε min π))`, which it is never above. It holds for reversible chains only. */
  spectralUpperBound: number | null;
}

const USUAL_EPSILON = 0.25;
/** Rounding in a distance is some 1e-15, so a smaller `epsilon` would not settle the step. */
const LEAST_EPSILON = 1e-12;

/** How much a caller will wait for: the size up to which all eigenvalues are found, and nanoseconds for each job. */
interface Effort {
  whole: number;
  gapWork: number;
  timeWork: number;
}
const BRIEF: Effort = { whole: 100, gapWork: 1e9, timeWork: 7e8 };
const THOROUGH: Effort = { whole: 1000, gapWork: 2e10, timeWork: 8e10 };
/** Looking at a chain for its eigenvalues costs about this many nanoseconds a move, before any search. */
const SURVEY_WORK = 150;

/**
 * How long a chain takes to forget where it started. The mixing time comes from powers of the matrix, never from
 * eigenvalues, which only bound it.
 *
 * @example
 * mixing([[0.9, 0.1], [0.1, 0.9]], { epsilon: 0.01 }).mixingTime; // => 18
 *
 * @throws {AccuracyError} if the stationary distribution cannot be found.
 */
export function mixing(model: Model<Scalar>, options: MixingOptions = {}): Mixing {
  checkKeys("mixing", options, ["epsilon", "tolerance", "onProgress"]);
  const chain = inDoubles(asChain(model));
  const epsilon = epsilonOf(options.epsilon);
  const goal = goalOf(options.tolerance);
  const notes: string[] = [];
  const time = mixingTimeOf(chain, epsilon, { onProgress: options.onProgress, work: THOROUGH.timeWork }, notes);
  const spectral = sideSpectrum(chain, THOROUGH, goal, options, notes);
  return { epsilon, ...time, ...spectral, ...boundsOf(chain, spectral, epsilon), notes };
}

/** What `mixing` gives in a second or two, for a report on a chain of any size. It throws for neither size nor accuracy. */
export function convergenceOf(model: Chain<Scalar>, watched: Watched = {}, shares?: Solution<Scalar>): Convergence {
  const chain = inDoubles(model);
  const notes: string[] = [];
  const spectral = sideSpectrum(chain, BRIEF, goalOf(undefined), watched, notes);
  const time = briefMixingTime(
    chain,
    USUAL_EPSILON,
    { onProgress: watched.onProgress, work: BRIEF.timeWork },
    notes,
    shares,
  );
  return { ...spectral, epsilon: USUAL_EPSILON, ...time, notes };
}

export function epsilonOf(given = USUAL_EPSILON): number {
  return numberBetween(given, "epsilon", LEAST_EPSILON, 1);
}

export function briefMixingTime(
  chain: Chain,
  epsilon: number,
  budget: Budget,
  notes: string[],
  shares?: Solution<Scalar>,
) {
  const found = unlessOutOfReach(() => mixingTimeOf(chain, epsilon, budget, notes, { isBrief: true, shares }));
  if (!found) notes.push("The mixing time is left out, as the stationary distribution could not be found.");
  return { mixingTime: found?.mixingTime ?? null, leastDistance: found?.leastDistance ?? 0 };
}

function sideSpectrum(chain: Chain, effort: Effort, goal: Goal, { onProgress }: Watched, notes: string[]) {
  const { size } = chain.states;
  const count = size <= effort.whole ? size : 2;
  const work =
    effort.gapWork - (chain.moves.kind === "dense" ? SURVEY_WORK / 5 : SURVEY_WORK) * chain.moves.values.length;
  const all = work > 0 ? unlessOutOfReach(() => eigenvaluesOf(chain, count, goal, { onProgress, work })) : undefined;
  if (!all) {
    notes.push(
      "The spectral gap is left out, as finding it takes long. The spectrum command with `top: 2` tries harder.",
    );
    return { ...UNKNOWN_GAP, eigenvalues: null };
  }
  const gap = gapOf(all, chain.time, goal.limit, notes);
  const { eigenvalues, errorEstimate } = listOfEigenvalues(all, count, chain.time);
  const isListed = count === size && errorEstimate <= goal.limit;
  if (!isListed && effort === THOROUGH) {
    const reason = count < size ? "The spectrum command gives it." : gap === UNKNOWN_GAP ? "" : SENSITIVE;
    notes.push(`The list of eigenvalues is left out. ${reason}`.trim());
  }
  return { ...gap, eigenvalues: isListed ? eigenvalues : null };
}

/** Levin and Peres, Markov Chains and Mixing Times, theorems 12.4, 12.5 and 20.6. */
function boundsOf(chain: Chain, { relaxationTime }: Gap, epsilon: number) {
  if (relaxationTime === null || relaxationTime === Infinity)
    return { spectralLowerBound: null, spectralUpperBound: null };
  const isDiscrete = chain.time === "discrete";
  const spectralLowerBound = Math.max(0, (relaxationTime - Number(isDiscrete)) * Math.log(1 / (2 * epsilon)));
  const moves = isReversible(chain) && (chain.restart ? unlessOutOfReach(() => transitionMatrix(chain)) : chain.moves);
  if (!moves) return { spectralLowerBound, spectralUpperBound: null };
  const logWeights = logWeightsOf(moves);
  const logOfRarest = smallestOf(logWeights) - Math.log(doubles.sum(logWeights.map(Math.exp)));
  const upper = relaxationTime * (-Math.log(epsilon) - logOfRarest);
  return { spectralLowerBound, spectralUpperBound: isDiscrete ? Math.ceil(upper) : upper };
}
