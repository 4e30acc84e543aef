import { InputError } from "../../core/errors.js";
import { listed, quote } from "../../core/words.js";
import { columnsAre, columnsLike, type Records, readRecords, type TableOptions } from "../records.js";
import type { Source } from "../source.js";
import { labelIn } from "../table/cells.js";
import type { Row } from "../text.js";

/** The names that each column of a decision table goes by, as `simplified` leaves them. */
const NAMES = {
  state: /^(state|s|from|fromstate|currentstate|observation|obs)$/,
  action: /^(action|a|decision|choice)$/,
  next: /^(next|nextstate|to|tostate|newstate|s'|s2|sprime|nextobservation|nextobs)$/,
  probability: /^(probability|prob|p|chance)$/,
  count: /^(count|weight)$/,
  reward: /^(rewards?|r|payoff|profit)$/,
  cost: /^costs?$/,
  episode: /^(episode|episodeid|trajectory|id)$/,
  step: /^(step|t|time|timestep)$/,
  done: /^(done|terminal)$/,
  terminated: /^terminated$/,
};

export type Role = keyof typeof NAMES;

export interface DecisionTable extends Records {
  /** The column of each role, or -1. */
  columns: Record<Role, number>;
  /** The label in a cell, which must not be empty. */
  label(row: Row, role: Role): string;
}

/** A table with a column for each role that is `needed`. `form` shows its header, for the mend. */
export async function readDecisionTable(
  source: Source,
  options: TableOptions,
  needed: Role[],
  form: string,
): Promise<DecisionTable> {
  const { encoding, sheet, decimal } = options;
  const isHeader = (names: string[]) => needed.every((role) => names.some((name) => NAMES[role].test(name)));
  const table = await readRecords(source, { encoding, sheet, decimal }, isHeader);
  const { names, file, headerLine } = table;
  const where = { file, line: headerLine };
  const found = Object.entries(NAMES).map(([role, pattern]) => {
    const like = columnsLike(names, pattern);
    const [column = -1, second] =
      like.length > 1 && names.includes(role) ? like.filter((at) => names[at] === role) : like;
    if (second === undefined) return [role, column];
    const problem = `Both ${quote(names[column])} and ${quote(names[second])} could be the ${role}.`;
    throw new InputError("ambiguous", problem, "Rename one of them.", where);
  });
  const columns = Object.fromEntries(found) as Record<Role, number>;
  const missing = needed.filter((role) => columns[role] < 0);
  if (missing.length > 0) {
    const problem = `The table has no column for ${listed(missing)}. ${headerLine === undefined ? "It has no header." : columnsAre(names)}`;
    throw new InputError("bad-shape", problem, `Head it ${form}.`, where);
  }
  if (columns.reward >= 0 && columns.cost >= 0)
    throw new InputError(
      "ambiguous",
      "The table has both rewards and costs.",
      "Give one column: the reward less the cost.",
      where,
    );
  const label = ({ cells, line }: Row, role: Role) => {
    const cell = cells[columns[role]];
    if (cell !== "") return cell[0] === "'" ? labelIn(cell) : cell;
    throw new InputError("bad-label", `The ${role === "next" ? "next state" : role} is missing.`, "Fill it in.", {
      file,
      line,
      column: names[columns[role]],
    });
  };
  return { ...table, columns, label };
}

/** The reward or the cost in a row. An empty cell is 0, and `onEmpty` hears of it. */
export function earningIn(table: DecisionTable, row: Row, onEmpty: () => void): number {
  const column = Math.max(table.columns.reward, table.columns.cost);
  const amount = column < 0 ? 0 : table.number(row, column);
  if (!Number.isNaN(amount)) return amount;
  onEmpty();
  return 0;
}
