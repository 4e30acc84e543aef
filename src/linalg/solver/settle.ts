import { ROUNDOFF } from "../../core/accuracy.js";
import type { Watched } from "../../core/progress.js";
import type { Partition } from "../../graph/graph.js";
import { type Arena, withArena } from "../../kernels/arena.js";
import { runBands } from "../../kernels/bands.js";
import type { Doubles } from "../../kernels/span.js";
import type { Tiled } from "../tiles.js";
import { bandsOver, blendInto, markInto, multiplyEachInto } from "../vectors.js";
import { flowsOf, rollOf } from "./figures.js";
import type { Method } from "./method.js";
import type { Operator } from "./operator.js";
import { maskedInverse, spreading, spreadsFaster, sweeper, sweepUntilDone, type Tally, toAndFro } from "./sweeps.js";

/** Sweeps that would need more than this many to finish are left for GMRES or elimination. */
const MOST_SWEEPS = 240;
/** The test vector is expected to reach this share of its source. The check accepts 1/2. */
const SHARE = 0.7;
/** The forecast of a largest miss may be only this much of it. */
const OPTIMISM = 0.7;
/** Of the average flow. Spreading leaves such a state some ten right digits. */
const RAREST_SPREAD = 1e-6;

/**
 * Gauss-Seidel sweeps on a whole closed class, with no state pinned. They then converge as fast as the chain mixes,
 * where a pinned system would leak at a rate of one over the number of states. Returns the stationary vector,
 * up to a factor, and the method that corrects it; or `undefined` if the sweeps are slow.
 */
export function settle(
  arena: Arena,
  operator: Operator,
  closed: Partition,
  aim: number,
  options: Watched,
): { x: Doubles; method: Method } | undefined {
  const { tiles, total, zeros } = operator.products();
  const size = total.length;
  const x = arena.doubles(size);
  markInto(x, closed.members);
  const inverse = maskedInverse(arena, total, x);
  const [sweep, roll] = [sweeper(arena, tiles as Tiled, inverse), rollOf(arena, closed, size)];
  const weigh = () => flowsOf(x, total, roll, 0);
  let [flows, excess] = [{ flow: 0, least: 0, most: 0, busiest: 0 }, 0];
  /** Whether the class comes to rest, or else to where `isUnfit`. */
  const settles = (next: () => Tally, isUnfit = () => false) => {
    let count = 0;
    const leftOf = forecaster();
    const towardBalance = () => {
      const { missed } = next();
      if (Math.log2(++count) % 2 === 0) flows = weigh();
      // The bound will be about the residual times the time to reach the busiest state, which is one over its flow.
      excess = (missed * leftOf(missed)) / Math.max(aim * flows.most * SHARE, ROUNDOFF * flows.flow);
      return count >= 16 && isUnfit() ? 0 : excess;
    };
    return sweepUntilDone(towardBalance, MOST_SWEEPS, options);
  };

  // Spreading would leave the rarest states no right digits, and might leave them below 0.
  const hasRare = () => !(flows.least > (RAREST_SPREAD * flows.flow) / size);
  const spreads = closed.members.length === size && spreadsFaster(tiles as Tiled);
  if (spreads) {
    const isDone = withArena((scratch) => {
      // A flow into every state starts them off, and is then taken back.
      blendInto(x, 1, inverse);
      const next = spreading(scratch, sweep, x, "left");
      next();
      blendInto(x, -1, inverse, 1);
      return settles(next, hasRare);
    });
    if (!isDone) return undefined;
    flows = weigh();
  }
  if (!spreads || hasRare() || excess > 1) {
    const isDone = withArena((scratch) => {
      const kept = scratch.doubles(size);
      if (spreads) runBands("addTwofold", bandsOver(x, 3), x, kept, zeros, 0);
      return settles(toAndFro(sweep, x, "left", undefined, { kept }));
    });
    if (!isDone) return undefined;
  }

  const shortfall = OPTIMISM * Math.min(1 / 2, 1 - SHARE * excess);
  const improveInto: Method["improveInto"] = (y, side, reduction, _, idle) =>
    withArena((scratch) => {
      // A test vector spreads from the busiest state, so bands that were swept before that one would learn nothing.
      const first = flows.busiest;
      const [spare, kept] = idle ?? [scratch.doubles(size), scratch.doubles(size)];
      let next: () => Tally;
      if (spreads) {
        multiplyEachInto(y, y, inverse);
        next = spreading(scratch, sweep, y, side, { first, told: [spare, kept] });
      } else {
        for (const copy of [spare, kept]) blendInto(copy, 1, y);
        blendInto(y, 0, zeros);
        next = toAndFro(sweep, y, side, spare, { kept, resumes: true, first });
      }
      let start = 0;
      const leftOf = forecaster();
      const towardSolution = () => {
        const { missed, short } = next();
        start ||= missed;
        // The only right solve is for a test vector, whose source is 1.
        return side === "right" ? (short * leftOf(missed)) / shortfall : missed && missed / (reduction * start);
      };
      return sweepUntilDone(towardSolution, MOST_SWEEPS, options);
    });
  return { x, method: { name: "Gauss-Seidel sweeps", improveInto } };
}

/**
 * A sweep's misses are those of the vector before it. This tells from each in turn what share of them it leaves:
 * as much as the last sweep in its direction did.
 */
function forecaster(): (missed: number) => number {
  const misses: number[] = [];
  return (missed) => {
    const count = misses.push(missed);
    return count > 4 ? Math.min(misses[count - 2] / misses[count - 3] || 1, 1) : 1;
  };
}
