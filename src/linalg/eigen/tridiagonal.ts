import { ROUNDOFF, TINY } from "../../core/accuracy.js";
import { progress, type Watched } from "../../core/progress.js";
import { withArena } from "../../kernels/arena.js";
import { evenBands, runBands } from "../../kernels/bands.js";
import { powerAbove } from "./hessenberg.js";
import type { Estimate } from "./schur.js";

/** A symmetric tridiagonal matrix. `beside[i]` joins `i - 1` and `i`, so the first is 0. */
export interface Tridiagonal {
  diagonal: Float64Array;
  beside: Float64Array;
}

/** Nanoseconds for one row and one eigenvalue: 56 divisions, shared with another. */
export const BISECTION_WORK = 150;
/** Work between two reports of progress. */
const WORK_AT_A_TIME = 1e8;

/** The `count` largest and the `count` smallest eigenvalues, each once, by bisection. */
export function outerEigenvalues({ diagonal, beside }: Tridiagonal, count: number, watched: Watched): Estimate[] {
  const size = diagonal.length;
  const wanted = Math.min(size, 2 * count);
  let norm = 0;
  for (let i = 0; i < size; i++) {
    norm = Math.max(norm, Math.abs(diagonal[i]) + Math.abs(beside[i]) + Math.abs(beside[i + 1] ?? 0));
  }
  const scale = powerAbove(norm);
  return withArena((arena) => {
    const middle = arena.copy(diagonal.map((entry) => entry / scale));
    const squares = arena.copy(beside.map((entry) => Math.max((entry / scale) ** 2, TINY)));
    const values = arena.copy(new Float64Array(wanted + 1).map((_, at) => (at < count ? at : size - wanted + at)));
    const batch = 4 * Math.ceil(WORK_AT_A_TIME / (4 * BISECTION_WORK * size));
    for (let first = 0; first < wanted; first += batch) {
      progress(watched, "finding eigenvalues", first, wanted);
      const bands = evenBands(first, Math.min(wanted, first + batch), BISECTION_WORK * size, 2);
      runBands("bisectEigenvalues", bands, values, middle, squares, size);
    }
    const error = 6 * ROUNDOFF * norm;
    return Array.from(values.view().subarray(0, wanted), (value) => ({ re: value * scale, im: 0, error }));
  });
}
