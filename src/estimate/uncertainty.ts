import { asChain } from "../chain/build.js";
import { type Chain, inDoubles } from "../chain/model.js";
import { AccuracyError, InputError } from "../core/errors.js";
import { checkKeys, oneOf } from "../core/options.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { countEntries } from "../linalg/matrix.js";
import type { Random } from "../random/generator.js";
import {
  INTERVAL_KEYS,
  type IntervalOptions,
  type Intervals,
  percentileIntervals,
  USUAL_DRAWS,
} from "../stats/intervals.js";
import { drawsOf, UNSEEN, type Unseen } from "./posterior.js";

export interface UncertaintyOptions extends IntervalOptions {
  /** Whether a move that was never seen might happen all the same (the default), or is known to be impossible. */
  unseen?: Unseen;
}

/** `estimate` is the answer for the model itself. */
export interface Uncertain<Answer> extends Intervals<Answer> {
  estimate: Answer;
}

/**
 * Intervals on any answer about a chain that carries its counts. `question` is put to the chain and to random chains
 * that fit the counts, and returns a number, or arrays, matrices, maps and objects of numbers. The intervals take the
 * log to be Markov; where sequences differ by more than chance, {@link bootstrap} is the safer.
 *
 * @example
 * const model = chain([[900, 100], [0, 0]], { states: ["active", "gone"], normalize: true });
 * const { estimate, lower, upper } = uncertainty(model, (drawn) => hit(drawn).meanTime[0]);
 * [estimate, Math.round(lower), Math.round(upper)]; // => [10, 8, 12]
 *
 * @throws {InputError} if the model holds no counts.
 */
export function uncertainty<Answer>(
  model: Chain<Scalar>,
  question: (chain: Chain) => Answer,
  options: UncertaintyOptions = {},
): Uncertain<Answer> {
  checkKeys("uncertainty", options, [...INTERVAL_KEYS, "unseen"]);
  const chain = inDoubles(asChain(model));
  const draws = drawsOf(chain, oneOf(options.unseen ?? "possible", "unseen", UNSEEN));
  return answered(chain, draws, question, options);
}

/** The most states and moves, together, for which a report gives intervals unasked. */
export const MOST_AFFORDABLE = 20_000;

/** How many draws a report takes, if any. That follows from the size and not from a clock, so that a run repeats. */
export function affordableDraws({ states, moves }: Chain<Scalar>): number | undefined {
  const size = states.size + countEntries(moves);
  return size <= 1000 ? USUAL_DRAWS : size <= MOST_AFFORDABLE ? 400 : undefined;
}

/** A draw whose answer is out of reach counts as missing. */
export function answered<Answer>(
  chain: Chain,
  draws: readonly ((random: Random) => Chain)[],
  question: (chain: Chain) => Answer,
  options: IntervalOptions,
): Uncertain<Answer> {
  if (typeof question !== "function") {
    const mend = "Give a function of a chain, such as (chain) => stationary(chain).distribution.";
    throw new InputError("bad-option", "There is no question.", mend);
  }
  const estimate = question(chain);
  const sources = draws.map((draw) => (random: Random) => {
    try {
      return question(draw(random));
    } catch (error) {
      if (error instanceof AccuracyError || error instanceof InputError) return undefined;
      throw error;
    }
  });
  return { estimate, ...percentileIntervals(estimate, sources, options) };
}
