// The layouts in which people keep a matrix for each period. Each is cut into tables that the reader of one chain takes.
import { exactAmount } from "../../chain/amount.js";
import { placed } from "../../chain/draft.js";
import { folded } from "../../chain/names.js";
import { InputError } from "../../core/errors.js";
import { quote } from "../../core/words.js";
import { formatFraction, ONE, subtract } from "../../exact/fraction.js";
import type { FileOptions } from "../reading.js";
import { columnsAre } from "../records.js";
import {
  HEAD_ROWS,
  headOf,
  isComment,
  isDash,
  isNumeric,
  isText,
  isTotal,
  PERIOD_NAME,
  ragged,
  simplified,
  skipped,
  type Table,
  usedWidth,
} from "../table/cells.js";
import { findEdgeHeader } from "../table/edge-columns.js";
import { numberSpeller } from "../table/numbers.js";
import type { Row } from "../text.js";

export interface PeriodTable {
  period: string;
  table: Table;
  /** From a column called steps or length. */
  length?: number;
}

export interface Cut {
  tables: PeriodTable[];
  notes: string[];
}

export interface CutOptions extends Pick<FileOptions, "decimal"> {
  period?: string;
  /** The file is known to hold a schedule, so a layout that could also be one chain is taken for one. */
  isMeant: boolean;
}

/** The labels of a matrix's rows are sought in its first so many columns. */
const LABELS_WITHIN = 20;

/** A transition, as a column's name or a row's. */
export const ARROW = /^(.*?)(?<!\s)\s*(?:->|=>|→|>|\sto\s|_to_)\s*(.+)$/;

/** A table with a column of periods, beside edges, beside the rows of a matrix, or beside a column for each move. */
export function cutByColumn(table: Table, options: CutOptions): Cut | undefined {
  const head = headOf(table).filter((row) => !isComment(row));
  const isPeriod = (name: string) =>
    options.period === undefined ? PERIOD_NAME.test(simplified(name)) : simplified(name) === simplified(options.period);
  const isMove = (name: string) => Boolean(ARROW.exec(name)?.[1]);
  const edges = findEdgeHeader(head, table.separator);
  const header = (edges ? [edges.row] : head).find(
    ({ cells }) =>
      usedWidth(cells) > 1 && (cells.some(isPeriod) || (options.isMeant && cells.filter(Boolean).every(isMove))),
  );
  if (!header) {
    const widest = head.reduce<string[]>((most, { cells }) => (usedWidth(cells) > usedWidth(most) ? cells : most), []);
    if (options.period === undefined) return undefined;
    throw new InputError(
      "bad-option",
      `\`period\` names ${quote(options.period)}, which is not a column.`,
      columnsAre(widest),
    );
  }
  const names = header.cells;
  const [period, length] = [names.findIndex(isPeriod), names.findIndex((name) => /^(steps|length)$/i.test(name))];
  const isRecord = ({ cells, line }: Row) =>
    line > header.line &&
    cells.join() !== names.join() &&
    !isTotal(cells[0]) &&
    !cells.every((cell) => cell === "" || isDash(cell)) &&
    (usedWidth(cells) > 1 || !isText(cells[0]));
  const sample = head.filter(isRecord);
  const others = [...names.keys()].filter((at) => at !== period && at !== length);
  const label = edges
    ? undefined
    : others.slice(0, LABELS_WITHIN).find((at) =>
        holdsLabels(
          at,
          others.filter((other) => other !== at).map((other) => names[other]),
          sample,
        ),
      );
  const isWide = !edges && label === undefined && names.some(isMove) && !sample.some(({ cells }) => cells.some(isMove));
  // The labels of a matrix's rows come first, and a short row stays short.
  const kept = label === undefined ? others : [label, ...others.filter((at) => at !== label)];
  const rest = (row: Row) => ({
    ...row,
    cells: [...kept.flatMap((at) => row.cells[at] ?? []), ...row.cells.slice(names.length)],
  });
  // Counts beside a year are also one chain's counts, as any other column of edges is passed over.
  if (edges ? !options.isMeant && !names.some((name) => /^prob/i.test(name)) : !isWide && label === undefined)
    return undefined;

  const rows = [...table.rows()].filter((row) => !isComment(row) && isRecord(row));
  if (rows.length === 0) throw new InputError("bad-shape", "The table has a header and no rows.", "Add them.");
  const groups = new Map<string, Row[]>();
  let current = "";
  for (const row of rows) {
    if (!kept.some((at) => at < row.cells.length)) throw ragged(row, names.length);
    // A merged cell names the first of its rows alone.
    current = (period < 0 ? String(groups.size + 1) : row.cells[period]?.normalize("NFC")) || (isWide ? "" : current);
    if (!current) throw new InputError("bad-label", "The row has no period.", "Name it.", { line: row.line });
    if (isWide && groups.has(current))
      throw new InputError("bad-label", `The period ${quote(current)} has two rows.`, "Give each one.", {
        line: row.line,
      });
    if (!groups.get(current)?.push(row)) groups.set(current, [row]);
  }
  const isOneChain = edges
    ? !repeatsAnEdge(groups, edges)
    : label !== undefined && new Set(rows.map(({ cells }) => cells[label])).size === rows.length;
  if (isOneChain && !options.isMeant) return undefined;
  const spell = numberSpeller(() => rows.flatMap((row) => rest(row).cells), table.separator, options.decimal);
  const tables = [...groups].map(([name, own]) => {
    const lines = isWide ? edgesOfMoves(rest(header), rest(own[0]), spell) : [header, ...own].map(rest);
    const steps = new Set(own.map(({ cells }) => cells[length]).filter(Boolean));
    if (steps.size > 1)
      throw new InputError("bad-number", `The period ${quote(name)} has two lengths.`, "Give it one.", {
        line: own[0].line,
      });
    return {
      period: name,
      table: { ...table, notes: [], expected: undefined, rows: () => lines },
      length: length < 0 ? undefined : Number([...steps][0]),
    };
  });
  return { tables, notes: [...(table.notes ?? []), ...skipped(head.filter(({ line }) => line < header.line))] };
}

