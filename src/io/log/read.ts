import { placed } from "../../chain/draft.js";
import { InputError } from "../../core/errors.js";
import { checkKeys } from "../../core/options.js";
import { logOfEvents, type RawEvents } from "../../estimate/events.js";
import type { Coded, Log } from "../../estimate/log.js";
import { gathered } from "../../estimate/order.js";
import { type FastaRecord, isFasta, readFasta } from "../fasta.js";
import { isParquet, isZip, opened } from "../opening.js";
import type { Source } from "../source.js";
import { toUtf8 } from "../text.js";
import { logOfFasta } from "./bases.js";
import { type Collected, collectEvents, requireAlike } from "./collector.js";
import { cycleOf, refuseWrapping } from "./doubts.js";
import { LOG_KEYS, type LogOptions } from "./options.js";
import { type LogTable, logTable } from "./table.js";
import { ambiguousDates, eitherWay, firstDoubt, readingsOf, requireZones, unreadableTime } from "./times.js";

/** A log, with the further columns that were asked for: a value for each event, NaN or -1 where a cell is empty. */
export interface ReadLog extends Log {
  layout: "long" | "wide" | "paths" | "fasta";
  /** The names of all the columns, if the table has any. */
  header?: string[];
  numbers: Record<string, Float64Array>;
  texts: Record<string, Coded>;
  notes: string[];
}

/**
 * The sequences in one file or several: a row an event, a column a period, a sequence a line, or FASTA. `fit` takes
 * the result, whose `notes` say which columns were used and what made no move.
 *
 * @example
 * const bytes = new TextEncoder().encode("user,day,plan\n7,2,paid\n7,1,free\n8,1,free\n8,2,free\n");
 * const log = await readLog({ name: "plans.csv", bytes });
 * toRows(fit(log).counts); // => [[1, 1], [0, 0]]
 *
 * @throws {InputError} with the place, the cause and the mend, if a column is missing or the order is not known.
 */
export async function readLog(sources: Source | readonly Source[], options: LogOptions = {}): Promise<ReadLog> {
  checkKeys("readLog", options, LOG_KEYS);
  const [tables, records]: [LogTable[], FastaRecord[][]] = [[], []];
  const all = [sources].flat();
  for (const source of all) {
    await opened(source, async (whole) => {
      const isText = !isParquet(whole.bytes) && !isZip(whole.bytes);
      const bytes = isText ? await toUtf8(whole.bytes, options.encoding) : whole.bytes;
      if (isText && options.state === undefined && isFasta(whole.name, bytes)) records.push(readFasta(bytes));
      else tables.push(await logTable({ ...whole, bytes }, { ...options, encoding: undefined }));
    });
  }
  if (tables.length > 0 === records.length > 0) {
    const problem = all.length > 0 ? "Some files are FASTA, and some are not." : "No log is given.";
    throw new InputError("bad-file", problem, "Give one file, or several of one kind.");
  }
  if (records.length > 0)
    return { notes: [], ...logOfFasta(records.flat(), options), layout: "fasta", numbers: {}, texts: {} };
  try {
    requireAlike(tables);
    const collected = collectEvents(tables, options);
    const log = await inOrder(collected, options);
    const rows = log.rows as Int32Array;
    const byEvent = <T>(columns: Record<string, T>, pick: (column: T) => T) =>
      Object.fromEntries(Object.entries(columns).map(([key, column]) => [key, pick(column)]));
    return {
      ...log,
      layout: tables[0].layout.kind,
      ...(tables[0].head.isHeaded && { header: tables[0].head.names }),
      numbers: byEvent(collected.numbers, (column) => gathered(column, rows)),
      texts: byEvent(collected.texts, ({ labels, codes }) => ({ labels, codes: gathered(codes, rows) })),
      notes: [...tableNotes(tables), ...(log.notes ?? [])],
    };
  } catch (error) {
    throw all.length === 1 ? placed(error, { file: all[0].name }) : error;
  }
}

function tableNotes(tables: LogTable[]): string[] {
  return [...new Set(tables.flatMap(({ records, layout }) => [...layout.notes, ...records.notes]))];
}

/** Dates that can be read in several ways are refused only if the sequences would differ. */
async function inOrder({ events, hours }: Collected, options: LogOptions): Promise<Log> {
  if (!hours) return logOfEvents(events, options, "refuse");
  requireZones(
    hours.examples.map(([cell]) => cell),
    {},
  );
  const readings = await readingsOf(hours.labels.names ?? [], options.dates);
  if (!Array.isArray(readings)) throw unreadableTime(...hours.examples[readings]);
  const cycle = cycleOf(hours.labels.names ?? [], readings);
  const [log, ...others] = readings.map(({ values, dated }) => {
    const times = events.times?.map((seconds, event) => (values[hours.codes[event]] ?? Number.NaN) + seconds);
    if (cycle && times) refuseWrapping(stepsOf(times, events), cycle);
    return logOfEvents({ ...events, times, dated }, options, "refuse");
  });
  if (others.length === 0) return log;
  const isSame = (other: Log) =>
    (["values", "ends", "weights"] as const).every(
      (key) => log[key]?.length === other[key]?.length && !log[key]?.some((value, at) => value !== other[key]?.[at]),
    );
  if (options.timed || !others.every(isSame)) throw ambiguousDates(readings, ...hours.examples[firstDoubt(readings)]);
  return { ...log, notes: eitherWay([log, ...others]) };
}

/** From each time to the next of its id, in the order of the rows. */
function* stepsOf(times: Float64Array, { ids }: RawEvents): Generator<[number, number]> {
  const latest = new Map<number | undefined, number>();
  for (const [event, time] of times.entries()) {
    if (Number.isNaN(time)) continue;
    yield [latest.get(ids?.codes[event]) ?? time, time];
    latest.set(ids?.codes[event], time);
  }
}
