import { placed } from "../../chain/draft.js";
import { widened } from "../../chain/entry-list.js";
import { InputError, type Place } from "../../core/errors.js";
import { Coder } from "../../estimate/coder.js";
import { type RawEvents, wantsBands } from "../../estimate/events.js";
import type { Coded } from "../../estimate/log.js";
import { weightOf } from "../../estimate/observations.js";
import { missingSpellings } from "../../estimate/states.js";
import { namedColumn, type Records } from "../records.js";
import { isTotal, joined, labelIn, skipped, usedWidth } from "../table/cells.js";
import { withEmptyRows } from "../table/steps.js";
import type { Row } from "../text.js";
import { refuseMissingIds } from "./doubts.js";
import { HAS_ARROW, type Layout } from "./layout.js";
import type { LogOptions } from "./options.js";
import { splitter } from "./paths.js";
import type { LogTable } from "./table.js";
import { areNumbers, splitClock } from "./times.js";

/** What joins the cells of an id that is in several columns. */
export const ID_JOINT = " / ";

/** A column of numbers that grows. */
class Numbers {
  length = 0;
  private values = new Float64Array(64);

  add(value: number): void {
    if (this.length === this.values.length) this.values = widened(this.values, 2 * this.length);
    this.values[this.length++] = value;
  }

  finish(): Float64Array {
    return this.values.subarray(0, this.length);
  }
}

export interface Collected {
  /** Where the times are dates, `times` holds only the seconds past the hour. */
  events: RawEvents;
  /** The hour of each event, if its time is not a number, and the first cell with each hour. */
  hours?: Coded & { examples: [cell: string, where: Place][] };
  /** For each row. */
  numbers: Record<string, Float64Array>;
  texts: Record<string, Coded>;
}

/** The events in tables of one layout, column by column. */
export function collectEvents(tables: LogTable[], options: LogOptions): Collected {
  const [{ layout: first }] = tables;
  const missing = missingSpellings(options);
  const present = (cell: string) => (missing.size > 0 && missing.has(cell) ? "" : cell);
  const { blank } = options;
  const filled = (cell: string) => (blank === undefined || present(cell.trim()) ? cell : blank);
  const isBanded = wantsBands(options);
  const labels = () => new Coder((cell) => (cell.trim() === "" ? "" : labelIn(cell)));
  const [states, segments, ids, hours] = [labels(), labels(), new Coder(), new Coder((hour) => hour)];
  const [amounts, times, weights, lines, rows] = Array.from({ length: 5 }, () => new Numbers());
  const asked = (columns: LogOptions["numbers"] = {}) =>
    Object.entries(columns).filter(([, name]) => name !== undefined);
  const numbers = asked(options.numbers).map(([key, name]) => ({ key, name, column: new Numbers() }));
  const texts = asked(options.texts).map(([key, name]) => ({ key, name, column: labels() }));
  const examples: [string, Place][] = [];
  const timeCells = tables.flatMap(({ layout, head }) =>
    layout.kind === "wide"
      ? layout.periods.times
      : layout.kind === "long"
        ? head.sample.map((cells) => joined(cells, layout.time, " "))
        : [],
  );
  const isTimed = first.kind === "wide" || (first.kind === "long" && first.time.length > 0);
  const isNumbered = areNumbers(timeCells.map(present));
  const fileEnds: number[] = [];

  for (const { records, head, layout } of tables) {
    const { file } = records;
    const numberIn = (row: Row, column: number) =>
      present(row.cells[column]) ? records.number(row, column) : Number.NaN;
    const [numberColumns, textColumns] = [numbers, texts].map((list) =>
      list.map(({ key, name }) => namedColumn(records, name as string, key)),
    );
    const addHour = (cell: string, line: number | undefined) => {
      const { hour, seconds } = splitClock(cell);
      hours.add(hour);
      times.add(seconds);
      if (hours.names.length > examples.length) examples.push([cell, { file, line }]);
    };
    const addState = (row: Row, column: number) =>
      isBanded ? amounts.add(numberIn(row, column)) : states.add(filled(row.cells[column]));
    const split =
      layout.kind === "paths"
        ? splitter(
            head.sample.map((cells) => cells[layout.path]),
            options,
          )
        : undefined;
    const addEvents = (row: Row): number => {
      if (layout.kind === "long") {
        addState(row, layout.state);
        if (isTimed && isNumbered && layout.time.length === 1) times.add(numberIn(row, layout.time[0]));
        else if (isTimed) addHour(present(joined(row.cells, layout.time, " ")), row.line);
        return 1;
      }
      if (layout.kind === "wide") {
        for (const [at, column] of layout.periods.columns.entries()) {
          addState(row, column);
          if (isNumbered) times.add(Number(layout.periods.times[at].replace(",", ".")));
          else addHour(layout.periods.times[at], records.headerLine);
        }
        return layout.periods.columns.length;
      }
      const cells = split?.(row.cells[layout.path]) ?? [];
      const single = { ...row, cells: [...row.cells] };
      for (single.cells[layout.path] of cells) addState(single, layout.path);
      return cells.length;
    };
    for (const row of rowsOf(records.names.length === 1 ? withoutFooter(records) : records, layout)) {
      try {
        const { cells } = row;
        const count = addEvents(row);
        const id =
          layout.id.length > 0
            ? present(joined(cells, layout.id, ID_JOINT))
            : layout.kind !== "long" && String(lines.length + 1);
        const weight = layout.weight === undefined ? undefined : weightOf(numberIn(row, layout.weight));
        if (id !== false) ids.add(id, count);
        if (layout.by !== undefined) segments.add(cells[layout.by], count);
        for (let event = 0; event < count; event++) {
          if (weight !== undefined) weights.add(weight);
          if (layout.kind !== "long") rows.add(lines.length);
        }
        for (let at = 0; at < numbers.length; at++) numbers[at].column.add(numberIn(row, numberColumns[at]));
        for (let at = 0; at < texts.length; at++) texts[at].column.add(cells[textColumns[at]]);
        lines.add(row.line);
      } catch (error) {
        throw placed(error, { file, line: row.line });
      }
    }
    fileEnds.push(lines.length);
  }

  if (lines.length === 0)
    throw new InputError("bad-file", "The table has a header and no rows.", "Add a row for each event.");
  if (first.kind === "long") refuseMissingIds(ids.names, options);
  const rowOf = first.kind === "long" ? undefined : new Int32Array(rows.finish());
  const fileOf = (row: number) => fileEnds.findIndex((end) => row < end);
  const areFilesApart = first.kind === "long" && !isTimed && ids.length === 0 && tables.length > 1;
  const events: RawEvents = {
    states: isBanded ? amounts.finish() : states.finish(),
    ids: ids.length > 0 ? ids.finish() : undefined,
    times: isTimed ? times.finish() : undefined,
    weights: weights.length > 0 ? weights.finish() : undefined,
    segments: segments.length > 0 ? segments.finish() : undefined,
    rows: rowOf,
    visits: areFilesApart ? new Int32Array(lines.length).map((_, row) => fileOf(row)) : isTimed ? undefined : rowOf,
    placeOf(event) {
      const row = rowOf?.[event] ?? event;
      return { file: tables[fileOf(row)].records.file, line: lines.finish()[row] };
    },
  };
  return {
    events,
    hours: hours.length > 0 ? { ...hours.finish(), examples } : undefined,
    numbers: Object.fromEntries(numbers.map(({ key, column }) => [key, column.finish()])),
    texts: Object.fromEntries(texts.map(({ key, column }) => [key, column.finish()])),
  };
}

