import { indicesWhere } from "../../core/labels.js";
import { withArena } from "../../kernels/arena.js";
import { runBands } from "../../kernels/bands.js";
import { kernels } from "../../kernels/engine.js";
import type { Doubles } from "../../kernels/span.js";
import { doubles } from "../arithmetic.js";
import { type Sparse, sparseFromRows } from "../matrix.js";
import type { Operator } from "./operator.js";

/** A move is strong if it has this share of the largest from its state. */
const STRONG = 0.01;
/** With more than this share of a row's moves strong, they are no longer few. */
const MOST_KEPT = 1 / 8;
/** This share of a state's rate is added to its way out, so that the thin system is never singular. */
const LEAK = 1e-9;

/**
 * The strong moves within a dense block, with one more state, numbered last, for the outside. A dropped move also
 * leaves the diagonal, which keeps the slow modes slow. `undefined` if the strong moves are not few.
 */
export function thin({ matrix, rows }: Operator, mask: Doubles): Sparse | "uncoupled" | undefined {
  const moves = rows();
  const { size } = moves;
  return withArena((arena) => {
    const room = Math.ceil(size * MOST_KEPT);
    const [found, counted] = [arena.integers(size * room), arena.integers(size)];
    const [columns, counts, inside] = [found.view(), counted.view(), mask.view()];
    const strongFrom = (state: number) => {
      kernels().findStrong(0, state, state + 1, moves.record, STRONG, room, found, counted);
      return counts[state] > room ? undefined : columns.subarray(state * room, state * room + counts[state]);
    };
    if (isTrapped(inside.indexOf(1), strongFrom, size / 4)) return "uncoupled";
    runBands("findStrong", moves.bands, moves.record, STRONG, room, found, counted);
    if (counts.some((count) => count > room)) return undefined;

    const outside = indicesWhere(size, (state) => inside[state] === 0);
    const capacity = counts.reduce((sum, count) => sum + count + 1, 0);
    const rates = matrix.values;
    return sparseFromRows(doubles, size + 1, size + 1, capacity, (state, put) => {
      if (!inside[state]) return;
      let exit = 0;
      for (let at = state * room; at < state * room + counts[state]; at++) {
        if (inside[columns[at]]) put(columns[at], rates[state * size + columns[at]]);
        exit += LEAK * rates[state * size + columns[at]];
      }
      for (let at = 0; at < outside.length; at++) exit += rates[state * size + outside[at]];
      put(size, exit);
    });
  });
}

/** Whether the strong moves from `first` lead to no more than `most` states. */
function isTrapped(first: number, strongFrom: (state: number) => Int32Array | undefined, most: number): boolean {
  const reached = new Set([first]);
  for (const state of reached) {
    const strong = strongFrom(state);
    if (!strong || reached.size > most) return false;
    for (let at = 0; at < strong.length; at++) reached.add(strong[at]);
  }
  return true;
}
