import { arithmeticOf, type Scalar, type Vector } from "./arithmetic.js";
import {
  countEntries,
  dense,
  forEachEntry,
  forEachInRow,
  type Matrix,
  type Sparse,
  sparseFromRows,
  toDense,
  toSparse,
} from "./matrix.js";

/** Entries in any order. Several may share a place. */
export interface Triplets<N extends Scalar = number> {
  rows: ArrayLike<number>;
  columns: ArrayLike<number>;
  values: Vector<N>;
}

/** Above this share of nonzero entries, dense loops beat sparse ones. */
export const DENSE_SHARE = 1 / 4;

/** Entries that share a place add up, and zeros are dropped. */
function sparseFromTriplets<N extends Scalar>(rows: number, columns: number, entries: Triplets<N>): Sparse<N> {
  const field = arithmeticOf(entries.values);
  // Two stable bucket passes sort by row, then column, in linear time.
  const byColumn = bucketed(columns, rows, entries.columns, entries.rows, entries.values);
  const { starts, indices, values } = transpose(byColumn) as Sparse<N>;
  return sparseFromRows(field, rows, columns, values.length, (row, put) => {
    for (let first = starts[row], last = first; first < starts[row + 1]; first = last) {
      while (last < starts[row + 1] && indices[last] === indices[first]) last++;
      put(indices[first], last - first === 1 ? values[first] : field.sum(values, first, last));
    }
  });
}

export function transpose<N extends Scalar>(matrix: Matrix<N>): Matrix<N> {
  const { rows, columns, values } = matrix;
  if (matrix.kind === "sparse") {
    const rowOfEntry = new Int32Array(values.length);
    for (let row = 0; row < rows; row++) {
      for (let entry = matrix.starts[row]; entry < matrix.starts[row + 1]; entry++) rowOfEntry[entry] = row;
    }
    return bucketed(columns, rows, matrix.indices, rowOfEntry, values);
  }
  const flipped = arithmeticOf(values).zeros(values.length);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) flipped[column * rows + row] = values[row * columns + column];
  }
  return dense(columns, rows, flipped);
}

/** The given rows and columns, in the given order. */
export function submatrix<N extends Scalar>(
  matrix: Matrix<N>,
  rows: ArrayLike<number>,
  columns: ArrayLike<number> = rows,
): Matrix<N> {
  const field = arithmeticOf(matrix.values);
  if (matrix.kind === "dense") {
    const values = field.zeros(rows.length * columns.length);
    for (let row = 0, at = 0; row < rows.length; row++) {
      const start = rows[row] * matrix.columns;
      for (let column = 0; column < columns.length; column++) values[at++] = matrix.values[start + columns[column]];
    }
    return dense(rows.length, columns.length, values);
  }
  const [newRow, newColumn] = [placesOf(matrix.rows, rows), placesOf(matrix.columns, columns)];
  return collect(matrix.values, rows.length, columns.length, (put) =>
    forEachEntry(matrix, (row, column, value) => {
      if (newRow[row] >= 0 && newColumn[column] >= 0) put(newRow[row], newColumn[column], value);
    }),
  );
}

/**
 * A sparse matrix of the entries that `emit` puts, in any order, with the arithmetic of `like`.
 * `emit` runs twice, the first time to count.
 */
export function collect<N extends Scalar>(
  like: Vector<N>,
  rows: number,
  columns: number,
  emit: (put: (row: number, column: number, value: N) => void) => void,
): Sparse<N> {
  let count = 0;
  emit(() => count++);
  const entries = {
    rows: new Int32Array(count),
    columns: new Int32Array(count),
    values: arithmeticOf(like).zeros(count),
  };
  count = 0;
  emit((row, column, value) => {
    entries.rows[count] = row;
    entries.columns[count] = column;
    entries.values[count++] = value;
  });
  return sparseFromTriplets(rows, columns, entries);
}

/** The entries among `states`, with one more row and column, numbered last, that stands for all the others. */
export function movesAmong(moves: Matrix, states: Int32Array): Matrix {
  const placeOf = new Map(Array.from(states, (state, place) => [state, place]));
  const size = states.length + 1;
  const local = collect(moves.values, size, size, (put) => {
    for (const [state, place] of placeOf) {
      forEachInRow(moves, state, (next, rate) => put(place, placeOf.get(next) ?? size - 1, rate));
    }
  });
  return moves.kind === "dense" ? compact(local) : local;
}

/** The same matrix in the storage that suits how full it is. */
export function compact<N extends Scalar>(matrix: Matrix<N>): Matrix<N> {
  return countEntries(matrix) >= DENSE_SHARE * matrix.rows * matrix.columns ? toDense(matrix) : toSparse(matrix);
}

/** For each of `size` indices, its place in `chosen`, or -1. */
export function placesOf(size: number, chosen: ArrayLike<number>): Int32Array {
  const places = new Int32Array(size).fill(-1);
  for (let place = 0; place < chosen.length; place++) places[chosen[place]] = place;
  return places;
}

/** Groups entries by `major`, keeping their order within a group. */
export function bucketed<N extends Scalar>(
  rows: number,
  columns: number,
  major: ArrayLike<number>,
  minor: ArrayLike<number>,
  source: Vector<N>,
): Sparse<N> {
  const starts = new Int32Array(rows + 1);
  for (let entry = 0; entry < source.length; entry++) starts[major[entry] + 1]++;
  for (let row = 0; row < rows; row++) starts[row + 1] += starts[row];
  const next = starts.slice(0, rows);
  const indices = new Int32Array(source.length);
  const values = arithmeticOf(source).zeros(source.length);
  for (let entry = 0; entry < source.length; entry++) {
    const place = next[major[entry]]++;
    indices[place] = minor[entry];
    values[place] = source[entry];
  }
  return { kind: "sparse", rows, columns, starts, indices, values };
}
