import { ROUNDOFF } from "../../core/accuracy.js";
import { indicesWhere } from "../../core/labels.js";
import { type Arena, withArena } from "../../kernels/arena.js";
import { largestOf } from "../../linalg/arithmetic.js";
import type { Budget } from "../../linalg/eigen/budget.js";
import { type Dominant, dominantEigenvalues, type Search } from "../../linalg/eigen/dominant.js";
import { type LinearMap, sparseProducts } from "../../linalg/eigen/map.js";
import { type Estimate, modulus } from "../../linalg/eigen/schur.js";
import { listOf } from "../../linalg/eigen/small.js";
import { rescaled } from "../../linalg/matrix.js";
import type { Chain } from "../model.js";
import { loadStep, stepWork } from "../step.js";
import { onCircle } from "./eigenvalue.js";
import type { Part, Scaling } from "./part.js";

// Eigenvalues of a large part from products with its matrix. Like all in this folder, they are those of `P - I`.

export type Wanted = Pick<Search, "count" | "tolerance" | "withVectors">;

/** A product with a sparse matrix costs less than keeping a vector orthogonal, so several are taken at a time. */
const FIRST_POWER = 5;

/** The eigenvalues of `P` with the largest modulus. Those under `floor` may be left out. */
export function largestBySteps(part: Part, scaling: Scaling, wanted: Wanted, floor: number, budget: Budget) {
  const { period, size } = part;
  return withArena((arena) => {
    const whole = stepMap(arena, part, scaling, 1);
    const map = period > 1 ? roundTrip(arena, whole, part) : whole;
    const count = Math.ceil(wanted.count / period);
    const search = { ...wanted, count, rank: modulus, floor: floor ** period, power: powerFor(part) };
    const values = dominantEigenvalues(map, search, budget)?.values.flatMap((value) => rootsOf(value, period));
    if (values?.length === period * map.size) while (values.length < size) values.push({ re: 0, im: 0, error: 0 });
    return values?.map(({ re, im, error }) => ({ re: re - 1, im, error }));
  });
}

/** The eigenvalues with the largest real part, from a lazy chain that moves in at most every other step. */
export function rightmostBySteps(part: Part, scaling: Scaling, wanted: Wanted, budget: Budget): Dominant | undefined {
  const rate = 2 * largestOf(part.leaving());
  const lazy = { ...part, stay: part.leaving().map((leaving) => 1 - leaving / rate) };
  const search: Search = { ...wanted, rank: ({ re }) => re, power: 2 * powerFor(part) - 1 };
  const found = withArena((arena) => dominantEigenvalues(stepMap(arena, lazy, scaling, rate), search, budget));
  const values = found?.values.map(({ re, im, error }) => ({
    re: (re - 1) * rate,
    im: im * rate,
    error: error * rate,
  }));
  return values && { ...found, values };
}

/** The `period` numbers whose power of that order is `value`. */
function rootsOf(value: Estimate, period: number): Estimate[] {
  if (period === 1) return [value];
  const length = modulus(value);
  const root = length ** (1 / period);
  const error = Math.min((root * value.error) / length || Infinity, 2 * value.error ** (1 / period)) + ROUNDOFF;
  const first = Math.atan2(value.im, value.re) / (2 * Math.PI);
  return listOf(period, (k) => {
    const { re, im } = onCircle(first + k, period);
    return { re: root * re, im: root * im, error };
  });
}

function powerFor({ moves, period }: Part): number {
  return moves.kind === "dense" || period > 2 ? 1 : FIRST_POWER;
}

/** One step on the right, with every move divided by `rate`. */
function stepMap(arena: Arena, part: Part, { moves, weights, symmetric }: Scaling, rate: number): LinearMap {
  const { size, stay, restart } = part;
  const chain: Chain = {
    time: "discrete",
    states: { size },
    moves: rate === 1 ? moves : rescaled(moves, (_row, _column, value) => value / rate),
    stay,
    restart: restart && { chance: restart.chance.map((chance) => chance / rate), to: restart.to },
  };
  const fixed = part.closed ? (weights ?? new Float64Array(size).fill(1)) : undefined;
  const products =
    chain.moves.kind === "sparse" && !restart
      ? sparseProducts(arena, chain.moves, stay as Float64Array)
      : { applyInto: loadStep(arena, chain, "right") };
  return { size, symmetric, ...products, work: stepWork(chain), fixed };
}

/**
 * A whole period of steps, on the smallest cyclic class. The part's eigenvalues are all the roots of this map's, and
 * zeros, so the ties in modulus that a period brings never reach the search.
 */
function roundTrip(arena: Arena, step: LinearMap, part: Part): LinearMap {
  const { period, size } = part;
  const phase = part.phase as Int32Array;
  const sizes = new Int32Array(period);
  for (const each of phase) sizes[each]++;
  const smallest = sizes.indexOf(sizes.reduce((a, b) => Math.min(a, b)));
  const members = indicesWhere(size, (state) => phase[state] === smallest);
  const both = [arena.doubles(size), arena.doubles(size)];
  const { fixed } = step;
  return {
    size: members.length,
    symmetric: step.symmetric,
    work: period * step.work + size,
    fixed: fixed && Float64Array.from(members, (state) => fixed[state]),
    applyInto(y, x) {
      const [from, start] = [x.view(), both[0].view().fill(0)];
      for (let at = 0; at < members.length; at++) start[members[at]] = from[at];
      for (let taken = 0; taken < period; taken++) step.applyInto(both[(taken + 1) % 2], both[taken % 2]);
      const [end, to] = [both[period % 2].view(), y.view()];
      for (let at = 0; at < members.length; at++) to[at] = end[members[at]];
    },
  };
}
