import type { Fraction } from "../exact/fraction.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { rationals } from "../linalg/arithmetic.js";
import { dense } from "../linalg/matrix.js";
import { type Chain, chainOfMatrix } from "./model.js";

export type Rows = readonly ArrayLike<number>[];

/** What every analysis takes: a chain, or the rows that `chain` would take. */
export type Model<N extends Scalar = number> = Chain<N> | Rows;

export function chain(rows: Rows, options: { states?: string[]; continuous?: boolean } = {}): Chain {
  const matrix = dense(rows.length, rows.length, Float64Array.from(rows.flatMap((row) => Array.from(row))));
  return chainOfMatrix(
    matrix,
    { size: rows.length, names: options.states },
    options.continuous ? "continuous" : "discrete",
  );
}

export function exactChain(rows: Rows, options: { states?: string[]; continuous?: boolean } = {}): Chain<Fraction> {
  const matrix = dense<Fraction>(
    rows.length,
    rows.length,
    rows.flatMap((row) => Array.from(row, rationals.from)),
  );
  return chainOfMatrix(
    matrix,
    { size: rows.length, names: options.states },
    options.continuous ? "continuous" : "discrete",
  );
}

export function asChain<N extends Scalar>(model: Model<N>): Chain<N> {
  return "moves" in model ? model : (chain(model) as Chain<Scalar> as Chain<N>);
}
