import { strongComponents } from "../../graph/components.js";
import { groupCount } from "../../graph/graph.js";
import { withArena } from "../../kernels/arena.js";
import { runBands } from "../../kernels/bands.js";
import type { Doubles } from "../../kernels/span.js";
import type { Sparse } from "../matrix.js";
import type { Operator } from "./operator.js";

/** A move is strong if it has this share of the largest from its state. */
const STRONG = 0.02;
/** With more than this share of a row's moves strong, they are no longer few. */
const MOST_KEPT = 1 / 8;
/** This share of a state's rate is added to its way out, so that the thin system is never singular. */
const LEAK = 1e-9;

/**
 * The strong moves within a dense block, with one more state, numbered last, for the outside. A dropped move also
 * leaves the diagonal, which keeps the slow modes slow. `undefined` if the strong moves are not few.
 */
export function thin({ matrix, moves, totals }: Operator, mask: Doubles): Sparse | "uncoupled" | undefined {
  const { size } = moves;
  const total = totals().total.copy();
  return withArena((arena) => {
    const room = Math.ceil(size * MOST_KEPT);
    const [found, counted] = [arena.integers(size * room), arena.integers(size)];
    runBands("findStrong", moves.bands, moves.record, STRONG, room, found, counted);
    const [columns, counts, inside] = [found.view(), counted.view(), mask.view()];
    if (counts.some((count) => count > room)) return undefined;

    const outside = Array.from(inside.keys()).filter((state) => !inside[state]);
    const capacity = counts.reduce((sum, count) => sum + count + 1, 0);
    const [starts, indices, values] = [new Int32Array(size + 2), new Int32Array(capacity), new Float64Array(capacity)];
    let count = 0;
    for (let state = 0; state < size; starts[++state] = count) {
      if (!inside[state]) continue;
      for (let at = state * room; at < state * room + counts[state]; at++) {
        if (!inside[columns[at]]) continue;
        indices[count] = columns[at];
        values[count++] = matrix.values[state * size + columns[at]];
      }
      indices[count] = size;
      values[count++] = outside.reduce((sum, other) => sum + matrix.values[state * size + other], LEAK * total[state]);
    }
    starts[size + 1] = count;
    const strong: Sparse = {
      kind: "sparse",
      rows: size + 1,
      columns: size + 1,
      starts,
      indices: indices.subarray(0, count),
      values: values.subarray(0, count),
    };
    return countClosedParts(strong) > 1 ? "uncoupled" : strong;
  });
}

/** The parts of more than one state that no strong move leaves. */
function countClosedParts(strong: Sparse): number {
  const outside = new Uint8Array(strong.rows).map((_, state) =>
    Number(strong.starts[state] === strong.starts[state + 1]),
  );
  const parts = strongComponents(strong, outside);
  if (groupCount(parts) === 1) return 1;
  const isClosed = parts.starts.slice(1).map((end, part) => Number(end - parts.starts[part] > 1));
  for (const state of parts.members) {
    for (let move = strong.starts[state]; move < strong.starts[state + 1] - 1; move++) {
      if (parts.componentOf[strong.indices[move]] !== parts.componentOf[state]) isClosed[parts.componentOf[state]] = 0;
    }
  }
  return isClosed.reduce((sum, closed) => sum + closed, 0);
}
