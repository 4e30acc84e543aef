import { type Goal, unlessInaccurate } from "../../core/accuracy.js";
import { lazy } from "../../core/cache.js";
import { smallestOf } from "../../linalg/arithmetic.js";
import { type Budget, spend } from "../../linalg/eigen/budget.js";
import { denseWork, generalEigenvalues, symmetricEigenvalues } from "../../linalg/eigen/dense.js";
import type { Estimate } from "../../linalg/eigen/schur.js";
import { BISECTION_WORK, outerEigenvalues } from "../../linalg/eigen/tridiagonal.js";
import { entryAt, type Matrix } from "../../linalg/matrix.js";
import { type Eigenvalue, eigenvalueOf, leadingOf, unitRoots } from "./eigenvalue.js";
import { generatorOf, LIGHTEST, type Part, type Scaling, symmetrized, unscaled, weighted } from "./part.js";
import { type Inverse, inverseOf, usualShift } from "./resolvent.js";
import { LARGEST_WHOLE_CLASS, search, type Ways } from "./search.js";
import { apart, nearestTo, sharpenInto } from "./sharpen.js";
import { largestBySteps, rightmostBySteps } from "./stepping.js";

/** What is asked of a part: its `count` leading eigenvalues, but none with a gap above `widestGap`. */
export interface Request {
  count: number;
  widestGap: number;
  goal: Goal;
}

/** A part in one scaling, and its eliminations for the eigenvalues near 1 and near -1, each planned when first needed. */
interface Job extends Request {
  part: Part;
  scaling: Scaling;
  budget: Budget;
  invert(): Inverse | undefined;
  invertMirrored(): Inverse | undefined;
}

/** The relative error that a small gap is brought to: after a direct method, and after a search, where it costs more. */
const [FINE, FAIR] = [1e-9, 1e-7];
/** How near to 1 or -1 an eigenvalue counts as at that end: no round number, lest rounding part a value from its negative. */
const END = Math.PI / 4;
/** A stationary distribution takes about this many nanoseconds a move. */
const WEIGHING_WORK = 1000;
/** An answer that is acceptable and took longer than this is not sought again for the sake of the aim. */
const SECOND_TRY_WORK = 1e9;

/** Eigenvalues of a part, among which are the leading ones; `undefined` if the budget does not reach. */
export function eigenvaluesOfPart(part: Part, request: Request, budget: Budget): Eigenvalue[] | undefined {
  if (part.closed && request.count <= part.period) return exactOf(part);
  const solveIn = (scaling: Scaling) => {
    const [invert, invertMirrored] = [false, true].map((flip) => lazy(() => inverseOf(part, scaling, budget, flip)));
    return solve({ part, scaling, budget, invert, invertMirrored, ...request });
  };
  if (part.reversible) return solveIn(symmetrized(part));
  const errorOf = (values?: Eigenvalue[]) => (values ? leadingOf(values, request.count).error : Infinity);
  const before = budget.work;
  const first = solveIn(unscaled(part));
  const enough = before - budget.work > SECOND_TRY_WORK ? request.goal.limit : request.goal.aim;
  if (errorOf(first) <= enough || part.restart || !spend(budget, WEIGHING_WORK * part.moves.values.length))
    return first;
  const scaling = unlessInaccurate(() => weighted(part));
  // Weights that reach their floor leave the drift in, which defeats a search as before.
  if (!scaling || (part.size > LARGEST_WHOLE_CLASS && scaling.weights?.includes(LIGHTEST))) return first;
  const second = unlessInaccurate(() => solveIn(scaling));
  return errorOf(second) < errorOf(first) ? second : first;
}