const FOOTER =
  /^((data )?sources?|notes?|exported|generated|downloaded|copyright|©|来源|资料来源|注)\s?([:：]\s?\S|\s(on|at|by|from)\s|\s?\d{4})/i;

/** Remarks below a single column, or below paths, would pass for states. */
function withoutFooter(records: Records): Records {
  function* rows(): Generator<Row> {
    const held: Row[] = [];
    for (const row of records.rows()) {
      if (usedWidth(row.cells) === 1 && FOOTER.test(row.cells[0]) && !HAS_ARROW.test(row.cells[0])) held.push(row);
      else {
        if (held.length > 0) yield* held.splice(0);
        yield row;
      }
    }
    records.notes.push(...skipped(held));
  }
  return { ...records, rows };
}

/** In a single column, a blank line is a missing state. Elsewhere, a last row may only add them up. */
function* rowsOf(records: Records, layout: Layout): Generator<Row> {
  if (layout.kind === "long" && records.names.length === 1) return yield* withEmptyRows(records);
  const holdsStates =
    layout.kind === "long"
      ? layout.state === 0
      : layout.kind === "wide" && layout.periods.columns.includes(0) && !layout.periods.areMoves;
  let isKnown = false;
  let last: Row | undefined;
  for (const row of records.rows()) {
    if (last) yield last;
    isKnown = layout.kind === "long" && last?.cells[0] === row.cells[0];
    last = row;
  }
  if (last && !holdsStates && !isKnown && isTotal(last.cells[0]))
    records.notes.push(`Dropped the row of totals on line ${last.line}.`);
  else if (last) yield last;
}

/** Several files must hold the same things, though their columns may stand in another order. */
export function requireAlike(tables: LogTable[]): void {
  const roles = (layout: Layout) =>
    [layout.kind, layout.id.length, layout.kind === "long" && layout.time.length, layout.weight === undefined].join();
  const other = tables.find(({ layout }) => roles(layout) !== roles(tables[0].layout));
  if (!other) return;
  const problem = `This file's columns do not match those of ${tables[0].records.file}.`;
  throw new InputError("bad-shape", problem, "Give each file the same header.", { file: other.records.file });
}
