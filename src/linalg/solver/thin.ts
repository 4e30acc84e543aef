import { indicesWhere } from "../../core/labels.js";
import { type Arena, withArena } from "../../kernels/arena.js";
import { type Bands, runBands } from "../../kernels/bands.js";
import type { Pointer } from "../../kernels/span.js";
import type { Matrix, Sparse } from "../matrix.js";
import type { Resident } from "../resident.js";

/** A move is strong if it has this share of the largest from its state. */
const STRONG = 0.01;
/** With more than this share of a row's moves strong, they are no longer few. */
const MOST_KEPT = 1 / 4;
/** This share of a state's rate is added to its way out, so that the thin system is never singular. */
const LEAK = 1e-9;

/** The strong moves of a dense matrix, or `undefined` if they are not few. */
export function strongMoves({ size, bands, record }: Resident): Sparse | undefined {
  const room = Math.floor(size * MOST_KEPT);
  return room > 0
    ? listedMoves(bands, room, (_, list) => runBands("findStrong", bands, record, list, STRONG))
    : undefined;
}

/** The matrix of the entries that `pick` lists in `bands` of rows, or `undefined` if a row has more than `room`. */
export function listedMoves(
  bands: Bands,
  room: number,
  pick: (arena: Arena, list: Pointer<"MoveList">) => void,
): Sparse | undefined {
  const size = bands.edges[bands.edges.length - 1];
  return withArena((arena) => {
    // Only the start of each band's room is touched.
    const [columns, kept, counts] = [arena.integers(size * room), arena.unfilled(size * room), arena.integers(size)];
    pick(arena, arena.record("MoveList", { room, columns, kept, counts }));
    const lengths = counts.view();
    if (lengths.includes(-1)) return undefined;
    const starts = new Int32Array(size + 1);
    for (let row = 0; row < size; row++) starts[row + 1] = starts[row] + lengths[row];
    const [indices, values] = [new Int32Array(starts[size]), new Float64Array(starts[size])];
    for (let band = 0; band < bands.edges.length - 1; band++) {
      const [from, to] = [bands.edges[band] * room, starts[bands.edges[band]]];
      const end = from + starts[bands.edges[band + 1]] - to;
      indices.set(columns.part(from, end).view(), to);
      values.set(kept.part(from, end).view(), to);
    }
    return { kind: "sparse", rows: size, columns: size, starts, indices, values };
  });
}

/** Whether the strong moves from `first` lead to few states, as in a nearly uncoupled chain. */
export function isTrapped({ rows, starts, indices }: Sparse, first: number): boolean {
  const [queue, seen] = [[first], new Uint8Array(rows)];
  seen[first] = 1;
  // The latest state first, as it lies at the rim and so leads to the most new ones.
  for (let reached = 1; queue.length > 0; ) {
    const state = queue.pop() as number;
    for (let entry = starts[state]; entry < starts[state + 1]; entry++) {
      if (seen[indices[entry]]) continue;
      if (++reached > rows * MOST_KEPT) return false;
      seen[indices[entry]] = 1;
      queue.push(indices[entry]);
    }
  }
  return true;
}

/**
 * The strong moves within a block of the dense `matrix`, with one more state, numbered last, for the outside. A dropped
 * move also leaves the diagonal, which keeps the slow modes slow.
 */
export function thin(matrix: Matrix, strong: Sparse, inside: Float64Array): Sparse {
  const size = matrix.rows;
  const outside = indicesWhere(size, (state) => inside[state] === 0);
  const room = strong.values.length + size;
  const [starts, indices, values] = [new Int32Array(size + 2), new Int32Array(room), new Float64Array(room)];
  const copyRow = (state: number, start: number) => {
    let [next, exit] = [start, 0];
    for (let entry = strong.starts[state], end = strong.starts[state + 1]; entry < end; entry++) {
      indices[next] = strong.indices[entry];
      values[next] = strong.values[entry];
      exit += LEAK * values[next];
      next += inside[indices[next]];
    }
    for (let at = 0; at < outside.length; at++) exit += matrix.values[state * size + outside[at]];
    indices[next] = size;
    values[next] = exit;
    return next + 1;
  };
  for (let state = 0; state < size; state++)
    starts[state + 1] = inside[state] ? copyRow(state, starts[state]) : starts[state];
  const end = starts.fill(starts[size], size)[size];
  return {
    kind: "sparse",
    rows: size + 1,
    columns: size + 1,
    starts,
    indices: indices.subarray(0, end),
    values: values.subarray(0, end),
  };
}
