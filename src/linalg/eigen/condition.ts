import { progress, type Watched } from "../../core/progress.js";
import { withArena } from "../../kernels/arena.js";
import { kernels } from "../../kernels/engine.js";
import type { Doubles } from "../../kernels/span.js";
import { type Complex, type Estimate, eigenvaluesOf, type Schur } from "./schur.js";

/** An error this close to the disturbance is not worth sharpening. */
const WELL_CONDITIONED = 100;
/** Halvings of a range of 16 decimal orders that leave a factor of 2. */
const HALVINGS = 6;

/**
 * The eigenvalues of a Schur form, each with the distance that rounding, and a further change of norm `disturbance`
 * in the matrix, could move it. To first order that is the change times the condition number `‖x‖ ‖y‖ / |yᴴx|`, which
 * is infinite at a defective eigenvalue. So the condition is taken at a distance from the eigenvalue, and the estimate
 * is the distance that agrees with its own result. For a Jordan block of size k, that is the change's kth root.
 */
export function estimatesOf(form: Schur, disturbance = 0, watched: Watched = {}): Estimate[] {
  const { size, stride, scale } = form;
  const change = form.backwardError + disturbance / scale;
  return withArena((arena) => {
    const [flipped, real, imaginary] = [arena.doubles(size * stride), arena.doubles(size), arena.doubles(size)];
    // Mirrored in its other diagonal, the form is still upper triangular, and its left eigenvectors are right ones.
    const [from, to] = [form.values.view(), flipped.view()];
    for (let i = 0; i < size; i++) {
      for (let j = Math.max(0, i - 1); j < size; j++) to[i * stride + j] = from[(size - 1 - j) * stride + size - 1 - i];
    }

    /** The eigenvector's squared length, if its part in its own block has length 1. */
    const growth = (table: Doubles, at: number, { re, im }: Complex, distance: number) => {
      const [t, x, y] = [table.view(), real.view(), imaginary.view()];
      const corner = at * (stride + 1);
      const part = im > 0 ? [t[corner + 1], re - t[corner], im] : [1, 0, 0];
      const length = Math.hypot(...part);
      [x[at], y[at], x[at + 1], y[at + 1]] = [part[0] / length, 0, part[1] / length, part[2] / length];
      const last = at + (im > 0 ? 2 : 1);
      const [nearRe, nearIm] = [re + 0.6 * distance, im + 0.8 * distance];
      return kernels().completeEigenvector(table, stride, at, last, nearRe, nearIm, real, imaginary);
    };
    const movement = (at: number, value: Complex, distance: number) => {
      const [t, corner] = [form.values.view(), at * (stride + 1)];
      const isPair = value.im > 0;
      const skew = Math.hypot(
        t[corner] - t[corner + stride + 1],
        Math.abs(t[corner + 1]) + Math.abs(t[corner + stride]),
      );
      const within = isPair ? Math.max(1, skew / (2 * value.im + distance)) : 1;
      const left = growth(flipped, size - at - (isPair ? 2 : 1), value, distance);
      return change * within * Math.sqrt(growth(form.values, at, value, distance) * left) || Infinity;
    };

    let error = 0;
    return eigenvaluesOf(form).map(({ re, im }, at) => {
      progress(watched, "estimating the error", at, size);
      const value = { re: re / scale, im: im / scale };
      if (im >= 0) error = scale * selfConsistent((distance) => movement(at, value, distance), change);
      return { re, im, error };
    });
  });
}

/** About the least distance at which `movement` is no more than that distance. */
function selfConsistent(movement: (distance: number) => number, change: number): number {
  let [low, high] = [change, Math.min(movement(change), 2)];
  if (high < WELL_CONDITIONED * change || movement(high / 2) > high / 2) return high;
  for (let round = 0; round < HALVINGS; round++) {
    const middle = Math.sqrt(low * high);
    if (movement(middle) > middle) low = middle;
    else high = middle;
  }
  return high;
}