/** Matrices one under another, each with its header, and named by the title above it or by its corner. */
export function cutIntoBlocks(table: Table): Cut | undefined {
  const rows = [...table.rows()];
  const keyOf = ({ cells }: Row) => cells.slice(1, usedWidth(cells)).join();
  const isHeader = ({ cells }: Row, at: number) => {
    const labels = cells.slice(1, usedWidth(cells));
    const isNamed =
      labels.length > 1 && new Set(labels).size === labels.length && labels.includes(rows[at + 1]?.cells[0]);
    return (
      isNamed && labels.every(Boolean) && !labels.includes(cells[0]) && (labels.some(isText) || !isNumeric(cells[0]))
    );
  };
  const header = rows.slice(0, HEAD_ROWS).find(isHeader);
  const starts = header
    ? [...rows.keys()].filter((at) => keyOf(rows[at]) === keyOf(header) && isHeader(rows[at], at))
    : [];
  if (starts.length < 2) return undefined;
  const titleOf = (start: number) =>
    rows[start - 1] &&
    usedWidth(rows[start - 1].cells) < usedWidth(rows[start].cells) &&
    !rows[start].cells.includes(rows[start - 1].cells[0], 1)
      ? rows[start - 1]
      : undefined;
  const titles = starts.map(
    (start) =>
      titleOf(start)
        ?.cells.join(" ")
        .replace(/^[#%]+|:\s*$/g, "")
        .trim() ?? "",
  );
  const corners = starts.map((start) => rows[start].cells[0]);
  const names = [titles, corners].find((each) => each.every(Boolean) && new Set(each).size === each.length);
  const tables = starts.map((start, at) => {
    const next = starts[at + 1];
    const own = rows.slice(start, next === undefined ? undefined : next - Number(Boolean(titleOf(next))));
    return {
      period: names?.[at] ?? String(at + 1),
      table: { ...table, notes: [], expected: undefined, rows: () => own },
    };
  });
  return { tables, notes: table.notes ?? [] };
}

/** Whether most cells of this column name other columns, as the labels of a matrix's rows do. */
function holdsLabels(column: number, names: string[], sample: Row[]): boolean {
  const keys = new Set(names.filter(Boolean).map(folded));
  const found = sample.map(({ cells }) => folded(cells[column] ?? "")).filter((label) => keys.has(label));
  return 2 * found.length > sample.length && new Set(found).size > 1;
}

function repeatsAnEdge(groups: Map<string, Row[]>, { from, to }: { from: number; to: number }): boolean {
  const sets = [...groups.values()].map(
    (rows) => new Set(rows.map(({ cells }) => JSON.stringify([cells[from], cells[to]]))),
  );
  return new Set(sets.flatMap((set) => [...set])).size < sets.reduce((sum, set) => sum + set.size, 0);
}

/** One period's moves as edges. What is left of each state's chance stays in it. */
function edgesOfMoves(header: Row, row: Row, spell: (cell: string) => string): Row[] {
  const { cells, line } = row;
  if (cells.length < usedWidth(header.cells) || usedWidth(cells) > header.cells.length)
    throw ragged(row, header.cells.length);
  const [left, edges, stated] = [new Map<string, typeof ONE>(), [] as string[][], new Set<string>()];
  for (const [at, name] of header.cells.entries()) {
    const [, from, to] = ARROW.exec(name) ?? [];
    try {
      if (!from && isNumeric(cells[at] ?? ""))
        throw new InputError("bad-label", "The column is not a move.", "Name it as in well->sick, or remove it.");
      if (!from) continue;
      if (cells[at] === "")
        throw new InputError("bad-number", "The cell is empty.", "Write 0 if the move cannot happen.");
      const cell = isDash(cells[at]) ? "0" : spell(cells[at]);
      if (!isNumeric(cell))
        throw new InputError(
          "bad-number",
          `${quote(cell)} is not a number.`,
          "Write a number such as 0.25, 1/4 or 25%.",
        );
      const rest = subtract(left.get(from) ?? ONE, exactAmount(cell));
      left.set(from, rest).set(to, left.get(to) ?? ONE);
      if (from === to) stated.add(from);
      edges.push([from, to, cell]);
    } catch (error) {
      throw placed(error, { line, column: name });
    }
  }
  // A state whose moves sum to more than 1 is left for the check of its row to judge.
  for (const [state, rest] of left)
    if (!stated.has(state) && rest.n > 0n) edges.push([state, state, formatFraction(rest)]);
  return [{ ...header, cells: ["from", "to", "probability"] }, ...edges.map((edge) => ({ ...row, cells: edge }))];
}
