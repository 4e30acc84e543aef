import { addScaled, dot } from "./real";
import { Rows } from "./rows";
import { Doubles } from "./span";
import { Lanes } from "./twofold";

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
  const quarter = rows.dense ? (last - first) >> 2 : 0;
  for (let row = first; row < first + quarter; row++) multiplyFourRows(y, rows, diagonal, x, row, quarter);
  for (let row = first + 4 * quarter; row < last; row++) {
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
  const quarter = (last - first) >> 2;
  for (let row = first; row < first + quarter; row++) addFourRows(share, rows, x, row, quarter);
  for (let row = first + 4 * quarter; row < last; row++)
    addScaled<f64, f64>(share, x[row], rows.values.from(row * size), size);
}

// A dense band is read from its four quarters at once. Memory delivers four streams faster than one, and most so if
// each runs on from row to row.

function multiplyFourRows(y: Doubles, rows: Rows, diagonal: Doubles, x: Doubles, first: i32, quarter: i32): void {
  const size = rows.size;
  const a = rows.values.from(first * size);
  const b = a.from(quarter * size);
  const c = b.from(quarter * size);
  const d = c.from(quarter * size);
  let withA = f64x2.splat(0);
  let withB = withA;
  let withC = withA;
  let withD = withA;
  for (let at = 0; at + 1 < size; at += 2) {
    const pair = x.lanes(at);
    withA = f64x2.add(withA, f64x2.mul(pair, a.lanes(at)));
    withB = f64x2.add(withB, f64x2.mul(pair, b.lanes(at)));
    withC = f64x2.add(withC, f64x2.mul(pair, c.lanes(at)));
    withD = f64x2.add(withD, f64x2.mul(pair, d.lanes(at)));
  }
  y[first] = Lanes.total(withA);
  y[first + quarter] = Lanes.total(withB);
  y[first + 2 * quarter] = Lanes.total(withC);
  y[first + 3 * quarter] = Lanes.total(withD);
  for (let row = first; row < first + 4 * quarter; row += quarter)
    y[row] += diagonal[row] * x[row] + (size & 1 ? x[size - 1] * rows.values[row * size + size - 1] : 0);
}

function addFourRows(share: Doubles, rows: Rows, x: Doubles, first: i32, quarter: i32): void {
  const size = rows.size;
  const a = rows.values.from(first * size);
  const b = a.from(quarter * size);
  const c = b.from(quarter * size);
  const d = c.from(quarter * size);
  const ofA = f64x2.splat(x[first]);
  const ofB = f64x2.splat(x[first + quarter]);
  const ofC = f64x2.splat(x[first + 2 * quarter]);
  const ofD = f64x2.splat(x[first + 3 * quarter]);
  for (let at = 0; at + 1 < size; at += 2) {
    const former = f64x2.add(f64x2.mul(ofA, a.lanes(at)), f64x2.mul(ofB, b.lanes(at)));
    const latter = f64x2.add(f64x2.mul(ofC, c.lanes(at)), f64x2.mul(ofD, d.lanes(at)));
    share.setLanes(at, f64x2.add(share.lanes(at), f64x2.add(former, latter)));
  }
  for (let row = first; size & 1 && row < first + 4 * quarter; row += quarter)
    share[size - 1] += x[row] * rows.values[row * size + size - 1];
}
