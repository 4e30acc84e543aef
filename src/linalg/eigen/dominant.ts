import { ROUNDOFF } from "../../core/accuracy.js";
import { progress } from "../../core/progress.js";
import { withArena } from "../../kernels/arena.js";
import type { Doubles } from "../../kernels/span.js";
import { type Dense, dense } from "../matrix.js";
import { blendInto } from "../vectors.js";
import type { Budget } from "./budget.js";
import { estimatesOf } from "./condition.js";
import { krylovSchur } from "./krylov.js";
import { type Complex, type Estimate, modulus, schur, schurVectors, sortSchur } from "./schur.js";
import { Space } from "./space.js";

/** A linear map with no eigenvalue outside the unit circle. */
export interface LinearMap {
  size: number;
  symmetric: boolean;
  /** Sets `y` to the map of `x`, and takes about `work` nanoseconds. */
  applyInto(y: Doubles, x: Doubles): void;
  work: number;
  /** An eigenvector for the eigenvalue 1, if one is known. */
  fixed?: Float64Array;
}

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
const HIGHEST_POWER = 2000;
/** These cost nothing, as the round then needs about as many fewer. */
const GAUGING_STEPS = 16;
/** Steps between two deflations may shrink what is sought by this much, beside what is locked. */
const LOSS = 1e-3;
/** A random vector has less than this of a given direction about once in as many tries. */
const TRACE = 1e-4;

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
    const tools = { map, space, spare: arena.doubles(map.size), probe: arena.doubles(map.size), products: 0 };
    let locked: Locked = { columns: [], residuals: [] };
    if (map.fixed) {
      space.at(0).view().set(map.fixed);
      space.extend(0);
      locked = lock(tools, locked, 1);
    }
    let [power, rough, steps, coupling, isFresh] = [search.power, 0, 0, 1, true];
    for (let isDone = false; !isDone; ) {
      const known = locked.columns.length;
      const last = ritz(locked, map.symmetric, rank).values[count - 1];
      const threshold = Math.max(floor, last ? rank(last) : 0);
      if (known === map.size) break;
      if (threshold > 0 && isFresh) {
        const probed = probe(tools, Math.max(known, rough), threshold, Math.max(steps, 4 * power));
        coupling = map.symmetric ? 1 : probed.coupling;
        if (probed.isClear) break;
      }
      const room = Math.min(width, capacity - 1 - known);
      if (budget.work < 0 || room < Math.min(SPARE, map.size - known)) return undefined;

      const before = tools.products;
      const radius = startRound(tools, known, Math.max(GAUGING_STEPS, power >> 1));
      const outcome = krylovSchur({
        space,
        locked: known,
        width: room,
        restarts: power < HIGHEST_POWER / 4 ? 3 : Infinity,
        applyInto: (y, x) => applyPowerInto(y, tools, x, known, power, radius),
        work: power * map.work,
        symmetric: map.symmetric,
        wanted: last ? count : count - known,
        floor: (threshold / radius) ** power,
        tolerance: Math.max(search.tolerance, (ROUNDOFF / radius) * power),
      });
      const more = lock(tools, locked, outcome.converged);
      const residual = Math.hypot(...more.residuals.slice(known));
      // Two eigenvalues with the same power share one Ritz vector, which is an eigenvector of neither.
      const isMixed = power > 1 && residual > 1e3 * search.tolerance;
      isFresh = outcome.converged > 0 && !isMixed;
      if (!isFresh) {
        power = isMixed ? 1 : 4 * power + 3;
        continue;
      }
      const newest = ritz(more, map.symmetric, modulus, known).values[0];
      isDone = modulus(newest) <= threshold + Math.min(newest.error, 1e3 * search.tolerance) && (!!last || floor > 0);
      [locked, rough, steps] = [more, known + outcome.rough, tools.products - before];
    }
    const { values, weights } = ritz(locked, map.symmetric, rank, 0, coupling);
    if (!search.withVectors) return { values };
    space.recombine(0, weights);
    const vectors = new Float64Array(values.length * map.size);
    for (let k = 0; k < values.length; k++) vectors.set(space.at(k).view(), k * map.size);
    return { values, vectors: dense(values.length, map.size, vectors) };
  });
}

