import { asChain } from "../chain/build.js";
import { type Chain, inDoubles } from "../chain/model.js";
import { AccuracyError, InputError } from "../core/errors.js";
import { checkKeys, oneOf } from "../core/options.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { countEntries, rowSums } from "../linalg/matrix.js";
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
 * Intervals on any answer about a chain that carries its counts, or was made by `fitRates`. `question` is put to the chain and to random chains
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

/** What a question takes beyond a solve. */
export interface Effort {
  /** How far it follows the chain, in steps or in time. */
  span?: number;
  /** How often it needs eigenvalues, or a figure for every pair of states. */
  tables?: number;
}

/** The most work for intervals that were not asked for. A unit is about a nanosecond, by the factors below. */
const BUDGET = 1e10;

/** How many draws a report takes, if any. That follows from the size of the work and not from a clock, so that a run repeats. */
export function affordableDraws(chain: Chain<Scalar>, { span = 0, tables = 0 }: Effort = {}): number | undefined {
  const { states, moves, time } = inDoubles(chain);
  const [n, size] = [states.size, states.size + countEntries(moves)];
  const steps = span * (time === "discrete" ? 1 : rowSums(moves).reduce((a, b) => Math.max(a, b)));
  const following = Math.min(3 * steps * size, 2 * n ** 3 * Math.log2(steps + 2));
  const work = 1250 * size + following + tables * n * n * (1500 + n);
  return [...(size <= 1000 ? [USUAL_DRAWS] : []), 400].find((draws) => draws * work <= BUDGET);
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