function solve(job: Job): Eigenvalue[] | undefined {
  const { part, scaling, budget, count } = job;
  const { size } = part;
  if (scaling.symmetric && isTridiagonal(scaling.moves)) {
    if (!spend(budget, BISECTION_WORK * size * Math.min(size, 2 * count))) return undefined;
    const diagonal = part.leaving().map((leaving) => -leaving);
    const beside = diagonal.map((_, state) => (state > 0 ? entryAt(scaling.moves, state, state - 1) : 0));
    return finish(job, outerEigenvalues({ diagonal, beside }, count, budget), FINE);
  }
  const wholeWork = size <= LARGEST_WHOLE_CLASS ? denseWork(size, scaling.symmetric) : Infinity;
  const found = search(part, count, waysFor(job), budget, wholeWork / 2);
  if (found || !spend(budget, wholeWork)) return found;
  const method = scaling.symmetric ? symmetricEigenvalues : generalEigenvalues;
  return finish(job, method(generatorOf(part, scaling), budget), FINE);
}

function waysFor(job: Job): Ways<Eigenvalue[]> {
  const { part, scaling, count } = job;
  const { aim } = job.goal;
  return {
    bySteps(budget) {
      // The residual of a matrix that is not symmetric is still to be multiplied by a condition number.
      const wanted = { count, tolerance: Math.max(1e-15, aim / (scaling.symmetric ? 10 : 100)) };
      const values =
        part.time === "discrete"
          ? largestBySteps(part, scaling, wanted, Math.max(0, 1 - job.widestGap), budget)
          : rightmostBySteps(part, scaling, wanted, budget)?.values;
      return values && finish(job, values, FAIR);
    },
    // Only of real eigenvalues is it known that those nearest to 1 and to -1 are the largest.
    invert: scaling.symmetric && !scaling.weights?.includes(0) ? job.invert : undefined,
    byInverse(inverse) {
      const found = fromBothEnds(job, inverse);
      return found && leadingOf(found, count).error <= 1e3 * aim ? found : undefined;
    },
  };
}

function fromBothEnds(job: Job, inverse: Inverse): Eigenvalue[] | undefined {
  const { part, count } = job;
  const wanted = { count: Math.ceil(count / part.period), tolerance: 1e-13 };
  const near = inverse.slowest(usualShift(part), wanted)?.values.slice(0, wanted.count);
  if (!near || !part.stay) return near && finish(job, near, FAIR);
  const reach = -near[wanted.count - 1].re;
  // Past the middle, both ends would list the same eigenvalues.
  if (!(reach < END)) return undefined;
  // By Gershgorin's theorem, no eigenvalue is nearer to -1 than twice the smallest self-loop.
  const isAlone = part.period === 2 || 2 * smallestOf(part.stay) >= reach;
  const far = isAlone ? [] : job.invertMirrored()?.slowest(usualShift(part), wanted, reach)?.values;
  return (
    far &&
    finish(
      job,
      near,
      FAIR,
      far.filter(({ re }) => re > -END),
    )
  );
}

/**
 * From eigenvalues of `P - I`, and perhaps some of `-P - I`, to those of the chain. What the graph tells is put in
 * exactly, and small gaps are sharpened.
 */
function finish(job: Job, shifted: Estimate[], precision: number, mirrored: Estimate[] = []): Eigenvalue[] {
  const { part } = job;
  const { time, period, closed } = part;
  const exact = exactOf(part);
  const rest = new Set(shifted);
  for (const { re, im } of exact) {
    const point = { re: re - exact[0].re, im };
    const nearest = nearestTo(point, rest);
    if (nearest && (point.re === 0 || apart(nearest, point) < 1 / period)) rest.delete(nearest);
  }
  const isFar = ({ re }: Estimate) => time === "discrete" && period <= 2 && re < -2 + END;
  const isNear = ({ re }: Estimate) => re > -END;
  const near = [...rest].filter((value) => !isFar(value));
  sharpenInto(near, closed, part, precision, job.invert);
  // With period 2, the eigenvalues near -1 are those near 1 with their signs turned.
  const far =
    period === 2 ? near.filter(isNear) : [...rest].filter(isFar).map((value) => ({ ...value, re: -2 - value.re }));
  if (period === 1) sharpenInto(far, false, part, precision, job.invertMirrored);
  const turned = [...far, ...mirrored]
    .map((value) => eigenvalueOf(value, time))
    .map((one) => ({ ...one, re: -one.re }));
  return [...exact, ...near.map((value) => eigenvalueOf(value, time)), ...turned];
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
