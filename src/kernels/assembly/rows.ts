import { Doubles, Integers } from "./span";

/** A matrix by rows. A dense one stores every entry, and its rows share one list of columns. */
@unmanaged
export class Rows {
  size!: i32;
  dense!: bool;
  starts!: Integers;
  indices!: Integers;
  values!: Doubles;
}

/** The columns of a row's entries, to be indexed like `values`. */
export function columnsOf(rows: Rows, row: i32): Integers {
  return rows.dense ? rows.indices.from(-rows.starts[row]) : rows.indices;
}

/** An entry of a sparse matrix, by bisection. */
export function entryAt(rows: Rows, row: i32, column: i32): f64 {
  let low = rows.starts[row];
  let high = rows.starts[row + 1];
  while (low < high) {
    const middle = (low + high) >>> 1;
    const found = rows.indices[middle];
    if (found === column) return rows.values[middle];
    if (found < column) low = middle + 1;
    else high = middle;
  }
  return 0;
}
