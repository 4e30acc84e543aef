import { InputError } from "../../core/errors.js";
import { bandNames, breakRanks, distinctBreaks } from "../../estimate/bins.js";
import { forEachRun } from "../../estimate/counts.js";
import { wantsBands } from "../../estimate/events.js";
import { shapingOf } from "../../estimate/shaping.js";
import { missingSpellings } from "../../estimate/states.js";
import type { Memory, Tallies } from "../../estimate/tallies.js";
import { ID_JOINT, joined } from "../../io/log/collector.js";
import type { Head, Layout } from "../../io/log/layout.js";
import type { LogOptions } from "../../io/log/options.js";
import {
  ambiguousDates,
  areNumbers,
  CLOCK,
  eitherWay,
  firstDoubt,
  readingsOf,
  requireZones,
  unreadableTime,
} from "../../io/log/times.js";
import type { Relation } from "./query.js";
import { allRows, cases, type Database, double, literal } from "./sql.js";
import { tallyByQuery } from "./tally.js";

export type CountingOptions = LogOptions & Memory;

/** A long log that a database can read. */
export interface QueryTable {
  database: Database;
  from: string;
  head: Head;
  layout: Layout & { kind: "long" };
  columns: { sql: string; kind: "text" | "whole" | "float" | "moment"; hasDecimalComma?: boolean }[];
  /** The place of a row, and its file, if the rows have an order. */
  position?: string;
  file?: string;
  /** Let the database parse times that look like ISO dates, which is faster than a table of their hours. */
  trustsIso: boolean;
  /** Smaller types for the id and the state, whose casts fail on a value that does not fit. */
  narrowed?: Partial<Relation>;
}

const ISO = /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d(:\d\d)?)?)?$/;

/** Reads the table's cells by the rules of `readLog`, and counts its moves. */
export async function tallyTable(table: QueryTable, options: CountingOptions): Promise<Tallies> {
  const { database, layout, head } = table;
  const cells = cellsOf(table, options);
  const needsPosition = layout.time.length === 0 || options.ties !== undefined;
  if (needsPosition && !table.position) {
    throw new InputError(
      "bad-option",
      "The rows of this table have no order of their own.",
      "Name a column that orders them with `time`, and leave out `ties`.",
    );
  }
  const { readings, doubt } = await timesOf(table, cells, options);
  const shaping = shapingOf(
    options,
    readings[0].time === undefined ? undefined : readings[0].dated ? "dates" : "numbers",
  );
  if (wantsBands(options))
    shaping.breaks ??= await quantileBreaks(table, cells.number(layout.state), options.bins as number);
  const segment = layout.by === undefined ? undefined : cells.text(layout.by);
  const id = layout.id.length > 0 ? database.normalized(cells.joined(layout.id, ID_JOINT)) : undefined;
  const common = {
    from: table.from,
    state: shaping.breaks ? banded(cells.number(layout.state), shaping.breaks) : cells.joined([layout.state], ""),
    id: id ?? (layout.time.length > 0 || segment ? undefined : table.file),
    position: needsPosition ? table.position : undefined,
    weight: layout.weight === undefined ? undefined : finite(cells.number(layout.weight)),
    segment,
    ...table.narrowed,
  };
  const all: Tallies[] = [];
  for (const reading of readings) all.push(await tallyByQuery(database, { ...common, ...reading }, shaping, options));
  if (all.some((other) => summary(other) !== summary(all[0]))) throw doubt?.at({ file: head.file });
  return { ...all[0], notes: eitherWay(all) };
}

/** SQL for a column's cells as text or as numbers, NULL where they are empty or spelt as missing. */
function cellsOf({ columns }: QueryTable, options: LogOptions) {
  const missing = [...missingSpellings(options)].map(literal);
  const present = (sql: string) => cases([missing.length > 0 && [`${sql} IN (${missing.join(", ")})`, "NULL"]], sql);
  const text = (column: number) => {
    const { sql, kind } = columns[column];
    if (kind === "text") return `nullif(trim(${sql}), '')`;
    const plain = `CAST(${sql} AS VARCHAR)`;
    const isWhole = `${sql} = floor(${sql}) AND abs(${sql}) < 1e18`;
    return cases([kind === "float" && [isWhole, `CAST(CAST(${sql} AS BIGINT) AS VARCHAR)`]], plain);
  };
  const number = (column: number) => {
    const { sql, kind, hasDecimalComma } = columns[column];
    const cell = missing.length > 0 ? present(text(column)) : kind === "text" ? `nullif(${sql}, '')` : sql;
    // Among decimal commas a point is in doubt, so it is made to fail.
    return `CAST(${hasDecimalComma ? `replace(replace(${cell}, '.', '?'), ',', '.')` : cell} AS DOUBLE)`;
  };
  const together = (all: number[], joint: string) => present(all.map(text).join(` || ${literal(joint)} || `));
  return { text, number, joined: together };
}

