import { addScaled, dot } from "./real";
import { Doubles } from "./span";
import { Lanes } from "./twofold";

// Gram-Schmidt against a basis too large for any cache. Four of its vectors are read at a time, which keeps the
// memory busy and quarters the traffic on `y`.

/** The band's shares of the inner products of `y` with `count` vectors that lie `stride` apart. */
export function innerProducts(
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
    for (let at = first; at + 1 < last; at += 2) {
      const entries = y.lanes(at);
      withA = f64x2.add(withA, f64x2.mul(entries, a.lanes(at)));
      withB = f64x2.add(withB, f64x2.mul(entries, b.lanes(at)));
      withC = f64x2.add(withC, f64x2.mul(entries, c.lanes(at)));
      withD = f64x2.add(withD, f64x2.mul(entries, d.lanes(at)));
    }
    // The last entry of an odd band has no partner.
    const end = last - 1;
    const odd = (last - first) & 1 ? y[end] : 0;
    parts[k] = Lanes.total(withA) + odd * a[end];
    parts[k + 1] = Lanes.total(withB) + odd * b[end];
    parts[k + 2] = Lanes.total(withC) + odd * c[end];
    parts[k + 3] = Lanes.total(withD) + odd * d[end];
  }
  for (; k < count; k++) parts[k] = dot<f64, f64>(y.from(first), basis.from(k * stride + first), last - first);
}

/** `y += Σ weights[k] · basis[k]`, and the band's share of its squared length after that. */
export function addCombination(
  band: i32,
  first: i32,
  last: i32,
  shares: Doubles,
  y: Doubles,
  basis: Doubles,
  stride: i32,
  count: i32,
  weights: Doubles,
): void {
  let k = 0;
  for (; k + 4 <= count; k += 4) {
    const a = basis.from(k * stride);
    const b = a.from(stride);
    const c = b.from(stride);
    const d = c.from(stride);
    const ofA = f64x2.splat(weights[k]);
    const ofB = f64x2.splat(weights[k + 1]);
    const ofC = f64x2.splat(weights[k + 2]);
    const ofD = f64x2.splat(weights[k + 3]);
    for (let at = first; at + 1 < last; at += 2) {
      const former = f64x2.add(f64x2.mul(ofA, a.lanes(at)), f64x2.mul(ofB, b.lanes(at)));
      const latter = f64x2.add(f64x2.mul(ofC, c.lanes(at)), f64x2.mul(ofD, d.lanes(at)));
      y.setLanes(at, f64x2.add(y.lanes(at), f64x2.add(former, latter)));
    }
    const odd = last - 1;
    if ((last - first) & 1)
      y[odd] += weights[k] * a[odd] + weights[k + 1] * b[odd] + (weights[k + 2] * c[odd] + weights[k + 3] * d[odd]);
  }
  for (; k < count; k++) addScaled<f64, f64>(y.from(first), weights[k], basis.from(k * stride + first), last - first);
  shares[band] = dot<f64, f64>(y.from(first), y.from(first), last - first);
}
