import { cached } from "../core/cache.js";
import type { Arena } from "../kernels/arena.js";
import type { Doubles, Pointer } from "../kernels/span.js";
import { forEachEntry, type Matrix } from "../linalg/matrix.js";

/** The entries of a transition matrix that may be above 0. Baum-Welch changes their values, and never adds one. */
export interface Moves {
  size: number;
  from: Int32Array;
  to: Int32Array;
  values: Float64Array;
}

export function movesOf(transition: Matrix): Moves {
  const [from, to, values]: number[][] = [[], [], []];
  forEachEntry(transition, (row, column, value) => {
    from.push(row);
    to.push(column);
    values.push(value);
  });
  const size = transition.rows;
  return { size, from: Int32Array.from(from), to: Int32Array.from(to), values: Float64Array.from(values) };
}

/** Rows in the kernels have an even length. */
export const strideOf = (size: number) => size + (size & 1);

/** Where moves lie among the blocks. It is kept for each list of their `to`, which updates and online filters share. */
const layoutOf = cached((to: Int32Array) => {
  let known: ReturnType<typeof laidOut> | undefined;
  return (size: number, from: Int32Array) => (known ??= laidOut(size, from, to));
});

function laidOut(size: number, from: Int32Array, to: Int32Array) {
  const strips = Array.from({ length: Math.ceil(size / 8) }, () => new Map<number, number>());
  for (let move = 0; move < from.length; move++) strips[to[move] >> 3].set(from[move] & ~1, 0);
  for (let source = 0; size <= 8 && source < size; source += 2) strips[0].set(source, 0);
  const [starts, sources, repeated]: number[][] = [[0], [], []];
  for (const blocks of strips) {
    for (const source of blocks.size > 0 ? Int32Array.from(blocks.keys()).sort() : [0]) {
      blocks.set(source, sources.push(source) - 1);
    }
    starts.push(sources.length);
  }
  const places = from.map((source, move) => {
    if (size & 1 && to[move] === size - 1) repeated.push(move);
    return 16 * (strips[to[move] >> 3].get(source & ~1) as number) + 8 * ((source ^ to[move]) & 1) + (to[move] & 7);
  });
  return { starts: Int32Array.from(starts), sources: Int32Array.from(sources), places, repeated };
}

/** Moves in the blocks of `trellis.ts`. The backward pass takes them with `from` and `to` exchanged. */
export class MoveBlocks {
  readonly record: Pointer<"MoveBlocks">;
  /** Where each move lies among the `cells`. */
  readonly places: Int32Array;
  readonly cells: number;
  private readonly values: Doubles;
  private readonly logs: Doubles;
  /** The moves that the padding column repeats. */
  private readonly repeated: number[];

  constructor(arena: Arena, { size, from, to }: Omit<Moves, "values">, elementary: Doubles) {
    const { starts, sources, places, repeated } = layoutOf(to)(size, from);
    [this.places, this.repeated] = [places, repeated];
    this.cells = 16 * sources.length;
    [this.values, this.logs] = [arena.doubles(this.cells), arena.doubles(this.cells)];
    this.logs.view().fill(-Infinity);
    this.record = arena.record("MoveBlocks", {
      size,
      stride: strideOf(size),
      starts: arena.copy(starts),
      sources: arena.copy(sources),
      values: this.values,
      logs: this.logs,
      elementary,
    });
  }

  load(chances: Float64Array): void {
    const { places } = this;
    const [values, logs] = [this.values.view(), this.logs.view()];
    for (let move = 0; move < places.length; move++) {
      values[places[move]] = chances[move];
      logs[places[move]] = Math.log(chances[move]);
    }
    for (const move of this.repeated) {
      values[places[move] ^ 9] = chances[move];
      logs[places[move] ^ 9] = logs[places[move]];
    }
  }
}
