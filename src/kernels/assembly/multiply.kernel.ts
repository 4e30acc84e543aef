import { addScaled, dot } from "./real";
import { Rows } from "./rows";
import { Doubles } from "./span";

/** `y = W x + diagonal · x`. */
export function multiplyRows(
  _band: i32,
  first: i32,
  last: i32,
  y: Doubles,
  rows: Rows,
  diagonal: Doubles,
  x: Doubles,
): void {
  const starts = rows.starts;
  const indices = rows.indices;
  const values = rows.values;
  for (let row = first; row < last; row++) {
    let sum = diagonal[row] * x[row];
    if (rows.dense) sum += dot<f64, f64>(x, values.from(starts[row]), rows.size);
    else
      for (let entry = starts[row], end = starts[row + 1]; entry < end; entry++)
        sum += values[entry] * x[indices[entry]];
    y[row] = sum;
  }
}

/** The band of rows' share of `x W`, for a dense matrix. */
export function multiplyColumns(band: i32, first: i32, last: i32, shares: Doubles, rows: Rows, x: Doubles): void {
  const size = rows.size;
  const share = shares.from(band * size);
  let row = first;
  // Four rows a pass quarter the traffic on the sums.
  for (; row + 4 <= last; row += 4) {
    const values = rows.values.from(row * size);
    const x0 = f64x2.splat(x[row]);
    const x1 = f64x2.splat(x[row + 1]);
    const x2 = f64x2.splat(x[row + 2]);
    const x3 = f64x2.splat(x[row + 3]);
    for (let at = 0; at + 1 < size; at += 2) {
      const upper = f64x2.add(f64x2.mul(x0, values.lanes(at)), f64x2.mul(x1, values.lanes(size + at)));
      const lower = f64x2.add(f64x2.mul(x2, values.lanes(2 * size + at)), f64x2.mul(x3, values.lanes(3 * size + at)));
      share.setLanes(at, f64x2.add(share.lanes(at), f64x2.add(upper, lower)));
    }
    if (size & 1) for (let k = 0; k < 4; k++) share[size - 1] += x[row + k] * values[k * size + size - 1];
  }
  for (; row < last; row++) addScaled<f64, f64>(share, x[row], rows.values.from(row * size), size);
}
