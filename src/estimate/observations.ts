import { placed } from "../chain/draft.js";
import { InputError } from "../core/errors.js";
import type { State } from "../core/labels.js";
import { listed, quote } from "../core/words.js";
import { Coder } from "./coder.js";
import { logOfEvents, type RawEvents, wantsBands } from "./events.js";
import { isLog, type Log } from "./log.js";
import { ARRANGE_KEYS, type ArrangeOptions } from "./shaping.js";
import { missingSpellings } from "./states.js";

/** A state, or `null`, `undefined`, NaN or empty text where it is missing. */
type Seen = State | boolean | null | undefined;

/** One sequence, several, rows of events such as `{ id, time, state }`, or a log that was read. */
export type Observations = ArrayLike<Seen> | readonly ArrayLike<Seen>[] | readonly object[] | Log;

export interface ObservationOptions extends ArrangeOptions {
  /** In rows of events, the key that tells sequences apart (default: `id`, if the rows have it). */
  id?: string;
  /** The key of the time: a number, a `Date` or an ISO date (default: `time`, if the rows have it). */
  time?: string;
  /** The key of the state (default: `state`). */
  state?: string;
  /** The key of the weight, or for sequences a weight for each. */
  weight?: string | ArrayLike<number>;
  /** The key of the segment. */
  by?: string;
}

const COLUMN_KEYS = ["id", "time", "state", "weight", "by"] as const;
export const OBSERVATION_KEYS = [...COLUMN_KEYS, ...ARRANGE_KEYS];

/** What every function that takes observations starts with. Labels are kept as they are given. */
export function asLog(data: Observations, options: ObservationOptions = {}): Log {
  if (isLog(data)) {
    refuseAny(options, OBSERVATION_KEYS, "this log is in sequences already", "Give it when the log is read.");
    return data;
  }
  if (!isList(data) || data.length === 0) {
    const mend = 'Give a sequence such as ["a", "b", "a"], a list of them, or rows such as { id, time, state }.';
    throw new InputError("bad-shape", "There are no observations.", mend);
  }
  const first = data[0];
  const isRows = typeof first === "object" && first !== null && !isList(first);
  const events = isRows
    ? eventsOfRows(data as Row[], options)
    : eventsOfSequences(isList(first) ? data : [data], options);
  return logOfEvents(events, options, "keep");
}

type Row = Record<string, unknown>;

function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

function refuseAny(options: object, keys: readonly string[], cause: string, mend: string): void {
  const given = keys.find((key) => (options as Row)[key] !== undefined);
  if (given) throw new InputError("bad-option", `\`${given}\` does not apply, since ${cause}.`, mend);
}

function eventsOfSequences(sequences: ArrayLike<unknown>, options: ObservationOptions): RawEvents {
  refuseAny(options, ["id", "time", "state", "by"], "these are sequences", "Give rows such as { id, time, state }.");
  const { weight } = options;
  if (weight !== undefined && !(isList(weight) && weight.length === sequences.length)) {
    throw new InputError("bad-option", "`weight` does not fit the sequences.", "Give a number for each.");
  }
  const lists = Array.from(sequences, (sequence, at) => {
    if (isList(sequence)) return sequence;
    throw new InputError("bad-shape", "This is not a sequence.", "Give a list of states.", { row: at + 1 });
  });
  const rows = new Int32Array(lists.reduce((sum, { length }) => sum + length, 0));
  const starts = new Int32Array(lists.length + 1);
  for (const [row, { length }] of lists.entries()) {
    starts[row + 1] = starts[row] + length;
    rows.fill(row, starts[row], starts[row + 1]);
  }
  const placeOf = (event: number) => ({ row: rows[event] + 1 });
  const column = columnReader(rows.length, placeOf);
  return {
    states: column.states((event) => lists[rows[event]][event - starts[rows[event]]], options),
    ids: { labels: { size: lists.length }, codes: rows },
    weights: weight === undefined ? undefined : column.numbers((event) => weightOf(weight[rows[event]])),
    rows,
    placeOf,
  };
}

