import { demand, ROUNDOFF } from "../core/accuracy.js";
import { progress } from "../core/progress.js";
import { groupCount } from "../graph/graph.js";
import { withArena } from "../kernels/arena.js";
import { checkedGoal } from "../linalg/solver/attempts.js";
import { jointProof, type Proof, type SolveOptions } from "../linalg/solver/system.js";
import { byInverse } from "./by-inverse.js";
import { bySolver } from "./by-solver.js";
import { bySweeps } from "./by-sweeps.js";
import { type Contexts, endingIn, movesOf, START } from "./contexts.js";
import type { Journeys } from "./journeys.js";
import type { Method, Problem } from "./problem.js";

/** The chain in which reaching one channel ends the journey. */
export interface Removed {
  channel: number;
  /** From each state, the chance of converting. */
  converts: Float64Array;
  /** For each state from which one can convert, the mean visits over the count of moves out of it. */
  times: Float64Array;
}

export interface Removal extends Proof {
  /** For conversions, and then for their value if there is one: the share of it that each channel's removal loses. */
  effects: Float64Array[];
}

/** The inverse is dense: this many states take a tenth of a second, and the most 200 MB. */
const [FEW_STATES, MOST_STATES] = [1000, 5000];
/** The sweeps take about as long for one channel and one move as the inverse does for this many of its n³ steps. */
const SWEEP_STEPS = 130;

/** `inspect` sees each channel that lies on a way to conversion. */
export function removalEffects(
  contexts: Contexts,
  journeys: Journeys,
  options: SolveOptions,
  inspect?: (removed: Removed) => void,
): Removal {
  const { size, entries } = contexts;
  const channels = groupCount(entries);
  const rewards = [journeys.conversions, ...(journeys.worth ? [journeys.worth] : [])].map((each) =>
    endingIn(contexts, each),
  );
  const problem: Problem = {
    moves: movesOf(contexts, journeys),
    entries,
    rewards,
    goal: checkedGoal(options),
    options,
  };
  const { method = "auto" } = options;
  const inverse = size <= MOST_STATES ? [byInverse] : [];
  const pays = size <= FEW_STATES || size ** 3 <= SWEEP_STEPS * channels * problem.moves.values.length;
  const quickest = pays ? [...inverse, bySweeps] : [bySweeps, ...inverse];
  const methods = [...{ auto: quickest, eliminate: inverse, iterate: [bySweeps] }[method], bySolver];

  function attempt({ ahead, lossOf }: Method): Removal {
    const effects = rewards.map(() => new Float64Array(channels));
    const proofs: Proof[] = [];
    for (let channel = 0; channel < channels; channel++) {
      progress(options, "removing channels", channel, channels);
      const loss = lossOf(channel);
      if (!loss) continue;
      for (const [reward, { x, errorBound, method }] of loss.parts.entries()) {
        const whole = ahead[reward];
        effects[reward][channel] = x[START] > 0 ? Math.min(1, x[START] / whole.x[START]) : 0;
        // The error of `ahead` enters twice: on the entry states, and in the ratio.
        proofs.push({ errorBound: (errorBound + 2 * whole.errorBound + ROUNDOFF) * (1 + 2 ** -16), method });
      }
      if (!inspect) continue;
      const converts = ahead[0].x.slice();
      for (let state = 0; state < size; state++) converts[state] -= loss.parts[0].x[state];
      inspect({ channel, converts, times: loss.times() });
    }
    return { effects, ...jointProof(proofs, true) };
  }

  let removal: Removal | undefined;
  for (const prepare of methods) {
    withArena((arena) => {
      const prepared = prepare(problem, arena);
      if (prepared) removal = attempt(prepared);
    });
    if (removal && removal.errorBound <= problem.goal.limit) break;
  }
  demand(problem.goal, removal?.errorBound ?? Infinity, "Journeys circle too long among the channels.");
  return removal as Removal;
}
