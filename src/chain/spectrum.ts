import { demand, goalOf, ROUNDOFF } from "../core/accuracy.js";
import { InputError } from "../core/errors.js";
import { checkKeys, wholeNumber } from "../core/options.js";
import type { Watched } from "../core/progress.js";
import { counted, grouped } from "../core/words.js";
import { groupCount } from "../graph/graph.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { denseWork } from "../linalg/eigen/dense.js";
import { lengthAt } from "../linalg/solver/plan.js";
import { asChain, type Model } from "./build.js";
import { type Chain, inDoubles } from "./model.js";
import { type Eigenvalue, leadingOf } from "./spectral/eigenvalue.js";
import { type Gap, gapOf, pairOf, SENSITIVE, timeScaleOf } from "./spectral/gap.js";
import { eigenvaluesOf } from "./spectral/leading.js";
import { LARGEST_WHOLE_CLASS } from "./spectral/search.js";
import { structureOf } from "./structure.js";

export interface SpectrumOptions extends Watched {
  /** How many eigenvalues to find, the eigenvalue 1 included. By default, all. */
  top?: number;
  /** The largest `errorEstimate` to accept; by default 1e-6. */
  tolerance?: number;
}

export interface Spectrum extends Gap {
  /** `[re, im]`, by falling modulus, or in continuous time by falling real part. */
  eigenvalues: [number, number][];
  /** For each eigenvalue, the time in which its mode shrinks by a factor of e: `-1 / ln|λ|`, or `-1 / Re λ`. */
  timeScales: Float64Array;
  /** An estimate, not a proof, of the largest error in an eigenvalue. It is relative where the modulus is above 1. */
  errorEstimate: number;
  notes: string[];
}

/** The most eigenvalues that are searched for in a class too large to give them all. */
const MOST_SOUGHT = 200;
/** A search gives up after about a minute, or on a large chain after this many passes over it. */
const [PATIENCE, PASSES] = [6e10, 20_000];

/**
 * The eigenvalues of a chain, and what they say of its speed. Without `top`, a communicating class may have up to
 * 3,000 states.
 *
 * @example
 * spectrum([[0.75, 0.25], [0.5, 0.5]]).eigenvalues; // => [[1, 0], [0.25, 0]]
 *
 * @throws {AccuracyError} if the estimate of the error is above `tolerance`, or the search does not converge.
 */
export function spectrum(model: Model<Scalar>, options: SpectrumOptions = {}): Spectrum {
  checkKeys("spectrum", options, ["top", "tolerance", "onProgress"]);
  const chain = inDoubles(asChain(model));
  const goal = goalOf(options.tolerance);
  const { size } = chain.states;
  const count = options.top === undefined ? size : Math.min(wholeNumber(options.top, "top", 1), size);
  requireReach(chain, count);
  const budget = { onProgress: options.onProgress, work: patienceFor(chain) };
  const all = eigenvaluesOf(chain, Math.min(size, Math.max(2, count)), goal, budget);
  if (!all) demand(goal, Infinity, CROWDED);

  const notes: string[] = [];
  const { values, eigenvalues, errorEstimate } = listOfEigenvalues(all as Eigenvalue[], count, chain.time);
  demand(
    goal,
    errorEstimate,
    `${SENSITIVE} The leading ones may still be had with \`top\`, and mixing does not need them.`,
    eigenvalues,
  );
  const gap = gapOf(all as Eigenvalue[], chain.time, goal.limit, notes);
  const timeScales = Float64Array.from(values, (value) => timeScaleOf(value, chain.time));
  return { eigenvalues, ...gap, timeScales, errorEstimate, notes };
}

export const CROWDED =
  "The search for eigenvalues did not converge: those sought lie too close to the next ones, or are too sensitive to rounding.";

/** The work after which a search that the user asked for gives up. */
export function patienceFor({ moves }: Chain): number {
  const whole = moves.rows <= LARGEST_WHOLE_CLASS ? 4 * denseWork(moves.rows, false) : 0;
  return Math.max(PATIENCE, PASSES * moves.values.length) + whole;
}

/** The leading eigenvalues as they are reported, with the error of that list. */
export function listOfEigenvalues(all: readonly Eigenvalue[], count: number, time: Chain["time"]) {
  const { values, error } = leadingOf(all, count);
  const eigenvalues = values.map((value) => pairOf(value, time));
  const moved = values.reduce(
    (most, { re, im }, at) =>
      Math.max(most, Math.hypot(re - eigenvalues[at][0], im - eigenvalues[at][1]) / Math.max(1, Math.hypot(re, im))),
    0,
  );
  return { values, eigenvalues, errorEstimate: error + moved + 3 * ROUNDOFF };
}

function requireReach(chain: Chain, count: number): void {
  if (count <= MOST_SOUGHT) return;
  const { classes } = structureOf(chain);
  for (let group = 0; group < groupCount(classes); group++) {
    const size = Math.min(lengthAt(classes, group), chain.states.size);
    if (size <= LARGEST_WHOLE_CLASS) continue;
    throw new InputError(
      "too-large",
      `The chain has a communicating class of ${counted(size, "state")}, and all the eigenvalues can be found for up to ${grouped(LARGEST_WHOLE_CLASS)}.`,
      `Ask for up to ${MOST_SOUGHT} of the leading ones, as in \`top: 6\`.`,
    );
  }
}
