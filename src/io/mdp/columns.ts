import { InputError } from "../../core/errors.js";
import { listed, quote } from "../../core/words.js";
import { columnsAre, columnsLike, type Records, readRecords, type TableOptions } from "../records.js";
import type { Source } from "../source.js";
import { labelIn } from "../table/cells.js";
import type { Row } from "../text.js";

/** The names that each column of a decision table goes by, as `simplified` leaves them. */
const NAMES = {
  state: /^(state|s|from|fromstate|currentstate|observation|obs)$/,
  action: /^(action|a|decision|choice|policy)$/,
  next: /^(next|nextstate|to|tostate|newstate|s'|s2|sprime|nextobservation|nextobs)$/,
  probability: /^((transition)?prob(ability|abilities)?|p|chance)$/,
  count: /^(counts?|weight)$/,
  reward: /^(rewards?|r|payoff|profit|revenue|income|utility)$/,
  cost: /^costs?$/,
  episode: /^(episode|episodeid|trajectory|id)$/,
  step: /^(step|t|time|timestep)$/,
  done: /^(done|terminal)$/,
  terminated: /^terminated$/,
  truncated: /^truncated$/,
};

/** A unit after a name, as in `Cost ($)`. */
const UNIT = /(?<!^)[([][^()[\]]*[)\]]$/;
/** The row numbers that pandas and R write. */
const INDEX = /^(|index|[uU]nnamed: ?0|X|\.\.\.1)$/;

export type Role = keyof typeof NAMES;

export interface DecisionTable extends Records {
  /** The column of each role, or -1. */
  columns: Record<Role, number>;
  /** The columns that have no role, row numbers aside. */
  others: number[];
  /** States whose reaching is asked about. A step into one is kept as it is, even if it is marked as done. */
  targets?: readonly string[];
  /** The label in a cell, which must not be empty. */
  label(row: Row, role: Role): string;
}

/** A table with a column for each role that is `needed`. `form` shows its header, for the mend. Only `roles` are sought. */
export async function readDecisionTable(
  source: Source,
  options: TableOptions,
  needed: Role[],
  form: string,
  roles = Object.keys(NAMES) as Role[],
): Promise<DecisionTable> {
  const { encoding, sheet, decimal } = options;
  const isHeader = (names: string[]) =>
    needed.every((role) => names.some((name) => NAMES[role].test(name.replace(UNIT, ""))));
  const table = await readRecords(source, { encoding, sheet, decimal }, isHeader);
  const { names, file, headerLine } = table;
  const where = { file, line: headerLine };
  const bare = names.map((name) => name.replace(UNIT, ""));
  const found = Object.entries(NAMES).map(([role, pattern]) => {
    const like = roles.includes(role as Role) ? columnsLike(bare, pattern) : [];
    const [column = -1, second] =
      like.length > 1 && names.includes(role) ? like.filter((at) => names[at] === role) : like;
    if (second === undefined) return [role, column];
    const problem = `Both ${quote(names[column])} and ${quote(names[second])} could be the ${role}.`;
    throw new InputError("ambiguous", problem, "Rename one of them.", where);
  });
  const columns = Object.fromEntries(found) as Record<Role, number>;
  if (columns.step < 0 && roles.includes("step"))
    [columns.step = -1] = columnsLike(bare, /^(date|datetime|timestamp)$/);
  const missing = needed.filter((role) => columns[role] < 0);
  if (missing.length > 0) {
    const problem = `The table has no column for ${listed(missing)}. ${headerLine === undefined ? "It has no header." : columnsAre(names)}`;
    throw new InputError("bad-shape", problem, `Head it ${form}.`, where);
  }
  if (columns.reward >= 0 && columns.cost >= 0)
    throw new InputError(
      "ambiguous",
      `The table has both rewards and costs, in ${quote(names[columns.reward])} and ${quote(names[columns.cost])}.`,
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
  const used = new Set(Object.values(columns));
  const others = [...names.keys()].filter((at) => !used.has(at) && !(at === 0 && INDEX.test(names[at])));
  return { ...table, columns, others, label };
}

/** Whether nothing can be earned after a row, and whether it was merely cut short. `undefined` where the table does not say. */
export function endIn(table: DecisionTable, row: Row): { done?: boolean; truncated?: boolean } {
  const { columns } = table;
  const truth = (column: number) => (column < 0 ? undefined : truthIn(table, row, column));
  if (table.targets?.includes(row.cells[columns.next])) return { done: false };
  const truncated = truth(columns.truncated);
  // Beside `truncated`, a column `done` marks both kinds of stop.
  return { done: truth(columns.terminated) ?? (truncated ? false : truth(columns.done)), truncated };
}

function truthIn({ file, names }: DecisionTable, { cells, line }: Row, column: number): boolean {
  if (/^(1([.,]0*)?|true|t|yes|y)$/i.test(cells[column])) return true;
  if (/^(0([.,]0*)?|false|f|no|n|)$/i.test(cells[column])) return false;
  throw new InputError("bad-number", `${quote(cells[column])} is neither true nor false.`, "Write 1 or 0.", {
    file,
    line,
    column: names[column],
  });
}

/** The reward or the cost in a row. An empty cell is 0, and `onEmpty` hears of it. */
export function earningIn(table: DecisionTable, row: Row, onEmpty: () => void): number {
  const column = Math.max(table.columns.reward, table.columns.cost);
  const amount = column < 0 ? 0 : table.number(row, column);
  if (!Number.isNaN(amount)) return amount;
  onEmpty();
  return 0;
}
