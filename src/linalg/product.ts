import type { Arena } from "../kernels/arena.js";
import { withArena } from "../kernels/arena.js";
import { evenBands, runBands } from "../kernels/bands.js";
import { kernels } from "../kernels/engine.js";
import type { Doubles } from "../kernels/span.js";
import { type Dense, dense, forEachEntry, type Matrix } from "./matrix.js";

/** A dense matrix in the kernels' memory. Each row is padded with zeros to `stride`, a multiple of 4. */
export interface Table {
  values: Doubles;
  rows: number;
  columns: number;
  stride: number;
}

/** Rows of the right factor that are packed at a time. */
const PANEL = 128;

/** The tiles of the product are four columns wide. */
export function strideFor(columns: number): number {
  return (columns + 3) & ~3;
}

export function emptyTable(arena: Arena, rows: number, columns: number): Table {
  const stride = strideFor(columns);
  return { values: arena.doubles(rows * stride), rows, columns, stride };
}

export function loadTable(arena: Arena, matrix: Matrix): Table {
  const table = emptyTable(arena, matrix.rows, matrix.columns);
  const { rows, columns, stride } = table;
  const view = table.values.view();
  if (matrix.kind === "dense") {
    for (let row = 0; row < rows; row++)
      view.set(matrix.values.subarray(row * columns, (row + 1) * columns), row * stride);
  } else {
    forEachEntry(matrix, (row, column, value) => {
      view[row * stride + column] = value;
    });
  }
  return table;
}

export function readTable({ values, rows, columns, stride }: Table): Dense {
  const [view, out] = [values.view(), new Float64Array(rows * columns)];
  for (let row = 0; row < rows; row++) out.set(view.subarray(row * stride, row * stride + columns), row * columns);
  return dense(rows, columns, out);
}

/** A part of a table, not a copy. To be the right factor or the sum of a product, it must start at a multiple of 4. */
export function window(table: Table, row: number, column: number, rows: number, columns: number): Table {
  return { values: table.values.part(row * table.stride + column), rows, columns, stride: table.stride };
}

/** `sum += left · right`, on all threads. It also writes the columns of `sum` up to the next multiple of 4. */
export function addProductInto(sum: Table, left: Table, right: Table): void {
  const columns = strideFor(right.columns);
  withArena((arena) => {
    const packed = arena.doubles(Math.min(PANEL, right.rows) * columns);
    for (let first = 0; first < right.rows; first += PANEL) {
      const depth = Math.min(PANEL, right.rows - first);
      kernels().packPanel(packed, right.values.part(first * right.stride), right.stride, depth, columns);
      const bands = evenBands(0, left.rows, (depth * columns) / 8, 16);
      const part = left.values.part(first);
      runBands("addPanelProduct", bands, sum.values, sum.stride, part, left.stride, packed, depth, columns);
    }
  });
}
