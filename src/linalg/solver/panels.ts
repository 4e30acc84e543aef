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
  const { table, pivots, below, rowsBelow, stride, summed } = panels;
  const wide = Number(panels.wide ?? false);
  const height = kernels().panelHeight();
  withArena((arena) => {
    const packed = arena.doubles(Math.min(height, pivots) * stride);
    for (let first = 0; first < pivots; first += height) {
      const last = Math.min(first + height, pivots);
      const workEach = (last - first) * (stride - first);
      const apply = (rows: Doubles, from: number, to: number) =>
        runBands(
          "applyPanel",
          evenBands(from, to, wide ? workEach * 4 : workEach / 8, 16),
          rows,
          table,
          wide,
          stride,
          first,
          last,
          packed,
        );
      kernels().finishPanel(table, wide, stride, summed, first, last, packed);
      if (last < pivots) apply(table, last, pivots);
      if (rowsBelow > 0) apply(below, 0, rowsBelow);
      onPanel?.(workEach * (pivots - last + rowsBelow));
    }
  });
}
