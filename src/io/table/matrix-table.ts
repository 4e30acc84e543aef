import { type Draft, placed, requireSize, requireSquare } from "../../chain/draft.js";
import { EntryList } from "../../chain/entry-list.js";
import { folded, labelled, mergeTwins, repeatedLabel } from "../../chain/names.js";
import { InputError } from "../../core/errors.js";
import { listed, nearest, quote } from "../../core/words.js";
import type { Scalar } from "../../linalg/arithmetic.js";
import type { Reading } from "../reading.js";
import type { Row } from "../text.js";
import {
  isComment,
  isDash,
  isDecoration,
  isNumeric,
  isText,
  labelIn,
  PERIOD_NAME,
  ragged,
  simplified,
  skipped,
  type Table,
  usedWidth,
} from "./cells.js";
import { areCounters, type Frame } from "./matrix-frame.js";
import { numberSpeller } from "./numbers.js";
import { type Heading, withoutTotals } from "./totals.js";

/** The numbers of a table, by their places in it. A label is empty where there is none. */
interface Body<N extends Scalar> {
  entries: EntryList<N>;
  rows: Heading[];
  columns: Heading[];
  notes: string[];
}

export function readMatrixTable<N extends Scalar>(table: Table, frame: Frame, reading: Reading<N>): Draft<N> {
  const body = readBody(table, frame, reading);
  const { entries, notes } = body;
  const all = frame.header ? body : { ...body, ...trimmed(body, frame) };
  const { rows, columns } = withoutTotals(entries, all.rows, all.columns, notes);
  if (!frame.isMatched) {
    refuseEmptyLabels(rows, columns, frame);
    nameByPlace(rows, columns, notes);
  }
  checkHeadings(columns, "columns");
  checkHeadings(
    rows,
    "rows",
    frame.header?.some((name) => PERIOD_NAME.test(simplified(name))),
  );

  const labels = [...new Set([...rows, ...columns].map(({ label }) => label))];
  const { names, places, notes: merges } = mergeTwins(labels, reading.twins);
  const stateOf = new Map(labels.map((label, at) => [label, places[at]]));
  const renumbering = (kept: Heading[], read: Heading[]) => {
    const states = new Int32Array((read.at(-1)?.at ?? 0) + 1).fill(-1);
    for (const { at, label } of kept) states[at] = stateOf.get(label) as number;
    return states;
  };
  const [newRow, newColumn] = [renumbering(rows, body.rows), renumbering(columns, body.columns)];
  const across = new Set(newColumn);
  const stray = rows.find(({ at }) => !across.has(newRow[at]));
  if (stray) throw noColumn(stray, rows, columns);
  entries.renumber(newRow, newColumn);
  const layout = rows.length < names.length ? "rows" : "matrix";
  return { states: labelled(names), ...entries.finish(names.length), layout, notes: [...notes, ...merges] };
}

function readBody<N extends Scalar>(table: Table, frame: Frame, reading: Reading<N>): Body<N> {
  const { header, labels, sample } = frame;
  const label = (cell?: string) => (cell ? labelIn(cell) : "");
  const least = usedWidth(header ?? sample[0].cells);
  const width = (header ?? sample[0].cells).length;
  const down = new Set(sample.map(({ cells }) => label(cells[labels])));
  const isRemarks = ({ at, label }: Heading) =>
    frame.isMatched &&
    !down.has(label) &&
    sample.some(({ cells }) => isText(cells[at])) &&
    !sample.some(({ cells }) => isNumeric(cells[at] ?? ""));
  const beside = Array.from({ length: width }, (_, at) => ({ at, label: label(header?.[at]), line: frame.after }));
  const columns = beside.filter((column) => column.at !== labels && !isRemarks(column));
  const across = new Set(columns.map(({ label }) => folded(label)));
  const namesState = ({ cells }: Row) => Boolean(cells[labels]) && across.has(folded(label(cells[labels])));
  const isTitle = (row: Row) => !columns.some(({ at }) => isNumeric(row.cells[at] ?? "")) && !namesState(row);

  function* bodyRows() {
    for (const row of table.rows()) {
      if (row.line > frame.after && (namesState(row) || !(isComment(row) || isDecoration(row)))) yield row;
    }
  }
  function* numbers() {
    for (const { cells } of bodyRows()) for (const { at } of columns) yield cells[at] ?? "";
  }
  const spell = numberSpeller(numbers, table.separator, reading.decimal);
  const entries = new EntryList(reading.field);
  const rows: Heading[] = [];
  const titles = [...frame.titles];
  for (const row of bodyRows()) {
    const { cells, line } = row;
    if (isTitle(row) && (frame.isMatched || row.marked || usedWidth(cells) < Math.max(least, 2))) {
      titles.push(row);
      continue;
    }
    if (cells.length < least || usedWidth(cells) > width) throw ragged(row, cells.length < least ? least : width);
    const heading = { at: rows.length, label: label(cells[labels]), line };
    requireSize(rows.push(heading));
    for (const column of columns) {
      const cell = cells[column.at];
      if (!cell || cell === "0" || isDash(cell)) continue;
      try {
        entries.add(heading.at, column.at, spell(cell));
      } catch (error) {
        throw placed(error, {
          line,
          ...(heading.label && { row: heading.label }),
          column: column.label || column.at + 1,
        });
      }
    }
  }
  const isUsed = new Uint8Array(width);
  for (let at = 0; at < entries.count; at++) isUsed[entries.columns[at]] = 1;
  const kept = columns.filter(({ at, label }) => !header || label || isUsed[at]);
  const remarks = beside.filter((column) => column.at !== labels && isRemarks(column)).map(({ label }) => quote(label));
  const notes = remarks.length > 0 ? [`Passed over the text in column ${listed(remarks)}.`] : [];
  return { entries, rows, columns: kept, notes: [...skipped(titles), ...notes] };
}

