import { applyPivots, finishRows, PANEL, packPivots } from "./pivot";
import { Doubles, Span } from "./span";

export function panelHeight(): i32 {
  return PANEL;
}

/** See `solver/panels.ts`. */
@unmanaged
export class Panels {
  table!: Doubles;
  pivots!: i32;
  below!: Doubles;
  stride!: i32;
  summed!: i32;
  wide!: bool;
}

/**
 * Applies the pivots `[first, last)`, packed in `packed`, to a band of the later rows. The band that holds the next
 * panel goes on to finish it and pack it in `spare`, while other threads are still busy with the rest.
 */
export function applyPanel(
  _band: i32,
  firstRow: i32,
  lastRow: i32,
  job: Panels,
  first: i32,
  last: i32,
  packed: Doubles,
  spare: Doubles,
): void {
  if (job.wide) apply<v128>(job, firstRow, lastRow, first, last, packed, spare);
  else apply<f64>(job, firstRow, lastRow, first, last, packed, spare);
}

function apply<T>(
  job: Panels,
  firstRow: i32,
  lastRow: i32,
  first: i32,
  last: i32,
  packed: Doubles,
  spare: Doubles,
): void {
  const table = changetype<Span<T>>(job.table);
  const stride = job.stride;
  const rows =
    firstRow < job.pivots
      ? table.from(firstRow * stride)
      : changetype<Span<T>>(job.below).from((firstRow - job.pivots) * stride);
  if (first < last) applyPivots<T>(rows, lastRow - firstRow, table, stride, first, last, packed);
  if (firstRow !== last || firstRow >= job.pivots) return;
  finishRows<T>(table, stride, job.summed, firstRow, lastRow, spare);
  packPivots<T>(table, stride, firstRow, lastRow, spare);
}
