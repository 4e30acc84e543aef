import { dot } from "./real";
import { Doubles } from "./span";
import { Lanes } from "./twofold";

/** A reflection `I - v vᵀ` on both sides of a table is `A - v wᵀ - z vᵀ`. `next` is the `v` that follows. */
@unmanaged
export class Reflection {
  table!: Doubles;
  stride!: i32;
  v!: Doubles;
  w!: Doubles;
  z!: Doubles;
  next!: Doubles;
  shares!: Doubles;
}

/** Applies a reflection from an even column on, and in the same pass finds `A next` and the band's share of `nextᵀ A`. */
export function reflectRows(band: i32, first: i32, last: i32, job: Reflection, column: i32): void {
  const stride = job.stride;
  const v = job.v;
  const w = job.w;
  const next = job.next;
  const share = job.shares.from(band * stride);
  for (let at = column; at < stride; at++) share[at] = 0;
  for (let i = first; i < last; i++) {
    const row = job.table.from(i * stride);
    const vi = f64x2.splat(v[i]);
    const zi = f64x2.splat(job.z[i]);
    const weight = f64x2.splat(next[i]);
    let sum = f64x2.splat(0);
    for (let at = column; at < stride; at += 2) {
      const entries = f64x2.sub(row.lanes(at), f64x2.add(f64x2.mul(vi, w.lanes(at)), f64x2.mul(zi, v.lanes(at))));
      row.setLanes(at, entries);
      sum = f64x2.add(sum, f64x2.mul(entries, next.lanes(at)));
      share.setLanes(at, f64x2.add(share.lanes(at), f64x2.mul(weight, entries)));
    }
    job.z[i] = Lanes.total(sum);
  }
}

/**
 * One step of Francis on the rows `low` to `high` of a Hessenberg table, from the first column `(x, y, z)` of its
 * shift polynomial. Reflection `k` is `I - τ u uᵀ` with `u = (1, u₁, u₂)`, and is kept as `(τ, u₁, u₂)`. On the right
 * it is applied only near the bulge: `reflectColumns` does the rows above, along them and not across.
 */
export function chaseBulge(
  table: Doubles,
  stride: i32,
  low: i32,
  high: i32,
  x: f64,
  y: f64,
  z: f64,
  kept: Doubles,
): void {
  for (let k = low; k < high; k++) {
    const top = table.from(k * stride);
    const middle = top.from(stride);
    // The last reflection has two rows. Its third, with a weight of 0, is a spare one.
    const bottom = k + 1 < high ? middle.from(stride) : kept.from(3 * stride);
    if (k > low) {
      x = top[k - 1];
      y = middle[k - 1];
      z = k + 1 < high ? bottom[k - 1] : 0;
    }
    const length = copysign(sqrt(x * x + y * y + z * z), x);
    const isNeeded = abs(length) > 1e-140;
    const tau = isNeeded ? (x + length) / length : 0;
    const u1 = isNeeded ? y / (x + length) : 0;
    const u2 = isNeeded ? z / (x + length) : 0;
    kept[3 * k] = tau;
    kept[3 * k + 1] = u1;
    kept[3 * k + 2] = u2;
    const taus = f64x2.splat(tau);
    const u1s = f64x2.splat(u1);
    const u2s = f64x2.splat(u2);
    for (let at = k & ~1; at < stride; at += 2) {
      const a = top.lanes(at);
      const b = middle.lanes(at);
      const c = bottom.lanes(at);
      const sum = f64x2.mul(taus, f64x2.add(a, f64x2.add(f64x2.mul(u1s, b), f64x2.mul(u2s, c))));
      top.setLanes(at, f64x2.sub(a, sum));
      middle.setLanes(at, f64x2.sub(b, f64x2.mul(sum, u1s)));
      bottom.setLanes(at, f64x2.sub(c, f64x2.mul(sum, u2s)));
    }
    if (k > low) {
      top[k - 1] = -length;
      middle[k - 1] = 0;
      bottom[k - 1] = 0;
    }
    for (let i = k & ~3; i <= min(k + 3, high); i++) {
      const row = table.from(i * stride + k);
      const sum = tau * (row[0] + u1 * row[1] + (k + 1 < high ? u2 * row[2] : 0));
      row[0] -= sum;
      row[1] -= sum * u1;
      if (k + 1 < high) row[2] -= sum * u2;
    }
  }
}

