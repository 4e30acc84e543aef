import { checkKeys, numberBetween } from "../../core/options.js";
import { type Scalar, type Vector, vectorOf } from "../../linalg/arithmetic.js";
import { countEntries, forEachInRow, rowSums, sparseFromRows } from "../../linalg/matrix.js";
import { compact } from "../../linalg/rearrange.js";
import { asChain, type Model } from "../build.js";
import { type Accuracy, STEP_KEYS, type StepOptions } from "../forward.js";
import { type Chain, chainOfMatrix, fieldOf } from "../model.js";
import { power } from "../power.js";
import { requireContinuous, timeOf } from "./time.js";

// The two chains in steps that a chain of rates gives: one step for each move, or one for each tick of a clock.

export type JumpChain<N extends Scalar = number> = Chain<N> & {
  /** How long a visit to each state lasts on average. It is infinite where the state is never left. */
  meanStay: Vector<N>;
};

/**
 * The chain of the states that a chain of rates visits, in order, whatever time it spends in them. A state that is
 * never left stays. Its stationary distribution counts visits, so it is not that of the rates.
 *
 * @example
 * const visited = jumps([[-4, 1, 3], [2, -2, 0], [0, 0, 0]]);
 * toRows(transitionMatrix(visited)); // => [[0, 0.25, 0.75], [1, 0, 0], [0, 0, 1]]
 * visited.meanStay; // => [0.25, 0.5, Infinity]
 */
export function jumps<N extends Scalar = number>(model: Model<N>): JumpChain<N> {
  const chain = asChain(model);
  requireContinuous(chain, "The jump chain");
  const [field, { states }, exits] = [fieldOf(chain), chain, rowSums(chain.moves)];
  const isLeft = (state: number) => field.sign(exits[state]) > 0;
  const moves = sparseFromRows(field, states.size, states.size, countEntries(chain.moves), (state, put) =>
    forEachInRow(chain.moves, state, (next, rate) => put(next, field.divide(rate, exits[state]))),
  );
  return {
    time: "discrete",
    states,
    moves: compact(moves),
    stay: vectorOf(field, states.size, (state) => (isLeft(state) ? field.zero : field.one)),
    meanStay: vectorOf(field, states.size, (state) =>
      isLeft(state) ? field.divide(field.one, exits[state]) : field.infinity,
    ),
  };
}

export interface DiscretizeOptions extends StepOptions {
  /** The time from one look to the next, in the unit of the rates. */
  every: number;
}

/** The error is relative, in each probability above 1e-290. */
export type Discretized = Chain & Accuracy & { every: number };

/**
 * The chain of the states that a chain of rates is found in at even times. It has the same stationary distributions.
 *
 * @example
 * toRows(transitionMatrix(discretize([[-1, 1], [0, 0]], { every: Math.LN2 }))); // => [[0.5, 0.5], [0, 1]]
 *
 * @throws {InputError} past 5,000 states.
 */
export function discretize(model: Model<Scalar>, options: DiscretizeOptions): Discretized {
  checkKeys("discretize", options, ["every", ...STEP_KEYS]);
  const chain = asChain(model);
  requireContinuous(chain, "Looking at even times");
  const { every: given, ...rest } = options;
  const every = timeOf(chain, numberBetween(given, "every", 0, Infinity), "every");
  const { states, matrix, time: _, ...accuracy } = power(chain, { ...rest, time: every });
  return { ...chainOfMatrix(matrix, states, "discrete"), every, ...accuracy };
}
