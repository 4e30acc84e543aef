import { strongComponents } from "../../graph/components.js";
import { groupAt } from "../../graph/graph.js";
import { type Choices, firstChoices, type Process } from "../model.js";
import { collapse, type Derived, derive, originalPolicy } from "./derive.js";
import { endComponents, graphOf } from "./end-components.js";
import { gainsIn } from "./gains.js";
import { avoiding, chosenBy, distancesTo, policyToward, statesWhere, terminalStates } from "./graph.js";
import { advantagesOf, type Found, type Search } from "./prove.js";
import { bestUntilEnd } from "./until-end.js";

/** Choices that can be repeated for ever: they `pay`, or `cancel` out. */
export interface Loop {
  kind: "pay" | "cancel";
  choices: Int32Array;
}

/** In a `doomed` state every policy may lose for ever. Its value is -Infinity, for which `value` has 0. */
export type Total = Found & { doomed?: Uint8Array };

/** The best total reward until the end, or the loop that leaves it without a bound. A loop of no rewards is an end. */
export function bestTotal(process: Process, search: Search): Total | Loop {
  const found = withFreeLoops(process, search);
  if ("kind" in found) return found;
  const { doomed, value, advantages = advantagesOf(process, 1, value) } = found;
  for (let choice = 0; doomed && choice < advantages.length; choice++)
    if (mayEnter(process, choice, doomed)) advantages[choice] = -Infinity;
  return { ...found, advantages };
}

function withFreeLoops(process: Process, search: Search): Total | Loop {
  const { choiceStarts, rewards } = process;
  if (!rewards.includes(0)) return untilEnd(process, search);
  const earning = statesWhere(process, (state) => {
    for (let choice = choiceStarts[state]; choice < choiceStarts[state + 1]; choice++)
      if (rewards[choice] !== 0) return true;
    return false;
  });
  const { distances } = distancesTo(process, earning);
  const live = derive(process, { keeps: (_, state) => distances[state] >= 0 });
  const free = Uint8Array.from(live.rewards, (reward) => Number(reward === 0));
  const { process: collapsed, groupOf, expand } = collapse(live, endComponents(live, search, free), () => 0);
  const found = untilEnd(collapsed, search);
  if ("kind" in found) return traced(live, traced(collapsed, found));
  const policy = originalPolicy(live, expand(found.policy), firstChoices(process));
  const value = Float64Array.from(groupOf, (group) => found.value[group]);
  const doomed = found.doomed && statesWhere(process, (state) => found.doomed?.[groupOf[state]]);
  return { ...found, value, doomed, policy, advantages: undefined };
}

function untilEnd(process: Process, search: Search): Total | Loop {
  const loop = gainingLoop(process, search);
  if (loop) return loop;
  const ends = terminalStates(process);
  const toward = policyToward(process, ends);
  if (toward.every((choice, state) => choice >= 0 || ends[state])) return bestUntilEnd(process, search, toward);
  const doomed = doomedStates(process, ends, search);
  const safe = derive(process, { keeps: (choice) => !mayEnter(process, choice, doomed) });
  const found = bestUntilEnd(safe, search);
  // A doomed state still heads for an end, if it has a way to one.
  const hoping = firstChoices(process).map((first, state) => (toward[state] < 0 ? first : toward[state]));
  return { ...found, doomed, policy: originalPolicy(safe, found.policy, hoping), advantages: undefined };
}

/** The states from which no policy is sure to end. With each loop made one state, a policy that meets no trap is. */
function doomedStates(process: Process, ends: Uint8Array, search: Search): Uint8Array {
  const { process: collapsed, groupOf } = collapse(process, endComponents(process, search), () => Number.NaN);
  const traps = terminalStates(collapsed);
  for (let state = 0; state < ends.length; state++) if (ends[state]) traps[groupOf[state]] = 0;
  const { clear } = avoiding(collapsed, traps);
  return statesWhere(process, (state) => !clear[groupOf[state]]);
}

function mayEnter({ outcomes: { starts, indices } }: Process, choice: number, states: Uint8Array): boolean {
  for (let at = starts[choice]; at < starts[choice + 1]; at++) if (states[indices[at]]) return true;
  return false;
}

/** A loop that is not proved to lose in the long run. */
function gainingLoop(process: Process, search: Search): Loop | undefined {
  const { rewards } = process;
  if (!rewards.some((reward) => reward > 0)) return undefined;
  const components = endComponents(process, search);
  if (!rewards.some((reward, choice) => reward > 0 && components.inner[choice])) return undefined;
  const within = derive(process, { keeps: (choice) => components.inner[choice] });
  const { lower, upper, policy } = gainsIn(
    within,
    components,
    { onProgress: search.onProgress, aim: (size) => 1e-22 * size },
    (gains) => gains.upper.every((gain) => gain < 0) || gains.lower.some((gain) => gain > 0),
  );
  const paying = lower.findIndex((gain) => gain > 0);
  const set = paying >= 0 ? paying : upper.findIndex((gain) => !(gain < 0));
  if (set < 0) return undefined;
  const choices = loopAmong(
    within,
    policy,
    statesWhere(process, (state) => components.componentOf[state] === set),
  );
  const pays = paying >= 0 || choices.every((choice) => within.rewards[choice] >= 0);
  return traced(within, { kind: pays ? "pay" : "cancel", choices });
}

/** The choices of a closed class of `policy`, among states that it does not leave. */
function loopAmong(process: Process, policy: Choices, among: Uint8Array): Int32Array {
  const outside = among.map((is) => 1 - is);
  return groupAt(strongComponents(graphOf(process, chosenBy(process, policy)), outside), 0).map(
    (state) => policy[state],
  );
}

function traced({ origin }: Derived, { kind, choices }: Loop): Loop {
  return { kind, choices: choices.map((choice) => origin[choice]) };
}
