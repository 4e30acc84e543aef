import { applyPivots, finishRows, PANEL, packPivots } from "./pivot";
import { Doubles, Span } from "./span";

export function panelHeight(): i32 {
  return PANEL;
}

export function finishPanel(
  table: Doubles,
  wide: bool,
  stride: i32,
  summed: i32,
  first: i32,
  last: i32,
  packed: Doubles,
): void {
  if (wide) finishRows<v128>(changetype<Span<v128>>(table), stride, summed, first, last, packed);
  else {
    finishRows<f64>(table, stride, summed, first, last, packed);
    packPivots<f64>(table, stride, first, last, packed);
  }
}

export function applyPanel(
  _band: i32,
  firstRow: i32,
  lastRow: i32,
  rows: Doubles,
  table: Doubles,
  wide: bool,
  stride: i32,
  first: i32,
  last: i32,
  packed: Doubles,
): void {
  const count = lastRow - firstRow;
  if (wide) {
    const band = changetype<Span<v128>>(rows).from(firstRow * stride);
    applyPivots<v128>(band, count, changetype<Span<v128>>(table), stride, first, last, packed);
  } else applyPivots<f64>(rows.from(firstRow * stride), count, table, stride, first, last, packed);
}
