import type { Arena } from "../../kernels/arena.js";
import { runBands } from "../../kernels/bands.js";
import type { Doubles } from "../../kernels/span.js";
import { bandsOver, multiplyEachInto, rangeOf } from "../vectors.js";
import { figuresOf } from "./figures.js";
import type { Method } from "./method.js";
import { multiplyMovesInto, type Products, type Residual, residualInto, type Twofold } from "./operator.js";
import type { Side } from "./system.js";

/** A system with a method for it, and room for residuals. */
export interface Bench extends Residual {
  arena: Arena;
  products: Products;
  method: Method;
  /** 1 at each inside state, else 0. */
  inside: Doubles;
}

export interface Refinement {
  side: Side;
  source: Doubles;
  /** Turns the residual of the current solution into the figure that is to fall to `aim`. */
  measure(residual: Float64Array, slack: Float64Array): number;
  aim: number;
  /** The solution may have negative entries. */
  signed?: boolean;
  sizes?: () => Doubles | undefined;
}

const MOST_PASSES = 12;
/** An iteration is not asked for more than doubles can give in one pass, nor for so little that it is not worth starting. */
export const DEEPEST_REDUCTION = 1e-13;
const SHALLOWEST_REDUCTION = 1e-2;
/** Far more than a test vector needs where the error is spread evenly, which it seldom is. */
const TEST_REDUCTION = 1e-5;

/** Iterative refinement in twice the precision, while it helps. Returns the measure of the solution as it is left. */
export function refineInto(solution: Twofold, bench: Bench, task: Refinement): number {
  const { products, residual, slack } = bench;
  let [before, stalls] = [Infinity, 0];
  for (let pass = 0; ; pass++) {
    residualInto({ residual, slack }, products, task.side, task.source, solution);
    const reached = task.measure(residual.view(), slack.view());
    if (solution.rough && !(reached <= task.aim)) {
      // A correction could be no better than the residual that it is for.
      solution.rough = false;
      continue;
    }
    if (!(reached < before / 2)) stalls++;
    if (reached <= task.aim || stalls > 2 || pass === MOST_PASSES) return Number.isNaN(reached) ? Infinity : reached;
    before = reached;

    const reduction = Math.max(DEEPEST_REDUCTION, Math.min(SHALLOWEST_REDUCTION, task.aim / reached / 30 || 0));
    if (!correctInto(solution, bench, task, reduction)) return reached;
  }
}

/** Adds the solution for the bench's residual, which it uses up. False if the method gave up. */
export function correctInto(
  solution: Twofold,
  bench: Bench,
  task: Pick<Refinement, "side" | "signed" | "sizes">,
  reduction: number,
): boolean {
  const { method, inside, residual } = bench;
  multiplyEachInto(residual, residual, inside);
  if (!method.improveInto(residual, task.side, reduction, task.sizes?.())) return false;
  multiplyEachInto(residual, residual, inside);
  runBands("addTwofold", bandsOver(residual, 3), solution.x, solution.low, residual, task.signed ? -Infinity : 0);
  solution.refined = true;
  return true;
}

export function twofold(arena: Arena, x: Doubles): Twofold {
  return { x, low: arena.doubles(x.length), refined: false };
}

/**
 * Finds `v` with `A v ≥ source / 2`, or on the left `v A`, or better on the states where `source` is positive. Returns it with the least
 * share of `source` that is proved; a share of 0 or less proves nothing.
 */
export function testVector(bench: Bench, side: Side, source: Doubles, sizes?: Doubles): { v: Twofold; share: number } {
  const v = twofold(bench.arena, bench.arena.doubles(source.length));
  multiplyEachInto(v.x, source, bench.inside);
  if (!bench.method.improveInto(v.x, side, TEST_REDUCTION, sizes, [bench.residual, bench.slack]))
    return { v, share: 0 };
  multiplyEachInto(v.x, v.x, bench.inside);
  const rough = side === "right" ? roughShortfall(bench, source, v.x) : Infinity;
  if (rough <= 1 / 2) return { v, share: 1 - rough };
  const measure = (residual: Float64Array, slack: Float64Array) => {
    const wanted = source.view();
    let shortfall = 0;
    for (let state = 0; state < wanted.length; state++) {
      if (wanted[state] > 0) shortfall = Math.max(shortfall, (residual[state] + slack[state]) / wanted[state]);
    }
    return shortfall;
  };
  // A residual on the left is bounded only for a vector without negative entries.
  const signed = side === "right";
  return { v, share: 1 - refineInto(v, bench, { side, source, measure, aim: 1 / 2, signed, sizes: () => sizes }) };
}

/** The largest share of `source` that `A v` may fall short of, from one product in plain doubles. Where `v` is not huge, that is enough. */
function roughShortfall({ products, residual }: Bench, source: Doubles, v: Doubles): number {
  multiplyMovesInto(residual, products, "right", products.zeros, v);
  const size = rangeOf(v).largest;
  const figures = figuresOf(bandsOver(v, 4), (bands, found) =>
    runBands("findShortfall", bands, found, source, v, residual, products.total, products.moveStarts, size),
  );
  return Math.max(...figures.map(([shortfall]) => shortfall));
}
