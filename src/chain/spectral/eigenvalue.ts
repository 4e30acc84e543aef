import { ROUNDOFF } from "../../core/accuracy.js";
import { type Estimate, modulus } from "../../linalg/eigen/schur.js";
import { listOf } from "../../linalg/eigen/small.js";
import type { Chain } from "../model.js";

/** An eigenvalue of the transition matrix, or of the matrix of rates. */
export interface Eigenvalue extends Estimate {
  /**
   * 1 less the modulus, or in continuous time minus the real part. It is kept apart, as it may have digits that the
   * eigenvalue has no room for. `error` is on this, and on the eigenvalue before it was rounded.
   */
  gap: number;
}

/** From an eigenvalue of `P - I`, or of the matrix of rates. */
export function eigenvalueOf({ re, im, error }: Estimate, time: Chain["time"]): Eigenvalue {
  // No eigenvalue lies to the right of 0 here, whatever rounding says.
  if (re > 0) return eigenvalueOf({ re: 0, im, error }, time);
  if (time === "continuous") return { re, im, gap: Math.max(0, -re), error };
  const length = Math.hypot(1 + re, im);
  const gap = re > -0.5 ? -(re * (2 + re) + im * im) / (1 + length) : 1 - length;
  return { re: 1 + re, im, gap: Math.max(0, gap), error: error + ROUNDOFF * Math.hypot(re, im) };
}

/** The eigenvalues of modulus 1 of a closed class. */
export function unitRoots(period: number): Eigenvalue[] {
  return listOf(period, (k) => ({ gap: 0, error: 0, ...onCircle(2 * k > period ? k - period : k, period) }));
}

/** The point `steps / period` of the way round the unit circle. It is exact at the quarters. */
export function onCircle(steps: number, period: number): { re: number; im: number } {
  const turns = steps / period - Math.round(steps / period);
  const half = Math.abs(turns);
  return {
    re: Math.sin(2 * Math.PI * (0.25 - half)),
    im: Math.sign(turns) * Math.sin(2 * Math.PI * Math.min(half, 0.5 - half)) + 0,
  };
}

/**
 * The `count` eigenvalues with the smallest gaps, in order, and the largest error in that list. One that is left out
 * counts by how far its error could carry it past the last. An error is relative where the modulus is above 1.
 */
export function leadingOf(all: readonly Eigenvalue[], count: number): { values: Eigenvalue[]; error: number } {
  const sorted = all.toSorted(slowerFirst);
  const values = sorted.slice(0, count);
  let error = 0;
  for (const [at, one] of sorted.entries()) {
    const reach = at < count ? one.error : values[count - 1].gap - (one.gap - one.error);
    error = Math.max(error, reach / Math.max(1, modulus(one)));
  }
  return { values, error };
}

/** Of two whose gaps agree but for rounding, the one further right comes first, and then the one further up. */
function slowerFirst(a: Eigenvalue, b: Eigenvalue): number {
  const isTie = Math.abs(a.gap - b.gap) <= Math.min(a.error + b.error, 1e-11 * a.gap);
  return isTie ? b.re - a.re || b.im - a.im || a.error - b.error : a.gap - b.gap;
}