/** Finishes `chaseBulge` on groups of four rows. Rows from `stride` on gather the basis, and take every reflection. */
export function reflectColumns(
  _band: i32,
  first: i32,
  last: i32,
  table: Doubles,
  stride: i32,
  low: i32,
  high: i32,
  kept: Doubles,
): void {
  for (let i = first; i < last; i += 4) {
    const start = i < stride ? max(low, i + 4) : low;
    if (start >= high) continue;
    const upper = table.from(i * stride);
    const lower = upper.from(2 * stride);
    let a0 = Across.load(upper, stride, start);
    let a1 = Across.load(lower, stride, start);
    let b0 = Across.load(upper, stride, start + 1);
    let b1 = Across.load(lower, stride, start + 1);
    for (let k = start; k < high; k++) {
      const tau = v128.load64_splat(kept.address(3 * k));
      const u1 = v128.load64_splat(kept.address(3 * k + 1));
      const u2 = v128.load64_splat(kept.address(3 * k + 2));
      const c0 = Across.load(upper, stride, min(k + 2, high));
      const c1 = Across.load(lower, stride, min(k + 2, high));
      const sum0 = f64x2.mul(tau, f64x2.add(f64x2.add(f64x2.mul(u2, c0), f64x2.mul(u1, b0)), a0));
      const sum1 = f64x2.mul(tau, f64x2.add(f64x2.add(f64x2.mul(u2, c1), f64x2.mul(u1, b1)), a1));
      Across.store(upper, stride, k, f64x2.sub(a0, sum0));
      Across.store(lower, stride, k, f64x2.sub(a1, sum1));
      a0 = f64x2.sub(b0, f64x2.mul(sum0, u1));
      a1 = f64x2.sub(b1, f64x2.mul(sum1, u1));
      b0 = f64x2.sub(c0, f64x2.mul(sum0, u2));
      b1 = f64x2.sub(c1, f64x2.mul(sum1, u2));
    }
    Across.store(upper, stride, high, a0);
    Across.store(lower, stride, high, a1);
  }
}

/** One column of two neighbouring rows, as a pair of lanes. */
class Across {
  @inline
  static load(row: Doubles, stride: i32, column: i32): v128 {
    return v128.load64_lane(row.address(stride + column), v128.load64_zero(row.address(column)), 1);
  }

  @inline
  static store(row: Doubles, stride: i32, column: i32, pair: v128): void {
    v128.store64_lane(row.address(column), pair, 0);
    v128.store64_lane(row.address(stride + column), pair, 1);
  }
}

/**
 * Completes an eigenvector `real + i imaginary` of a Schur form for the value `re + i im`, whose entries from `first`
 * to `last` are given, by back-substitution. Returns the square of its length.
 */
export function completeEigenvector(
  table: Doubles,
  stride: i32,
  first: i32,
  last: i32,
  re: f64,
  im: f64,
  real: Doubles,
  imaginary: Doubles,
): f64 {
  for (let known = first; known > 0; ) {
    const k = known - 1;
    const row = table.from(k * stride);
    const r = dot<f64, f64>(row.from(known), real.from(known), last - known);
    const s = dot<f64, f64>(row.from(known), imaginary.from(known), last - known);
    const d = re - row[k];
    if (k === 0 || row[k - 1] === 0) {
      divideInto(real, imaginary, k, r, s, d, im);
      known -= 1;
      continue;
    }
    // Cramer's rule for the block [a + i im, -b; -c, d + i im].
    const above = row.from(-stride);
    const p = dot<f64, f64>(above.from(known), real.from(known), last - known);
    const q = dot<f64, f64>(above.from(known), imaginary.from(known), last - known);
    const a = re - above[k - 1];
    const b = above[k];
    const c = row[k - 1];
    const determinant = a * d - im * im - b * c;
    divideInto(real, imaginary, k - 1, d * p - im * q + b * r, d * q + im * p + b * s, determinant, im * (a + d));
    divideInto(real, imaginary, k, a * r - im * s + c * p, a * s + im * r + c * q, determinant, im * (a + d));
    known -= 2;
  }
  return dot<f64, f64>(real, real, last) + dot<f64, f64>(imaginary, imaginary, last);
}

function divideInto(real: Doubles, imaginary: Doubles, at: i32, a: f64, b: f64, c: f64, d: f64): void {
  const size = c * c + d * d;
  real[at] = (a * c + b * d) / size;
  imaginary[at] = (b * c - a * d) / size;
}

/**
 * Eigenvalues of a symmetric tridiagonal matrix of norm at most 1, two at a time, by bisection on Sturm's count of
 * those below a point. `values` holds each one's rank from the smallest, and then the eigenvalue.
 */
export function bisectEigenvalues(
  _band: i32,
  first: i32,
  last: i32,
  values: Doubles,
  diagonal: Doubles,
  squares: Doubles,
  size: i32,
): void {
  for (let at = first; at < last; at += 2) {
    let middle = f64x2.splat(0);
    for (let reach: f64 = 0.5; reach > 1e-17; reach /= 2) {
      let pivot = f64x2.splat(1);
      let below = i64x2.splat(0);
      for (let i = 0; i < size; i++) {
        // No square is 0, so a pivot of 0 gives an infinite one, and then a finite one again.
        const shifted = f64x2.sub(f64x2.splat(diagonal[i]), middle);
        pivot = f64x2.sub(shifted, f64x2.div(f64x2.splat(squares[i]), pivot));
        below = i64x2.add(below, i64x2.shr_u(pivot, 63));
      }
      const counts = Lanes.of(<f64>i64x2.extract_lane(below, 0), <f64>i64x2.extract_lane(below, 1));
      const isHigher = f64x2.le(counts, values.lanes(at));
      middle = f64x2.add(middle, v128.bitselect(f64x2.splat(reach), f64x2.splat(-reach), isHigher));
    }
    values.setLanes(at, middle);
  }
}
