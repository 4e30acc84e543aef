import { withArena } from "../kernels/arena.js";
import { type Bands, evenBands, runBands } from "../kernels/bands.js";
import type { Doubles } from "../kernels/span.js";

// Whole-vector operations in the kernels' memory, on all threads.

/** Vectors of `length` entries, one after another. */
export interface Basis {
  values: Doubles;
  length: number;
}

export function vectorAt({ values, length }: Basis, index: number): Doubles {
  return values.part(index * length, (index + 1) * length);
}

export function bandsOver(vector: Doubles, workEach = 1): Bands {
  return evenBands(0, vector.length, workEach, 8);
}

/** `y = a x + b y`. */
export function blendInto(y: Doubles, a: number, x: Doubles, b = 0): void {
  runBands("blend", bandsOver(y), y, a, x, b);
}

/** `y = x · factors`, entry by entry. */
export function multiplyEachInto(y: Doubles, x: Doubles, factors: Doubles): void {
  runBands("scaleEach", bandsOver(y), y, x, factors, 0);
}

export function divideEachInto(y: Doubles, x: Doubles, divisors: Doubles): void {
  runBands("scaleEach", bandsOver(y, 2), y, x, divisors, 1);
}

export function dropNegativesInto(y: Doubles): void {
  runBands("dropNegatives", bandsOver(y), y);
}

/** With more work an entry, bands would be too short to stream from memory. */
const MOST_WORK_EACH = 8;

/** The inner products of `y` with the first `count` vectors of a basis. */
export function innerProducts(y: Doubles, basis: Basis, count: number): Float64Array {
  return withArena((arena) => {
    const bands = bandsOver(y, Math.min(count, MOST_WORK_EACH));
    const shares = arena.doubles((bands.edges.length - 1) * count);
    runBands("innerProducts", bands, shares, y, basis.values, basis.length, count);
    const sums = new Float64Array(count);
    for (let at = 0, view = shares.view(); at < view.length; at++) sums[at % count] += view[at];
    return sums;
  });
}

/** `y += Σ weights[k] · basis[k]`. Returns the Euclidean length of the sum. */
export function addCombinationInto(y: Doubles, weights: Float64Array, basis: Basis): number {
  return withArena((arena) => {
    const bands = bandsOver(y, Math.min(weights.length, MOST_WORK_EACH));
    const squares = arena.doubles(bands.edges.length - 1);
    runBands("addCombination", bands, squares, y, basis.values, basis.length, weights.length, arena.copy(weights));
    return Math.sqrt(squares.view().reduce((sum, square) => sum + square));
  });
}

/** The Euclidean length. */
export function normOf(y: Doubles): number {
  return Math.sqrt(innerProducts(y, { values: y, length: y.length }, 1)[0]);
}

/**
 * Takes from `y` its parts along the first `count` vectors of an orthonormal basis. Returns those parts, then the
 * length of what is left. A second pass is made if the first left less than `kept` of the length (Daniel et al. 1976).
 */
export function orthogonalizeInto(y: Doubles, basis: Basis, count: number, kept: number): Float64Array {
  const parts = new Float64Array(count + 1);
  for (let pass = 0; pass < 2; pass++) {
    const found = innerProducts(y, basis, count);
    for (let k = 0; k < count; k++) parts[k] += found[k];
    parts[count] = addCombinationInto(
      y,
      found.map((part) => -part),
      basis,
    );
    if (parts[count] >= kept * Math.hypot(...parts)) break;
  }
  return parts;
}

/** The smallest magnitude above 0, and the largest, which is infinite if there is a NaN. */
export function rangeOf(values: Doubles): { smallest: number; largest: number } {
  return withArena((arena) => {
    const bands = bandsOver(values, 0.5);
    const ranges = arena.doubles(2 * (bands.edges.length - 1));
    runBands("findRange", bands, values, ranges);
    let [smallest, largest] = [Infinity, 0];
    for (let at = 0, view = ranges.view(); at < view.length; at += 2) {
      smallest = Math.min(smallest, view[at]);
      largest = Math.max(largest, view[at + 1]);
    }
    return { smallest, largest };
  });
}

/** Sets the entries at `indices` to 1. */
export function markInto(y: Doubles, indices: Int32Array): void {
  // As many distinct indices as entries are all of them, and then all threads can share the first touch of memory.
  if (indices.length === y.length) runBands("fillOnes", bandsOver(y, 2), y);
  else for (let at = 0, view = y.view(); at < indices.length; at++) view[indices[at]] = 1;
}
