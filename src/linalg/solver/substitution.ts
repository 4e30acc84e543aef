import { groupCount, type Partition } from "../../graph/graph.js";
import { type Arena, withArena } from "../../kernels/arena.js";
import { runBands, threadCount } from "../../kernels/bands.js";
import { kernels } from "../../kernels/engine.js";
import type { Doubles } from "../../kernels/span.js";
import { rangeOf } from "../vectors.js";
import type { Factors } from "./factors.js";
import type { Plan } from "./plan.js";
import type { Side } from "./system.js";

/** Solves with factors in place: `x` holds the given vector, and then the solution. */
export interface Substitution {
  /** For any signs, with no promise of accuracy. Only the blocks `[first, last)` are solved. */
  solveInto(x: Doubles, side: Side, first?: number, last?: number): void;
  /**
   * For a given vector without negative entries, within the factors' relative error. Where doubles would leave
   * their range, it also returns exponents: the solution is then `x[i] · 2^exponents[i]`.
   */
  solveFullyInto(x: Doubles, side: Side): Float64Array | undefined;
}

/** Steps in one call of the kernel, which is optimised only between calls. */
const STEPS_AT_A_TIME = 512;
/** A wide number's exponent counts steps of this many bits. */
const BITS_A_STEP = 256;
/** As in the kernel. */
const [OWN_FRONTS, SHARED_FRONTS, OUTFLOW] = [1, 2, 4];

/** Steps for the kernel: one band at a time, or subtrees side by side. */
interface Call {
  edges: number[];
  parts: number;
}

export function substitution(arena: Arena, factors: Factors, blocks: Partition): Substitution {
  const { plan, fronts } = factors;
  const { steps, stepStarts } = schedule(plan.pivots, blocks);
  const stepList = arena.copy(steps);

  const run = (x: Doubles, wide: boolean, side: Side, first: number, last: number) =>
    withArena((scratch) => {
      const room = 2 * plan.widest + 8;
      const smallest = scratch.copy(new Float64Array(plan.taskEdges.length + 1).fill(Infinity));
      const passed = scratch.unfilled((wide ? 2 : 1) * plan.borders.members.length);
      const how = {
        left: Number(side === "left"),
        wide: Number(wide),
        scratch: scratch.doubles(threadCount() * room),
        room,
      };
      const job = scratch.record("Substitution", { fronts, steps: stepList, ...how, x, passed, smallest });
      const calls = callsFor(plan, stepStarts, first, last);
      for (const { edges, parts } of side === "left" ? calls.reverse() : calls)
        runBands("substitute", { edges, work: plan.entries }, job, parts);
      return Math.min(...smallest.view());
    });
  const runWide = (x: Doubles, side: Side, first: number, last: number) =>
    withArena((inner) => {
      const pairs = inner.doubles(2 * x.length);
      kernels().widen(pairs, x, x.length);
      run(pairs, true, side, first, last);
      const [view, mantissas, exponents] = [pairs.view(), x.view(), new Float64Array(x.length)];
      for (let at = 0; at < x.length; at++) {
        mantissas[at] = view[2 * at];
        exponents[at] = view[2 * at + 1] * BITS_A_STEP;
      }
      return exponents;
    });

  return {
    solveInto(x, side, first = 0, last = groupCount(blocks)) {
      if (factors.wide) narrowInto(x, runWide(x, side, first, last));
      else run(x, false, side, first, last);
    },
    solveFullyInto(x, side) {
      const given = x.copy();
      if (rangeOf(x).smallest >= factors.safeValue) {
        const smallest = run(x, false, side, 0, groupCount(blocks));
        if (smallest >= factors.safeValue && rangeOf(x).largest < 1e300) return undefined;
        x.view().set(given);
      }
      return runWide(x, side, 0, groupCount(blocks));
    },
  };
}

/** Multiplies each `x[i]` by `2^exponents[i]`, to the nearest double: perhaps 0, perhaps infinite. */
export function narrowInto(x: Doubles, exponents: Float64Array | undefined): void {
  const view = x.view();
  exponents?.forEach((exponent, at) => {
    // In two halves, since the power alone may be out of range when the product is not.
    if (view[at] !== 0) view[at] = view[at] * 2 ** (exponent / 2) * 2 ** (exponent / 2);
  });
}

/** The calls that solve the blocks `[first, last)` on the right, and in reverse on the left. */
function callsFor({ shared, taskEdges }: Plan, stepStarts: Int32Array, first: number, last: number): Call[] {
  const calls: Call[] = [];
  const inTurn = (from: number, to: number, parts: number) => {
    for (let step = from; step < to; step += STEPS_AT_A_TIME)
      calls.push({ edges: [step, Math.min(step + STEPS_AT_A_TIME, to)], parts });
  };
  let done = stepStarts[first];
  for (let block = first; block < last; block++) {
    const [start, end] = [stepStarts[block] / 2, stepStarts[block + 1] / 2];
    if (end - start === 1 || !shared[end - 1]) continue;
    const cuts = [start, ...taskEdges.filter((edge) => edge > start && edge < end), end];
    inTurn(done, 2 * start, OWN_FRONTS | SHARED_FRONTS | OUTFLOW);
    inTurn(2 * start, start + end, OUTFLOW);
    calls.push({ edges: cuts.map((front) => start + front), parts: OWN_FRONTS });
    inTurn(2 * start, 2 * end, SHARED_FRONTS);
    calls.push({ edges: cuts.map((front) => 2 * end + start - front).reverse(), parts: OWN_FRONTS });
    done = 2 * end;
  }
  inTurn(done, stepStarts[last], OWN_FRONTS | SHARED_FRONTS | OUTFLOW);
  return calls;
}

/** For each block, its fronts and then their complements in reverse; see `assembly/substitute.kernel.ts`. */
function schedule(fronts: Partition, blocks: Partition): { steps: Int32Array; stepStarts: Int32Array } {
  const steps = new Int32Array(2 * groupCount(fronts));
  const stepStarts = new Int32Array(blocks.starts.length);
  for (let block = 0, first = 0, last = 0; block < groupCount(blocks); block++, first = last) {
    while (fronts.starts[last] < blocks.starts[block + 1]) last++;
    for (let front = first; front < last; front++) {
      steps[first + front] = front;
      steps[2 * last - 1 - (front - first)] = ~front;
    }
    stepStarts[block + 1] = 2 * last;
  }
  return { steps, stepStarts };
}
