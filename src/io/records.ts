import { readAmount } from "../chain/amount.js";
import { placed } from "../chain/draft.js";
import { InputError } from "../core/errors.js";
import { oneOf } from "../core/options.js";
import { counted, listed, quote } from "../core/words.js";
import { isParquet, isZip, opened, startOf } from "./opening.js";
import type { FileOptions } from "./reading.js";
import { gridOf, parseJson } from "./saved.js";
import { endingOf, type Source } from "./source.js";
import { gridTable, isDecoration, ragged, simplified, type Table, usedWidth } from "./table/cells.js";
import { findHeader, type IsHeader, isRemark, textRecords } from "./table/header.js";
import { numberSpeller } from "./table/numbers.js";
import { type Blanks, decode, type Row, toUtf8 } from "./text.js";

export type TableOptions = Pick<FileOptions, "encoding" | "sheet" | "decimal">;

export const TABLE_KEYS = ["encoding", "sheet", "decimal"];

/** A table with named columns, and a row for each record. */
export interface Records {
  file: string;
  /** Without a header, the positions from 1. */
  names: string[];
  /** The line of the header, if there is one. */
  headerLine?: number;
  /** What parts the cells, if the table was text. */
  separator?: string;
  /** If the table was text. Otherwise every gap in `line` is a row of empty cells. */
  blanks?: Blanks;
  /** A guess at the number of rows. */
  expected?: number;
  /** The records, each with a cell for every name. Empty lines are left out, and show as gaps in `line`. */
  rows(): Iterable<Row>;
  /** The number in a cell, or NaN if it is empty. */
  number(row: Row, column: number): number;
  /** What was assumed. The count of comment lines joins it once the rows have been read. */
  notes: string[];
}

/**
 * The table in a CSV, TSV, xlsx, Parquet, JSON or JSON Lines file, gzipped or not. `isHeader` may tell the header
 * from titles above it by its names, which it gets in lower case without spaces.
 *
 * @example
 * const bytes = new TextEncoder().encode("Rainfall\n\nday;mm\n1;0,5\n2;12\n");
 * const table = await readRecords({ name: "rain.csv", bytes });
 * table.names; // => ["day", "mm"]
 * Array.from(table.rows(), (row) => table.number(row, 1)); // => [0.5, 12]
 */
export function readRecords(source: Source, options: TableOptions = {}, isHeader?: IsHeader): Promise<Records> {
  if (options.decimal !== undefined) oneOf(options.decimal, "decimal", ["point", "comma"]);
  return opened(source, async (whole) =>
    recordsOf(await tableIn(whole, options, isHeader), source.name, options, isHeader),
  );
}

/** The column that `option` names, in any letter case, or by its position from 1. */
export function namedColumn({ names, file }: Pick<Records, "names" | "file">, wanted: string | number, option: string) {
  const text = String(wanted).trim();
  const ways = [
    (name: string) => name === text,
    (name: string) => simplified(name) === simplified(text),
    (_: string, at: number) => String(at + 1) === text,
  ];
  const found = ways.map((way) => [...names.keys()].filter((at) => way(names[at], at))).find((each) => each.length);
  if (found?.length === 1) return found[0];
  const problem = `\`${option}\` names ${quote(text)}, which is ${found ? "more than one" : "not a"} column.`;
  const mend = found ? "Give its position from 1." : columnsAre(names);
  throw new InputError("bad-option", problem, mend, { file });
}

/** The columns whose name, in lower case and without spaces, `_`, `.` and `-`, matches. */
export function columnsLike(names: string[], pattern: RegExp): number[] {
  return [...names.keys()].filter((at) => pattern.test(simplified(names[at])));
}

export function columnsAre(names: string[]): string {
  return `The columns are ${listed(names.map(quote), 20)}.`;
}

async function tableIn(source: Source, { sheet, encoding }: TableOptions, isHeader?: IsHeader): Promise<Table> {
  if (isParquet(source.bytes)) return (await import("./parquet.js")).parquetTable(source.bytes);
  if (isZip(source.bytes)) {
    const members = await (await import("./archive.js")).unzip(source);
    const suit = (head: Row[]) =>
      isHeader ? head.some(({ cells }) => isHeader(cells.map(simplified))) : head.length > 2;
    return (await import("./workbook.js")).workbookTable(members, sheet, suit);
  }
  const bytes = await toUtf8(source.bytes, encoding);
  const isJson = /^(json|jsonl|ndjson)$/.test(endingOf(source.name)) || /^\s*(\[\s*)?\{\s*"/.test(startOf(bytes));
  return isJson ? jsonTable(decode(bytes)) : textRecords(bytes, isHeader);
}

function jsonTable(written: string): Table {
  // An id of 16 digits or more would be rounded as a number.
  const quoted = (token: string) => (token.startsWith('"') ? token : `"${token}"`);
  const text = /[:,[]\s*-?\d{16}/.test(written)
    ? written.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|(?<=[:,[]\s*)-?\d{16,}(?=\s*[,}\]])/g, quoted)
    : written;
  if (/^\s*\[/.test(text))
    return { ...gridTable(gridOf(parseJson(text) as unknown[])), isHeaded: /^\s*\[\s*\{/.test(text) };
  const lines = text.split(/\r\n?|\n/).map((line, at) => {
    try {
      return line.trim() === "" ? {} : parseJson(line);
    } catch (error) {
      throw placed(error, { line: at + 1 });
    }
  });
  return { ...gridTable(gridOf(lines), 0), isHeaded: true };
}

export function recordsOf(table: Table, file: string, { decimal }: TableOptions, isHeader?: IsHeader): Records {
  const { names, headerLine, firstLine, notes } = findHeader(table, isHeader);
  let isCounted = false;
  function* rows(): Generator<Row> {
    let comments = 0;
    try {
      for (const row of table.rows()) {
        if (row.line < firstLine) continue;
        const { cells } = row;
        if (isRemark(row, names.length)) comments++;
        else if (mayDecorate(cells[0] || cells[1]) && isDecoration(row)) continue;
        else if (cells.length === names.length) yield row;
        else if (cells.length > names.length && usedWidth(cells) <= names.length) yield row;
        else throw ragged(row, names.length);
      }
    } catch (error) {
      throw placed(error, { file });
    }
    if (comments > 0 && !isCounted) notes.push(`Passed over ${counted(comments, "comment line")} among the rows.`);
    isCounted = true;
  }
  const spellers = names.map((_, column) => {
    // The column's own cells are the best evidence, as another may hold dates or ids.
    function* cells() {
      for (const row of rows()) yield row.cells[column];
      for (const row of rows()) yield* row.cells;
    }
    return numberSpeller(cells, table.separator, decimal);
  });
  const number = ({ cells, line }: Row, column: number) => {
    try {
      return cells[column] === "" ? Number.NaN : readAmount(spellers[column](cells[column])).value;
    } catch (error) {
      throw placed(error, { file, line, column: names[column] });
    }
  };
  const { separator, blanks, expected } = table;
  return { file, names, headerLine, separator, blanks, expected, rows, number, notes };
}

function mayDecorate(cell = ""): boolean {
  return cell[0] === "`" || cell[1] === "-";
}
