import { labelOf } from "../../core/labels.js";
import { counted, listed } from "../../core/words.js";
import type { Grid } from "../../mdp/grid.js";
import type { Solution } from "../../mdp/solve.js";
import { amounts, type Block, type Column, table, texts } from "../../report/blocks.js";
import type { CriterionValues } from "./input.js";

const ARROWS: Record<string, string> = { up: "↑", right: "→", down: "↓", left: "←" };
/** A wider grid would not fit a terminal. */
const WIDEST = 24;

/** What a value measures, as in "expected total reward, discounted by 0.9 a step". */
export function measureOf(costs: boolean, { discount = 1, horizon, average, to, avoid }: CriterionValues): string {
  const noun = costs ? "cost" : "reward";
  const within = horizon === undefined ? "" : ` in ${counted(horizon, "step")}`;
  if (average) return `long-run ${noun} per step`;
  if (to)
    return `probability of reaching ${listed(to)}${avoid ? ` before ${listed(avoid)}` : ""}${within.replace("in", "within")}`;
  const discounted = discount < 1 ? `, discounted by ${discount} a step` : "";
  return `expected total ${noun}${within}${discounted || (within ? "" : " until the end")}`;
}

/** The policy of a grid world, laid out as it was drawn. */
export function arrowTable({ width, cells, stateAt }: Grid, policy: Solution["policy"]): Block | undefined {
  const rows = cells.length / width;
  if (Math.max(width, rows) > WIDEST) return undefined;
  const names = Array.from({ length: rows }, (_, row) => `r${row + 1}`);
  const shown = (cell: number) => ARROWS[policy[stateAt[cell]] ?? ""] ?? cells[cell];
  const columns = Array.from({ length: width }, (_, column): [string, Column] => [
    `c${column + 1}`,
    texts(names.map((_, row) => shown(row * width + column))),
  ]);
  return table({ size: rows, names }, columns, { head: "", most: rows });
}

/** Each state's second best action, and how much worse that is: 0 for a tie. */
export function runnersUp({ actions, actionValues, policy, ties, minimized }: Solution): Record<string, Column> {
  if (!actionValues) return {};
  const { columns, values } = actionValues;
  const names = Array.from({ length: columns }, (_, action) => labelOf(actions, action));
  const [seconds, gaps] = [policy.map((): string | null => null), policy.map((): number | null => null)];
  for (const [state, chosen] of policy.entries()) {
    const own = values[state * columns + names.indexOf(chosen as string)];
    for (let action = 0; chosen !== null && action < columns; action++) {
      const gap = (minimized ? -1 : 1) * (own - values[state * columns + action]);
      if (names[action] !== chosen && gap <= (gaps[state] ?? Infinity))
        [seconds[state], gaps[state]] = [names[action], gap];
    }
    if (ties[state].length > 0) [seconds[state], gaps[state]] = [listed(ties[state], 4), 0];
  }
  return seconds.some((second) => second !== null) ? { "next best": texts(seconds), "worse by": amounts(gaps) } : {};
}
