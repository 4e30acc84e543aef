import type { Arena } from "../kernels/arena.js";
import { evenBands, expectWork, runBands } from "../kernels/bands.js";
import type { Doubles } from "../kernels/span.js";
import type { Matrix, Sparse } from "./matrix.js";

/** Diagonals hold no indices and fill both lanes, which pays while at least one of their places in this many is used. */
const MOST_WASTE = 2.5;
const [MOST_DIAGONALS, FEWEST_ROWS] = [64, 1024];

/**
 * What `loadProduct` gives, for a matrix whose entries lie on a few diagonals, as those of queues and grids do.
 * For any other matrix it gives nothing.
 */
export function loadDiagonals(
  arena: Arena,
  matrix: Matrix,
  left: boolean,
): ((y: Doubles, diagonal: Doubles, x: Doubles) => void) | undefined {
  if (matrix.kind === "dense" || matrix.rows < FEWEST_ROWS) return undefined;
  const { rows: size, starts, indices, values } = matrix;
  const slotOf = new Uint8Array(2 * size);
  const found = offsetsOf(matrix, slotOf, Math.min(MOST_DIAGONALS, (MOST_WASTE * indices.length) / size));
  if (!found?.length) return undefined;
  expectWork(20 * indices.length);
  const sign = left ? -1 : 1;
  // The kernel takes the diagonals in pairs.
  const reaches = Int32Array.from([...found, ...(found.length % 2 ? [0] : [])], (offset) => sign * offset).sort();
  for (const [slot, reach] of reaches.entries()) slotOf[size + sign * reach] = slot;
  const [offsets, diagonals] = [arena.copy(reaches), arena.doubles(reaches.length * size)];
  const view = diagonals.view();
  for (let row = 0; row < size; row++) {
    for (let at = starts[row], end = starts[row + 1]; at < end; at++) {
      view[slotOf[size + indices[at] - row] * size + (left ? indices[at] : row)] = values[at];
    }
  }
  const bands = evenBands(0, size, reaches.length / 2 + 1, 8);
  return (y, diagonal, x) =>
    runBands("multiplyDiagonals", bands, y, size, reaches.length, offsets, diagonals, diagonal, x);
}

/** Each `column - row` that occurs, unless there are more than `most`. */
function offsetsOf({ rows, starts, indices }: Sparse, seen: Uint8Array, most: number): number[] | undefined {
  const offsets: number[] = [];
  for (let row = 0; row < rows; row++) {
    for (let at = starts[row], end = starts[row + 1]; at < end; at++) {
      if (seen[rows + indices[at] - row]) continue;
      seen[rows + indices[at] - row] = 1;
      if (offsets.push(indices[at] - row) > most) return undefined;
    }
  }
  return offsets;
}
