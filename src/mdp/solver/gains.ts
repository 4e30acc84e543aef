import { ROUNDOFF } from "../../core/accuracy.js";
import { withArena } from "../../kernels/arena.js";
import { blendInto } from "../../linalg/vectors.js";
import { type Choices, magnitudeOf, type Process } from "../model.js";
import { Bellman } from "./bellman.js";
import { ownersOf } from "./graph.js";
import { Optimizer } from "./optimize.js";
import { SAFETY, type Search } from "./prove.js";

/** For each set: no policy gains more a step than `upper`, and `policy` gains at least `lower`. */
export interface Gains {
  lower: Float64Array;
  upper: Float64Array;
  policy: Choices;
  /** The relative value of each state, up to a constant in each set. */
  bias: Float64Array;
  advantages: Float64Array;
  method: string;
}

/** One less the discount starts here, and falls by `STEP` after each pass that does not cut the doubt by `PROGRESS`. */
const [FIRST_LEAK, STEP, LAST_LEAK, PROGRESS] = [2 ** -10, 2 ** -10, 2 ** -50, 1e-3];
const MOST_PASSES = 40;

/**
 * The best long-run reward a step in sets of states that no choice leaves, and that each have one such reward.
 * Whatever bias the rewards are shaped by, that lies between the least and the largest of them (Odoni 1969). Each pass
 * levels them by the values of a discounted process, which neither periods nor policies with several classes trouble.
 */
export function gainsIn(
  process: Process,
  sets: { count: number; componentOf: Int32Array },
  search: Search,
  isEnough: (gains: Gains) => boolean = () => false,
): Gains {
  const { count, componentOf } = sets;
  const owners = ownersOf(process);
  return withArena((arena) => {
    const bellman = new Bellman(arena, process);
    const optimizer = new Optimizer(bellman, search);
    const [bias, centred] = [arena.doubles(componentOf.length), arena.doubles(owners.length)];
    let best: Gains | undefined;
    // A gain of 0 has no digits of its own, so it is held against the rewards.
    const first = bellman.improve(bellman.rewards, 0);
    const scale = Math.max(first.largest, -first.least);
    for (let pass = 0, leak = FIRST_LEAK, before = Infinity, least = Infinity, failures = 0; ; pass++) {
      const [lower, upper] = [new Float64Array(count).fill(Infinity), new Float64Array(count).fill(-Infinity)];
      const each = bellman.bracket();
      for (let state = 0; state < componentOf.length; state++) {
        const set = componentOf[state];
        if (set < 0) continue;
        lower[set] = Math.min(lower[set], each.lower[state]);
        upper[set] = Math.max(upper[set], each.upper[state]);
      }
      // Each set has its own aim, so that a huge gain in one does not blur the others.
      const aims = upper.map((gain) =>
        Math.max(search.aim(Math.max(Math.abs(gain), scale)) / 2, 64 * ROUNDOFF * Math.abs(gain), 1e-250),
      );
      const open = upper.map((most, set) => (most - lower[set] > aims[set] ? most - lower[set] : 0));
      const doubt = magnitudeOf(open);
      if (!best || doubt < least) {
        const method = optimizer.name;
        const [policy, advantages] = [bellman.policy.copy(), bellman.rewards.copy()];
        [best, least] = [{ lower, upper, policy, bias: bias.copy(), advantages, method }, doubt];
      }
      if (leak === LAST_LEAK && !(doubt < before / 2)) failures++;
      if (
        doubt === 0 ||
        doubt === Infinity ||
        isEnough(best) ||
        failures > 2 ||
        pass === MOST_PASSES ||
        optimizer.gaveUp
      )
        return best;
      if (doubt > 2 * PROGRESS * before && search.method !== "value") leak = Math.max(LAST_LEAK, leak * STEP);
      before = doubt;

      // The gain is taken out to keep the values small. A terminal state cannot have it taken out, but then 0 is the guess.
      const guesses = upper.map((most, set) => Math.max(lower[set], Math.min(0, most)));
      const [into, shaped, policy] = [centred.view(), bellman.rewards.view(), bellman.policy.view()];
      for (let choice = 0; choice < into.length; choice++) {
        const set = componentOf[owners[choice]];
        // A set that is settled keeps its policy and its bias.
        into[choice] = open[set] > 0 ? shaped[choice] - guesses[set] : choice === policy[owners[choice]] ? 0 : -doubt;
      }
      if (search.method === "value") optimizer.relax(centred, 2 ** (pass + 4));
      else {
        optimizer.run({ rewards: centred, discount: 1 - leak, target: () => (PROGRESS * doubt) / 4 });
        blendInto(bellman.value, 1 - leak, bellman.value);
      }
      blendInto(bias, 1, bellman.value, 1);
      bellman.shape(1);
    }
  });
}

/** How far the middle of a bracket may be from the gain. */
export function doubtOf({ lower, upper }: Pick<Gains, "lower" | "upper">): number {
  const doubtAt = (set: number) =>
    (upper[set] - lower[set]) / 2 + 2 * ROUNDOFF * (Math.abs(upper[set]) + Math.abs(lower[set]));
  return SAFETY * lower.reduce((most, _, set) => Math.max(most, doubtAt(set)), 0);
}
