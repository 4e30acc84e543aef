import { type Choices, firstChoices, type Process } from "../model.js";
import { collapse, derive, originalPolicy } from "./derive.js";
import { endComponents } from "./end-components.js";
import { avoiding, distancesTo, policyToward, statesWhere, terminalStates } from "./graph.js";
import type { Found, Search } from "./prove.js";
import { bestUntilEnd } from "./until-end.js";

/** The largest probability of reaching `target` before a state in `shunned`. The process has no rewards. */
export function likeliest(process: Process, target: Uint8Array, shunned: Uint8Array, search: Search): Found {
  const stopped = derive(process, { keeps: (_, state) => !target[state] && !shunned[state] });
  const { distances } = distancesTo(stopped, target);
  const hopeful = derive(process, { keeps: (_, state) => distances[state] > 0 });
  const { process: collapsed, groupOf, expand } = collapse(hopeful, endComponents(hopeful, search), () => Number.NaN);
  const [won, lost] = [terminalStates(collapsed).fill(0), terminalStates(collapsed)];
  for (const [state, group] of groupOf.entries()) if (target[state]) [won[group], lost[group]] = [1, 0];
  // No loop is left, so a policy that cannot lose is sure to win.
  const { clear, safe } = avoiding(collapsed, lost);
  const found = chanceOf(collapsed, clear, 1, policyToward(collapsed, won, safe), search);
  const value = Float64Array.from(groupOf, (group) => found.value[group]);
  return { ...found, value, policy: originalPolicy(hopeful, expand(found.policy), firstChoices(process)) };
}

/** Minus the least probability of the same. */
export function unlikeliest(process: Process, target: Uint8Array, shunned: Uint8Array, search: Search): Found {
  const stopped = derive(process, { keeps: (_, state) => !target[state] && !shunned[state] });
  const { clear, safe } = avoiding(stopped, target);
  const { distances } = distancesTo(stopped, clear);
  const open = derive(stopped, { keeps: (_, state) => !clear[state] });
  const found = chanceOf(
    open,
    statesWhere(open, (state) => distances[state] < 0),
    -1,
    firstChoices(open),
    search,
  );
  const staying = firstChoices(stopped).map((first, state) =>
    clear[state] && first >= 0 ? safe.indexOf(1, first) : first,
  );
  const policy = originalPolicy(stopped, originalPolicy(open, found.policy, staying), firstChoices(process));
  return { ...found, value: found.value.slice(0, policy.length), policy };
}

/** The best value in a process without loops, where the `certain` states pay `prize` and follow `settled`. */
function chanceOf(process: Process, certain: Uint8Array, prize: number, settled: Choices, search: Search): Found {
  const paying = derive(process, {
    keeps: (_, state) => !certain[state],
    exit: (state) => (certain[state] ? prize : Number.NaN),
  });
  const found = bestUntilEnd(paying, search);
  const value = found.value.map((each, state) => prize * (certain[state] || Math.min(1, Math.max(0, prize * each))));
  return { ...found, value, policy: originalPolicy(paying, found.policy, settled), advantages: undefined };
}