interface Tools {
  map: LinearMap;
  space: Space;
  spare: Doubles;
  probe: Doubles;
  products: number;
}

/** For each locked vector, the parts of its image along the vectors locked by then, and the length of the rest. */
interface Locked {
  columns: Float64Array[];
  residuals: number[];
}

function lock(tools: Tools, { columns, residuals }: Locked, more: number): Locked {
  const locked = { columns: [...columns], residuals: [...residuals] };
  const total = columns.length + more;
  for (let k = columns.length; k < total; k++) {
    advanceInto(tools.probe, tools, tools.space.at(k), 1);
    const parts = tools.space.projectInto(tools.probe, total);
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

/** `y = Aˢ x`, where `y` may be `x`. */
function advanceInto(y: Doubles, tools: Tools, x: Doubles, steps: number): void {
  const { map, spare, space } = tools;
  let from = x;
  if (x.address === y.address && steps % 2 === 1) {
    blendInto(spare, 1, x);
    from = spare;
  }
  for (let left = steps; left > 0; left--) {
    const to = left % 2 === 1 ? y : spare;
    map.applyInto(to, from);
    from = to;
  }
  tools.products += steps;
  space.budget.work -= steps * map.work;
  progress(space.budget, "searching for eigenvalues", tools.products);
}

/** How many steps can be taken without deflating, where what is sought shrinks by `radius` in each. */
function strideFor(radius: number): number {
  return Math.max(1, Math.min(64, Math.floor(Math.log(LOSS) / Math.log(Math.min(radius, 0.99)))));
}

/** `y = (A / radius)ᵖ x`, but for parts along the locked vectors. */
function applyPowerInto(y: Doubles, tools: Tools, x: Doubles, locked: number, power: number, radius: number): void {
  for (let left = power; left > 0; ) {
    const steps = Math.min(left, strideFor(radius));
    advanceInto(y, tools, left === power ? x : y, steps);
    blendInto(y, radius ** -steps, y);
    left -= steps;
    if (left > 0) tools.space.projectInto(y, locked);
  }
}

/** Draws a round's first vector, and by a few steps of the power method gauges the largest eigenvalue that is left. */
function startRound(tools: Tools, locked: number, steps: number): number {
  const { space } = tools;
  space.extendRandomly(locked);
  let logarithm = 0;
  for (let step = 0; step < steps; step++) {
    advanceInto(space.at(locked), tools, space.at(locked), 1);
    const growth = space.extend(locked)[locked];
    if (step >= steps >> 1) logarithm += Math.log(Math.max(growth, ROUNDOFF));
  }
  return Math.exp(logarithm / (steps - (steps >> 1)));
}

/**
 * Follows a random vector, with the first `count` vectors of the space taken out as it goes, and measures it against
 * `thresholdᵗ`. If it dies away, no larger eigenvalue is left. What is taken out on the way sums to about the length of
 * the left eigenvectors outside the space: the part of their condition number that the projection cannot show.
 */
function probe(tools: Tools, count: number, threshold: number, steps: number): { isClear: boolean; coupling: number } {
  const { space, probe: x } = tools;
  space.randomInto(x);
  const stride = Math.min(strideFor(threshold), Math.ceil(steps / 16));
  let [length, coupling] = [space.projectInto(x, count)[count], 1];
  for (let step = 0; step < steps && length > TRACE && length < 1e100; step += stride) {
    advanceInto(x, tools, x, stride);
    blendInto(x, threshold ** -stride, x);
    const parts = space.projectInto(x, count);
    length = parts[count];
    coupling += Math.hypot(...parts.subarray(0, count));
  }
  return { isClear: length <= TRACE, coupling };
}
