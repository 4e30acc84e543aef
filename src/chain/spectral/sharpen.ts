import { largestOf } from "../../linalg/arithmetic.js";
import { type Complex, type Estimate, modulus } from "../../linalg/eigen/schur.js";
import type { Part } from "./part.js";
import type { Inverse } from "./resolvent.js";

/** How many of the slowest eigenvalues are sharpened at most. */
const MOST_SHARPENED = 24;

/**
 * Gives the eigenvalues near 0, which have few digits or none, a relative error of `precision` where it can. Each
 * pass shifts to the largest that is still blurred. With `hasZero`, there is an exact 0 beside the `values`.
 */
export function sharpenInto(
  values: Estimate[],
  hasZero: boolean,
  part: Part,
  precision: number,
  invert: () => Inverse | undefined,
): void {
  const isBlurred = (value: Estimate) => value.error > precision * modulus(value);
  if (!values.some(isBlurred)) return;
  for (let ceiling = 1e-3 * largestOf(part.leaving()); ceiling > 1e-280; ) {
    const slowest = values.toSorted((a, b) => modulus(a) - modulus(b)).slice(0, MOST_SHARPENED);
    const last = slowest.findLastIndex((one) => isBlurred(one) && modulus(one) < ceiling);
    if (last < 0) return;
    const shift = Math.min(ceiling, modulus(slowest[last]) + slowest[last].error) / 100;
    const sharper = invert()?.slowest(shift, { count: last + 1 + Number(hasZero), tolerance: 1e-14 })?.values;
    if (!sharper) return;
    const unmatched = new Set(values);
    for (const found of sharper.slice(Number(hasZero))) {
      const match = nearestTo(found, unmatched);
      if (!match || apart(match, found) > 2 * (match.error + found.error)) continue;
      unmatched.delete(match);
      if (found.error < match.error) Object.assign(match, found);
    }
    ceiling = shift / 10;
  }
}

export function nearestTo(point: Complex, values: Iterable<Estimate>): Estimate | undefined {
  let nearest: Estimate | undefined;
  for (const value of values) if (!nearest || apart(value, point) < apart(nearest, point)) nearest = value;
  return nearest;
}

export function apart(a: Complex, b: Complex): number {
  return Math.hypot(a.re - b.re, a.im - b.im);
}
