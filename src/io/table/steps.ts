import { widened } from "../../chain/entry-list.js";
import { InputError } from "../../core/errors.js";
import type { SeenNumbers } from "../../core/observations.js";
import type { Records } from "../records.js";
import type { Row } from "../text.js";
import { isNumeric, isTotal, labelIn } from "./cells.js";

export interface StepColumns {
  observed: number[];
  id?: number;
  index?: number;
}

/** A table's rows as the steps of sequences, each in the order of the file. `read` turns a cell into a number. */
export function sequencesOf(
  table: Records,
  { observed, id, index }: StepColumns,
  read: (row: Row, column: number) => number,
): Omit<SeenNumbers, "kind" | "width"> {
  const width = observed.length;
  let lines = new Int32Array(Math.ceil(1.1 * (table.expected ?? 0)) + 64);
  let owners = new Int32Array(id === undefined ? 0 : lines.length);
  let values = new Float64Array(lines.length * width);
  const ids = new Map<string, number>();
  const stamps: string[] = [];
  let steps = 0;
  for (const row of observed.length === table.names.length ? withEmptyRows(table) : withoutTotal(table, observed)) {
    if (steps === lines.length)
      [lines, owners, values] = [
        widened(lines, 2 * steps),
        widened(owners, 2 * owners.length),
        widened(values, 2 * values.length),
      ];
    for (let at = 0; at < width; at++) values[steps * width + at] = read(row, observed[at]);
    if (index !== undefined) stamps.push(row.cells[index]);
    if (id !== undefined) {
      const name = row.cells[id];
      if (name === "") throw missingId(row, table.names[id]);
      owners[steps] = ids.get(name) ?? ids.set(name, ids.size).size - 1;
    }
    lines[steps++] = row.line;
  }
  if (steps === 0) throw new InputError("bad-file", "The table has a header and no rows.", "Give a row for each step.");
  const { ends, order } = id === undefined ? { ends: Int32Array.of(steps) } : grouping(owners, steps, ids.size);
  const gathered = (_: number, at: number) =>
    values[(order as Int32Array)[Math.floor(at / width)] * width + (at % width)];
  return {
    values: order ? values.subarray(0, steps * width).map(gathered) : values.subarray(0, steps * width),
    ends,
    columns: table.headerLine === undefined ? undefined : observed.map((column) => table.names[column]),
    lines: order?.map((step) => lines[step]) ?? lines.subarray(0, steps),
    ...(id !== undefined && { id: table.names[id], ids: Array.from(ids.keys(), labelIn) }),
    ...(index !== undefined && {
      index: { name: table.names[index], values: order ? Array.from(order, (step) => stamps[step]) : stamps },
    }),
  };
}

/** Where every column is observed, an empty row between others is a step at which nothing was seen. */
export function* withEmptyRows(table: Records): Generator<Row> {
  const { blanks, names } = table;
  const isSpaced = isDoubleSpaced(table);
  if (isSpaced) table.notes.push("Passed over the blank line that follows every line.");
  const cells = names.map(() => "");
  let before = Infinity;
  for (const row of table.rows()) {
    for (let line = before + 1; line < row.line && !isSpaced; line++) {
      // Among several columns, a line without even separators is only spacing.
      if (!blanks || (blanks.get(line) ?? -1) >= (names.length > 1 ? 2 : 0)) yield { cells, line, marked: false };
    }
    before = row.line;
    yield row;
  }
}

/** A last row that starts with "Total" and holds numbers is no step. */
function* withoutTotal(table: Records, observed: number[]): Generator<Row> {
  let held: Row | undefined;
  for (const row of table.rows()) {
    if (held) yield held;
    held = row;
  }
  if (!held) return;
  const isSum = isTotal(held.cells[0]) && !observed.includes(0) && observed.every((at) => isNumeric(held.cells[at]));
  if (isSum) table.notes.push(`Passed over the total in line ${held.line}.`);
  else yield held;
}

/** As when a program has doubled the line ends. */
function isDoubleSpaced(table: Records): boolean {
  let [line, count] = [table.headerLine ?? Number.NaN, 0];
  for (const row of table.rows()) {
    if (row.line !== line + 2) return false;
    [line, count] = [row.line, count + 1];
  }
  return count > 2 && table.blanks !== undefined;
}

/** `order` lists the rows sequence by sequence, unless they stand so already. */
function grouping(owners: Int32Array, steps: number, count: number): { ends: Int32Array; order?: Int32Array } {
  const ends = new Int32Array(count);
  let isGrouped = true;
  for (let step = 0; step < steps; step++) {
    ends[owners[step]]++;
    if (owners[step] < owners[step - 1]) isGrouped = false;
  }
  for (let owner = 1; owner < count; owner++) ends[owner] += ends[owner - 1];
  if (isGrouped) return { ends };
  const [order, next] = [new Int32Array(steps), ends.slice()];
  for (let step = steps - 1; step >= 0; step--) order[--next[owners[step]]] = step;
  return { ends, order };
}

function missingId({ line }: Row, column: string): InputError {
  return new InputError("bad-label", "This row has no id.", "Give each row the id of its sequence.", { line, column });
}
