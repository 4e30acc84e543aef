import { ROUNDOFF } from "../../core/accuracy.js";
import { assert } from "../../core/errors.js";
import { progress, type Watched } from "../../core/progress.js";
import { type Arena, withArena } from "../../kernels/arena.js";
import { evenBands, runBands } from "../../kernels/bands.js";
import { kernels } from "../../kernels/engine.js";
import type { Dense } from "../matrix.js";
import { type Form, hessenberg } from "./hessenberg.js";
import { listOf, solveSmall } from "./small.js";

// The real Schur form: upper triangular but for blocks of 2 by 2, each of which holds a conjugate pair.

export interface Complex {
  re: number;
  im: number;
}

/** An eigenvalue, with an estimate of its distance from a true one. */
export interface Estimate extends Complex {
  error: number;
}

export interface Schur extends Form {
  /** An estimate of the change in `A / scale` for which the form is exact. */
  backwardError: number;
}

/** After this many steps without a split, the shifts are shaken up and the test for a split is loosened. */
const PATIENCE = 10;

export const modulus = ({ re, im }: Complex) => Math.hypot(re, im);

/** The double-shift QR iteration of Francis (Golub and Van Loan, section 7.5). */
export function schur(arena: Arena, matrix: Dense, withBasis: boolean, watched: Watched = {}): Schur {
  const form = { backwardError: 8 * ROUNDOFF, ...hessenberg(arena, matrix, withBasis, watched) };
  const { values, size, stride } = form;
  withArena((scratch) => {
    const kept = scratch.doubles(4 * stride);
    for (let high = size - 1, steps = 0; high > 0; ) {
      progress(watched, "finding eigenvalues", size - high, size);
      const t = values.view();
      const at = (row: number, column: number) => t[row * stride + column];
      const negligible = (ROUNDOFF / Math.sqrt(size)) * 2 ** Math.floor(steps / PATIENCE);
      let low = high;
      while (low > 0 && Math.abs(at(low, low - 1)) > negligible) low--;
      if (low > 0) {
        form.backwardError = Math.max(form.backwardError, 2 * Math.abs(at(low, low - 1)));
        t[low * stride + low - 1] = 0;
      }
      if (high - low < 2) {
        splitIfReal(form, low);
        [high, steps] = [low - 1, 0];
        continue;
      }
      assert(++steps < 100 * PATIENCE, "the QR iteration converges");
      let [a, d, product] = [at(high - 1, high - 1), at(high, high), at(high, high - 1) * at(high - 1, high)];
      if (steps % PATIENCE === 0) {
        const spread = Math.abs(at(high, high - 1)) + Math.abs(at(high - 1, high - 2));
        [a, d, product] = [d + 0.75 * spread, d + 0.75 * spread, -0.4375 * spread ** 2];
      }
      // Written in differences, which keep their digits within a cluster of eigenvalues.
      const corner = at(low, low);
      const x = ((corner - a) * (corner - d) - product) / at(low + 1, low) + at(low, low + 1);
      const y = at(low + 1, low + 1) - corner - (a - corner) - (d - corner);
      kernels().chaseBulge(values, stride, low, high, x, y, at(low + 2, low + 1), kept);
      const bands = evenBands(0, form.rows > stride ? form.rows : high, high - low, 4);
      runBands("reflectColumns", bands, values, stride, low, high, kept);
    }
  });
  return form;
}

/** The eigenvalues in their order on the diagonal. A pair's first has the positive imaginary part. */
export function eigenvaluesOf(form: Form): Complex[] {
  const t = form.values.view();
  const found: Complex[] = [];
  while (found.length < form.size) {
    const { re, im } = eigenvalueAt(form, t, found.length);
    found.push({ re, im });
    if (im > 0) found.push({ re, im: -im });
  }
  return found;
}

/** Brings the `count` eigenvalues of highest rank to the front, in falling order. A pair stays together. */
export function sortSchur(form: Form, count: number, rank: (value: Complex) => number): void {
  const t = form.values.view();
  for (let front = 0; front < Math.min(count, form.size); front += widthAt(form, t, front)) {
    let [best, highest] = [front, -Infinity];
    for (let at = front; at < form.size; at += widthAt(form, t, at)) {
      const height = rank(eigenvalueAt(form, t, at));
      if (height > highest) [best, highest] = [at, height];
    }
    const width = widthAt(form, t, best);
    while (best > front) {
      const above = best > 1 ? widthAt(form, t, best - 2) : 1;
      best -= above;
      swapBlocks(form, t, best, above, width);
      if (above === 2) splitIfReal(form, best + width);
    }
    splitIfReal(form, front);
  }
}

