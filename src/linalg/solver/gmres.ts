import { progress, type Watched } from "../../core/progress.js";
import { withArena } from "../../kernels/arena.js";
import type { Doubles } from "../../kernels/span.js";
import {
  addCombinationInto,
  type Basis,
  blendInto,
  divideEachInto,
  multiplyEachInto,
  normOf,
  orthogonalizeInto,
  rangeOf,
  vectorAt,
} from "../vectors.js";

/** One round of a linear iteration toward the solution for `source`, in place. `fromZero` promises that `x` is 0. */
export type Cycle = (x: Doubles, source: Doubles, fromZero: boolean) => void;

export interface GmresOptions extends Watched {
  reduction: number;
  /** It gives up when a run of steps leaves more than this share of the error. */
  patience: number;
  /** The error is measured relative to these, entry by entry. */
  sizes?: Doubles;
}

const LONGEST_RUN = 30;
const SHORTEST_RUN = 6;
const MOST_RUNS = 200;
/** Below this share of the first error, a stall is put down to rounding, and refinement takes over. */
const NEAR_ROUNDING = 1e-4;

/**
 * Restarted GMRES (Saad and Schultz 1986) on the fixed point of `cycle`, which replaces the source `x` by the
 * solution. It minimises the change that a cycle would make. With a good cycle that is close to the error itself,
 * which the residual of a nearly uncoupled chain is not. False if it gave up.
 */
export function gmresInto(x: Doubles, cycle: Cycle, options: GmresOptions): boolean {
  const { reduction, patience, sizes } = options;
  return withArena((arena) => {
    const length = x.length;
    const [source, none, trial] = [arena.doubles(length), arena.doubles(length), arena.doubles(length)];
    const steps = Math.max(SHORTEST_RUN, Math.min(LONGEST_RUN, Math.floor(arena.available() / (8 * length) / 2)));
    const basis = { values: arena.doubles((steps + 1) * length), length };
    const toUnits = (y: Doubles) => sizes && divideEachInto(y, y, sizes);
    const fromUnits = (into: Doubles, y: Doubles) => (sizes ? multiplyEachInto(into, y, sizes) : blendInto(into, 1, y));
    const apply = (into: Doubles, y: Doubles) => {
      fromUnits(into, y);
      cycle(into, none, false);
      toUnits(into);
      blendInto(into, 1, y, -1);
    };
    blendInto(source, 1, x);
    blendInto(x, 0, none);

    let [first, before] = [0, Infinity];
    for (let run = 0; run < MOST_RUNS; run++) {
      const start = vectorAt(basis, 0);
      blendInto(start, 1, x);
      cycle(start, source, run === 0);
      blendInto(start, -1, x, 1);
      toUnits(start);
      // Scaling by the largest entry first keeps the squares of the norm in range.
      const { largest } = rangeOf(start);
      if (largest < 1e-300 || largest === Infinity) return largest < Infinity;
      blendInto(start, 1 / largest, start);
      const norm = normOf(start);
      blendInto(start, 1 / norm, start);
      const error = norm * largest;
      first ||= error;
      if (error <= reduction * first) return true;
      if (!(error <= patience * before)) return error <= NEAR_ROUNDING * first;
      before = error;

      const report = (step: number) => progress(options, "iterating", run * steps + step);
      const { weights, converged } = minimize(basis, steps, (reduction * first) / error, apply, report);
      blendInto(trial, 0, none);
      addCombinationInto(trial, weights, basis);
      fromUnits(trial, trial);
      blendInto(x, error, trial, 1);
      if (converged) return true;
    }
    return false;
  });
}

/** Arnoldi steps from the basis's first vector, with Givens rotations, until the share `target` of it is left. */
function minimize(
  basis: Basis,
  steps: number,
  target: number,
  apply: (into: Doubles, y: Doubles) => void,
  report: (step: number) => void,
): { weights: Float64Array; converged: boolean } {
  const columns: Float64Array[] = [];
  const [cosines, sines, left] = [new Float64Array(steps), new Float64Array(steps), new Float64Array(steps + 1)];
  left[0] = 1;
  for (let k = 0; k < steps && Math.abs(left[k]) > target; k++) {
    report(k);
    const next = vectorAt(basis, k + 1);
    apply(next, vectorAt(basis, k));
    const column = orthogonalizeInto(next, basis, k + 1, 1e-2);
    if (column[k + 1] > 0) blendInto(next, 1 / column[k + 1], next);
    for (let i = 0; i < k; i++) {
      [column[i], column[i + 1]] = [
        cosines[i] * column[i] + sines[i] * column[i + 1],
        cosines[i] * column[i + 1] - sines[i] * column[i],
      ];
    }
    const radius = Math.hypot(column[k], column[k + 1]);
    if (!(radius > 0)) break;
    [cosines[k], sines[k]] = [column[k] / radius, column[k + 1] / radius];
    [left[k], left[k + 1]] = [cosines[k] * left[k], -sines[k] * left[k]];
    column[k] = radius;
    columns.push(column);
  }
  const weights = left.slice(0, columns.length);
  for (let k = columns.length - 1; k >= 0; k--) {
    weights[k] /= columns[k][k];
    for (let i = 0; i < k; i++) weights[i] -= columns[k][i] * weights[k];
  }
  return { weights, converged: Math.abs(left[columns.length]) <= target };
}
