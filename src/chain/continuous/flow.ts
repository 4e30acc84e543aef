import { demand, ROUNDOFF } from "../../core/accuracy.js";
import { withArena } from "../../kernels/arena.js";
import type { Moved } from "../forward.js";
import { MOST_WORK, PROOF_WORK, SLIGHT_WORK } from "../pace.js";
import { exponential, inParts, type Squaring, squaringFor } from "./exponential.js";
import { type Journey, march, poissonSteps } from "./march.js";
import { loadSeries, termWork } from "./series.js";
import { fastestOf } from "./time.js";
import { FULL_DEPTH } from "./weights.js";

/** The tail that is left out of what remains of a time after its whole parts: some 1e-18. */
const REMAINDER_DEPTH = 41;

/** Moves a distribution through continuous time, by the cheapest way that meets the goal, and with a proof if one is in reach. */
export function flow(journey: Journey): Moved {
  const { chain, times, goal } = journey;
  const last = times[times.length - 1];
  const squaring = last * fastestOf(chain) > 0 ? squaringFor(chain, last, goal, times.length) : undefined;
  const isSlight = squaring && squaring.work <= SLIGHT_WORK;
  const isCheap = squaring && squaring.work <= PROOF_WORK;
  const patience = isCheap && squaring.isProved ? squaring.work : isCheap ? PROOF_WORK : MOST_WORK;
  const ways = [
    () =>
      (!isSlight || poissonSteps(journey, FULL_DEPTH) * termWork(chain) < squaring.work) && march(journey, patience),
    () => squaring && bySquaring(journey, squaring),
  ];
  let least = Infinity;
  for (const way of ways) {
    const moved = way();
    if (moved && moved.error <= goal.limit) return moved;
    if (moved) least = Math.min(least, moved.error);
  }
  const cause = squaring
    ? "Rounding builds up over so long a time."
    : "The chain is too large to square, and neither settles nor can be followed that far. Ask for a shorter time, or use limit for the long run.";
  return demand(goal, least, cause) as never;
}

/** With several times, each is a whole number of parts, which squaring covers, and a remainder for a short series. */
function bySquaring({ chain, start, times, watched, visit }: Journey, plan: Squaring): Moved {
  const last = times[times.length - 1];
  if (times.length === 1) {
    visit(0, exponential(chain, last, plan, watched, start).values);
    return plan;
  }
  const { size } = chain.states;
  const length = 2 ** Math.floor(Math.log2(last / plan.parts));
  const counts = times.map((time) => Math.floor(time / length));
  const { values } = inParts(chain, length, counts, plan, watched, start);
  return withArena((arena) => {
    const series = loadSeries(arena, chain, plan.rate, watched);
    let most = 0;
    for (const [index, time] of times.entries()) {
      series.x.view().set(values.subarray(index * size, (index + 1) * size));
      most = Math.max(most, series.byPoisson(plan.rate * (time - counts[index] * length), REMAINDER_DEPTH));
      visit(index, series.x.view());
    }
    return { ...plan, error: plan.error + most + 4 * ROUNDOFF };
  });
}