/** The first `count` columns of `Z`, as rows. */
export function schurVectors({ values, size, stride }: Form, count: number): Dense {
  const [t, rows] = [values.view(), new Float64Array(count * size)];
  for (let k = 0; k < count; k++) for (let at = 0; at < size; at++) rows[k * size + at] = t[(stride + at) * stride + k];
  return { kind: "dense", rows: count, columns: size, values: rows };
}

function widthAt({ size, stride }: Form, t: Float64Array, at: number): number {
  return at + 1 < size && t[(at + 1) * stride + at] !== 0 ? 2 : 1;
}

function eigenvalueAt(form: Form, t: Float64Array, at: number): Complex {
  const { stride, scale } = form;
  const corner = at * (stride + 1);
  if (widthAt(form, t, at) === 1) return { re: t[corner] * scale, im: 0 };
  const half = (t[corner] - t[corner + stride + 1]) / 2;
  const im = Math.sqrt(-(half * half + t[corner + 1] * t[corner + stride]));
  return { re: (t[corner] - half) * scale, im: im * scale };
}

function splitIfReal(form: Form, at: number): void {
  const { stride } = form;
  const [t, corner] = [form.values.view(), at * (stride + 1)];
  if (widthAt(form, t, at) === 1) return;
  const half = (t[corner] - t[corner + stride + 1]) / 2;
  const discriminant = half * half + t[corner + 1] * t[corner + stride];
  if (discriminant < 0) return;
  rotate(form, t, at, at, half + Math.sqrt(discriminant) * (half < 0 ? -1 : 1), t[corner + stride]);
  t[corner + stride] = 0;
}

/** Rotates rows and columns `at` and `at + 1` so that `(x, y)` becomes the first of them. Rows start at `from`. */
function rotate({ size, stride, rows }: Form, t: Float64Array, from: number, at: number, x: number, y: number): void {
  if (y === 0) return;
  const length = Math.hypot(x, y);
  const [c, s] = [x / length, y / length];
  const turn = (first: number, last: number, step: number, apart: number) => {
    for (let place = first; place < last; place += step) {
      const one = t[place];
      t[place] = c * one + s * t[place + apart];
      t[place + apart] = c * t[place + apart] - s * one;
    }
  };
  turn(at * stride + from, at * stride + size, 1, stride);
  turn(at, rows * stride, stride, 1);
}

/** Bai and Demmel (1993): with `A X - X B = C`, the columns of `[-X; I]` span the lower block's subspace. */
function swapBlocks(form: Form, t: Float64Array, at: number, upper: number, lower: number): void {
  const entry = (row: number, column: number) => t[(at + row) * form.stride + at + column];
  const equations = listOf(upper * lower, (equation) => {
    const [i, j] = [equation % upper, Math.floor(equation / upper)];
    const row = new Array<number>(upper * lower + 1).fill(0);
    for (let k = 0; k < upper; k++) row[k + j * upper] += entry(i, k);
    for (let k = 0; k < lower; k++) row[i + k * upper] -= entry(upper + k, upper + j);
    row[upper * lower] = entry(i, upper + j);
    return row;
  });
  const x = solveSmall(equations, ROUNDOFF ** 2);
  const span = listOf(lower, (j) =>
    listOf(upper + lower, (i) => (i < upper ? -x[i + j * upper][0] : +(i - upper === j))),
  );
  for (let j = 0; j < lower; j++) {
    for (let i = upper + j - 1; i >= j; i--) {
      const [p, q] = [span[j][i], span[j][i + 1]];
      rotate(form, t, at, at + i, p, q);
      const length = Math.hypot(p, q);
      for (const column of q === 0 ? [] : span) {
        const one = column[i];
        column[i] = (p * one + q * column[i + 1]) / length;
        column[i + 1] = (p * column[i + 1] - q * one) / length;
      }
    }
  }
  for (let i = lower; i < upper + lower; i++) for (let j = 0; j < lower; j++) t[(at + i) * form.stride + at + j] = 0;
}
