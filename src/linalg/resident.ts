import { assert } from "../core/errors.js";
import { type Arena, withArena } from "../kernels/arena.js";
import { type Bands, expectWork, rowBands, runBands } from "../kernels/bands.js";
import type { Doubles, Integers, Pointer } from "../kernels/span.js";
import type { Matrix } from "./matrix.js";
import { addCombinationInto, multiplyEachInto } from "./vectors.js";

/** A square matrix in the kernels' memory. */
export interface Resident {
  size: number;
  dense: boolean;
  record: Pointer<"Rows">;
  starts: Integers;
  indices: Integers;
  values: Doubles;
  /** Bands of rows with about equal numbers of entries. */
  bands: Bands;
}

export function loadMatrix(arena: Arena, matrix: Matrix): Resident {
  const size = matrix.rows;
  expectWork(20 * matrix.values.length);
  const { starts, indices } =
    matrix.kind === "sparse"
      ? matrix
      : {
          starts: new Int32Array(size + 1).map((_, row) => row * size),
          indices: new Int32Array(size).map((_, at) => at),
        };
  return residentOf(
    arena,
    matrix.kind === "dense",
    arena.copy(starts),
    arena.copy(indices),
    matrix.kind === "dense" ? arena.borrow(matrix.values) : arena.copy(matrix.values),
  );
}

function residentOf(arena: Arena, dense: boolean, starts: Integers, indices: Integers, values: Doubles): Resident {
  const size = starts.length - 1;
  const record = arena.record("Rows", { size, dense: Number(dense), starts, indices, values });
  return { size, dense, record, starts, indices, values, bands: rowBands(starts.view()) };
}

/** `y = W x + diagonal · x`. */
export function multiplyInto(y: Doubles, matrix: Resident, diagonal: Doubles, x: Doubles): void {
  assert(x.length === matrix.size && y.length === matrix.size && x.address !== y.address, "shapes agree");
  runBands("multiplyRows", matrix.bands, y, matrix.record, diagonal, x);
}

/** `y = x W + diagonal · x` for a dense matrix. A sparse one is cut into tiles instead. */
export function multiplyDenseLeftInto(y: Doubles, matrix: Resident, diagonal: Doubles, x: Doubles): void {
  assert(
    matrix.dense && x.length === matrix.size && y.length === matrix.size && x.address !== y.address,
    "shapes agree",
  );
  withArena((arena) => {
    const bands = columnBands(matrix);
    const shares = { values: arena.doubles((bands.edges.length - 1) * matrix.size), length: matrix.size };
    runBands("multiplyColumns", bands, shares.values, matrix.record, x);
    multiplyEachInto(y, x, diagonal);
    addCombinationInto(y, new Float64Array(bands.edges.length - 1).fill(1), shares);
  });
}

/** Bands of rows for sums down the columns. They are few, as each keeps a sum for every column. */
export function columnBands(matrix: Resident): Bands {
  return rowBands(matrix.starts.view(), 1, 16);
}