function eventsOfRows(rows: Row[], options: ObservationOptions): RawEvents {
  const [id, time, state, weight, by] = COLUMN_KEYS.map((option) => {
    const key = options[option] ?? option;
    const isWanted = option === "state" || options[option] !== undefined;
    if (!isWanted && (option === "weight" || option === "by")) return undefined;
    if (typeof key === "string" && rows.some((row) => row?.[key] !== undefined)) return (at: number) => rows[at]?.[key];
    if (!isWanted) return undefined;
    const mend = `The keys are ${listed(Object.keys(rows[0]).map(quote), 20)}.`;
    throw new InputError("bad-option", `No row has the key ${quote(String(key))}, for \`${option}\`.`, mend);
  });
  const placeOf = (event: number) => ({ row: event + 1 });
  const column = columnReader(rows.length, placeOf);
  const kinds = new Set<boolean>();
  const times = time && column.numbers((at) => timeOf(time(at), kinds));
  return {
    states: column.states(state as Cells, options),
    ids: id && column.labels(id),
    times,
    dated: kinds.has(true),
    weights: weight && column.numbers((at) => weightOf(weight(at))),
    segments: by && column.labels(by),
    placeOf,
  };
}

type Cells = (event: number) => unknown;

function columnReader(count: number, placeOf: RawEvents["placeOf"]) {
  const each = (visit: (event: number) => void) => {
    let event = 0;
    try {
      for (; event < count; event++) visit(event);
    } catch (error) {
      throw placed(error, placeOf(event));
    }
  };
  const labels = (cells: Cells) => {
    const coder = new Coder();
    each((event) => coder.addShared(textOf(cells(event))));
    return coder.finish();
  };
  const numbers = (read: (event: number) => number) => {
    const values = new Float64Array(count);
    each((event) => {
      values[event] = read(event);
    });
    return values;
  };
  const states = (cells: Cells, options: ArrangeOptions) => {
    const missing = missingSpellings(options);
    if (!wantsBands(options)) return labels(cells);
    return numbers((event) => (missing.has(textOf(cells(event))) ? Number.NaN : numberOf(cells(event))));
  };
  return { labels, numbers, states };
}

function textOf(value: unknown): string {
  if (typeof value === "string") return value;
  if (value === null || value === undefined || Number.isNaN(value)) return "";
  if (typeof value !== "object") return String(value);
  throw new InputError("bad-label", "A label is not text or a number.", "Give one, or null where it is missing.");
}

function numberOf(value: unknown): number {
  const text = typeof value === "number" && Number.isFinite(value) ? undefined : textOf(value).trim();
  if (text === "") return Number.NaN;
  if (Number.isFinite(Number(value))) return Number(value);
  throw new InputError("bad-number", `${quote(String(value))} is not a finite number.`, "Give one.");
}

export function weightOf(value: unknown): number {
  const weight = numberOf(value);
  if (weight < 0) throw new InputError("bad-number", `The weight ${weight} is negative.`, "Give 0 or more.");
  return weight;
}

const ISO = /^\d{4}-\d\d(-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(?<zone>Z|[-+]\d\d:\d\d)?)?)?$/;

/** `kinds` collects whether the times are dates. */
export function timeOf(value: unknown, kinds: Set<boolean>): number {
  const iso = typeof value === "string" ? ISO.exec(value) : null;
  const isDate = iso !== null || value instanceof Date;
  // Without a zone, JavaScript would read the time by this machine's clock.
  const stamp = iso ? Date.parse(iso[2] && !iso.groups?.zone ? `${value}Z` : iso[0]) : Number(value);
  if (!Number.isNaN(stamp) || (!isDate && textOf(value) === "")) {
    const time = isDate ? stamp / 1000 : numberOf(value);
    if (Number.isNaN(time) || kinds.add(isDate).size === 1) return time;
  }
  const mend = "Give all times as numbers, or all as Dates or ISO dates. readLog reads other spellings.";
  throw new InputError("bad-number", `The time ${quote(String(value))} cannot be read with the others.`, mend);
}
