import { withArena } from "../../kernels/arena.js";
import { evenBands, runBands } from "../../kernels/bands.js";
import { kernels } from "../../kernels/engine.js";
import type { Doubles } from "../../kernels/span.js";

/** A dense table whose first rows are to be eliminated from the rest; see `assembly/pivot.ts`. */
export interface Panels {
  /** The rows of the pivots, and the rows below them, which may lie elsewhere. */
  table: Doubles;
  pivots: number;
  below: Doubles;
  rowsBelow: number;
  stride: number;
  /** A pivot is the sum of its row up to this column. Later columns are right-hand sides, carried along. */
  summed: number;
  wide?: boolean;
}

/** Eliminates on all threads. `onPanel` is told the multiply-adds of each panel. */
export function eliminatePanels(panels: Panels, onPanel?: (work: number) => void): void {
  const { table, pivots, below, rowsBelow, stride, summed, wide = false } = panels;
  const height = kernels().panelHeight();
  withArena((arena) => {
    const job = arena.record("Panels", { table, pivots, below, stride, summed, wide: Number(wide) });
    let [packed, spare] = [0, 1].map(() => arena.unfilled(Math.min(height, pivots) * stride));
    // The first round has no pivots to apply, and only finishes the first panel.
    for (let [first, last] = [0, 0]; first < pivots; [first, last] = [last, Math.min(last + height, pivots)]) {
      const next = Math.min(last + height, pivots);
      const workEach = (last - first) * (stride - first);
      const cuts = (from: number, to: number) =>
        Array.from(evenBands(from, to, workEach * (wide ? 4 : 1 / 8), 16).edges);
      const edges = [
        ...new Set([last, next, ...(last > 0 ? [...cuts(next, pivots), ...cuts(pivots, pivots + rowsBelow)] : [])]),
      ];
      const work = workEach * (pivots + rowsBelow - last);
      runBands("applyPanel", { edges, work: work / 8 }, job, first, last, packed, spare);
      [packed, spare] = [spare, packed];
      onPanel?.(work);
    }
  });
}
