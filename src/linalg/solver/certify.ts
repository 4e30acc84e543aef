import { ROUNDOFF } from "../../core/accuracy.js";
import { groupCount, type Partition } from "../../graph/graph.js";
import type { Doubles } from "../../kernels/span.js";
import { doubles } from "../arithmetic.js";
import { markInto, multiplyEachInto } from "../vectors.js";
import type { Twofold } from "./operator.js";
import { type Bench, refineInto, testVector } from "./refine.js";

// Error bounds that trust no method: each rests on `A⁻¹ ≥ 0` and a residual whose own error is bounded.
// Each function also refines the solution until its bound meets `aim`. docs/accuracy.md has the proofs.

/** Smaller values are held to the absolute error that this one would have. */
export const LEAST_RELATIVE = 1e-290;
/** Covers the roundings in forming a bound, of which there are fewer than 2^30. */
const MARGIN = 1 + 2 ** -20;

/** The largest relative error in `x`, where `A x = given` inside and `x = given` outside. */
export function certifyRight(solution: Twofold, bench: Bench, given: Doubles, states: Int32Array, aim: number): number {
  const { arena, products } = bench;
  const [source, sizes] = [arena.doubles(given.length), arena.doubles(given.length)];
  multiplyEachInto(source, given, bench.inside);
  const currentSizes = () => {
    const [x, view] = [solution.x.view(), sizes.view()];
    for (let state = 0; state < x.length; state++) view[state] = Math.max(x[state], LEAST_RELATIVE);
    return sizes;
  };
  /** The largest `R / weights`. */
  const relativeTo = (weights: Doubles) => (residual: Float64Array, slack: Float64Array) => {
    const view = weights.view();
    let worst = 0;
    for (let at = 0; at < states.length; at++) {
      const state = states[at];
      worst = Math.max(worst, (Math.abs(residual[state]) + slack[state]) / view[state]);
    }
    return worst;
  };
  const refine = (weights: Doubles, growth: number, sized: boolean) => {
    const task = { side: "right", source, measure: relativeTo(weights), aim: aim / growth / 2 } as const;
    const error =
      growth * refineInto(solution, bench, { ...task, sizes: sized ? currentSizes : undefined }) * MARGIN +
      2 * ROUNDOFF;
    return error < 1 / 2 ? error / (1 - error) : Infinity;
  };

  // Where every state has a source, the true solution is its own test vector.
  const sources = source.view();
  if (states.every((state) => sources[state] > 0)) {
    const bound = refine(source, 1, false);
    if (bound <= aim) return bound;
  }
  const weights = arena.doubles(given.length);
  const weigh = () => {
    multiplyEachInto(weights, currentSizes(), products.total);
    multiplyEachInto(weights, weights, bench.inside);
  };
  // The test vector is built on the solution, so each entry needs its first digits before that.
  const roughly = (residual: Float64Array, slack: Float64Array) => {
    weigh();
    return relativeTo(weights)(residual, slack);
  };
  if (!bench.method.direct)
    refineInto(solution, bench, { side: "right", source, measure: roughly, aim: 1e-9, sizes: currentSizes });
  weigh();
  const { v, share } = testVector(bench, weights, sizes);
  const [test, before] = [v.x.view(), sizes.copy()];
  if (!(share > 0) || states.some((state) => weights.view()[state] === 0)) return Infinity;
  const growth = states.reduce((most, state) => Math.max(most, test[state] / before[state]), 0) / share;
  const bound = refine(weights, growth, true);
  const after = currentSizes().view();
  return bound * states.reduce((most, state) => Math.max(most, before[state] / after[state]), 1);
}

/**
 * The error, in the 1-norm, of where the flow `given` ends, as a share of that flow; see `Solver.left`.
 * What an equation misses is flow that was lost or made up, and it can end in one place only.
 */
export function certifyArrivals(solution: Twofold, bench: Bench, given: Doubles, aim: number): number {
  const flow = doubles.sum(given.view());
  const arrivals = new Float64Array(given.length);
  const measure = (residual: Float64Array, slack: Float64Array) => {
    const inside = bench.inside.view();
    let missed = 0;
    for (let state = 0; state < residual.length; state++) {
      missed += slack[state] + (inside[state] ? Math.abs(residual[state]) : 0);
      arrivals[state] = inside[state] ? 0 : residual[state];
    }
    return (missed / flow) * MARGIN;
  };
  multiplyEachInto(solution.x, solution.x, bench.inside);
  const bound = refineInto(solution, bench, { side: "left", source: given, measure, aim });
  const x = solution.x.view();
  for (let state = 0; state < x.length; state++) x[state] += arrivals[state];
  return bound;
}

/** An anchor may be this much lighter than the heaviest state of its class. */
const LIGHTEST_ANCHOR = 1e-3;

/**
 * The largest error, in the 1-norm, of the stationary distributions of closed classes, once each class of `x` is
 * divided by its sum. The test vector is the time to reach an anchor: the class's pin if it is visited often enough,
 * else its busiest state.
 */
export function certifyBalance(
  solution: Twofold,
  bench: Bench,
  classes: Partition,
  pins: Int32Array,
  aim: number,
): number {
  const { starts, members } = classes;
  const source = bench.arena.doubles(solution.x.length);
  markInto(source, members);
  const [x, total, wanted] = [solution.x.view(), bench.products.total.view(), source.view()];
  const anchors = pins.map((pin, group) => {
    let [busiest, mass] = [members[starts[group]], 0];
    for (let at = starts[group]; at < starts[group + 1]; at++) {
      const state = members[at];

      mass += x[state];
      if (x[state] * total[state] > x[busiest] * total[busiest]) busiest = state;
    }
    const anchor = pin >= 0 && x[pin] * total[pin] >= LIGHTEST_ANCHOR * x[busiest] * total[busiest] ? pin : busiest;
    // This makes the source average to 0, so the singular system has a solution whichever state is pinned.
    wanted[anchor] = Math.min(0, 1 - mass / x[anchor]);
    return anchor;
  });
  const { v, share } = testVector(bench, source);
  if (!(share > 0)) return Infinity;

  const measure = (residual: Float64Array, slack: Float64Array) => {
    const [test, current] = [v.x.view(), solution.x.view()];
    let worst = 0;
    for (let group = 0; group < groupCount(classes); group++) {
      const base = test[anchors[group]];
      let [missed, mass] = [0, 0];
      for (let at = starts[group]; at < starts[group + 1]; at++) {
        const state = members[at];
        const time = test[state] - base + 2 * ROUNDOFF * (Math.abs(test[state]) + Math.abs(base));
        missed += (Math.abs(residual[state]) + slack[state]) * time;
        mass += current[state];
      }
      worst = Math.max(worst, ((2 * missed) / (share * mass)) * MARGIN + 5 * ROUNDOFF);
    }
    return worst;
  };
  return refineInto(solution, bench, { side: "left", source: bench.products.zeros, measure, aim });
}
