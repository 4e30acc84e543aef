import { type Records, readRecords, recordsOf } from "../records.js";
import type { Source } from "../source.js";
import { isNumeric } from "../table/cells.js";
import type { Row } from "../text.js";
import {
  HAS_ARROW,
  type Head,
  isLogHeader,
  isPlainName,
  isRoleName,
  type Layout,
  layoutOf,
  SAMPLE_ROWS,
} from "./layout.js";
import type { LogOptions } from "./options.js";
import { linesOfPaths } from "./paths.js";

export interface LogTable {
  records: Records;
  head: Head;
  layout: Layout;
}

/** A source without its gzip as a table, and what its columns hold. */
export async function logTable(source: Source, options: LogOptions): Promise<LogTable> {
  const lines = await linesOfPaths(source, options);
  const found = lines
    ? recordsOf(lines, source.name, options, (names) => names.some(isPlainName))
    : await readRecords(source, options, isLogHeader(options));
  const records = withTrueHeader(found, options);
  const head = headOfRecords(records);
  return { records, head, layout: await layoutOf(head, options) };
}

function headOfRecords(records: Records): Head {
  const sample: string[][] = [];
  for (const { cells } of records.rows()) if (sample.push(cells) === SAMPLE_ROWS) break;
  return { file: records.file, names: records.names, isHeaded: records.headerLine !== undefined, sample };
}

/** A first row of text is taken for a header, and one of numbers for a record. In a log, either may be wrong. */
function withTrueHeader(records: Records, options: LogOptions): Records {
  const { names, headerLine } = records;
  const { sample } = headOfRecords(records);
  if (headerLine === undefined) {
    const [first = [], ...below] = sample;
    const isYears = first.length > 1 && first.every((cell, at) => at === 0 || Number(cell) > Number(first[at - 1]));
    if (!isYears || below.length === 0 || below.some((cells) => cells.some(isNumeric))) return records;
    const [{ line }] = records.rows();
    return { ...records, names: first, headerLine: line, rows: () => rowsWhere(records, (row) => row.line > line) };
  }
  const isHeader = ({ cells }: Pick<Row, "cells">) =>
    cells[0] === names[0] && names.every((name, at) => cells[at] === name);
  const below = sample.filter((cells) => names.length === 1 || !isHeader({ cells }));
  const recurs = (name: string, at: number) =>
    name !== "" &&
    (HAS_ARROW.test(name) || below.some((cells) => cells[at].split(/\s*(?:[-=]?>|→)\s*/).includes(name)));
  const isNamed =
    headerLine === 0 || names.some(isRoleName) || isLogHeader(options)(names.map((name) => name.toLowerCase()));
  const isDatum = (name: string) => /^\d+$/.test(String(options.state)) && /^\d[\d\W]*$/.test(name);
  if (isNamed || !(names.some(recurs) || names.some(isDatum))) {
    // Files that were joined repeat their header.
    return { ...records, rows: () => rowsWhere(records, (row) => !isHeader(row)) };
  }
  function* rows(): Generator<Row> {
    yield { cells: names, line: headerLine as number, marked: false };
    yield* records.rows();
  }
  return { ...records, names: names.map((_, at) => String(at + 1)), headerLine: undefined, rows };
}

function* rowsWhere(records: Records, keeps: (row: Row) => boolean): Generator<Row> {
  for (const row of records.rows()) if (keeps(row)) yield row;
}
