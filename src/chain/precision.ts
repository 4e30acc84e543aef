import { ROUNDOFF } from "../core/accuracy.js";
import { progress, type Watched } from "../core/progress.js";
import { type Arena, withArena } from "../kernels/arena.js";
import { evenBands, runBands } from "../kernels/bands.js";
import { type Dense, forEachEntry, type Matrix } from "../linalg/matrix.js";
import { emptyTable, loadTable, readTable, strideFor, type Table } from "../linalg/product.js";
import { blendInto } from "../linalg/vectors.js";
import { composeInto, multiplyInto, rescale, squaringWork } from "./squaring.js";

/**
 * A way to multiply stochastic tables. The provable error doubles at each squaring, so that of `P^t` is `t` times
 * that of one product: in doubles nothing is left by 1e15 steps, and in twice the precision it is still tiny.
 */
export interface Precision {
  method: string;
  empty(arena: Arena, rows: number, columns: number): Table;
  load(arena: Arena, matrix: Matrix): Table;
  composeInto(product: Table, left: Table, right: Table): void;
  /** The parts of `composeInto`, for tables whose rows do not sum to 1. */
  multiplyInto(product: Table, left: Table, right: Table): void;
  /** Divides each row by its sum, which must be 1 but for rounding. */
  rescale(table: Table): void;
  /** `table = scale · table + diagonal · I`. */
  shiftInto(table: Table, scale: number, diagonal: number): void;
  /** The relative error that one product and its rescaling add to each entry above 1e-290, at most. */
  error(size: number): number;
  /** The nanoseconds of one squaring. */
  work(size: number): number;
}

export const SINGLE: Precision = {
  method: "repeated squaring",
  empty: emptyTable,
  load: loadTable,
  composeInto,
  multiplyInto,
  rescale,
  shiftInto({ values, rows, stride }, scale, diagonal) {
    blendInto(values, scale, values);
    for (let row = 0, view = values.view(); row < rows; row++) view[row * (stride + 1)] += diagonal;
  },
  // An entry is a sum of `size` terms, so is the divisor, and the dropped subnormals count for less than either.
  error: (size) => (3 * size + 20) * ROUNDOFF,
  work: squaringWork,
};

export const TWOFOLD: Precision = {
  method: "repeated squaring in doubled precision",
  empty: (arena, rows, columns) => ({ ...emptyTable(arena, rows, 2 * strideFor(columns)), columns }),
  load(arena, matrix) {
    const table = TWOFOLD.empty(arena, matrix.rows, matrix.columns);
    const view = table.values.view();
    forEachEntry(matrix, (row, column, value) => {
      view[row * table.stride + column] = value;
    });
    TWOFOLD.rescale(table);
    return table;
  },
  composeInto(product, left, right) {
    TWOFOLD.multiplyInto(product, left, right);
    rescaleTwofold(product);
  },
  multiplyInto(product, left, right) {
    const bands = evenBands(0, left.rows, right.rows ** 2);
    runBands("multiplyTwofold", bands, product.values, left.values, right.values, right.rows, right.stride / 2);
  },
  rescale(table) {
    // The second pass takes what the first leaves out.
    rescaleTwofold(table);
    rescaleTwofold(table);
  },
  shiftInto({ values, rows, stride }, scale, diagonal) {
    runBands("shiftTwofold", evenBands(0, rows, 2 * stride), values, stride / 2, scale, diagonal);
  },
  error: (size) => 8 * ((size + 6) * ROUNDOFF) ** 2,
  work: (size) => 1.3 * size ** 3 + 8 * size ** 2 + 2000,
};

function rescaleTwofold({ values, rows, stride }: Table): void {
  runBands("rescaleTwofold", evenBands(0, rows, 2 * stride), values, stride / 2);
}

/** The proved relative error of each entry of `raise`: the factors and the products each add their share. */
export function powerError(precision: Precision, size: number, steps: number): number {
  return Math.expm1(2 * (steps + 1) * precision.error(size) + 4 * ROUNDOFF);
}

/** A row of `start · matrix^t` for each `t` in `times`; without `start`, the power itself for the one `t`, above 0. */
export function raise(
  precision: Precision,
  matrix: Matrix,
  start: Float64Array | undefined,
  times: readonly number[],
  watched: Watched,
): Dense {
  return withArena((arena) => raiseTable(arena, precision, precision.load(arena, matrix), start, times, watched));
}

/** The same for a table, which is overwritten. */
export function raiseTable(
  arena: Arena,
  precision: Precision,
  table: Table,
  start: Float64Array | undefined,
  times: readonly number[],
  watched: Watched,
): Dense {
  const size = table.rows;
  const count = start ? times.length : size;
  const digits = times.reduce((a, b) => Math.max(a, b)).toString(2).length;
  let [square, spare] = [table, precision.empty(arena, size, size)];
  const [rows, moved] = [precision.empty(arena, count, size), precision.empty(arena, count, size)];
  const { stride } = rows;
  for (let row = 0; start && row < count; row++) rows.values.view().set(start, row * stride);
  let isIdentity = !start;
  for (let digit = 0; digit < digits; digit++) {
    progress(watched, "squaring", digit, digits);
    if (digit > 0) {
      precision.composeInto(spare, square, square);
      [square, spare] = [spare, square];
    }
    const due = times.map((time) => Math.floor(time / 2 ** digit) % 2 === 1);
    if (!due.includes(true)) continue;
    if (!isIdentity) precision.composeInto(moved, rows, square);
    const [to, from] = [rows.values.view(), (isIdentity ? square : moved).values.view()];
    for (let row = 0; row < count; row++) {
      if (!start || due[row]) to.set(from.subarray(row * stride, (row + 1) * stride), row * stride);
    }
    isIdentity = false;
  }
  return readTable(rows);
}
