import { progress, type Watched } from "../../core/progress.js";
import { type Arena, withArena } from "../../kernels/arena.js";
import { evenBands, expectWork, runBands } from "../../kernels/bands.js";
import type { Doubles } from "../../kernels/span.js";
import type { Dense } from "../matrix.js";
import { strideFor } from "../product.js";

/**
 * A square matrix `A` on its way to the form `Zᵀ A Z / scale`, padded with zeros to `stride` rows and columns.
 * Where `Z` is wanted it lies below, in as many rows again, and so takes every operation on the columns.
 */
export interface Form {
  values: Doubles;
  size: number;
  stride: number;
  rows: number;
  /** A power of 2 that is no less than the Frobenius norm. */
  scale: number;
}

/** More bands would cost more in their partial sums than they save. */
const MOST_BANDS = 8;

/** Householder's reduction to a matrix that is zero below its subdiagonal. A symmetric one becomes tridiagonal. */
export function hessenberg(arena: Arena, matrix: Dense, withBasis: boolean, watched: Watched = {}): Form {
  const form = loadForm(arena, matrix, withBasis);
  const { size, stride, rows } = form;
  expectWork(size ** 3);
  withArena((scratch) => {
    const spans = {
      v: scratch.doubles(rows),
      w: scratch.doubles(stride),
      z: scratch.doubles(rows),
      next: scratch.doubles(rows),
      shares: scratch.doubles(MOST_BANDS * stride),
    };
    const job = scratch.record("Reflection", { table: form.values, stride, ...spans });
    for (let k = 0; k < size - 1; k++) {
      progress(watched, "reducing the matrix", k, size);
      const [a, v, w, z, next, shares] = [form.values, ...Object.values(spans)].map((span) => span.view());
      next.fill(0);
      for (let i = k + 1; i < size; i++) next[i] = a[i * stride + k] - v[i] * w[k] - z[i] * v[k];
      const subdiagonal = reflectorInto(next.subarray(k + 1, size));
      const bands = evenBands(0, rows, size - k, Math.ceil(rows / MOST_BANDS));
      runBands("reflectRows", bands, job, k & ~1);
      for (let i = k + 1; i < size; i++) a[i * stride + k] = i === k + 1 ? subdiagonal : 0;

      let both = 0;
      for (let i = k + 1; i < size; i++) both += next[i] * z[i];
      v.set(next);
      w.fill(0);
      for (let j = k + 1; j < size; j++) {
        w[j] = -both * v[j];
        for (let band = 0; band < bands.edges.length - 1; band++) w[j] += shares[band * stride + j];
      }
    }
  });
  return form;
}

/** The power of 2 just above `value`, by which dividing is exact; 1 for 0. */
export function powerAbove(value: number): number {
  return value > 0 ? 2 ** Math.min(1023, Math.floor(Math.log2(value)) + 1) : 1;
}

function loadForm(arena: Arena, { rows: size, values: entries }: Dense, withBasis: boolean): Form {
  const stride = strideFor(size);
  const rows = withBasis ? 2 * stride : stride;
  const values = arena.doubles(rows * stride);
  let [largest, squares] = [0, 0];
  for (let at = 0; at < entries.length; at++) largest = Math.max(largest, Math.abs(entries[at]));
  for (let at = 0; at < entries.length; at++) squares += (entries[at] / largest) ** 2;
  const scale = powerAbove(largest * Math.sqrt(squares));
  const view = values.view();
  for (let row = 0; row < size; row++) {
    for (let column = 0; column < size; column++) view[row * stride + column] = entries[row * size + column] / scale;
    if (withBasis) view[(stride + row) * stride + row] = 1;
  }
  return { values, size, stride, rows, scale };
}

/** Turns `x` into the `v` for which `(I - v vᵀ) x` has only a first entry, and returns that entry. */
function reflectorInto(x: Float64Array): number {
  let tail = 0;
  for (let at = 1; at < x.length; at++) tail += x[at] * x[at];
  const head = x[0];
  // Far below the rounding of a matrix of norm 1, and near where squares underflow.
  if (tail < 1e-280) {
    x.fill(0);
    return head;
  }
  const length = Math.sqrt(head * head + tail) * (head < 0 ? -1 : 1);
  x[0] += length;
  const scale = 1 / Math.sqrt(length * x[0]);
  for (let at = 0; at < x.length; at++) x[at] *= scale;
  return -length;
}
