import { addPacked, pack } from "./gemm";
import { addScaled, compensatedSum, divideAll, Real } from "./real";
import { Doubles, Span } from "./span";

// Elimination without subtraction (Grassmann, Taksar and Heyman 1985) on a dense table, a panel of rows at a time.
// The pivot of row `k` is the sum of its finished entries from column `k + 1` up to `summed`. It is kept on the
// diagonal, and the entries to its right are divided by it. Those to its left stay as the multipliers.
// `stride` and the first row of every panel are multiples of 4. `packed` has room for a panel.

export const PANEL: i32 = 96;
/** Stands in for a pivot that underflowed, so that no NaN arises. The caller sees the underflow, and starts again. */
const LEAST_PIVOT: f64 = 1e-307;

/** Finishes the rows `[first, last)`, to which all earlier pivots have been applied. */
export function finishRows<T>(table: Span<T>, stride: i32, summed: i32, first: i32, last: i32, packed: Doubles): void {
  if (!isVector<T>() && last - first > 6) {
    const middle = first + ((((last - first) >> 1) + 3) & ~3);
    finishRows<T>(table, stride, summed, first, middle, packed);
    packPivots<T>(table, stride, first, middle, packed);
    applyPivots<T>(table.from(middle * stride), last - middle, table, stride, first, middle, packed);
    finishRows<T>(table, stride, summed, middle, last, packed);
    return;
  }
  for (let k = first; k < last; k++) {
    const row = table.from(k * stride);
    applyOneByOne<T>(row, table, stride, first, k, stride);
    const pivot = compensatedSum<T>(row.from(k + 1), summed - k - 1);
    row[k] = Real.isZero<T>(pivot) ? Real.from<T, f64>(LEAST_PIVOT) : pivot;
    divideAll<T>(row.from(k + 1), row[k], stride - k - 1);
  }
}

export function packPivots<T>(table: Span<T>, stride: i32, first: i32, last: i32, packed: Doubles): void {
  if (!isVector<T>()) pack(packed, table.from(first * stride + first), stride, last - first, stride - first);
}

/** Applies the finished and packed pivots `[first, last)` of `table` to `count` other rows. */
export function applyPivots<T>(
  rows: Span<T>,
  count: i32,
  table: Span<T>,
  stride: i32,
  first: i32,
  last: i32,
  packed: Doubles,
): void {
  if (isVector<T>()) {
    for (let i = 0; i < count; i++) applyOneByOne<T>(rows.from(i * stride), table, stride, first, last, stride);
  } else {
    const depth = last - first;
    let column = first;
    // Within the panel, a strip's multipliers are known only once the strips before it are done.
    for (; column < last; column += 4) {
      const strip = packed.from((column - first) * depth);
      if (column > first)
        addPacked(rows.from(column), stride, rows.from(first), stride, strip, count, column - first, 4);
      applyCorner(rows.from(column), count, stride, strip.from(4 * (column - first)), last - column);
    }
    const rest = packed.from((column - first) * depth);
    addPacked(rows.from(column), stride, rows.from(first), stride, rest, count, depth, stride - column);
  }
}

function applyOneByOne<T>(row: Span<T>, table: Span<T>, stride: i32, first: i32, last: i32, end: i32): void {
  for (let k = first; k < last; k++)
    addScaled<T, T>(row.from(k + 1), row[k], table.from(k * stride + k + 1), end - k - 1);
}

/** The first `pivots` pivots of a strip, applied within that strip. `corner` is their 4 by 4 triangle. */
function applyCorner(rows: Doubles, count: i32, stride: i32, corner: Doubles, pivots: i32): void {
  const u12 = pivots > 1 ? corner[6] : 0;
  const u13 = pivots > 1 ? corner[7] : 0;
  const u23 = pivots > 2 ? corner[11] : 0;
  for (let i = 0; i < count; i++) {
    const row = rows.from(i * stride);
    const l0 = row[0];
    const l1 = row[1] + l0 * corner[1];
    const l2 = row[2] + l0 * corner[2] + l1 * u12;
    row[1] = l1;
    row[2] = l2;
    row[3] = row[3] + l0 * corner[3] + l1 * u13 + l2 * u23;
  }
}
