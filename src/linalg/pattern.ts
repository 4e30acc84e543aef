import { cached } from "../core/cache.js";
import { type Components, oneComponent, strongComponents } from "../graph/components.js";
import type { Graph, Partition } from "../graph/graph.js";
import { arithmeticOf, type Scalar } from "./arithmetic.js";
import { entryAt, type Matrix, rowStart, toSparse } from "./matrix.js";

/** The graph with an edge for each nonzero entry. */
export const graphOf = cached((matrix: Matrix<Scalar>): Graph => {
  const { starts, indices } = toSparse(matrix);
  return { starts, indices };
});

/** The strongly connected components of a square matrix's graph, without the vertices marked in `without`. */
export function componentsOf(matrix: Matrix<Scalar>, without?: Uint8Array): Components {
  if (matrix.kind === "dense" && firstTouchesAll(matrix, without)) return oneComponent(matrix.rows, without);
  return strongComponents(graphOf(matrix), without);
}

/** One full row and column settle the matter for most dense matrices, without a pass over the rest. */
function firstTouchesAll(matrix: Matrix<Scalar>, without?: Uint8Array): boolean {
  const { sign } = arithmeticOf(matrix.values);
  const first = without ? without.indexOf(0) : 0;
  if (first < 0) return false;
  for (let other = first + 1; other < matrix.rows; other++) {
    if (without?.[other]) continue;
    if (sign(entryAt(matrix, first, other)) === 0 || sign(entryAt(matrix, other, first)) === 0) return false;
  }
  return true;
}

/** The marks of all the states that the members of a component can move to, its own among them. */
export function marksAhead(
  matrix: Matrix<Scalar>,
  { starts, members }: Partition,
  group: number,
  marks: Uint8Array,
): number {
  let found = 0;
  const indices = matrix.kind === "sparse" ? matrix.indices : undefined;
  const { sign } = arithmeticOf(matrix.values);
  for (let at = starts[group]; at < starts[group + 1]; at++) {
    const first = rowStart(matrix, members[at]);
    const last = rowStart(matrix, members[at] + 1);
    if (indices) for (let move = first; move < last; move++) found |= marks[indices[move]];
    else for (let move = first; move < last; move++) if (sign(matrix.values[move]) !== 0) found |= marks[move - first];
  }
  return found;
}
