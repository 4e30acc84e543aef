import { demand, goalOf } from "../core/accuracy.js";
import { InputError } from "../core/errors.js";
import type { Labels } from "../core/labels.js";
import { checkKeys } from "../core/options.js";
import { grouped } from "../core/words.js";
import type { Fraction } from "../exact/fraction.js";
import { type Scalar, vectorOf } from "../linalg/arithmetic.js";
import { type Dense, dense, type Matrix } from "../linalg/matrix.js";
import { asChain, type Model } from "./build.js";
import { exponential, squaringFor } from "./continuous/exponential.js";
import { requireOwnClock, timeOf } from "./continuous/time.js";
import { BY_FRACTIONS, exactSteps } from "./exact-steps.js";
import { type Accuracy, accuracyOf, STEP_KEYS, type StepOptions, squaringError } from "./forward.js";
import { type Chain, fieldOf, requireDenseSize, transitionMatrix } from "./model.js";
import { precisionFor, stepsOf } from "./pace.js";
import { raise } from "./precision.js";

export interface PowerOptions extends StepOptions {
  /** Up to 1e15. */
  steps: number;
}

/** For a chain of rates. */
export interface TimedPowerOptions extends StepOptions {
  /** In the unit of the rates. */
  time: number;
}

export interface TimedPower extends Accuracy {
  states: Labels;
  time: number;
  /** The probability of being in the column's state, that long after the row's. */
  matrix: Dense;
}

export interface Power<N extends Scalar = number> extends Accuracy {
  states: Labels;
  steps: number;
  /** The probability of being in the column's state, that many steps after the row's. */
  matrix: Dense<N>;
}

/**
 * The transition matrix to the power `steps`, or for a chain of rates `exp(Q time)`.
 * The error is relative, in each entry above 1e-290.
 *
 * @example
 * toRows(power([[0.5, 0.5], [0, 1]], { steps: 2 }).matrix); // => [[0.25, 0.75], [0, 1]]
 * toRows(power([[-1, 1], [0, 0]], { time: Math.LN2 }).matrix); // => [[0.5, 0.5], [0, 1]]
 *
 * @throws {InputError} past 5,000 states.
 */
export function power(model: Model<Scalar>, options: TimedPowerOptions): TimedPower;
export function power<N extends Scalar = number>(model: Model<N>, options: PowerOptions): Power<N>;
export function power(model: Model<Scalar>, options: Either): Power<Scalar> | TimedPower;
export function power(model: Model<Scalar>, options: Either): Power<Scalar> | TimedPower {
  checkKeys("power", options, ["steps", "time", ...STEP_KEYS]);
  const chain = asChain(model);
  requireOwnClock(chain, options);
  return chain.time === "discrete"
    ? inSteps(chain, options)
    : overTime(chain as Chain, timeOf(chain, options.time), options);
}

type Either = Partial<PowerOptions & TimedPowerOptions>;

function overTime(chain: Chain, time: number, options: StepOptions): TimedPower {
  const [{ states }, goal] = [chain, goalOf(options.tolerance)];
  requireDenseSize(states.size, states.size, "The transition matrix of this chain");
  const plan = squaringFor(chain, time, goal);
  if (!plan) throw tooSlow(states.size, `time ${time}`);
  demand(goal, plan.error, "Rounding builds up over so long a time.");
  return { states, time, matrix: exponential(chain, time, plan, options), ...accuracyOf(plan) };
}

function tooSlow(size: number, span: string): InputError {
  const problem = `Squaring ${grouped(size)} states up to ${span} would pass the limit of about ten minutes.`;
  return new InputError("too-large", problem, "Use evolve for the rows that matter.");
}

function inSteps<N extends Scalar>(chain: Chain<N>, options: Either): Power<N> {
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
  if (!precision) throw tooSlow(size, `${grouped(steps)} steps`);
  const moved = squaringError(precision, size, steps, goal);
  demand(goal, moved.error, "Rounding builds up over so many steps.");
  return answer(raise(precision, matrix as Matrix, undefined, [steps], options), accuracyOf(moved));
}
