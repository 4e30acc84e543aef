import { InputError } from "../../core/errors.js";
import { labelsOf } from "../../core/labels.js";
import { checkKeys, oneOf } from "../../core/options.js";
import type { Watched } from "../../core/progress.js";
import { counted } from "../../core/words.js";
import type { Scalar } from "../../linalg/arithmetic.js";
import { logarithmOf, shifted, squareOf } from "../../linalg/functions.js";
import { type Dense, entryAt, toDense, toRows } from "../../linalg/matrix.js";
import { asChain, type Model } from "../build.js";
import { type Chain, chainOfMatrix, inDoubles, requireDiscrete, transitionMatrix } from "../model.js";
import { type Existence, existenceOf, REPRODUCED } from "./existence.js";
import { byDiagonal, byProjection, bySearch, byWeights, dotOf, missOf, REPAIRS, type Repair } from "./nearest.js";

export interface GeneratorOptions extends Watched {
  /**
   * What to do about negative rates in the logarithm. `nearest`, the default, searches for the generator whose
   * exponential is nearest to the matrix. The other three are the textbook adjustments of the logarithm.
   */
  repair?: Repair;
}

/** A chain of rates for each step of the matrix, with how well it fits. */
export type FoundGenerator = Chain &
  Existence & {
    repair: Repair;
    /** The largest difference between an entry of `exp(Q)` and the matrix. */
    distance: number;
    /** The root of the sum of the squared differences, which `nearest` makes least. */
    frobeniusDistance: number;
    /** Where `distance` is reached. */
    worst: { from: string; to: string; given: number; found: number };
    /** The entries that keep the principal logarithm from being a generator, from the lowest up. */
    negativeRates: { from: string; to: string; rate: number }[];
    notes: string[];
  };

/** The search takes some seconds at this size. */
const MOST_STATES = 200;

/**
 * The rates whose matrix over one unit of time is this one; or, as most estimated matrices have none, valid rates
 * that come near. A state that the matrix can never reach from another gets no rate from it.
 *
 * @example
 * const found = generator([[0.5, 0.5], [0, 1]]);
 * [found.exists, toRows(transitionMatrix(found))]; // => [true, [[-Math.LN2, Math.LN2], [0, 0]]]
 * generator([[0.9, 0.1, 0], [0, 0.9, 0.1], [0, 0, 1]]).exists; // => false
 *
 * @throws {InputError} past 200 states.
 */
export function generator(model: Model<Scalar>, options: GeneratorOptions = {}): FoundGenerator {
  checkKeys("generator", options, ["repair", "onProgress"]);
  const chain = inDoubles(asChain(model));
  const { states } = chain;
  const repair = oneOf(options.repair ?? "nearest", "repair", REPAIRS);
  requireDiscrete(chain, "Finding a generator");
  if (states.size > MOST_STATES) {
    const problem = `The chain has ${counted(states.size, "state")}, and a generator can be found for up to ${MOST_STATES}.`;
    throw new InputError("too-large", problem, "Merge states first, with lump.");
  }
  const [matrix, labels] = [toDense(transitionMatrix(chain)), labelsOf(states)];
  const allowed = reachOf(matrix);
  const logarithm = logarithmOf(matrix);
  if (!logarithm && repair !== "nearest") {
    const problem = "The matrix has an eigenvalue of 0 or below, so it has no principal logarithm to adjust.";
    throw new InputError("not-applicable", problem, "Leave out `repair`.");
  }
  const adjust = { nearest: byProjection, projection: byProjection, weighted: byWeights, diagonal: byDiagonal }[repair];
  const first = adjust(logarithm ?? shifted(matrix, 1, -1), allowed);
  const { generator, isSettled } =
    repair === "nearest" ? bySearch(first, matrix, allowed, options) : { generator: first, isSettled: true };

  const miss = missOf(generator, matrix);
  const [i, j] = placesIn(matrix).reduce((most, [i, j]) =>
    Math.abs(entryAt(miss, i, j)) > Math.abs(entryAt(miss, most[0], most[1])) ? [i, j] : most,
  );
  const distance = Math.abs(entryAt(miss, i, j));
  const negativeRates = placesIn(matrix)
    .filter(([i, j]) => entryAt(allowed, i, j) && logarithm && entryAt(logarithm, i, j) < -REPRODUCED)
    .map(([i, j]) => ({ from: labels[i], to: labels[j], rate: entryAt(logarithm as Dense, i, j) }))
    .sort((a, b) => a.rate - b.rate);
  return {
    ...chainOfMatrix(generator, states, "continuous"),
    ...existenceOf({ matrix, labels, allowed, lowest: negativeRates[0], distance }),
    repair,
    distance,
    frobeniusDistance: Math.sqrt(dotOf(miss, miss)),
    worst: {
      from: labels[i],
      to: labels[j],
      given: entryAt(matrix, i, j),
      found: Math.max(0, entryAt(matrix, i, j) + entryAt(miss, i, j)),
    },
    negativeRates,
    notes: isSettled
      ? []
      : ["The search for the nearest generator was still improving when it ended, so a nearer one exists."],
  };
}

/** 1 where another state can be reached in some number of steps (Warshall 1962). */
function reachOf(matrix: Dense): Dense {
  const reach = toRows(matrix).map((row) => row.map(Math.sign));
  for (const [via, onward] of reach.entries()) {
    for (const row of reach) if (row[via]) for (let to = 0; to < row.length; to++) row[to] ||= onward[to];
  }
  return squareOf(reach.length, (i, j) => (i === j ? 0 : reach[i][j]));
}

function placesIn(matrix: Dense): number[][] {
  return toRows(matrix).flatMap((row, i) => row.map((_, j) => [i, j]));
}
