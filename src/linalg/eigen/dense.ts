import { ROUNDOFF } from "../../core/accuracy.js";
import type { Watched } from "../../core/progress.js";
import { withArena } from "../../kernels/arena.js";
import type { Dense } from "../matrix.js";
import { estimatesOf } from "./condition.js";
import { hessenberg } from "./hessenberg.js";
import { type Estimate, schur } from "./schur.js";
import { outerEigenvalues } from "./tridiagonal.js";

/** Balancing that has not settled by then is creeping along a path, and gains little more. */
const BALANCING_SWEEPS = 20;

/** About how long all the eigenvalues take, in the nanoseconds of `Bands.work`. */
export function denseWork(size: number, symmetric: boolean): number {
  return (symmetric ? 0.5 : 2) * size ** 3 + 300 * size ** 2 + 30_000;
}

/** All the eigenvalues of a square matrix, which is overwritten. */
export function generalEigenvalues(matrix: Dense, watched: Watched): Estimate[] {
  balanceInto(matrix);
  return withArena((arena) => estimatesOf(schur(arena, matrix, false, watched), 0, watched));
}

/** All the eigenvalues of a symmetric matrix. None moves by more than the change in the matrix. */
export function symmetricEigenvalues(matrix: Dense, watched: Watched): Estimate[] {
  return withArena((arena) => {
    const { values, size, stride, scale } = hessenberg(arena, matrix, false, watched);
    const t = values.view();
    const diagonal = new Float64Array(size).map((_, i) => t[i * (stride + 1)] * scale);
    const beside = diagonal.map((_, i) => (i > 0 ? t[i * (stride + 1) - 1] * scale : 0));
    const reduction = size > 2 ? 8 * ROUNDOFF * scale : 0;
    return outerEigenvalues({ diagonal, beside }, size, watched).map((one) => ({
      ...one,
      error: one.error + reduction,
    }));
  });
}

/** Scales by powers of 2, which changes no eigenvalue, until each row is about as large as its column (Osborne 1960). */
function balanceInto({ rows: size, values }: Dense): void {
  for (let sweep = 0, changed = true; changed && sweep < BALANCING_SWEEPS; sweep++) {
    changed = false;
    for (let i = 0; i < size; i++) {
      let [row, column] = [0, 0];
      for (let j = 0; j < size; j++) {
        if (j === i) continue;
        row += Math.abs(values[i * size + j]);
        column += Math.abs(values[j * size + i]);
      }
      const factor = 2 ** Math.round((Math.log2(row) - Math.log2(column)) / 2);
      if (!(column * factor + row / factor < 0.95 * (column + row))) continue;
      changed = true;
      for (let j = 0; j < size; j++) {
        if (j === i) continue;
        values[i * size + j] /= factor;
        values[j * size + i] *= factor;
      }
    }
  }
}
