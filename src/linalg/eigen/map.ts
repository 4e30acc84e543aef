import type { Arena } from "../../kernels/arena.js";
import { runBands, threadCount } from "../../kernels/bands.js";
import type { Doubles } from "../../kernels/span.js";
import type { Sparse } from "../matrix.js";
import { loadMatrix, multiplyInto } from "../resident.js";
import { bandsOver } from "../vectors.js";

/** A linear map with no eigenvalue outside the unit circle. */
export interface LinearMap {
  size: number;
  symmetric: boolean;
  /** Sets `y` to the map of `x`, and takes about `work` nanoseconds. */
  applyInto(y: Doubles, x: Doubles): void;
  work: number;
  /** Applies the map `steps` times to two vectors, for little more than the work of one. `y` may be `x`. */
  advancePairInto?(y: Doubles[], x: Doubles[], steps: number): void;
  /** An eigenvector for the eigenvalue 1, if one is known. */
  fixed?: Float64Array;
}

/** The products with `matrix + diag(diagonal)`. */
export function sparseProducts(
  arena: Arena,
  matrix: Sparse,
  diagonal: Float64Array,
): Pick<LinearMap, "applyInto" | "advancePairInto"> {
  const [rows, middle] = [loadMatrix(arena, matrix), arena.copy(diagonal)];
  const pairs = [arena.doubles(2 * rows.size), arena.doubles(2 * rows.size)];
  const fetched = arena.integers(threadCount());
  let count = 0;
  // Each pass starts on the part of the matrix that the last one left in the cache.
  const toAndFro = [rows.bands, { ...rows.bands, edges: Array.from(rows.bands.edges).reverse() }];
  return {
    applyInto: (y, x) => multiplyInto(y, rows, middle, x),
    advancePairInto(y, x, steps) {
      const bands = bandsOver(middle, 2);
      runBands("joinPairs", bands, pairs[0], x[0], x[1]);
      for (let step = 0; step < steps; step++) {
        const [from, to] = [pairs[step % 2], pairs[1 - (step % 2)]];
        runBands("multiplyPairs", toAndFro[step % 2], to, rows.record, middle, from, fetched, ++count);
      }
      runBands("splitPairs", bands, y[0], y[1], pairs[steps % 2]);
    },
  };
}
