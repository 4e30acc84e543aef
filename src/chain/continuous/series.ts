import { ROUNDOFF } from "../../core/accuracy.js";
import { progress, type Watched } from "../../core/progress.js";
import type { Arena } from "../../kernels/arena.js";
import { runBands } from "../../kernels/bands.js";
import type { Doubles } from "../../kernels/span.js";
import { bandsOver, blendInto } from "../../linalg/vectors.js";
import type { Chain } from "../model.js";
import { loadRounding, loadStep, stepWork } from "../step.js";
import { uniformized } from "./time.js";
import { poissonWeights, walkWeights } from "./weights.js";

/**
 * Two series that move a distribution `x` on by a number of `ticks`: the time, times the rate of the clock.
 * Each returns what it added to the error in the 1-norm, for an `x` of size 1.
 */
export interface Series {
  x: Doubles;
  /** The products with the matrix so far. */
  steps: number;
  /** What one product can add to the error. */
  rounding: number;
  /** Uniformization: a product for each tick, and no negative term. It leaves out chances below `exp(-depth)`. */
  byPoisson(ticks: number, depth: number): number;
  /**
   * Chebyshev's polynomials: some seven products for each square root of the ticks. It ends once the terms left out
   * are proved to be within `cut`. If the terms grow so that rounding passes `allowed`, it leaves `x` as it was.
   */
  byChebyshev(ticks: number, cut: number, allowed: number): number | undefined;
}

/** The nanoseconds of one term. */
export function termWork(chain: Chain): number {
  return stepWork(chain) + chain.states.size + 400;
}

export function loadSeries(arena: Arena, chain: Chain, rate: number, watched: Watched): Series {
  const { size } = chain.states;
  const ticking = uniformized(chain, rate);
  const stepInto = loadStep(arena, ticking, "left");
  // A row of the uniformized chain is off by four roundings, and a term is scaled and added.
  const { most: rounding, after } = loadRounding(arena, ticking, 8 * ROUNDOFF);
  const [x, moved, ...pair] = [0, 1, 2, 3, 4].map(() => arena.doubles(size + (size % 2)).part(0, size));
  const total = pair.pop() as Doubles;
  const bands = bandsOver(x);
  const norms = arena.doubles(bands.edges.length - 1);
  const stepFrom = (term: Doubles, into: Doubles) => {
    progress(watched, "summing the series", series.steps++);
    stepInto(into, term);
  };

  const series: Series = {
    x,
    steps: 0,
    rounding,
    byPoisson(ticks, depth) {
      const { first, weights, dropped, rounding: ofWeights } = poissonWeights(ticks, depth);
      let [term, next] = pair;
      let error = 2 * dropped + ofWeights;
      blendInto(term, 1, x);
      blendInto(x, first === 0 ? weights[0] : 0, term);
      for (let count = 1; count < first + weights.length; count++) {
        stepFrom(term, next);
        [term, next] = [next, term];
        error += after(term);
        if (count >= first) blendInto(x, weights[count - first], term, 1);
      }
      return error;
    },
    byChebyshev(ticks, cut, allowed) {
      const { chances, stays, error: ofWeights } = walkWeights(ticks);
      let [term, earlier] = pair;
      blendInto(term, 1, x);
      blendInto(total, chances[0], x);
      let [norm, lost] = [1, ofWeights];
      // After each pass, `total` holds the terms up to `k + 1`, and the proof needs the norm of one more.
      for (let k = 0, earlierNorm = 0; k + 2 < chances.length && lost <= allowed; k++) {
        stepFrom(term, moved);
        const [keep, scale] = k === 0 ? [0, 1] : [-1, 2];
        runBands("addSeriesTerm", bands, norms, total, 2 * chances[k + 1], earlier, keep, moved, scale);
        [term, earlier, earlierNorm] = [earlier, term, norm];
        norm = norms.view().reduce((a, b) => a + b) * (1 + 2 ** -20);
        lost += scale * stays[k] * (rounding * earlierNorm + ROUNDOFF * norm) + 2 * chances[k + 1] * ofWeights * norm;
        // The bound is for the sum up to `k`, so the term past it counts as an error too.
        const left = stays[k + 1] * earlierNorm + (stays[k] + 2 * chances[k + 1]) * norm;
        if (left > cut || !(lost <= allowed)) continue;
        runBands("keepPositive", bands, x, total);
        return left + lost;
      }
      return undefined;
    },
  };
  return series;
}
