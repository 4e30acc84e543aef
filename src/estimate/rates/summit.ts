import { AccuracyError } from "../../core/errors.js";
import { largest } from "../../core/ranking.js";
import { cholesky, solveLowerInto, solveTransposedInto } from "../../linalg/cholesky.js";
import { type Dense, dense } from "../../linalg/matrix.js";
import { maximize } from "../../stats/maximize.js";
import { familyOf, type Point, parameterInWords, STIFFEST, type Surface } from "./surface.js";

/** A maximum that was checked: no slope, and curving down in every direction. */
export interface Summit {
  point: Point;
  /** The parameters that are not 0, not pinned at 1, and not effects on a rate of 0. */
  free: number[];
  /** The parameters that are 0. */
  zeros: number[];
  /** Cholesky's factor of the observed information in the free parameters. */
  factor: Dense;
  /** What one more step of Newton's method would change a rate or a ratio by, relatively. */
  errorEstimate: number;
}

/** The relative change in any rate or ratio that a last step may still make. */
const [AIM, LIMIT] = [1e-9, 1e-6];
/** A change in the log likelihood that means nothing. */
const FLAT = 1e-7;
/** A parameter is not told apart from the others if they explain all but this share of its information. */
const LEAST_OWN_SHARE = 1e-7;
const MOST_CLIMBING = 1500;
const MOST_NEWTON_STEPS = 12;

/** Climbs in the `free` parameters. `factor` is that of their information, if it is known. */
export function climb(surface: Surface, start: Point, free: number[], tolerance: number, factor?: Dense): Point {
  const units = free.map((index) => surface.parameters[index].unit);
  const height = (point: Point) => {
    const gradient = Float64Array.from(free, (index, at) => point.gradient[index] * (factor ? 1 : units[at]));
    if (factor) solveLowerInto(gradient, factor);
    return { value: point.value, gradient, point };
  };
  let highest = start;
  const at = (steps: Float64Array) => {
    // The climb has run away.
    if (highest.stiffness > STIFFEST / 2) return undefined;
    const step = factor ? steps.slice() : steps.map((each, at) => each * units[at]);
    if (factor) solveTransposedInto(step, factor);
    const point = surface.at(moved(start.x, free, step));
    if (point && point.value > highest.value) highest = point;
    return point && height(point);
  };
  maximize(at, height(start), { tolerance, evaluations: MOST_CLIMBING });
  return highest;
}

/**
 * Takes the end of a climb to full accuracy by Newton's method.
 *
 * @throws {AccuracyError} unless it is a maximum. `advice` then says what to try.
 */
export function summitAt(surface: Surface, top: Point, advice: string): Summit {
  const { parameters } = surface;
  const failure = (index: number, cause: string, reached = Infinity) => {
    const problem = `The fit did not converge: ${parameterInWords(surface, index)} ${cause}.`;
    return new AccuracyError(`${problem} ${advice}`, { asked: LIMIT, reached, best: top.x });
  };
  const [highest] = largest(top.x.length, 1, (index) => Math.abs(top.x[index]));
  if (top.stiffness > STIFFEST / 2) throw failure(highest, "grows past what these visits can measure");

  const { x, pinned } = withLargestGroupsAtOne(surface, top.x);
  let { point, zeros } = withZeros(surface, surface.at(x) ?? top, pinned);
  const isOff = (move: number) => zeros.includes(move);
  zeros = zeros.filter((index) => !parameters[index].term || !isOff(parameters[index].move));
  const free = [...parameters.keys()].filter(
    (index) => !zeros.includes(index) && !pinned.includes(index) && !isOff(parameters[index].move),
  );
  const information = informationAt(surface, point, free);
  const factor = firmFactor(information, free.length);
  const unsettled = "has no best value, or the data cannot tell it from the others";
  if (!factor) {
    let known = 0;
    while (firmFactor(information, known + 1)) known++;
    throw failure(free[known], unsettled);
  }
  point = surface.exactlyAt(point.x) ?? point;
  for (let steps = 0; ; steps++) {
    const step = Float64Array.from(free, (index) => point.gradient[index]);
    solveLowerInto(step, factor);
    solveTransposedInto(step, factor);
    const changes = free.map((index, at) => Math.abs(step[at] * (parameters[index].isRoot ? 2 / point.x[index] : 1)));
    const errorEstimate = Math.max(0, ...changes);
    const next = errorEstimate > AIM && steps < MOST_NEWTON_STEPS && surface.exactlyAt(moved(point.x, free, step));
    if (next && next.value > point.value - FLAT - 1e-13 * Math.abs(point.value)) point = next;
    else if (errorEstimate <= LIMIT) return { point, free, zeros, factor, errorEstimate };
    else throw failure(free[Math.max(0, changes.indexOf(errorEstimate))], unsettled);
  }
}

