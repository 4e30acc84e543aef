import { lazy } from "../../core/cache.js";
import { AccuracyError } from "../../core/errors.js";
import { type Budget, spend, withinBudget } from "../../linalg/eigen/budget.js";
import { denseWork, generalEigenvalues, symmetricEigenvalues } from "../../linalg/eigen/dense.js";
import type { Estimate } from "../../linalg/eigen/schur.js";
import { BISECTION_WORK, outerEigenvalues } from "../../linalg/eigen/tridiagonal.js";
import { entryAt, type Matrix } from "../../linalg/matrix.js";
import { isLong } from "../../linalg/solver/choose.js";
import { stepWork } from "../step.js";
import { type Eigenvalue, eigenvalueOf, leadingOf, unitRoots } from "./eigenvalue.js";
import { generatorOf, largestOf, type Part, type Scaling, symmetrized, unscaled, weighted } from "./part.js";
import { inverseOf, nearestOf, sharpenInto, usualShift } from "./resolvent.js";
import { largestBySteps, rightmostBySteps, type Wanted } from "./stepping.js";

/** What is asked of a part: its `count` leading eigenvalues, but none with a gap above `widestGap`. */
export interface Request {
  count: number;
  widestGap: number;
  /** The error to aim at. */
  aim: number;
}

/** All the eigenvalues of a class of this many states take about a minute. */
export const LARGEST_WHOLE_CLASS = 3000;
/** Up to this size, finding all the eigenvalues is as quick as searching for some. */
export const SMALL_CLASS = 250;
/** So many products settle a chain that mixes fast, for less than ordering its states would cost. */
const FIRST_PRODUCTS = 1500;

/** Eigenvalues of a part, among which are the leading ones; `undefined` if the budget does not reach. */
export function eigenvaluesOfPart(part: Part, request: Request, budget: Budget): Eigenvalue[] | undefined {
  const { count, aim } = request;
  if (part.closed && Math.min(count, part.size) <= part.period) return exactOf(part);
  const errorOf = (values: Eigenvalue[]) => leadingOf(values, count).error;
  const first = withScaling(part, part.reversible ? symmetrized(part) : unscaled(part), request, budget);
  if (part.reversible || part.restart || (first ? errorOf(first) <= aim : budget.work < 0)) return first;
  try {
    const second = withScaling(part, weighted(part), request, budget);
    return second && !(first && errorOf(first) <= errorOf(second)) ? second : first;
  } catch (error) {
    if (error instanceof AccuracyError) return first;
    throw error;
  }
}

function withScaling(part: Part, scaling: Scaling, request: Request, budget: Budget): Eigenvalue[] | undefined {
  const { size, time, closed } = part;
  const invert = lazy(() => inverseOf(part, scaling, budget));
  const finish = (shifted: Estimate[], precision: number) => {
    const exact = exactOf(part);
    const rest = new Set(shifted);
    for (const { re, im } of exact)
      rest.delete(nearestOf(rest, (one) => Math.hypot(one.re - (re - exact[0].re), one.im - im)) as Estimate);
    const others = [...rest];
    sharpenInto(closed ? [{ re: 0, im: 0, error: 0 }, ...others] : others, part, precision, invert);
    return [...exact, ...others.map((value) => eigenvalueOf(value, time))];
  };

  if (scaling.symmetric && isTridiagonal(scaling.moves)) {
    if (!spend(budget, BISECTION_WORK * size * Math.min(size, 2 * request.count))) return undefined;
    const diagonal = part.leaving().map((leaving) => -leaving);
    const beside = diagonal.map((_, state) => (state > 0 ? entryAt(scaling.moves, state, state - 1) : 0));
    return finish(outerEigenvalues({ diagonal, beside }, request.count, budget), 1e-9);
  }

  const wholeWork = size <= LARGEST_WHOLE_CLASS ? denseWork(size, scaling.symmetric) : Infinity;
  if (size > SMALL_CLASS && 8 * request.count < size) {
    const wanted = { count: request.count, tolerance: Math.max(1e-15, request.aim / (scaling.symmetric ? 10 : 1000)) };
    const floor = Math.max(0, 1 - request.widestGap);
    const bySteps = (most: number) =>
      withinBudget(budget, most, (share) =>
        time === "discrete"
          ? largestBySteps(part, scaling, wanted, floor, share)
          : rightmostBySteps(part, scaling, wanted, share)?.values,
      );
    // Weights of √π are still to be tried on a part that is not reversible, so half the budget is kept for them.
    const most = Math.min(wholeWork, scaling.weights ? Infinity : budget.work / 2);
    const inverts = scaling.symmetric && !scaling.weights?.includes(0);
    const quick = inverts && isLong(part.moves) ? undefined : bySteps(inverts ? Math.min(trialWork(part), most) : most);
    if (quick) return finish(quick, 1e-7);
    if (inverts) {
      const near = invert()?.(usualShift(part), { ...wanted, tolerance: 1e-13 })?.values;
      const found = near && withFarEnd(finish(near, 1e-7), part, scaling, wanted, budget);
      if (found && leadingOf(found, request.count).error <= 1e3 * request.aim) return found;
      const slow = bySteps(most);
      if (slow) return finish(slow, 1e-7);
    }
  }
  if (!spend(budget, wholeWork)) return undefined;
  return finish(
    (scaling.symmetric ? symmetricEigenvalues : generalEigenvalues)(generatorOf(part, scaling), budget),
    1e-9,
  );
}

/** Adds to the eigenvalues of a reversible part that are nearest to 1 those that are as near to -1. */
function withFarEnd(near: Eigenvalue[], part: Part, scaling: Scaling, wanted: Wanted, budget: Budget) {
  if (part.time === "continuous") return near;
  const mirror = (value: Eigenvalue) => ({ ...value, re: -value.re });
  const positive = near.filter(({ re }) => re > 0);
  // Both ends would list the eigenvalues in the middle.
  if (positive.length < wanted.count) return undefined;
  if (part.period === 2) return [...positive, ...positive.map(mirror)];
  const reach = leadingOf(positive, wanted.count).values[wanted.count - 1].gap;
  // By Gershgorin's theorem, no eigenvalue is nearer to -1 than twice the smallest self-loop.
  if (-2 * largestOf((part.stay as Float64Array).map((stay) => -stay)) >= reach) return positive;
  const far = inverseOf(
    part,
    scaling,
    budget,
    true,
  )?.(usualShift(part), { ...wanted, tolerance: 1e-13 }, reach)?.values;
  return (
    far && [...positive, ...far.filter(({ re }) => re > -1).map((value) => mirror(eigenvalueOf(value, part.time)))]
  );
}

/** The work to spend on products before turning to elimination. */
export function trialWork(part: Part): number {
  return FIRST_PRODUCTS * stepWork({ ...part, states: { size: part.size } });
}

function exactOf({ closed, time, period }: Part): Eigenvalue[] {
  if (!closed) return [];
  return time === "discrete" ? unitRoots(period) : [{ re: 0, im: 0, gap: 0, error: 0 }];
}

function isTridiagonal(moves: Matrix): boolean {
  if (moves.kind === "dense") return moves.rows <= 2;
  const { starts, indices, rows } = moves;
  for (let row = 0; row < rows; row++)
    if (indices[starts[row]] < row - 1 || indices[starts[row + 1] - 1] > row + 1) return false;
  return true;
}
