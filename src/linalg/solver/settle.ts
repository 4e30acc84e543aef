import { ROUNDOFF } from "../../core/accuracy.js";
import type { Watched } from "../../core/progress.js";
import type { Partition } from "../../graph/graph.js";
import { type Arena, withArena } from "../../kernels/arena.js";
import type { Doubles } from "../../kernels/span.js";
import type { Tiled } from "../tiles.js";
import { blendInto, dropNegativesInto, markInto, multiplyEachInto } from "../vectors.js";
import { flowsOf, rollOf } from "./figures.js";
import type { Method } from "./method.js";
import type { Operator } from "./operator.js";
import { maskedInverse, spreading, spreadsFaster, sweeper, sweepUntilDone, type Tally, toAndFro } from "./sweeps.js";
import type { Side } from "./system.js";

/** Sweeps that would need more than this many to finish are left for GMRES or elimination. */
const MOST_SWEEPS = 240;
/** The test vector is expected to reach this share of its source. The check accepts 1/2. */
const SHARE = 0.7;
/** The forecast of a largest miss may be only this much of it. */
const OPTIMISM = 0.7;
/** Spreading leaves some ten right digits to a state with this share of the average flow, and fewer to rarer ones. */
const RAREST_SPREAD = 1e-6;
/** By this sweep, a state that seems rare mostly is. */
const RARITY_SHOWS = 16;

/**
 * Gauss-Seidel sweeps on a whole closed class, with no state pinned. They then converge as fast as the chain mixes,
 * where a pinned system would leak at a rate of one over the number of states. Returns the stationary vector,
 * up to a factor and with no entry below 0, and the method that corrects it; or `undefined` if the sweeps are slow.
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
  const spreads = closed.members.length === size && spreadsFaster(tiles as Tiled);

  let flows = { flow: 0, least: 0, most: 0, busiest: 0 };
  let excess = Infinity;
  const hasRare = () => !(flows.least > (RAREST_SPREAD * flows.flow) / size);
  const sweepToBalance = (next: () => Tally, stopsAtRare: boolean) => {
    let count = 0;
    const leftOf = forecaster();
    const step = () => {
      const { missed } = next();
      if (Math.log2(++count) % 2 === 0) flows = flowsOf(x, total, roll, 0);
      // The bound will be about the residual times the time to reach the busiest state, which is one over its flow.
      excess = (missed * leftOf(missed)) / Math.max(aim * flows.most * SHARE, ROUNDOFF * flows.flow);
      return stopsAtRare && count >= RARITY_SHOWS && hasRare() ? 0 : excess;
    };
    return sweepUntilDone(step, MOST_SWEEPS, options);
  };
  const bySpreading = (scratch: Arena) => {
    const told = [scratch.unfilled(size), scratch.unfilled(size)];
    const next = spreading(scratch, sweep, x, "left", { told, fromGuess: true });
    next();
    return sweepToBalance(next, true);
  };
  const byValues = (scratch: Arena) =>
    sweepToBalance(toAndFro(sweep, x, "left", undefined, { kept: scratch.doubles(size) }), false);

  if (spreads && !withArena(bySpreading)) return undefined;
  if (spreads) flows = flowsOf(x, total, roll, 0);
  if (!spreads || excess > 1 || hasRare()) {
    if (spreads) dropNegativesInto(x);
    if (!withArena(byValues)) return undefined;
  }

  // A test vector spreads from the busiest state, so bands that were swept before that one would learn nothing.
  const first = flows.busiest;
  const solving = (scratch: Arena, y: Doubles, side: Side, idle: Doubles[]) => {
    if (spreads) {
      multiplyEachInto(y, y, inverse);
      return spreading(scratch, sweep, y, side, { told: idle, first });
    }
    for (const copy of idle) blendInto(copy, 1, y);
    blendInto(y, 0, zeros);
    return toAndFro(sweep, y, side, idle[0], { kept: idle[1], resumes: true, first });
  };
  const shortfall = OPTIMISM * Math.min(1 / 2, 1 - SHARE * excess);
  const improveInto: Method["improveInto"] = (y, side, reduction, _sizes, idle) =>
    withArena((scratch) => {
      const next = solving(scratch, y, side, idle ?? [scratch.doubles(size), scratch.doubles(size)]);
      const leftOf = forecaster();
      let start = 0;
      const step = () => {
        const { missed, short } = next();
        start ||= missed;
        // The only right solve is for a test vector, whose source is 1.
        return side === "right" ? (short * leftOf(missed)) / shortfall : missed && missed / (reduction * start);
      };
      return sweepUntilDone(step, MOST_SWEEPS, options);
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