/** The same rates, with one group of each family pinned. Taking the largest leaves any other free to be 0. */
function withLargestGroupsAtOne(surface: Surface, start: Float64Array): { x: Float64Array; pinned: number[] } {
  const x = start.slice();
  const pinned: number[] = [];
  for (const [index, { move }] of surface.parameters.entries()) {
    const family = familyOf(surface, index);
    if (family[0] !== index) continue;
    const top = family[largest(family.length, 1, (at) => Math.abs(start[family[at]]))[0]];
    for (const member of family) x[member] /= start[top];
    x[move] *= start[top];
    pinned.push(top);
  }
  return { x, pinned };
}

/** Sets to 0 each root that is as good there, and from which the likelihood falls on the way up. */
function withZeros(surface: Surface, top: Point, pinned: number[]): { point: Point; zeros: number[] } {
  let point = top;
  const zeros: number[] = [];
  for (const [index, { isRoot, unit, move }] of surface.parameters.entries()) {
    if (!isRoot || Math.abs(point.x[index]) > unit / 10 || zeros.includes(move) || pinned.includes(index)) continue;
    const [zero, near] = [0, unit / 10].map((value) => surface.at(point.x.with(index, value)));
    if (!zero || !near || zero.value < point.value - FLAT || near.gradient[index] * unit > -FLAT) continue;
    point = zero;
    zeros.push(index);
  }
  return { point, zeros };
}

/** Minus the second derivatives, by central differences of the exact gradient. */
function informationAt(surface: Surface, { x }: Point, free: number[]): Dense {
  const size = free.length;
  const values = new Float64Array(size * size);
  for (const [i, index] of free.entries()) {
    const nudge = 1e-5 * (surface.parameters[index].isRoot ? Math.abs(x[index]) : 1);
    const [below, above] = [-nudge, nudge].map((change) => surface.at(x.with(index, x[index] + change))?.gradient);
    for (const [j, other] of free.entries()) {
      const half = below && above ? (below[other] - above[other]) / (4 * nudge) : Number.NaN;
      values[i * size + j] += half;
      values[j * size + i] += half;
    }
  }
  return dense(size, size, values);
}

/** The factor of the first `count` rows and columns, if they are positive definite by more than their noise. */
function firmFactor({ rows, values }: Dense, count: number): Dense | undefined {
  const block = new Float64Array(count * count).map((_, at) => values[Math.floor(at / count) * rows + (at % count)]);
  const factor = cholesky(dense(count, count, block));
  for (let at = 0; factor && at < block.length; at += count + 1) {
    if (factor.values[at] ** 2 < LEAST_OWN_SHARE * block[at]) return undefined;
  }
  return factor;
}

function moved(x: Float64Array, free: number[], step: Float64Array): Float64Array {
  const next = x.slice();
  for (const [at, index] of free.entries()) next[index] += step[at];
  return next;
}

const MOST_PROFILES = 30;
/** A ratio, or a multiple of the guessed rate, past which no limit is looked for. */
const LARGEST_SQUARE = 1e4;

/**
 * How large the square of a root that is 0 could be: where the profile likelihood has fallen to `1 - level` of its
 * height. For a count of 0 that is the exact Poisson limit. It is infinite if the likelihood never falls so far.
 */
export function upperLimit(surface: Surface, { point, free, factor }: Summit, zero: number, level: number): number {
  const wanted = -Math.log(1 - level);
  const height = (surface.at(point.x) ?? point).value;
  const { move, unit } = surface.parameters[zero];
  const idle = (index: number) => index !== zero && zero === move && surface.parameters[index].move === move;
  let x: Float64Array = point.x.map((value, index) => (idle(index) ? surface.neutral[index] : value));
  let [low, high, square, power] = [0, Infinity, 4 * unit * unit, 1];
  let last: [square: number, fall: number] | undefined;
  for (let tries = 0; tries < MOST_PROFILES && square < LARGEST_SQUARE; tries++) {
    const start = surface.at(x.with(zero, Math.sqrt(square)));
    if (!start) break;
    const top = climb(surface, start, free, 1e-3, factor);
    const fall = Math.max(height - top.value, FLAT);
    // Between two trials the fall is taken for a power of the square.
    if (last) power = Math.max(0.1, Math.log(fall / last[1]) / Math.log(square / last[0]));
    const next = square * Math.min(10, (wanted / fall) ** (1 / power));
    if (Math.abs(fall / wanted - 1) < 0.01) return next;
    if (fall < wanted) [low, x] = [square, top.x];
    else high = square;
    last = [square, fall];
    square = next > low && next < high ? next : (low + high) / 2;
  }
  return high;
}
