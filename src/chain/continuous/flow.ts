import { ROUNDOFF } from "../../core/accuracy.js";
import { withArena } from "../../kernels/arena.js";
import type { Moved } from "../forward.js";
import { exponential, inParts, type Squaring } from "./exponential.js";
import { IMPLICIT, stepImplicitly } from "./implicit.js";
import { type Journey, march } from "./march.js";
import { loadSeries } from "./series.js";
import { firstWay } from "./ways.js";

/** The tail that is left out of what remains of a time after its whole parts: some 1e-18. */
const REMAINDER_DEPTH = 41;

/** Moves a distribution through continuous time. The error is in the 1-norm. */
export function flow(journey: Journey, mayEstimate = false): Moved {
  const { chain, start, times, goal, watched, visit } = journey;
  return firstWay(
    chain,
    times,
    goal,
    {
      series: (patience) => march(journey, patience),
      squaring: (plan) => bySquaring(journey, plan),
      implicit() {
        const error = stepImplicitly({ chain, side: "left", watched }, start, times, goal.aim, visit);
        return { error, isProved: false, entrywise: false, method: IMPLICIT };
      },
    },
    mayEstimate,
  );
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
