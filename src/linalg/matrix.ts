import { type Arithmetic, arithmeticOf, type Entries, type Scalar, toDoubles, type Vector } from "./arithmetic.js";

export type Matrix<N extends Scalar = number> = Dense<N> | Sparse<N>;

/** Row after row. */
export interface Dense<N extends Scalar = number> {
  readonly kind: "dense";
  readonly rows: number;
  readonly columns: number;
  readonly values: Vector<N>;
}

/** Compressed rows: row `i` is the entries from `starts[i]` to `starts[i + 1]`. Its columns rise, and none holds 0. */
export interface Sparse<N extends Scalar = number> {
  readonly kind: "sparse";
  readonly rows: number;
  readonly columns: number;
  readonly starts: Int32Array;
  readonly indices: Int32Array;
  readonly values: Vector<N>;
}

export function isMatrix(value: unknown): value is Matrix<Scalar> {
  const { kind, values } = (value ?? {}) as Partial<Matrix>;
  return (kind === "dense" || kind === "sparse") && values !== undefined;
}

export function dense<N extends Scalar>(rows: number, columns: number, values: Vector<N>): Dense<N> {
  return { kind: "dense", rows, columns, values };
}

/** Visits the nonzero entries of a row, by rising column. */
export function forEachInRow<N extends Scalar>(
  matrix: Matrix<N>,
  row: number,
  visit: (column: number, value: N) => void,
): void {
  const values: Entries<N> = matrix.values;
  if (matrix.kind === "sparse") {
    const { starts, indices } = matrix;
    for (let entry = starts[row]; entry < starts[row + 1]; entry++) visit(indices[entry], values[entry]);
    return;
  }
  const { sign } = arithmeticOf(matrix.values);
  for (let column = 0, entry = row * matrix.columns; column < matrix.columns; column++, entry++) {
    if (sign(values[entry]) !== 0) visit(column, values[entry]);
  }
}

/** Visits the nonzero entries, row after row. */
export function forEachEntry<N extends Scalar>(
  matrix: Matrix<N>,
  visit: (row: number, column: number, value: N) => void,
): void {
  let row = 0;
  const inRow = (column: number, value: N) => visit(row, column, value);
  for (; row < matrix.rows; row++) forEachInRow(matrix, row, inRow);
}

export function entryAt<N extends Scalar>(matrix: Matrix<N>, row: number, column: number): N {
  if (matrix.kind === "dense") return matrix.values[row * matrix.columns + column];
  const at = entryIndex(matrix, row, column);
  return at < 0 ? arithmeticOf(matrix.values).zero : matrix.values[at];
}

/** The place of an entry among the stored values, or -1. */
export function entryIndex(matrix: Sparse<Scalar>, row: number, column: number): number {
  let [low, high] = [matrix.starts[row], matrix.starts[row + 1]];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (matrix.indices[middle] === column) return middle;
    if (matrix.indices[middle] < column) low = middle + 1;
    else high = middle;
  }
  return -1;
}

/**
 * One row of a matrix as a full vector.
 *
 * @example
 * rowOf(stationary([[1, 0], [0, 1]]).distributions, 1); // => [0, 1]
 */
export function rowOf<N extends Scalar>(matrix: Matrix<N>, row: number): Vector<N> {
  const vector = arithmeticOf(matrix.values).zeros(matrix.columns);
  forEachInRow(matrix, row, (column, value) => {
    vector[column] = value;
  });
  return vector;
}

/**
 * A matrix as an array of full rows.
 *
 * @example
 * toRows(stationary([[1, 0], [0, 1]]).distributions); // => [[1, 0], [0, 1]]
 */
export function toRows<N extends Scalar>(matrix: Matrix<N>): N[][] {
  return Array.from({ length: matrix.rows }, (_, row) => {
    // `Array.from` would walk an iterator, at ten times the cost.
    const [vector, cells] = [rowOf(matrix, row), new Array<N>(matrix.columns)];
    for (let column = 0; column < cells.length; column++) cells[column] = vector[column];
    return cells;
  });
}

/** Where a row's stored values start; the row ends where the next one starts. */
export function rowStart(matrix: Matrix<Scalar>, row: number): number {
  return matrix.kind === "sparse" ? matrix.starts[row] : row * matrix.columns;
}

export function rowSums<N extends Scalar>(matrix: Matrix<N>): Vector<N> {
  const field = arithmeticOf(matrix.values);
  const sums = field.zeros(matrix.rows);
  for (let row = 0; row < matrix.rows; row++) {
    sums[row] = field.sum(matrix.values, rowStart(matrix, row), rowStart(matrix, row + 1));
  }
  return sums;
}

export function countEntries<N extends Scalar>(matrix: Matrix<N>): number {
  if (matrix.kind === "sparse") return matrix.values.length;
  const { sign } = arithmeticOf(matrix.values);
  let count = 0;
  for (let entry = 0; entry < matrix.values.length; entry++) if (sign(matrix.values[entry]) !== 0) count++;
  return count;
}

export function toDense<N extends Scalar>(matrix: Matrix<N>): Dense<N> {
  if (matrix.kind === "dense") return matrix;
  const values = arithmeticOf(matrix.values).zeros(matrix.rows * matrix.columns);
  forEachEntry(matrix, (row, column, value) => {
    values[row * matrix.columns + column] = value;
  });
  return dense(matrix.rows, matrix.columns, values);
}

export function toSparse<N extends Scalar>(matrix: Matrix<N>): Sparse<N> {
  if (matrix.kind === "sparse") return matrix;
  const field = arithmeticOf(matrix.values);
  return sparseFromRows(field, matrix.rows, matrix.columns, countEntries(matrix), (row, put) =>
    forEachInRow(matrix, row, put),
  );
}

/** The same matrix in doubles. */
export function rounded<N extends Scalar>(matrix: Matrix<N>): Matrix {
  return matrix.values instanceof Float64Array
    ? (matrix as Matrix<Scalar> as Matrix)
    : { ...matrix, values: toDoubles(matrix.values) };
}

/** Builds a matrix of at most `capacity` entries. `fill` puts each row's entries by rising column; zeros are dropped. */
export function sparseFromRows<N extends Scalar>(
  field: Arithmetic<N>,
  rows: number,
  columns: number,
  capacity: number,
  fill: (row: number, put: (column: number, value: N) => void) => void,
): Sparse<N> {
  const starts = new Int32Array(rows + 1);
  const indices = new Int32Array(capacity);
  const values = field.zeros(capacity);
  let count = 0;
  const put = (column: number, value: N) => {
    if (field.sign(value) === 0) return;
    indices[count] = column;
    values[count++] = value;
  };
  for (let row = 0; row < rows; row++) {
    fill(row, put);
    starts[row + 1] = count;
  }
  if (count === capacity) return { kind: "sparse", rows, columns, starts, indices, values };
  const kept = { indices: indices.slice(0, count), values: values.slice(0, count) as Vector<N> };
  return { kind: "sparse", rows, columns, starts, ...kept };
}

/** The same pattern, with other values where there were any. */
export function rescaled(moves: Matrix, change: (row: number, column: number, value: number) => number): Matrix {
  const values = new Float64Array(moves.values.length);
  for (let row = 0; row < moves.rows; row++) {
    for (let first = rowStart(moves, row), at = first, last = rowStart(moves, row + 1); at < last; at++) {
      const column = moves.kind === "dense" ? at - first : moves.indices[at];
      if (moves.values[at] !== 0) values[at] = change(row, column, moves.values[at]);
    }
  }
  return { ...moves, values };
}
