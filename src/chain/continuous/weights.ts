import { ROUNDOFF } from "../../core/accuracy.js";
import { assert } from "../../core/errors.js";
import { doubles } from "../../linalg/arithmetic.js";

// The weights of the two series for exp(Qt). Both come from recurrences without a subtraction, and are scaled to sum to 1.

/** Chances below `exp(-DEPTH)`, some 1e-306, change no probability above 1e-290 by as much as a rounding. */
export const FULL_DEPTH = 705;

/** A count above this has a chance below `exp(-depth)`, by Bernstein's inequality. */
export function mostTicks(mean: number, depth: number): number {
  return mean === 0 ? 0 : Math.ceil(mean + Math.sqrt(2 * mean * depth) + (2 * depth) / 3);
}

/** The Poisson chances of the counts from `first` on. */
export interface PoissonWeights {
  first: number;
  weights: Float64Array;
  /** The chance of the counts that are left out, at most. */
  dropped: number;
  /** The relative error of each weight from rounding, at most. */
  rounding: number;
}

/**
 * Built outward from the mode (Fox and Glynn 1988), since `exp(-mean)` underflows past 745. Each tail falls faster
 * than a geometric series, and ends where that series is below `exp(-depth)`.
 */
export function poissonWeights(mean: number, depth: number): PoissonWeights {
  assert(mean >= 0 && mean <= Number.MAX_SAFE_INTEGER, "the ticks can be counted");
  const [mode, floor] = [Math.floor(mean), Math.exp(-depth)];
  const tail = (ratioAt: (distance: number) => number) => {
    const weights: number[] = [];
    for (let weight = 1; ; ) {
      const ratio = ratioAt(weights.length);
      weight *= ratio;
      if (weight <= floor * (1 - ratio)) return weights;
      weights.push(weight);
    }
  };
  const below = tail((distance) => (distance < mode ? (mode - distance) / mean : 0));
  const above = tail((distance) => mean / (mode + distance + 1));
  const weights = Float64Array.from([...below.reverse(), 1, ...above]);
  const total = doubles.sum(weights);
  return {
    first: mode - below.length,
    weights: weights.map((weight) => weight / total),
    dropped: (2.01 * floor) / total,
    rounding: (4 * Math.max(below.length, above.length) + 3) * ROUNDOFF,
  };
}

/** A fair walk on the whole numbers, from 0, that steps at rate 1. */
export interface WalkWeights {
  /** The chance of being at `k` at the end, which is `exp(-time) I_k(time)`. */
  chances: Float64Array;
  /** The mean time spent at `k` until then. */
  stays: Float64Array;
  /** The relative error of each chance, with room for adding up as many terms. */
  error: number;
}

/** Places that are less likely than `exp(-WALK_DEPTH)` are left out. */
const WALK_DEPTH = 110;

/** Miller's backward recurrence for the Bessel functions, for a `time` of 1 or more. */
export function walkWeights(time: number): WalkWeights {
  // Chernoff's bound on the chance of being at `k` or beyond.
  const depthAt = (k: number) => k * Math.asinh(k / time) - (k * k) / (Math.hypot(time, k) + time);
  let last = Math.ceil(Math.sqrt(2 * WALK_DEPTH * time));
  while (depthAt(last) < WALK_DEPTH) last++;
  const [chances, stays] = [new Float64Array(last + 2), new Float64Array(last + 2)];
  chances[last] = 1;
  for (let k = last; k > 0; k--) chances[k - 1] = ((2 * k) / time) * chances[k] + chances[k + 1];
  const total = 2 * doubles.sum(chances) - chances[0];
  for (let k = last, beyond = 0; k >= 0; k--) {
    chances[k] /= total;
    // Tanaka's formula: the time at k is twice the mean of the distance by which the walk ends past k.
    stays[k] = stays[k + 1] + 2 * beyond;
    beyond += chances[k];
  }
  return { chances, stays, error: (8 * last + 6) * ROUNDOFF };
}
