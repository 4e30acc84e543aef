import { progress } from "../core/progress.js";
import { withArena } from "../kernels/arena.js";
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
export const EVERY_STEP = 20;

/** Squares until the distance is met, then bisects on the last `digits` binary digits of the step. */
export function bySquaring({ chain, target, within, budget }: Approach, digits: number): Curve {
  const size = target.length;
  return withArena((arena) => {
    const [goal, rowDistances] = [arena.copy(target), arena.doubles(size)];
    const curve = atStart(target, size);
    /** Records the distance of a power, and tells whether it is still too far. */
    const isFar = (power: Table, steps: number) => {
      runBands("distancesOfRows", evenBands(0, size, size), rowDistances, power.values, power.stride, goal, size);
      const view = rowDistances.view();
      const worst = view.reduce((most, distance, row) => (distance > view[most] ? row : most), 0);
      curve.distances.set(steps, view[worst]);
      if (view[worst] > within && steps >= curve.steps) Object.assign(curve, { steps: steps + 1, worst });
      return view[worst] > within;
    };
    const spare: Table[] = [];
    const product = (left: Table, right: Table) => {
      const hasRoom = spare.length > 0 || 16 * size * left.stride < arena.available();
      if (!hasRoom || !spend(budget, squaringWork(size))) return undefined;
      const table = spare.pop() ?? emptyTable(arena, size, size);
      progress(budget, "squaring", curve.distances.size);
      composeInto(table, left, right);
      return table;
    };

    const first = loadTransitions(arena, chain);
    if (size <= 200 && digits === Infinity) {
      for (let steps = 1, power: Table | undefined = first; power && steps <= EVERY_STEP; steps++) {
        if (!isFar(power, steps) && curve.distances.size > 5) return { ...curve, isComplete: true };
        const next: Table | undefined = product(power, first);
        if (power !== first) spare.push(power);
        power = next;
      }
      if (within < 0) return curve;
    }
    const powers = [first];
    let steps = 1;
    for (; isFar(powers[powers.length - 1], steps); steps *= 2) {
      const square = steps < 1e300 && product(powers[powers.length - 1], powers[powers.length - 1]);
      if (!square || (within < 0 && steps > EVERY_STEP)) return curve;
      powers.push(square);
      // A double holds no more digits of the step.
      if (powers.length > Math.min(digits, 52) + 2) spare.push(powers.shift() as Table);
    }
    spare.push(powers.pop() as Table);
    let [far, farSteps, stride] = [powers.pop(), steps / 2, steps / 2];
    for (const power of powers.reverse()) {
      const next = product(far as Table, power);
      if (!next) return curve;
      stride /= 2;
      spare.push(isFar(next, farSteps + stride) ? (far as Table) : next);
      if (spare.at(-1) === far) [far, farSteps] = [next, farSteps + stride];
    }
    return { ...curve, steps: curve.steps === 0 ? 0 : far ? farSteps + stride : 1, isComplete: true };
  });
}

/** Follows one start after another, the likeliest to be slow first, for as long as the budget lasts. */
export function byStarts({ chain, target, within, budget }: Approach): Curve {
  const size = target.length;
  return withArena((arena) => {
    const step = loadStep(arena, chain, "left");
    const [goal, both] = [arena.copy(target), [arena.doubles(size), arena.doubles(size)]];
    const curve = atStart(target, 0);
    const followed = new Float64Array(size);
    /** Goes on until the start is near, and at least as far as any before it. False if the budget ran out. */
    const follow = (start: number) => {
      both[0].view().fill(0)[start] = 1;
      for (let steps = 1; steps <= curve.steps; steps++) {
        if (!spend(budget, stepWork(chain) + size)) return false;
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
    for (const start of suspects(target)) {
      curve.starts++;
      if (!follow(start)) return curve;
    }
    // A start that was left early may still be the furthest at a later step of the table.
    const isListed = followed.every((steps, start) => steps === curve.steps || follow(start));
    if (!isListed) curve.distances.delete(curve.steps);
    return { ...curve, isComplete: true };
  });
}

function atStart(target: Float64Array, starts: number): Curve {
  const worst = target.reduce((least, share, state) => (share < target[least] ? state : least), 0);
  return { steps: 1, isComplete: false, distances: new Map([[0, 1 - target[worst]]]), worst, starts };
}

/** Every state once: the rarest, the two ends of the numbering, and then the rest in strides that spread over it. */
function* suspects(target: Float64Array): Generator<number> {
  const size = target.length;
  const first = new Set([atStart(target, 0).worst, 0, size - 1]);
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
    return shares.view().reduce((sum, share) => sum + share);
  });
}
