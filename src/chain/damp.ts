import { numberFrom } from "../core/options.js";
import { isFraction } from "../exact/fraction.js";
import { type Scalar, toNumber, type Vector, vectorOf } from "../linalg/arithmetic.js";
import { forEachInRow, sparseFromRows, toSparse } from "../linalg/matrix.js";
import { asChain, type Model } from "./build.js";
import { type Chain, chainOfMatrix, fieldOf, requireDiscrete, transitionMatrix } from "./model.js";

/** Up to this size a damped chain is stored whole, as it would be written down. */
const LARGEST_WHOLE = 100;

/**
 * The chain that follows `model` with probability `damping`, and otherwise forgets where it is and jumps to a state
 * chosen uniformly: `damping · P + (1 - damping) / n`. Unless the stationary distribution was uniform, it changes.
 *
 * @example
 * toRows(transitionMatrix(damp([[1, 0], [0, 1]], 0.5))); // => [[0.75, 0.25], [0.25, 0.75]]
 */
export function damp<N extends Scalar = number>(model: Model<N>, damping: Scalar): Chain<N> {
  const chain = asChain(model);
  numberFrom(isFraction(damping) ? toNumber(damping) : damping, "damping", 0, 1);
  requireDiscrete(chain, "`damping`");
  const field = fieldOf(chain);
  const { size } = chain.states;
  const keep = field.from(damping);
  const forget = field.subtract(field.one, keep);
  if (field.sign(forget) === 0) return chain;

  // Two restarts need not make one, so an earlier one is written out.
  const base = chain.restart ? chainOfMatrix(transitionMatrix(chain), chain.states, "discrete") : chain;
  const sparse = toSparse(base.moves);
  const share = field.divide(field.one, field.from(size));
  const damped: Chain<N> = {
    time: "discrete",
    states: chain.states,
    moves: sparseFromRows(field, size, size, sparse.values.length, (row, put) =>
      forEachInRow(sparse, row, (column, value) => put(column, field.multiply(keep, value))),
    ),
    stay: vectorOf(field, size, (state) => field.multiply(keep, (base.stay as Vector<N>)[state])),
    restart: { chance: vectorOf(field, size, () => forget), to: vectorOf(field, size, () => share) },
  };
  const staysSparse = size > LARGEST_WHOLE && base.moves.kind === "sparse";
  return staysSparse ? damped : chainOfMatrix(transitionMatrix(damped), chain.states, "discrete");
}