/** Without a header, empty columns around the matrix are no part of it, but one inside it is a column of zeros. */
function trimmed({ entries, rows, columns, notes }: Body<Scalar>, { sample }: Frame) {
  let [first, last] = [Infinity, 0];
  const widen = (at: number) => {
    first = Math.min(first, at);
    last = Math.max(last, at);
  };
  for (let at = 0; at < entries.count; at++) widen(entries.columns[at]);
  for (const { cells } of sample) for (const { at } of columns) if (cells[at]) widen(at);
  const used = columns.filter(({ at }) => at >= first && at <= last);
  const top = sample[0].cells.filter(Boolean);
  if (rows.length === used.length + 1 && used.length > 1 && top.length === used.length && areCounters(top)) {
    notes.push(`Read line ${rows[0].line} as the labels of the columns.`);
    return { rows: rows.slice(1), columns: used.map((column, at) => ({ ...column, label: top[at] })) };
  }
  const start = Math.max(0, columns.findIndex(({ at }) => at === last) + 1 - rows.length);
  return { rows, columns: used.length >= rows.length ? used : columns.slice(start, start + rows.length) };
}

function refuseEmptyLabels(rows: Heading[], [first, ...others]: Heading[], { sample }: Frame): void {
  if (!first?.label || others.length !== rows.length || sample.some(({ cells }) => cells[first.at])) return;
  const problem = `The column ${quote(first.label)} is empty, so the rows have no labels.`;
  throw new InputError("bad-label", problem, "Name each row's state there, or remove the column.", {
    line: rows[0].line,
  });
}

/** Where one side has no labels, or only counts its places, the other side names both. */
function nameByPlace(rows: Heading[], columns: Heading[], notes: string[]): void {
  const [down, across] = [rows, columns].map((headings) => headings.map(({ label }) => label));
  const [isBareDown, isBareAcross] = [down, across].map((labels) => !labels.some(Boolean));
  if (!isBareDown && !isBareAcross && !areCounters(down) && !areCounters(across)) return;
  const hint = columns.length <= 3 ? " If these are edges, add the header from,to." : "";
  requireSquare(rows.length, columns.length, hint);
  const names = isBareAcross || (!isBareDown && !areCounters(down)) ? down : across;
  if (!isBareDown && !isBareAcross) notes.push("Matched rows and columns by their order, since their labels differ.");
  for (let at = 0; at < rows.length; at++) {
    rows[at].label = columns[at].label = isBareDown && isBareAcross ? String(at) : names[at];
  }
}

function checkHeadings(headings: Heading[], what: "rows" | "columns", hasPeriods = false): void {
  const seen = new Set<string>();
  for (const { at, label, line } of headings) {
    const where = what === "rows" ? { line } : { line, column: at + 1 };
    if (label === "") throw new InputError("bad-label", `One of the ${what} has no label.`, "Name its state.", where);
    if (seen.has(label) && hasPeriods) {
      const problem = `Two rows are called ${quote(label)}, so the file may hold a matrix for each period.`;
      const mend = "Keep one period, or make one chain of them with the command flatten.";
      throw new InputError("bad-label", problem, mend, where);
    }
    if (seen.has(label)) throw repeatedLabel(label, what).at(where);
    seen.add(label);
  }
}

function noColumn({ label, line }: Heading, rows: Heading[], columns: Heading[]): InputError {
  const down = new Set(rows.map((row) => row.label));
  const spare = columns.map((column) => column.label).filter((name) => !down.has(name));
  const near = nearest(label, spare);
  const others = spare.length > 0 ? `The columns without a row are ${listed(spare.map(quote))}. ` : "";
  const mend = near ? `Did you mean ${quote(near)}?` : `${others}Give each state a row and a column of one name.`;
  return new InputError("bad-label", `The row ${quote(label)} has no column.`, mend, { line });
}
