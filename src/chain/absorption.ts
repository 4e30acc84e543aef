import { goalOf } from "../core/accuracy.js";
import { InputError } from "../core/errors.js";
import { indicesWhere, type Labels, labelOf, subset } from "../core/labels.js";
import { checkKeys } from "../core/options.js";
import { progress } from "../core/progress.js";
import { grouped } from "../core/words.js";
import type { Fraction } from "../exact/fraction.js";
import { groupCount } from "../graph/graph.js";
import { type Scalar, type Vector, vectorOf } from "../linalg/arithmetic.js";
import { type Dense, dense, type Matrix } from "../linalg/matrix.js";
import { EXACT_PROOF, solveExactly } from "../linalg/solver/exact.js";
import { withSolver } from "../linalg/solver/solve.js";
import {
  BY_GRAPH,
  jointProof,
  type Proof,
  SOLVE_KEYS,
  type SolveOptions,
  type System,
} from "../linalg/solver/system.js";
import { invert } from "../linalg/solver/tables.js";
import { asChain, type Model } from "./build.js";
import { type Chain, fieldOf, requireDenseSize } from "./model.js";
import { requireFinite } from "./passage.js";
import { structureOf, transientSystem } from "./structure.js";

export interface Absorption<N extends Scalar = number> extends Proof {
  /** The transient states. */
  states: Labels;
  /** The closed classes: an absorbing state by its label, any other class by its first, as in `"a and 2 more"`. */
  ends: Labels;
  /** A row for each of `states`, a column for each of `ends`. */
  probabilities: Dense<N>;
  /** The mean time until the chain is in a closed class. */
  meanTime: Vector<N>;
}

export interface Fundamental<N extends Scalar = number> extends Proof {
  /** The transient states. */
  states: Labels;
  /** The mean number of steps (or time) in the column's state, for a start in the row's; the start counts. */
  visits: Dense<N>;
}

/**
 * From each transient state: the probability of ending in each closed class, and the mean time until then.
 * `errorBound` is on the relative error of each.
 *
 * @example
 * toRows(absorption([[0, 0.25, 0.75], [0, 1, 0], [0, 0, 1]]).probabilities); // => [[0.25, 0.75]]
 *
 * @throws {InputError} if the chain has no transient state.
 */
export function absorption<N extends Scalar = number>(model: Model<N>, options: SolveOptions = {}): Absorption<N> {
  checkKeys("absorption", options, SOLVE_KEYS);
  const chain = asChain(model);
  const field = fieldOf(chain);
  const { closed, classes, isClosed } = structureOf(chain);
  const transient = transientStates(chain);
  const count = groupCount(closed);
  requireDenseSize(transient.length, count, "The table of absorption probabilities");

  const everywhere = (holds: (state: number) => boolean) =>
    vectorOf(field, classes.componentOf.length, (state) => (holds(state) ? field.one : field.zero));
  const classAt = (end: number) => classes.componentOf[closed.members[closed.starts[end]]];
  const times = solveColumns(
    chain,
    transient,
    1,
    () => everywhere((state) => state < chain.states.size && !isClosed[classes.componentOf[state]]),
    options,
  );
  const chances =
    count === 1
      ? {
          ...BY_GRAPH,
          columns: dense(
            transient.length,
            1,
            vectorOf(field, transient.length, () => field.one),
          ),
        }
      : solveColumns(
          chain,
          transient,
          count,
          (end) => everywhere((state) => classes.componentOf[state] === classAt(end)),
          options,
        );
  const names = Array.from({ length: count }, (_, end) => {
    const others = closed.starts[end + 1] - closed.starts[end] - 1;
    return (
      labelOf(chain.states, closed.members[closed.starts[end]]) + (others > 0 ? ` and ${grouped(others)} more` : "")
    );
  });
  const [states, ends] = [subset(chain.states, transient), { size: count, names }];
  return {
    states,
    ends,
    probabilities: chances.columns,
    meanTime: times.columns.values,
    ...jointProof([times, chances], true),
  };
}

/**
 * The fundamental matrix `(I - Q)⁻¹`, where `Q` holds the moves among the transient states.
 * `errorBound` is on the relative error of each entry.
 *
 * @example
 * toRows(fundamentalMatrix([[0.75, 0.25], [0, 1]]).visits); // => [[4]]
 *
 * @throws {InputError} if the chain has no transient state, or more than 5,000.
 */
export function fundamentalMatrix<N extends Scalar = number>(
  model: Model<N>,
  options: SolveOptions = {},
): Fundamental<N> {
  checkKeys("fundamentalMatrix", options, SOLVE_KEYS);
  const chain = asChain(model);
  const field = fieldOf(chain);
  const transient = transientStates(chain);
  requireDenseSize(transient.length, transient.length, "The fundamental matrix");
  const states = subset(chain.states, transient);
  const isPlain = !field.exact && !chain.restart && options.method !== "iterate";
  const whole = isPlain ? invert(chain.moves as Matrix<Scalar> as Matrix, transient, options) : undefined;
  if (whole && whole.errorBound <= goalOf(options.tolerance).limit) {
    return { states, visits: whole.inverse as Dense<Scalar> as Dense<N>, ...jointProof([whole]) };
  }
  const length = structureOf(chain).classes.componentOf.length;
  const unit = (column: number) =>
    vectorOf(field, length, (state) => (state === transient[column] ? field.one : field.zero));
  const { columns, ...proof } = solveColumns(chain, transient, transient.length, unit, options);
  return { states, visits: columns, ...proof };
}

function transientStates(chain: Chain<Scalar>): Int32Array {
  const { classes, isClosed } = structureOf(chain);
  const transient = indicesWhere(chain.states.size, (state) => !isClosed[classes.componentOf[state]]);
  if (transient.length > 0) return transient;
  const problem = "Every state is in a closed class, so there is nothing to be absorbed.";
  throw new InputError("not-applicable", problem, "For the time to reach chosen states, use hit with `to`.");
}

/** Solves the transient system for `count` given vectors, and keeps the transient states' rows. */
function solveColumns<N extends Scalar>(
  chain: Chain<N>,
  rows: Int32Array,
  count: number,
  given: (column: number) => Vector<N>,
  options: SolveOptions,
): Proof & { columns: Dense<N> } {
  const field = fieldOf(chain);
  const system = transientSystem(chain);
  const columns = dense(rows.length, count, field.zeros(rows.length * count));
  const keep = (x: Vector<N>, column: number) => {
    requireFinite(chain, x, "mean time");
    for (let row = 0; row < rows.length; row++) columns.values[row * count + column] = x[rows[row]];
  };
  if (field.exact) {
    const givens = Array.from({ length: count }, (_, column) => given(column) as Fraction[]);
    const solved = solveExactly(system as System<Scalar> as System<Fraction>, "right", givens, options);
    (solved as Vector<Scalar>[] as Vector<N>[]).forEach(keep);
    return { columns, ...jointProof([EXACT_PROOF]) };
  }
  const proofs = withSolver(system, options, (solver) =>
    Array.from({ length: count }, (_, column) => {
      progress(options, "solving", column, count);
      const { x, errorBound, method } = solver.right(given(column), count > 8 ? "least" : "usual");
      keep(x, column);
      return { errorBound, method };
    }),
  );
  return { columns, ...jointProof(proofs, true) };
}
