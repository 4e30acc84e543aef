import { strongComponents } from "../../graph/components.js";
import { groupAt } from "../../graph/graph.js";
import { type Choices, firstChoices, type Process } from "../model.js";
import { collapse, type Derived, derive, originalPolicy } from "./derive.js";
import { endComponents, graphOf } from "./end-components.js";
import { gainsIn } from "./gains.js";
import { chosenBy, distancesTo, policyToward, statesWhere, terminalStates } from "./graph.js";
import type { Found, Search } from "./prove.js";
import { bestUntilEnd } from "./until-end.js";

/** Choices that can be repeated for ever: they `pay`, or `cancel` out, or lose and `trap` whoever is there. */
export interface Loop {
  kind: "pay" | "cancel" | "trap";
  choices: Int32Array;
}

/** The best total reward until the end, or the loop that leaves it without a bound. A loop of no rewards is an end. */
export function bestTotal(process: Process, search: Search): Found | Loop {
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
  return { ...found, value: Float64Array.from(groupOf, (group) => found.value[group]), policy, advantages: undefined };
}

function untilEnd(process: Process, search: Search): Found | Loop {
  const ends = terminalStates(process);
  const sure = policyToward(process, ends);
  const trapped = statesWhere(process, (state) => sure[state] < 0 && !ends[state]);
  const loop = gainingLoop(process, search);
  if (loop) return loop;
  if (trapped.includes(1)) return { kind: "trap", choices: loopAmong(process, firstChoices(process), trapped) };
  return bestUntilEnd(process, search, sure);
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
