import { addScaled, dot } from "./real";
import { Doubles } from "./span";
import { Lanes } from "./twofold";

// Gram-Schmidt against a basis too large for any cache. Four of its vectors are read at a time, which keeps the
// memory busy and quarters the traffic on `y`. Bands start at even entries, and all vectors are padded with zeros.

/** The band's shares of the inner products of `y` with `count` vectors that lie `stride` apart. */
export function measureParts(
  band: i32,
  first: i32,
  last: i32,
  shares: Doubles,
  y: Doubles,
  basis: Doubles,
  stride: i32,
  count: i32,
): void {
  const parts = shares.from(band * count);
  let k = 0;
  for (; k + 4 <= count; k += 4) {
    const a = basis.from(k * stride);
    const b = a.from(stride);
    const c = b.from(stride);
    const d = c.from(stride);
    let withA = f64x2.splat(0);
    let withB = withA;
    let withC = withA;
    let withD = withA;
    for (let at = first; at < last; at += 2) {
      const entries = y.lanes(at);
      withA = f64x2.add(withA, f64x2.mul(entries, a.lanes(at)));
      withB = f64x2.add(withB, f64x2.mul(entries, b.lanes(at)));
      withC = f64x2.add(withC, f64x2.mul(entries, c.lanes(at)));
      withD = f64x2.add(withD, f64x2.mul(entries, d.lanes(at)));
    }
    parts[k] = Lanes.total(withA);
    parts[k + 1] = Lanes.total(withB);
    parts[k + 2] = Lanes.total(withC);
    parts[k + 3] = Lanes.total(withD);
  }
  for (; k < count; k++) parts[k] = dot<f64, f64>(y.from(first), basis.from(k * stride + first), last - first);
}

/** `y -= Σ parts[k] · basis[k]`, and the band's share of the squared length that is left. */
export function removeParts(
  band: i32,
  first: i32,
  last: i32,
  shares: Doubles,
  y: Doubles,
  basis: Doubles,
  stride: i32,
  count: i32,
  parts: Doubles,
): void {
  let k = 0;
  for (; k + 4 <= count; k += 4) {
    const a = basis.from(k * stride);
    const b = a.from(stride);
    const c = b.from(stride);
    const d = c.from(stride);
    const ofA = f64x2.splat(parts[k]);
    const ofB = f64x2.splat(parts[k + 1]);
    const ofC = f64x2.splat(parts[k + 2]);
    const ofD = f64x2.splat(parts[k + 3]);
    for (let at = first; at < last; at += 2) {
      const former = f64x2.add(f64x2.mul(ofA, a.lanes(at)), f64x2.mul(ofB, b.lanes(at)));
      const latter = f64x2.add(f64x2.mul(ofC, c.lanes(at)), f64x2.mul(ofD, d.lanes(at)));
      y.setLanes(at, f64x2.sub(y.lanes(at), f64x2.add(former, latter)));
    }
  }
  for (; k < count; k++) addScaled<f64, f64>(y.from(first), -parts[k], basis.from(k * stride + first), last - first);
  shares[band] = dot<f64, f64>(y.from(first), y.from(first), last - first);
}
