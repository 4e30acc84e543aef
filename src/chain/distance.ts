import { progress } from "../core/progress.js";
import { type Arena, withArena } from "../kernels/arena.js";
import { evenBands, runBands } from "../kernels/bands.js";
import type { Doubles } from "../kernels/span.js";
import { type Budget, spend } from "../linalg/eigen/budget.js";
import { emptyTable, type Table } from "../linalg/product.js";
import { bandsOver } from "../linalg/vectors.js";
import type { Chain } from "./model.js";
import { composeInto, loadTransitions, squaringWork } from "./squaring.js";
import { loadStep, stepWork } from "./step.js";

// The total-variation distance from a target, from the worst start. It never grows from one step to the next.

/** What is sought: the first step at which the distance is at most `within`. */
export interface Approach {
  chain: Chain;
  target: Float64Array;
  within: number;
  budget: Budget;
}

export interface Curve {
  /** The step that is sought if `isComplete`, and otherwise a lower bound on it. */
  steps: number;
  isComplete: boolean;
  /** The distance after some numbers of steps. If not every start was tried, it is the worst of those that were. */
  distances: Map<number, number>;
  /** The start that is furthest just before `steps`. */
  worst: number;
  starts: number;
}

/** Up to this step, the distance is given at every step where that is cheap. */
export const EVERY_STEP = 32;
/** So many starts are followed even where there is no hope of following them all. */
const SAMPLED_STARTS = 16;

/** Squares until the distance is met, then bisects on the leading `digits` binary digits of the step. */
export function bySquaring(approach: Approach, digits: number): Curve {
  return withArena((arena) => {
    const { curve, first, isFar, product, release } = powersOf(arena, approach);
    if (curve.isComplete) return curve;
    const powers = [first];
    let stride = 1;
    for (let last = first; isFar(last, stride); stride *= 2) {
      const square = stride < 1e300 && product(last, last);
      if (!square) return curve;
      last = square;
      if (powers.push(square) > digits + 2) release(powers.shift() as Table);
    }
    release(powers.pop() as Table);
    let far = powers.pop();
    if (!far) return { ...curve, isComplete: true };
    stride /= 2;
    let farSteps = stride;
    for (const power of powers.reverse()) {
      const next = product(far, power);
      if (!next) return curve;
      stride /= 2;
      if (isFar(next, farSteps + stride)) {
        release(far);
        [far, farSteps] = [next, farSteps + stride];
      } else release(next);
    }
    return { ...curve, steps: farSteps + stride, isComplete: true };
  });
}

/** The distance at every step up to `steps`. */
export function stepByStep(approach: Approach, steps: number): Map<number, number> {
  return withArena((arena) => {
    const { curve, first, isFar, product, release } = powersOf(arena, approach);
    for (let step = 1, power: Table | undefined = first; power; step++) {
      isFar(power, step);
      const next: Table | undefined = step < steps ? product(power, first) : undefined;
      if (power !== first) release(power);
      power = next;
    }
    return curve.distances;
  });
}

/** Follows one start after another, the likeliest to be slow first, for as long as the budget lasts. */
export function byStarts(approach: Approach): Curve {
  const { chain, target, within, budget } = approach;
  const size = target.length;
  const curve = atStart(approach);
  if (curve.isComplete) return curve;
  return withArena((arena) => {
    const [step, work] = [loadStep(arena, chain, "left"), stepWork(chain) + size];
    const [goal, both] = [arena.copy(target), [arena.doubles(size), arena.doubles(size)]];
    const followed = new Float64Array(size);
    /** Goes on until the start is near, and at least as far as any before it. False if the budget ran out. */
    const follow = (start: number) => {
      both[0].view().fill(0)[start] = 1;
      for (let steps = 1; steps <= curve.steps; steps++) {
        if (!spend(budget, work)) return false;
        progress(budget, "following each start", curve.starts, size);
        step(both[steps % 2], both[1 - (steps % 2)]);
        const isListed = steps <= EVERY_STEP || Number.isInteger(Math.log2(steps));
        if (!isListed && steps < curve.steps) continue;
        const distance = distanceOf(both[steps % 2], goal);
        if (isListed) curve.distances.set(steps, Math.max(distance, curve.distances.get(steps) ?? 0));
        if (distance > within && steps === curve.steps) Object.assign(curve, { steps: steps + 1, worst: start });
      }
      followed[start] = curve.steps;
      return true;
    };
    curve.starts = 0;
    for (const start of suspects(curve.worst, size)) {
      if (curve.starts >= SAMPLED_STARTS && (size - curve.starts) * curve.steps * work > budget.work) return curve;
      curve.starts++;
      if (!follow(start)) return curve;
    }
    // A start that was left early may still be the furthest at the last step.
    if (!followed.every((steps, start) => steps === curve.steps || follow(start))) curve.distances.delete(curve.steps);
    return { ...curve, isComplete: true };
  });
}

/** The means to multiply powers of the matrix within the budget, and to note their distances in a curve. */
function powersOf(arena: Arena, approach: Approach) {
  const { chain, target, within, budget } = approach;
  const size = target.length;
  const [goal, rowDistances] = [arena.copy(target), arena.doubles(size)];
  const curve = atStart(approach);
  const spare: Table[] = [];
  return {
    curve,
    first: loadTransitions(arena, chain),
    isFar(power: Table, steps: number): boolean {
      runBands("distancesOfRows", evenBands(0, size, size), rowDistances, power.values, power.stride, goal, size);
      const view = rowDistances.view();
      const worst = view.reduce((most, distance, row) => (distance > view[most] ? row : most), 0);
      curve.distances.set(steps, Math.min(1, view[worst]));
      if (view[worst] > within && steps >= curve.steps) Object.assign(curve, { steps: steps + 1, worst });
      return view[worst] > within;
    },
    product(left: Table, right: Table): Table | undefined {
      const hasRoom = spare.length > 0 || 16 * size * left.stride < arena.available();
      if (!hasRoom || !spend(budget, squaringWork(size))) return undefined;
      const table = spare.pop() ?? emptyTable(arena, size, size);
      progress(budget, "squaring", curve.distances.size);
      composeInto(table, left, right);
      return table;
    },
    release: (table: Table) => spare.push(table),
  };
}

function atStart({ target, within }: Approach): Curve {
  const worst = target.reduce((least, share, state) => (share < target[least] ? state : least), 0);
  const isComplete = 1 - target[worst] <= within;
  const distances = new Map([[0, 1 - target[worst]]]);
  return { steps: isComplete ? 0 : 1, isComplete, distances, worst, starts: target.length };
}

/** Every state once: the rarest, the two ends of the numbering, and then the rest in strides that spread over it. */
function* suspects(rarest: number, size: number): Generator<number> {
  const first = new Set([rarest, 0, size - 1]);
  yield* first;
  for (let stride = 2 ** Math.ceil(Math.log2(size)); stride > 1; stride /= 2) {
    for (let state = stride / 2; state < size; state += stride) if (!first.has(state)) yield state;
  }
}

function distanceOf(x: Doubles, target: Doubles): number {
  return withArena((arena) => {
    const bands = bandsOver(x);
    const shares = arena.doubles(bands.edges.length - 1);
    runBands("distanceOfVector", bands, shares, x, target);
    return Math.min(
      1,
      shares.view().reduce((sum, share) => sum + share),
    );
  });
}
