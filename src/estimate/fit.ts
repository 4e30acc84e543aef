import { stepProbability, transitionMatrix } from "../chain/model.js";
import { InputError } from "../core/errors.js";
import { indicesWhere, labelsOf } from "../core/labels.js";
import { checkKeys, wholeNumber } from "../core/options.js";
import { doubles } from "../linalg/arithmetic.js";
import { forEachEntry, type Matrix } from "../linalg/matrix.js";
import { type Counts, countMoves, HIGHEST_ORDER } from "./counts.js";
import { type Estimate, type EstimateOptions, estimate, everLeft } from "./estimate.js";
import { asLog, OBSERVATION_KEYS, type ObservationOptions, type Observations } from "./observations.js";

export interface FitOptions extends ObservationOptions, Omit<EstimateOptions, "shaping"> {
  /** How many past states a move depends on (default 1). Above 1, the chain's states are contexts such as `a > b`. */
  order?: number;
  /** How many events one step spans (default 1). */
  lag?: number;
}

/** A chain, which every analysis takes, with what was found in fitting it. */
export interface Fit extends Estimate {
  matrix: Matrix;
  /** The number of moves that were counted, or their weight. */
  transitions: number;
  /** Of the counted moves, given the first `order` states of each sequence. */
  logLikelihood: number;
  /** The observed states out of which no move was seen. They are absorbing. */
  neverLeft: string[];
  notes: string[];
}

/**
 * The likeliest chain for one sequence, several, or rows of events in any order. No move is counted across two
 * sequences or a missing value.
 *
 * @example
 * const model = fit([["home", "cart", "paid"], ["home", "home", "cart", "home"]]);
 * labelsOf(model.states); // => ["cart", "home", "paid"]
 * toRows(model.counts); // => [[0, 1, 1], [2, 1, 0], [0, 0, 0]]
 * model.neverLeft; // => ["paid"]
 *
 * @throws {InputError} if no move was seen, or two states share an id and a time.
 */
export function fit(data: Observations, options: FitOptions = {}): Fit {
  checkKeys("fit", options, [...OBSERVATION_KEYS, "order", "lag", "prior", "reversible"]);
  const { order = 1, lag, prior, reversible } = options;
  const log = asLog(data, options);
  const counts = countMoves(log, { order: wholeNumber(order, "order", 1, HIGHEST_ORDER), lag });
  return { ...fitCounts(counts, { prior, reversible, shaping: log.shaping }), notes: log.notes ?? [] };
}

export function fitCounts(counts: Counts, options: EstimateOptions = {}): Fit {
  const transitions = doubles.sum(counts.matrix.values);
  if (transitions === 0) {
    const problem = `There is no move to count: no sequence has ${counts.order * counts.lag + 1} events in a row.`;
    throw new InputError("bad-shape", problem, "Check `id`, `step`, `order` and `lag`, or give longer sequences.");
  }
  const chain = estimate(counts, options);
  const terms: number[] = [];
  forEachEntry(chain.counts, (from, to, count) => terms.push(count * Math.log(stepProbability(chain, from, to))));
  const left = everLeft(counts);
  const neverLeft = labelsOf(
    counts.states,
    indicesWhere(left.length, (state) => left[state] === 0),
  );
  const logLikelihood = doubles.sum(terms);
  return { ...chain, matrix: transitionMatrix(chain), transitions, logLikelihood, neverLeft, notes: [] };
}
