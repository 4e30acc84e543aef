import { ROUNDOFF } from "../../core/accuracy.js";
import { progress, type Watched } from "../../core/progress.js";
import { type Arena, withArena } from "../../kernels/arena.js";
import type { Doubles } from "../../kernels/span.js";
import { blendInto, multiplyEachInto, rangeOf } from "../vectors.js";
import type { Method } from "./method.js";
import type { Operator } from "./operator.js";
import { maskedInverse, sweeper, type Tally } from "./sweeps.js";

/** Sweeps that would need more than this many to finish are left for GMRES or elimination. */
const MOST_SWEEPS = 120;
/** The first few sweeps tell little of the rate of the later ones. */
const FIRST_SWEEPS = 6;

/**
 * Gauss-Seidel sweeps on a whole closed class, with no state pinned. They then converge as fast as the chain mixes,
 * where a pinned system would leak at a rate of one over the number of states. Returns the stationary vector,
 * up to a factor, and the method that corrects it; or, if the sweeps are slow, only how far they got.
 */
export function settle(
  arena: Arena,
  operator: Operator,
  states: Int32Array,
  aim: number,
  options: Watched,
): { x: Doubles; method?: Method } {
  const { size } = operator.moves;
  const [x, none] = [arena.doubles(size), arena.doubles(size)];
  for (let at = 0, view = x.view(); at < states.length; at++) view[states[at]] = 1;
  const inverse = maskedInverse(arena, operator.totals().total, x);
  const sweep = {
    right: sweeper(arena, operator.rows("right"), inverse),
    left: sweeper(arena, operator.rows("left"), inverse),
  };

  const repeat = (step: () => Tally, distance: (tally: Tally, first: Tally) => number) => {
    const first = step();
    const history = [distance(first, first)];
    for (let count = 1; ; count++) {
      progress(options, "sweeping", count);
      const left = distance(step(), first);
      history.push(left);
      const rate = count < 3 ? 1 : (left / history[count - 3]) ** (1 / 3);
      // A sweep's misses are those of the vector before it, so the vector after it is a step better.
      if (left * Math.min(rate, 1) <= 1) return true;
      if (count >= FIRST_SWEEPS && !(left * rate ** (MOST_SWEEPS - count) <= 1)) return false;
    }
  };

  // The bound is about twice the residual times the time to reach the busiest state, which is about mass / flow.
  const flows = arena.doubles(size);
  let busiest = 0;
  const converged = repeat(
    () => sweep.left(x, none),
    ({ missed }, first) => {
      if (missed !== first.missed && busiest === 0) {
        multiplyEachInto(flows, x, operator.totals().total);
        busiest = rangeOf(flows).largest;
      }
      return missed / Math.max((aim * (busiest || 1)) / 4, (ROUNDOFF * states.length * busiest) / 4);
    },
  );
  const improveInto: Method["improveInto"] = (y, side, reduction) =>
    withArena((scratch) => {
      const source = scratch.doubles(size);
      blendInto(source, 1, y);
      blendInto(y, 0, none);
      // The one right solve is for a test vector, whose source is 1 and whose largest miss must be below 1/2.
      const distance = ({ missed, largest }: Tally, first: Tally) =>
        side === "right" ? largest / 0.4 : missed / (reduction * first.missed);
      return repeat(() => sweep[side](y, source), distance);
    });
  return { x, method: converged ? { name: "Gauss-Seidel sweeps", improveInto } : undefined };
}
