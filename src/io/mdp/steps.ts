import { InputError } from "../../core/errors.js";
import { checkKeys } from "../../core/options.js";
import { counted, quote } from "../../core/words.js";
import type { Features } from "../../mdp/features.js";
import type { LoggedStep } from "../../mdp/log.js";
import type { TableOptions } from "../records.js";
import { TABLE_KEYS } from "../records.js";
import type { Source } from "../source.js";
import type { Row } from "../text.js";
import { type DecisionTable, earningIn, endIn, type Role, readDecisionTable } from "./columns.js";
import { inOrder } from "./order.js";

/**
 * The steps in a table with the columns `state` and `action`, and any of `episode`, `step`, `reward`, `next` and `done`.
 *
 * @example
 * const bytes = new TextEncoder().encode("state,action,reward,next\nworn,mend,-2,good\n");
 * (await readSteps({ name: "log.csv", bytes })).steps[0].reward; // => -2
 */
export async function readSteps(
  source: Source,
  options: TableOptions = {},
): Promise<{ steps: LoggedStep[]; notes: string[] }> {
  checkKeys("readSteps", options, TABLE_KEYS);
  const table = await readDecisionTable(source, options, ["state", "action"], "state,action");
  return { steps: [...stepsIn(table, await inOrder(table))], notes: table.notes };
}

export function* stepsIn(table: DecisionTable, rows: Iterable<Row>): Generator<LoggedStep> {
  const { columns } = table;
  const optional = (row: Row, role: Role) => (row.cells[columns[role]] ? table.label(row, role) : undefined);
  const mayEnd = table.targets !== undefined || Math.max(columns.done, columns.terminated, columns.truncated) >= 0;
  let empty = 0;
  for (const row of rows) {
    const action = optional(row, "action");
    yield {
      episode: columns.episode < 0 ? undefined : table.label(row, "episode"),
      state: table.label(row, "state"),
      action,
      reward: earningIn(table, row, () => action !== undefined && empty++),
      next: optional(row, "next"),
      ...(mayEnd && endIn(table, row)),
      line: row.line,
    };
  }
  if (empty > 0) table.notes.push(`Took ${counted(empty, "empty reward")} as 0.`);
}

/**
 * The policy in a table with the columns `state` and `action`, and for a stochastic one `probability`. With a column
 * `step`, the rows after step 1 are its `schedule`.
 *
 * @example
 * const bytes = new TextEncoder().encode("state,action\nworn,mend\n");
 * (await readPolicy({ name: "policy.csv", bytes })).policy.get("worn").get("mend"); // => 1
 */
export async function readPolicy(source: Source, options: TableOptions = {}) {
  checkKeys("readPolicy", options, TABLE_KEYS);
  const table = await readDecisionTable(source, options, ["state", "action"], "state,action and perhaps probability");
  const { columns, file } = table;
  const policy = new Map<string, Map<string, number>>();
  const schedule: { step: number; state: string; action: string }[] = [];
  for (const row of table.rows()) {
    if (row.cells[columns.action] === "") continue;
    const [state, action] = [table.label(row, "state").normalize(), table.label(row, "action").normalize()];
    const step = columns.step < 0 || columns.probability >= 0 ? 1 : table.number(row, columns.step);
    if (!Number.isInteger(step) || step < 1) {
      const problem = `${quote(row.cells[columns.step])} is not a step.`;
      throw new InputError("bad-number", problem, "Count the steps from 1.", { file, line: row.line });
    }
    if (step > 1) {
      schedule.push({ step, state, action });
      continue;
    }
    if (policy.has(state) && columns.probability < 0) {
      const mend = "Give each state one action, or add a column probability, or step if the policy changes.";
      throw new InputError("bad-label", `The policy names ${quote(state)} twice.`, mend, { file, line: row.line });
    }
    const decision = policy.get(state) ?? new Map<string, number>();
    const share = columns.probability < 0 ? 1 : table.number(row, columns.probability) || 0;
    policy.set(state, decision.set(action, (decision.get(action) ?? 0) + share));
  }
  return { policy, schedule: schedule.length > 0 ? schedule : undefined, notes: table.notes };
}

/**
 * The features in a table with a column `state` and one of numbers for each feature. They are had on entering the
 * state, or with a column `action`, on taking that action there. `labels` lists the states and actions that it names.
 */
export async function readFeatures(source: Source, options: TableOptions = {}) {
  checkKeys("readFeatures", options, TABLE_KEYS);
  const table = await readDecisionTable(
    source,
    options,
    ["state"],
    "state, perhaps action, and a name for each feature",
    ["state", "action"],
  );
  const { columns, names, file, others } = table;
  const rows = new Map<string, Map<string, number>>();
  const labels: LoggedStep[] = [];
  for (const row of table.rows()) {
    const [state, action] = [
      table.label(row, "state").normalize(),
      columns.action < 0 ? null : table.label(row, "action").normalize(),
    ];
    const key = JSON.stringify([state, action]);
    if (rows.has(key))
      throw new InputError("bad-label", `${quote(state)} has two rows.`, "Give it one.", { file, line: row.line });
    rows.set(key, new Map(others.map((column) => [names[column], table.number(row, column) || 0])));
    labels.push({ state, action, line: row.line });
  }
  if (rows.size === 0 || others.length === 0)
    throw new InputError("bad-shape", "The table holds no features.", "Give each a column, and each state a row.", {
      file,
    });
  const features: Features = (state, action, next) =>
    rows.get(JSON.stringify(columns.action < 0 ? [next, null] : [state, action])) ?? {};
  return { features, labels, notes: table.notes };
}
