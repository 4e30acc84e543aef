import { ROUNDOFF } from "../core/accuracy.js";
import type { Arena } from "../kernels/arena.js";
import type { Doubles } from "../kernels/span.js";
import { doubles, vectorOf } from "../linalg/arithmetic.js";
import { blendInto, multiplyEachInto } from "../linalg/vectors.js";
import type { Chain } from "./model.js";
import { rightRounding } from "./pace.js";
import { loadStep } from "./step.js";

/** Steps are summed in blocks of this many, which evens out the periods from 2 to 6. */
export const BLOCK = 60;

/** Every chance is held times this, so that underflow lies far below the 1e-290 down to which bounds hold. */
export const SCALE = 2 ** 200;

/** From each state, the chance of first arriving at exactly one step after another. Nothing is ever subtracted. */
export interface Arrivals {
  /** The chances for step 0, then for step 1, and so on. Each is good until the next call. */
  next(): Doubles;
  /** The sum of the chances since the last `endBlock`; after it, that of the block it ended. */
  block: Doubles;
  endBlock(): Decay;
  /** The relative error that a step adds to each chance and to their sums, at most. */
  error: number;
}

/**
 * If each entry of a block is from `low` to `high` times that of the block before, the same holds for every later
 * block, since the step from one to the next is a matrix with no negative entry (Collatz 1942, Wielandt 1950).
 */
export interface Decay {
  low: number;
  high: number;
  /** Rounding alone keeps the two apart, so more steps would not help. */
  isSharp: boolean;
}

export function loadArrivals(arena: Arena, chain: Chain, target: Uint8Array, avoid: Uint8Array): Arrivals {
  const { size } = chain.states;
  const step = loadStep(arena, chain, "right");
  const inside = arena.copy(vectorOf(doubles, size, (state) => (target[state] || avoid[state] ? 0 : 1)));
  const chances = arena.copy(vectorOf(doubles, size, (state) => (target[state] ? SCALE : 0)));
  const [moved, block, earlier] = [arena.doubles(size), arena.doubles(size), arena.doubles(size)];
  const error = rightRounding(chain);
  const slack = BLOCK * (error + 2 * ROUNDOFF);
  let [steps, blockStart, earlierLength] = [0, 0, 0];
  return {
    block,
    error,
    next() {
      if (steps > 0) {
        step(moved, chances);
        multiplyEachInto(chances, moved, inside);
      }
      blendInto(block, 1, chances, steps++ === blockStart ? 0 : 1);
      return chances;
    },
    endBlock() {
      const [now, before] = [block.view(), earlier.view()];
      const isWhole = earlierLength === BLOCK && steps - blockStart === BLOCK;
      let [low, high] = isWhole ? [Infinity, 0] : [0, Infinity];
      for (let state = 0; isWhole && state < size; state++) {
        if (now[state] === 0 && before[state] === 0) continue;
        low = Math.min(low, now[state] / before[state]);
        high = Math.max(high, now[state] / before[state]);
      }
      before.set(now);
      [earlierLength, blockStart] = [steps - blockStart, steps];
      return { low: Math.min(low, high) * (1 - slack), high: high * (1 + slack), isSharp: high - low <= slack };
    },
  };
}

/** `ratio + ratio² + ...`, with `count` terms. */
export function geometricSum(ratio: number, count: number): number {
  if (ratio === 1 || count === 0) return count;
  return ratio === Infinity ? ratio : (ratio * Math.expm1(count * Math.log(ratio))) / (ratio - 1);
}
