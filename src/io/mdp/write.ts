import { labelOf, maskOf } from "../../core/labels.js";
import { asMdp, type MdpModel } from "../../mdp/build.js";
import type { Solution } from "../../mdp/solve.js";
import { writeRecords } from "../write-csv.js";

/**
 * A decision process as the table that `readMdp` reads, in pieces.
 *
 * @example
 * [...writeMdp([["on", "stop", "off", 1, 5]])]; // => ["state,action,next,probability,reward\n", "on,stop,off,1,5\n"]
 */
export function writeMdp(model: MdpModel, separator: "," | "\t" = ","): Generator<string> {
  const { states, actions, choiceStarts, actionOf, outcomes, rewards, outcomeRewards, costs } = asMdp(model);
  function* rows() {
    for (let state = 0, choice = 0, at = 0; state < states.size; state++) {
      if (choiceStarts[state] === choiceStarts[state + 1] && !entered[state])
        yield [labelOf(states, state), null, null, null, null];
      for (; choice < choiceStarts[state + 1]; choice++) {
        const [from, action] = [labelOf(states, state), labelOf(actions, actionOf[choice])];
        for (; at < outcomes.starts[choice + 1]; at++)
          yield [
            from,
            action,
            labelOf(states, outcomes.indices[at]),
            outcomes.values[at],
            outcomeRewards?.[at] ?? rewards[choice],
          ];
      }
    }
  }
  const entered = maskOf(states.size, outcomes.indices);
  return writeRecords(["state", "action", "next", "probability", costs ? "cost" : "reward"], rows(), separator);
}

/** A policy and its values as the table that `readPolicy` reads. One that changes has a row for each step at which it does. */
export function writePolicy(
  { states, policy, value, schedule }: Pick<Solution, "states" | "policy" | "schedule"> & { value?: Float64Array },
  separator: "," | "\t" = ",",
): Generator<string> {
  const changes = schedule?.length ? schedule : undefined;
  function* rows() {
    for (let state = 0; state < states.size; state++)
      yield [...(changes ? [1] : []), labelOf(states, state), policy[state], value?.[state] ?? null];
    for (const { step, state, action } of changes ?? []) yield [step, state, action, null];
  }
  return writeRecords([...(changes ? ["step"] : []), "state", "action", "value"], rows(), separator);
}
