import { TINY } from "../core/accuracy.js";
import type { Arena } from "../kernels/arena.js";
import { evenBands, runBands } from "../kernels/bands.js";
import { addProductInto, loadTable, type Table } from "../linalg/product.js";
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
  multiplyInto(product, left, right);
  rescale(product);
}

export function multiplyInto(product: Table, left: Table, right: Table): void {
  blendInto(product.values, 0, product.values);
  addProductInto(product, left, right);
}

export function rescale({ values, rows, stride }: Table): void {
  // Subnormal numbers are dropped: they have lost their digits, and slow a product a hundredfold.
  runBands("rescaleRows", evenBands(0, rows, 3 * stride), values, stride, TINY);
}

/** About how long one squaring takes, in the nanoseconds of `Bands.work`. */
export function squaringWork(size: number): number {
  return size ** 3 / 8 + 5 * size ** 2 + 4000;
}
