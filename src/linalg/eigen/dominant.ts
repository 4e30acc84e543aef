import { ROUNDOFF } from "../../core/accuracy.js";
import { withArena } from "../../kernels/arena.js";
import { type Dense, dense } from "../matrix.js";
import type { Budget } from "./budget.js";
import { estimatesOf } from "./condition.js";
import { krylovSchur } from "./krylov.js";
import type { LinearMap } from "./map.js";
import { type Complex, type Estimate, modulus, schur, schurVectors, sortSchur } from "./schur.js";
import { Space } from "./space.js";
import { Walker } from "./walker.js";

export interface Search {
  /** How many eigenvalues to find, a known 1 included. */
  count: number;
  /** What they are to be the largest in. It is never above the modulus. */
  rank(value: Complex): number;
  /** Those ranked lower than this are not wanted. */
  floor?: number;
  /** The residual to reach. */
  tolerance: number;
  /** The power of the map to start on. A higher one needs more products, but fewer vectors. */
  power: number;
  withVectors?: boolean;
}

export interface Dominant {
  /** By falling rank. There may be more than were asked for, and fewer if the rest are below the floor. */
  values: Estimate[];
  /** Orthonormal rows, of which the first `k` span the invariant subspace of the first `k` values. */
  vectors?: Dense;
}

/** Vectors of a round beyond twice those that are wanted. */
const SPARE = 32;
const [HIGHEST_POWER, MOST_MIXED_POWER] = [2000, 100];
/** Real eigenvalues yield to more restarts for fewer products than to a higher power; a cloud of complex ones does not. */
const RESTARTS = { symmetric: 20, general: 3 };
/** Steps of the power method before a round. It then needs about as many fewer. */
const GAUGING_STEPS = 24;

/**
 * The eigenvalues of highest rank, or `undefined` if the budget runs out. Each round runs Arnoldi's method on a power
 * of the map, with what is already found deflated, and locks what converges. A round that stalls is followed by one
 * on a higher power. Eigenvalues and residuals are always read from the map itself.
 *
 * One Krylov space holds only one copy of a repeated eigenvalue, so the search ends only when a fresh random vector
 * dies away faster than the last eigenvalue would let it, or a further round finds nothing larger.
 */
export function dominantEigenvalues(map: LinearMap, search: Search, budget: Budget): Dominant | undefined {
  return withArena((arena) => {
    const { count, rank, floor = 0 } = search;
    const width = 2 * count + SPARE;
    const capacity = Math.min(map.size, width + 3 * count + 2) + 1;
    const space = new Space(arena, map.size, capacity, budget);
    const walker = new Walker(arena, map, space);
    let locked: Locked = { columns: [], residuals: [] };
    if (map.fixed) {
      space.at(0).view().set(map.fixed);
      space.extend(0);
      locked = lock(walker, locked, 1);
    }
    let [power, rough, steps, coupling, mixedAt, isFresh] = [search.power, 0, 0, 1, -1, true];
    for (let isDone = false; !isDone; ) {
      const known = locked.columns.length;
      const last = ritz(locked, map.symmetric, rank).values[count - 1];
      const threshold = Math.max(floor, last ? rank(last) : 0);
      if (known === map.size) break;
      if (threshold > 0 && isFresh) {
        const probed = walker.probe(Math.max(known, rough), threshold, Math.max(steps, 4 * power));
        coupling = map.symmetric ? 1 : probed.coupling;
        if (probed.isClear) break;
      }
      // Two vectors at a time nearly halve the steps on a cluster of eigenvalues, but gain nothing where a round stalls.
      const block = map.advancePairInto && power === search.power && map.size > capacity ? 2 : 1;
      const room = Math.min(width, capacity - block - known);
      // A round after one that stalled will need all its vectors.
      const least = isFresh ? 0 : room * power * map.work;
      if (budget.work < least || room < Math.min(SPARE, map.size - known)) return undefined;

      const before = walker.steps;
      const radius = walker.start(known, block, Math.max(Math.min(5 * power, GAUGING_STEPS), power >> 1));
      const outcome = krylovSchur({
        space,
        locked: known,
        block,
        width: room,
        restarts: power < HIGHEST_POWER / 4 ? RESTARTS[map.symmetric ? "symmetric" : "general"] : Infinity,
        applyInto: (y, x) => walker.powerInto(y, x, known, power, radius),
        work: power * map.work,
        symmetric: map.symmetric,
        wanted: last ? count : count - known,
        floor: (threshold / radius) ** power,
        tolerance: Math.max(search.tolerance, (ROUNDOFF / radius) * power),
      });
      const more = lock(walker, locked, outcome.converged);
      const residual = Math.hypot(...more.residuals.slice(known));
      // Two eigenvalues with the same power share one Ritz vector, which is an eigenvector of neither.
      const isMixed = power > 1 && residual > 1e3 * search.tolerance;
      isFresh = outcome.converged > 0 && !isMixed;
      if (!isFresh) {
        // Where that is no accident, the map is so far from normal that rounding gives its powers other eigenvalues.
        if (isMixed && (mixedAt === known || power > MOST_MIXED_POWER)) return undefined;
        if (isMixed) mixedAt = known;
        power = isMixed ? 1 : 4 * power + 3;
        continue;
      }
      const newest = ritz(more, map.symmetric, modulus, known).values[0];
      isDone = modulus(newest) <= threshold + Math.min(newest.error, 1e3 * search.tolerance) && (!!last || floor > 0);
      [locked, rough, steps] = [more, known + outcome.rough, walker.steps - before];
    }
    const { values, weights } = ritz(locked, map.symmetric, rank, 0, coupling);
    if (!search.withVectors) return { values };
    space.recombine(0, weights);
    const vectors = new Float64Array(values.length * map.size);
    for (let k = 0; k < values.length; k++) vectors.set(space.at(k).view(), k * map.size);
    return { values, vectors: dense(values.length, map.size, vectors) };
  });
}

/** For each locked vector, the parts of its image along the vectors locked by then, and the length of the rest. */
interface Locked {
  columns: Float64Array[];
  residuals: number[];
}

function lock(walker: Walker, { columns, residuals }: Locked, more: number): Locked {
  const locked = { columns: [...columns], residuals: [...residuals] };
  const total = columns.length + more;
  for (let k = columns.length; k < total; k++) {
    const parts = walker.imageOf(k, total);
    locked.columns.push(parts.subarray(0, total));
    locked.residuals.push(parts[total]);
  }
  return locked;
}

/** The eigenvalues of the map on the locked vectors from `first` on, and the combinations that sort them. */
function ritz({ columns, residuals }: Locked, symmetric: boolean, rank: Search["rank"], first = 0, coupling = 1) {
  const size = columns.length - first;
  const entries = new Float64Array(size * size).map(
    (_, at) => columns[first + (at % size)][first + Math.floor(at / size)] ?? 0,
  );
  const disturbance = (Math.hypot(...residuals) + 4 * ROUNDOFF) * coupling;
  return withArena((arena) => {
    const form = schur(arena, dense(size, size, entries), true);
    sortSchur(form, size, rank);
    const values = estimatesOf(form, disturbance).map((value) => (symmetric ? { ...value, im: 0 } : value));
    return { values, weights: schurVectors(form, size) };
  });
}
