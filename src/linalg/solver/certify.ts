import { ROUNDOFF, SMALLEST_BOUNDED } from "../../core/accuracy.js";
import type { Partition } from "../../graph/graph.js";
import { runBands } from "../../kernels/bands.js";
import type { Doubles } from "../../kernels/span.js";
import { doubles } from "../arithmetic.js";
import { markInto, multiplyEachInto } from "../vectors.js";
import { figuresOf, flowsOf, rollOf, sumOf } from "./figures.js";
import { residualInto, type Twofold } from "./operator.js";
import { type Bench, correctInto, DEEPEST_REDUCTION, refineInto, testVector } from "./refine.js";
import type { Side } from "./system.js";

// Error bounds that trust no method: each rests on `A⁻¹ ≥ 0` and a residual whose own error is bounded.
// Each function also refines the solution until its bound meets `aim`. docs/accuracy.md has the proofs.

/** Covers the roundings in forming a bound, of which there are fewer than 2^30. */
const MARGIN = 1 + 2 ** -20;

/** One deep correction leaves a few right digits in values down to this share of those that it was scaled to. */
const REACH_OF_A_PASS = 1e-8;
const FIRST_PASSES = 2;

/** The largest relative error in `x`, where `A x = given` inside, or on the left `x A`, and `x = given` outside. */
export function certifyEntries(
  solution: Twofold,
  bench: Bench,
  side: Side,
  given: Doubles,
  states: Int32Array,
  aim: number,
): number {
  const { arena, products, inside } = bench;
  const source = arena.doubles(given.length);
  multiplyEachInto(source, given, inside);
  /** If `A⁻¹ weights` is at most `growth` times the solution, its relative error is at most that times the largest `R / weights`. */
  const refine = (weights: Doubles, growth: number, sizes?: () => Doubles) => {
    const measure = (residual: Float64Array, slack: Float64Array) =>
      worstShare(residual, slack, weights.view(), states);
    const reached = refineInto(solution, bench, { side, source, measure, aim: aim / growth / 2, sizes });
    const error = growth * reached * MARGIN + 2 * ROUNDOFF;
    return error < 1 / 2 ? error / (1 - error) : Infinity;
  };

  // Where every state has a source, the true solution is its own test vector.
  const byItself = largestRatio(inside, source, states) < Infinity ? refine(source, 1) : Infinity;
  if (byItself <= aim) return byItself;

  const [sizes, weights] = [arena.doubles(given.length), arena.doubles(given.length)];
  const sizedFrom = (floor: number) => () => {
    const [x, view] = [solution.x.view(), sizes.view()];
    for (let state = 0; state < x.length; state++) view[state] = Math.max(x[state], floor);
    return sizes;
  };
  // The test vector is built on the solution, so each entry needs its first digits. An iteration finds the large
  // entries, and is then scaled to ever smaller ones.
  for (let floor = Infinity, pass = 1; !bench.method.direct; pass++) {
    residualInto(bench, products, side, source, solution);
    const sizes = floor < Infinity ? sizedFrom(floor) : undefined;
    if (!correctInto(solution, bench, { side, sizes }, DEEPEST_REDUCTION)) return Infinity;
    floor = Math.min(floor, largestRatio(solution.x, inside, states)) * REACH_OF_A_PASS;
    const below = countBelow(solution.x.view(), floor, states);
    if (floor < SMALLEST_BOUNDED * REACH_OF_A_PASS || below === 0) break;
    // Elimination finds all sizes at once, so it is cheaper where most entries are still far off.
    if (bench.method.onFading && pass >= FIRST_PASSES && below > states.length / 2) {
      bench.method.onFading();
      return Infinity;
    }
  }
  multiplyEachInto(weights, sizedFrom(SMALLEST_BOUNDED)(), products.total);
  multiplyEachInto(weights, weights, inside);
  const { v, share } = testVector(bench, side, weights, sizes);
  if (!(share > 0 && largestRatio(inside, weights, states) < Infinity)) return Infinity;
  const before = arena.copy(sizes.copy());
  const bound = refine(weights, largestRatio(v.x, before, states) / share, sizedFrom(SMALLEST_BOUNDED));
  return bound * Math.max(1, largestRatio(before, sizedFrom(SMALLEST_BOUNDED)(), states));
}

function worstShare(residual: Float64Array, slack: Float64Array, weights: Float64Array, states: Int32Array): number {
  let worst = 0;
  for (let at = 0; at < states.length; at++) {
    worst = Math.max(worst, (Math.abs(residual[states[at]]) + slack[states[at]]) / weights[states[at]]);
  }
  return worst;
}

function countBelow(x: Float64Array, floor: number, states: Int32Array): number {
  let count = 0;
  for (let at = 0; at < states.length; at++) if (x[states[at]] < floor) count++;
  return count;
}

function largestRatio(above: Doubles, below: Doubles, states: Int32Array): number {
  const [a, b] = [above.view(), below.view()];
  let largest = 0;
  for (let at = 0; at < states.length; at++) largest = Math.max(largest, a[states[at]] / b[states[at]]);
  return largest;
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
  const { arena, products, residual, slack } = bench;
  const source = arena.doubles(solution.x.length);
  markInto(source, classes.members);
  const roll = rollOf(arena, classes, source.length);
  const anchors = pins.map((pin, group) => {
    const { mass, most, busiest } = flowsOf(solution.x, products.total, roll, group);
    const x = solution.x.view();
    const anchor = pin >= 0 && x[pin] * products.total.view()[pin] >= LIGHTEST_ANCHOR * most ? pin : busiest;
    // This makes the source average to 0, so the singular system has a solution whichever state is pinned.
    source.view()[anchor] = Math.min(0, 1 - mass / x[anchor]);
    return anchor;
  });
  const { v, share } = testVector(bench, "right", source);
  if (!(share > 0)) return Infinity;

  const measure = () =>
    anchors.reduce((worst, anchor, group) => {
      const figures = figuresOf(roll.bandsOf(group), (bands, found) =>
        runBands("weighResiduals", bands, found, ...roll.list, residual, slack, v.x, v.x.view()[anchor], solution.x),
      );
      const missed = Math.max(sumOf(figures, 0), sumOf(figures, 1));
      return Math.max(worst, ((2 * missed) / (share * sumOf(figures, 2))) * MARGIN + 5 * ROUNDOFF);
    }, 0);
  return refineInto(solution, bench, { side: "left", source: products.zeros, measure, aim });
}
