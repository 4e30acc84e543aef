import { assert } from "../core/errors.js";
import { type Arena, withArena } from "../kernels/arena.js";
import { type Bands, expectWork, rowBands, runBands, threadCount } from "../kernels/bands.js";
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

/** Few enough that the first pass of a transpose keeps a line of each in the cache. */
const BUCKETS = 256;

/** Without `valued`, only the pattern of a sparse matrix is copied. */
export function loadMatrix(arena: Arena, matrix: Matrix, valued = true): Resident {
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
    valued ? arena.copy(matrix.values) : arena.doubles(0),
  );
}

export function residentOf(
  arena: Arena,
  dense: boolean,
  starts: Integers,
  indices: Integers,
  values: Doubles,
): Resident {
  const size = starts.length - 1;
  const record = arena.record("Rows", { size, dense: Number(dense), starts, indices, values });
  return { size, dense, record, starts, indices, values, bands: rowBands(starts.view()) };
}

/** The transpose of a sparse matrix, or of a pattern. */
export function transposeResident(arena: Arena, matrix: Resident): Resident {
  const { size } = matrix;
  const valued = matrix.values.length > 0;
  const entries = matrix.indices.length;
  const [starts, indices, values] = [
    arena.integers(size + 1),
    arena.integers(entries),
    arena.doubles(valued ? entries : 0),
  ];
  const to = arena.record("Rows", { size, dense: 0, starts, indices, values });
  withArena((scratch) => {
    const shift = Math.min(16, Math.max(10, Math.ceil(Math.log2(size / BUCKETS))));
    const buckets = Math.ceil(size / 2 ** shift);
    const bands = rowBands(matrix.starts.view(), 3, 32);
    const bandCount = bands.edges.length - 1;
    const [places, bucketStarts] = [scratch.integers(bandCount * buckets), scratch.integers(buckets + 1)];
    const offsets = scratch.array(Uint16Array, entries);
    const fields = { from: matrix.record, to, valued: Number(valued), shift, buckets, places, bucketStarts, offsets };
    runBands(
      "countBuckets",
      bands,
      scratch.record("Transposition", { ...fields, room: 0, spareIndices: indices, spareValues: values }),
    );

    const [next, bounds] = [places.view(), bucketStarts.view()];
    let room = 0;
    for (let bucket = 0, place = 0; bucket < buckets; bucket++) {
      for (let at = bucket; at < next.length; at += buckets) [next[at], place] = [place, place + next[at]];
      bounds[bucket + 1] = place;
      room = Math.max(room, place - bounds[bucket]);
    }
    const spare = threadCount() * room;
    const job = scratch.record("Transposition", {
      ...fields,
      room,
      spareIndices: scratch.integers(spare),
      spareValues: scratch.doubles(valued ? spare : 0),
    });
    runBands("fillBuckets", bands, job);
    runBands("sortBuckets", rowBands(bucketStarts.view(), 3), job);
  });
  return residentOf(arena, false, starts, indices, values);
}

/** `y = W x + diagonal · x`. */
export function multiplyInto(y: Doubles, matrix: Resident, diagonal: Doubles, x: Doubles): void {
  assert(x.length === matrix.size && y.length === matrix.size && x.address !== y.address, "shapes agree");
  runBands("multiplyRows", matrix.bands, y, matrix.record, diagonal, x);
}

/** `y = x W + diagonal · x` for a dense matrix. A sparse one is transposed instead. */
export function multiplyDenseLeftInto(y: Doubles, matrix: Resident, diagonal: Doubles, x: Doubles): void {
  assert(
    matrix.dense && x.length === matrix.size && y.length === matrix.size && x.address !== y.address,
    "shapes agree",
  );
  withArena((arena) => {
    const bands = rowBands(matrix.starts.view(), 0.5, 16);
    const shares = { values: arena.doubles((bands.edges.length - 1) * matrix.size), length: matrix.size };
    runBands("multiplyColumns", bands, shares.values, matrix.record, x);
    multiplyEachInto(y, x, diagonal);
    addCombinationInto(y, new Float64Array(bands.edges.length - 1).fill(1), shares);
  });
}
