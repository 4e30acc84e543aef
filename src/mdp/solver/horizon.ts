import { ROUNDOFF } from "../../core/accuracy.js";
import { InputError } from "../../core/errors.js";
import { progress, type Watched } from "../../core/progress.js";
import { counted, grouped } from "../../core/words.js";
import { withArena } from "../../kernels/arena.js";
import type { Process } from "../model.js";
import { Bellman } from "./bellman.js";
import { type Found, SAFETY } from "./prove.js";

/** From `step` on, counted from 1, `state` makes `choice`. */
export type Change = [step: number, state: number, choice: number];

/** Some minutes of work, in outcomes read. A step costs 1,000 beside its own. */
const MOST_READ = 1e11;
const MOST_CHANGES = 1_000_000;

/**
 * The best total of `horizon` steps, by backward induction from the `final` values, which a terminal state has as soon
 * as it is entered. `changes` is left out if they are too many.
 */
export function bestWithin(process: Process, horizon: number, discount: number, final: Float64Array, watched: Watched) {
  const { starts, values } = process.outcomes;
  const most = Math.floor(MOST_READ / (values.length + 1000));
  // After 40 lifetimes a discount leaves less than rounding.
  if (Math.min(horizon, 40 / (1 - discount)) > most) {
    const problem = `A horizon of ${counted(horizon, "step")} is too long: for this process the limit is ${grouped(most)}.`;
    throw new InputError("too-large", problem, "For the long run, give `average` or `discount` in place of `horizon`.");
  }
  const widest = starts.reduce((widest, start, at) => Math.max(widest, at > 0 ? start - starts[at - 1] : 0), 0);
  // Stored probabilities may sum to a few roundings above 1.
  const growth = discount * (1 + 2 * (widest + 4) * ROUNDOFF);
  return withArena((arena): Found & { changes?: Change[] } => {
    const bellman = new Bellman(arena, process);
    const [later, changes] = [bellman.policy.copy(), [] as Change[]];
    bellman.value.view().set(final);
    let error = 0;
    for (let left = 1; ; left++) {
      progress(watched, "stepping back", left, horizon);
      const sweep = bellman.improve(bellman.rewards, discount);
      if (sweep.changes > 0 && changes.length <= MOST_CHANGES) {
        for (let policy = bellman.policy.view(), state = policy.length - 1; state >= 0; state--) {
          if (left > 1 && policy[state] !== later[state]) changes.push([horizon - left + 2, state, later[state]]);
          later[state] = policy[state];
        }
      }
      const moved = Math.max(sweep.largest, -sweep.least);
      const rounding = (2 * widest + 32) * ROUNDOFF * (sweep.size + moved) + 1e-280;
      error = growth * error + rounding;
      if (left < horizon && (moved > rounding || growth >= 1)) {
        bellman.advance();
        continue;
      }
      const before = bellman.value.copy();
      bellman.shape(discount);
      bellman.advance();
      const [value, advantages] = [bellman.value.copy(), bellman.rewards.copy()];
      for (let state = 0, choice = 0; state < value.length; state++)
        for (; choice < process.choiceStarts[state + 1]; choice++) advantages[choice] -= value[state] - before[state];
      // Once a discounted value stands still, all the steps that are left move it by no more than this.
      const rest = left < horizon ? (moved + rounding) / (1 - growth) : 0;
      const errorBound = SAFETY * (error + rest);
      const found = { value, advantages, policy: bellman.policy.copy(), errorBound, method: "backward induction" };
      return changes.length > MOST_CHANGES ? found : { ...found, changes: changes.reverse() };
    }
  });
}
