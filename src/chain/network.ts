import { cached } from "../core/cache.js";
import type { Scalar, Vector } from "../linalg/arithmetic.js";
import { countEntries, forEachInRow, type Matrix, sparseFromRows } from "../linalg/matrix.js";
import { type Chain, fieldOf } from "./model.js";

/**
 * The moves as graph search and the solvers see them. A restart becomes one more state, numbered last, that takes
 * no time: the chain enters it with the restart's chance and leaves it at once.
 */
export function networkOf<N extends Scalar>(chain: Chain<N>): Matrix<N> {
  return chain.restart ? (withRestartState(chain) as Matrix<N>) : chain.moves;
}

/** A vector over the chain's states as one over its network's, with 0 at the restart. */
export function overNetwork<N extends Scalar>(chain: Chain<N>, vector: Vector<N>): Vector<N> {
  if (!chain.restart) return vector;
  const longer = fieldOf(chain).zeros(vector.length + 1);
  for (let state = 0; state < vector.length; state++) longer[state] = vector[state];
  return longer;
}

/** A vector over the network's states as one over the chain's. */
export function overStates<N extends Scalar>(chain: Chain<N>, vector: Vector<N>): Vector<N> {
  return chain.restart ? (vector.slice(0, -1) as Vector<N>) : vector;
}

const withRestartState = cached((chain: Chain<Scalar>): Matrix<Scalar> => {
  const { chance, to } = chain.restart as NonNullable<Chain<Scalar>["restart"]>;
  const { size } = chain.states;
  return sparseFromRows(fieldOf(chain), size + 1, size + 1, countEntries(chain.moves) + 2 * size, (row, put) => {
    if (row < size) {
      forEachInRow(chain.moves, row, put);
      put(size, chance[row]);
    } else for (let state = 0; state < size; state++) put(state, to[state]);
  });
});
