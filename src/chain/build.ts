import type { State } from "../core/labels.js";
import { checkKeys } from "../core/options.js";
import type { Fraction } from "../exact/fraction.js";
import { doubles, rationals, type Scalar } from "../linalg/arithmetic.js";
import { isMatrix } from "../linalg/matrix.js";
import type { Chain } from "./model.js";
import { draftOfRows, type Rows } from "./rows.js";
import { RULE_KEYS, type Rules, settle } from "./settle.js";

export type { Rows };

/** What every analysis takes: a chain, or the rows that `chain` would take. */
export type Model<N extends Scalar = number> = Chain<N> | Rows;

export interface ChainOptions extends Rules {
  /** A label for each row. For rows that have labels, the order of the states. */
  states?: readonly State[];
}

const KEYS = ["states", ...RULE_KEYS];

/**
 * The chain with this transition matrix, or in continuous time this generator. A cell is a number, a fraction, or text
 * such as `"1/3"` or `"25%"`. Rows that miss 1 by their rounding alone are rescaled. `rows` is never changed.
 *
 * @example
 * const weather = chain({ sun: { sun: 0.9, rain: 0.1 }, rain: { sun: "1/2", rain: "1/2" } });
 * stationary(weather).distribution; // => [5 / 6, 1 / 6]
 *
 * @throws {InputError} if the matrix is not square, a cell is negative or no number, or a row has another sum.
 */
export function chain(rows: Rows, options: ChainOptions = {}): Chain {
  checkKeys("chain", options, KEYS);
  return settle(draftOfRows(doubles, rows, options.states), options).chain;
}

/**
 * The same as {@link chain} in fractions, so that answers are exact. A number stands for its decimal: 0.1 is 1/10.
 *
 * @example
 * stationary(exactChain([[0.9, 0.1], ["1/2", "1/2"]])).distribution.map(formatFraction); // => ["5/6", "1/6"]
 */
export function exactChain(rows: Rows, options: ChainOptions = {}): Chain<Fraction> {
  checkKeys("exactChain", options, KEYS);
  return settle(draftOfRows(rationals, rows, options.states), options).chain;
}

export function asChain<N extends Scalar>(model: Model<N>): Chain<N> {
  return (isMatrix((model as Chain<N>)?.moves) ? model : chain(model as Rows)) as Chain<N>;
}
