import { TINY } from "../core/accuracy.js";
import { progress, type Watched } from "../core/progress.js";
import { type Arena, withArena } from "../kernels/arena.js";
import { evenBands, runBands } from "../kernels/bands.js";
import { addProductInto, emptyTable, loadTable, type Table } from "../linalg/product.js";
import { blendInto } from "../linalg/vectors.js";
import { type Chain, transitionMatrix } from "./model.js";

// Powers of a stochastic table. A product doubles the error in the row sums, and fifty squarings would leave no
// digit, so each row is divided by its sum after every product. The tables are whole, never windows.

/** The transition matrix of a discrete-time chain. */
export function loadTransitions(arena: Arena, chain: Chain): Table {
  return loadTable(arena, transitionMatrix(chain));
}

/** `product = left · right`, where the rows of both are distributions. `product` must be a third table. */
export function composeInto(product: Table, left: Table, right: Table): void {
  const { values, rows, stride } = product;
  blendInto(values, 0, values);
  addProductInto(product, left, right);
  // Subnormal numbers are dropped: they have lost their digits, and slow a product a hundredfold.
  runBands("rescaleRows", evenBands(0, rows, 3 * stride), values, stride, TINY);
}

/**
 * `rows ← rows · base^steps`, by one squaring for each binary digit of `steps`. `base` is overwritten.
 * One row gives a distribution after `steps`, and the identity gives the power itself.
 */
export function advanceInto(rows: Table, base: Table, steps: number, watched: Watched = {}): void {
  withArena((arena) => {
    const moved = emptyTable(arena, rows.rows, rows.columns);
    let [square, spare] = [base, emptyTable(arena, base.rows, base.columns)];
    for (let left = steps, digit = 0; left > 0; left = Math.floor(left / 2), digit++) {
      progress(watched, "squaring", digit, Math.ceil(Math.log2(steps + 1)));
      if (digit > 0) {
        composeInto(spare, square, square);
        [square, spare] = [spare, square];
      }
      if (left % 2 === 0) continue;
      composeInto(moved, rows, square);
      blendInto(rows.values, 1, moved.values);
    }
  });
}

/** About how long one squaring takes, in the nanoseconds of `Bands.work`. */
export function squaringWork(size: number): number {
  return size ** 3 / 8 + 5 * size ** 2 + 4000;
}
