import { demand, goalOf } from "../core/accuracy.js";
import { InputError } from "../core/errors.js";
import type { Labels } from "../core/labels.js";
import { checkKeys } from "../core/options.js";
import { grouped } from "../core/words.js";
import type { Fraction } from "../exact/fraction.js";
import { type Scalar, vectorOf } from "../linalg/arithmetic.js";
import { type Dense, dense, type Matrix } from "../linalg/matrix.js";
import { asChain, type Model } from "./build.js";
import { BY_FRACTIONS, exactSteps } from "./exact-steps.js";
import { type Accuracy, accuracyOf, STEP_KEYS, type StepOptions, squaringError } from "./forward.js";
import { fieldOf, requireDenseSize, transitionMatrix } from "./model.js";
import { precisionFor, stepsOf } from "./pace.js";
import { raise } from "./precision.js";

export interface PowerOptions extends StepOptions {
  /** Up to 1e15. */
  steps: number;
}

export interface Power<N extends Scalar = number> extends Accuracy {
  states: Labels;
  steps: number;
  /** The probability of being in the column's state, that many steps after the row's. */
  matrix: Dense<N>;
}

/**
 * The transition matrix to the power `steps`. The error is relative, in each entry above 1e-290.
 *
 * @example
 * toRows(power([[0.5, 0.5], [0, 1]], { steps: 2 }).matrix); // => [[0.25, 0.75], [0, 1]]
 *
 * @throws {InputError} past 5,000 states.
 */
export function power<N extends Scalar = number>(model: Model<N>, options: PowerOptions): Power<N> {
  checkKeys("power", options, ["steps", ...STEP_KEYS]);
  const chain = asChain(model);
  const { states } = chain;
  const { size } = states;
  const field = fieldOf(chain);
  const [steps, goal] = [stepsOf(chain, options.steps), goalOf(options.tolerance)];
  requireDenseSize(size, size, "The power of this matrix");
  const answer = (matrix: Dense<Scalar>, accuracy: Accuracy) => ({
    states,
    steps,
    matrix: matrix as Dense<N>,
    ...accuracy,
  });
  const identity = () => vectorOf(field, size * size, (at) => (at % (size + 1) === 0 ? field.one : field.zero));
  if (steps === 0) return answer(dense(size, size, identity()), { errorBound: 0, method: "definition" });

  const matrix: Matrix<Scalar> = transitionMatrix(chain);
  if (field.exact) {
    const [values] = exactSteps(matrix as Matrix<Fraction>, "left", identity() as Fraction[], [steps], options);
    return answer(dense<Fraction>(size, size, values), BY_FRACTIONS);
  }
  const precision = precisionFor(size, steps, goal);
  if (!precision) {
    const problem = `Squaring ${grouped(size)} states up to ${grouped(steps)} steps would pass the limit of about ten minutes.`;
    throw new InputError("too-large", problem, "Use evolve for the rows that matter.");
  }
  const moved = squaringError(precision, size, steps, goal);
  demand(goal, moved.error, "Rounding builds up over so many steps.");
  return answer(raise(precision, matrix as Matrix, undefined, [steps], options), accuracyOf(moved));
}
