import { type Budget, withinBudget } from "../../linalg/eigen/budget.js";
import { isLong } from "../../linalg/solver/choose.js";
import { stepWork } from "../step.js";
import type { Part } from "./part.js";
import type { Inverse } from "./resolvent.js";

/** All the eigenvalues of a class of this many states take about a minute. */
export const LARGEST_WHOLE_CLASS = 3000;
/** Up to this size, finding all the eigenvalues is as quick as searching for some. */
const SMALL_CLASS = 250;
/** So many products for each eigenvalue settle a chain that mixes fast, for less than ordering its states would cost. */
const FIRST_PRODUCTS = 300;
/** A way that takes this many times its usual work has stalled. */
const OVERRUN = 8;

/** The ways to find a few eigenvalues. Each gives `undefined` if it does not succeed. */
export interface Ways<T> {
  bySteps(budget: Budget): T | undefined;
  /** Without it, only products are used. */
  invert?(): Inverse | undefined;
  byInverse(inverse: Inverse): T | undefined;
}

/**
 * Searches a large part for `count` eigenvalues. Products come first, unless the chain is plainly slow, and go on for
 * as long as elimination would take. No try by products gets more than `most` of the budget.
 */
export function search<T>(part: Part, count: number, ways: Ways<T>, budget: Budget, most: number): T | undefined {
  if (part.size <= SMALL_CLASS || 8 * count >= part.size) return undefined;
  if (!ways.invert) return withinBudget(budget, most, ways.bySteps);
  let tried = 0;
  const bySteps = (work: number) => {
    if (Math.min(work, most) <= 2 * tried) return undefined;
    tried = Math.min(work, most);
    return withinBudget(budget, tried, ways.bySteps);
  };
  const trial = FIRST_PRODUCTS * (count + 3) * stepWork({ ...part, states: { size: part.size } });
  const quick = isLong(part.moves) ? undefined : bySteps(trial);
  if (quick) return quick;
  const inverse = ways.invert();
  if (!inverse) return bySteps(Infinity);
  const byInverse = (work: number) => {
    // The inverse spends from the whole budget, so the rest is held back from it.
    const held = Math.max(0, budget.work - work);
    budget.work -= held;
    const found = ways.byInverse(inverse);
    const isSpent = budget.work < work / 2;
    budget.work = Math.max(0, budget.work) + held;
    return { found, isSpent };
  };
  const sooner = inverse.work(count) > 2 * trial ? bySteps(inverse.work(count)) : undefined;
  if (sooner) return sooner;
  // The inverse spreads out only what lies near 1. Eigenvalues that crowd far from it are left to products again.
  const brief = Math.min(OVERRUN * inverse.work(count), 2 * most, budget.work);
  const { found, isSpent } = byInverse(brief);
  return found ?? (isSpent ? (bySteps(OVERRUN * brief) ?? byInverse(2 * most).found) : undefined) ?? bySteps(Infinity);
}
