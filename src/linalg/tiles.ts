import { assert } from "../core/errors.js";
import { type Arena, withArena } from "../kernels/arena.js";
import { type Bands, expectWork, runBands, threadCount } from "../kernels/bands.js";
import { kernels } from "../kernels/engine.js";
import { type Doubles, type Integers, type Pointer, Span } from "../kernels/span.js";
import type { Matrix, Sparse } from "./matrix.js";
import { loadMatrix, multiplyDenseLeftInto, multiplyInto } from "./resident.js";

/** A sparse matrix laid out for products from either side; see `assembly/tiles.ts`. */
export interface Tiled {
  record: Pointer<"Tiles">;
  /** The same with every entry taken as 1. */
  pattern: Pointer<"Tiles">;
  starts: Integers;
  /** Where each row started, before it was cut. */
  rowStarts: Integers;
  size: number;
  /** States in a band. */
  side: number;
  /** One band of work for each band of tiles. */
  bands: Bands;
}

/** Two stretches of this many doubles fill a second-level cache. */
const MOST_SHIFT = 15;
/** Past this many states, such tiles hold too few entries to repay reading a stretch, and are made as wide as they can be. */
const HUGE = 2 ** 21;
const MOST_BANDS = 32;
const LEAST_BAND_ENTRIES = 100_000;

interface Loading {
  /** Without this, only the pattern is loaded. */
  valued?: boolean;
  /** Are given the sum of each row, and what its rounding dropped. */
  sums?: { total: Doubles; totalLow: Doubles };
}

/** Only the caller can copy the rows in, so other threads cut each band as it arrives. */
export function loadTiles(arena: Arena, matrix: Sparse, { valued = true, sums }: Loading = {}): Tiled {
  const { rows: size, indices } = matrix;
  expectWork(20 * indices.length);
  const wanted = Math.max(1, Math.min(MOST_BANDS, indices.length / LEAST_BAND_ENTRIES));
  const shift = Math.max(3, Math.min(MOST_SHIFT + Number(size > HUGE), Math.ceil(Math.log2(size / wanted))));
  const side = 2 ** shift;
  const count = Math.ceil(size / side);
  const [values, columns] = [arena.unfilled(valued ? indices.length : 0), arena.reserve(Int32Array, indices.length)];
  const places = new Span(columns.memory, Uint16Array, columns.address, 2 * columns.length);
  const [starts, rowStarts] = [arena.integers(count * (count + 3)), arena.copy(matrix.starts)];
  const [record, pattern] = [Number(valued), 0].map((valued) =>
    arena.record("Tiles", { size, shift, bands: count, valued, starts, places, values }),
  );
  const bands = { edges: Array.from({ length: count + 1 }, (_, band) => band), work: indices.length + size };
  const firsts = bands.edges.map((band) => matrix.starts[Math.min(band * side, size)]);
  withArena((scratch) => {
    // Entries are located four at a time.
    const room = Math.max(...firsts.slice(1).map((end, band) => end - firsts[band])) + 3;
    const job = scratch.record("Cut", {
      tiles: record,
      rows: scratch.record("Rows", { size, dense: 0, starts: rowStarts, indices: columns, values }),
      arrivals: scratch.integers(32),
      sums: Number(sums !== undefined),
      ...(sums ?? { total: values, totalLow: values }),
      room,
      spareOwners: scratch.reserve(Uint16Array, threadCount() * room),
      sparePlaces: scratch.reserve(Int32Array, threadCount() * room),
      spareValues: scratch.unfilled(valued ? threadCount() * room : 0),
    });
    const meanwhile = () => {
      for (let band = 0; band < count; band++) {
        const [first, end] = [firsts[band], firsts[band + 1]];
        columns.view().set(indices.subarray(first, end), first);
        if (valued) values.view().set(matrix.values.subarray(first, end), first);
        kernels().announceRows(job, band);
      }
    };
    runBands("cutTiles", { ...bands, meanwhile }, job);
  });
  return { record, pattern, starts, rowStarts, size, side, bands };
}

/** The share of the entries that join two states of one band. */
export function shareWithinBands({ starts, bands }: Tiled): number {
  const [view, count] = [starts.view(), bands.edges.length - 1];
  let within = 0;
  for (let end = count + 2; end < view.length; end += count + 3) within += view[end] - view[end - 2];
  return within / view[view.length - 1];
}

/** `y = W x + diagonal · x`, or with `left`, `x W + diagonal · x`. */
export function multiplyTiledInto(y: Doubles, matrix: Tiled, left: boolean, diagonal: Doubles, x: Doubles): void {
  assert(x.length === matrix.size && y.length === matrix.size && x.address !== y.address, "shapes agree");
  runBands("multiplyTiles", matrix.bands, y, matrix.record, Number(left), diagonal, x);
}

/** Up to this many states a vector stays in the cache, and plain rows beat tiles on the right. */
const LARGEST_BY_ROWS = 2 ** 18;

/** Loads `W` in the layout that suits one side, for `y = W x + diagonal · x` or `x W + diagonal · x`. */
export function loadProduct(
  arena: Arena,
  matrix: Matrix,
  left: boolean,
): (y: Doubles, diagonal: Doubles, x: Doubles) => void {
  if (matrix.kind === "dense" || (!left && matrix.rows <= LARGEST_BY_ROWS)) {
    const rows = loadMatrix(arena, matrix);
    return (y, diagonal, x) => (left ? multiplyDenseLeftInto : multiplyInto)(y, rows, diagonal, x);
  }
  const tiles = loadTiles(arena, matrix);
  return (y, diagonal, x) => multiplyTiledInto(y, tiles, left, diagonal, x);
}