/** Each way to read the times, and the error for when they give different counts. */
async function timesOf(
  table: QueryTable,
  cells: ReturnType<typeof cellsOf>,
  options: LogOptions,
): Promise<{ readings: Partial<Relation>[]; doubt?: InputError }> {
  const { database, from, layout, columns, head } = table;
  if (layout.time.length === 0) return { readings: [{}] };
  const [column] = layout.time;
  const missing = missingSpellings(options);
  const sample = head.sample.map((row) => joined(row, layout.time, " ")).filter((cell) => cell && !missing.has(cell));
  const written = cells.joined(layout.time, " ");
  const dates = (moment: string) => ({ readings: [{ time: database.seconds(moment), dated: true }] });
  if (layout.time.length === 1 && columns[column].kind === "moment") return dates(columns[column].sql);
  if (layout.time.length === 1 && areNumbers(sample)) return { readings: [{ time: cells.number(column) }] };
  requireZones(sample, { file: head.file });
  if (table.trustsIso && sample.every((cell) => ISO.test(cell))) return dates(database.timestamp(written));

  const part = (group: number) => `nullif(regexp_extract(${written}, ${literal(CLOCK.source)}, ${group}), '')`;
  const hour = `coalesce(${part(1)} || coalesce(${part(4)}, ''), ${written})`;
  const past = `coalesce(60 * CAST(${part(2)} AS DOUBLE) + coalesce(CAST(replace(${part(3)}, ',', '.') AS DOUBLE), 0), 0)`;
  const found = await allRows(
    database,
    `SELECT ${hour}, min(${written}) FROM ${from} WHERE ${written} IS NOT NULL GROUP BY 1 ORDER BY 2 LIMIT ${MOST_HOURS}`,
  );
  const [hours, examples] = [0, 1].map((at) => found.map((row) => row[at] as string));
  requireZones(examples, { file: head.file });
  const ways = await readingsOf(hours, options.dates);
  if (!Array.isArray(ways)) throw unreadableTime(examples[ways], { file: head.file });
  if (hours.length === MOST_HOURS)
    throw new InputError(
      "too-large",
      "The times span more than a million different hours.",
      "Write them as ISO dates or numbers.",
    );
  const readings = ways.map(({ values, dated }) => {
    const pairs = hours.map((each, at) => `(${literal(each)}, ${double(values[at])})`).join(", ");
    const lookup = `LEFT JOIN (VALUES ${pairs}) AS hours (hour_as_written, hour_in_seconds) ON ${hour} = hour_as_written`;
    return { from: `${from} ${lookup}`, time: `hour_in_seconds + ${past}`, dated };
  });
  return { readings, doubt: ways.length > 1 ? ambiguousDates(ways, examples[firstDoubt(ways)], {}) : undefined };
}

const MOST_HOURS = 1_000_000;

/** Both databases read `NaN` and `Infinity` as numbers, which are then as good as missing. */
function finite(number: string): string {
  return cases([[`abs(${number}) < 1e308`, number]], "NULL");
}

function banded(value: string, breaks: readonly number[]): string {
  const names = bandNames(breaks).map(literal);
  const below = breaks.map((each, at) => [`${value} < ${double(each)}`, names[at]] as const);
  return cases([...below, [`${value} < 1e308`, names[breaks.length]]], "NULL");
}

async function quantileBreaks({ database, from }: QueryTable, value: string, bins: number): Promise<number[]> {
  const values = `(SELECT ${value} AS x FROM ${from}) AS cells WHERE x < 1e308`;
  const [[count, least]] = await allRows(database, `SELECT count(*), min(x) FROM ${values}`);
  const ranked = `(SELECT x, row_number() OVER (ORDER BY x) - 1 AS place FROM ${values}) AS ranked`;
  const rows = await allRows(
    database,
    `SELECT x FROM ${ranked} WHERE place IN (${breakRanks(count as number, bins)}) ORDER BY x`,
  );
  return distinctBreaks(rows.flat() as number[], least as number);
}

/** Sums of weights may differ in their last digits from run to run. */
function summary({ counts, segments }: Tallies): string {
  let text = "";
  for (const each of segments?.values() ?? [counts])
    forEachRun(each, (run, count) => (text += `${run}:${count.toPrecision(10)};`));
  return text;
}

/** What a column holds, by the name of its SQL type. */
export function kindOfType(type: string): QueryTable["columns"][number]["kind"] {
  if (/^varchar/i.test(type)) return "text";
  return /^(date|timestamp)/i.test(type) ? "moment" : /^(double|float|real|decimal)/i.test(type) ? "float" : "whole";
}
