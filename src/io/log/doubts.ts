// What a log's unused columns and odd cells say against the plain reading of it.

import { InputError } from "../../core/errors.js";
import { quote } from "../../core/words.js";
import { LIKE_MISSING, missingSpellings } from "../../estimate/states.js";
import { isNumeric, simplified } from "../table/cells.js";
import { refuseMissingId } from "../table/counters.js";
import type { Head } from "./layout.js";
import type { LogOptions } from "./options.js";

const ID_NAME =
  /(^|[\W_])(id|uuid|guid)$|^id[\W_]|(user|customer|client|visitor|session|patient|person|respondent|household|kunde)/i;
const CAMEL_ID = /\p{Ll}I[Dd]$/u;
const ROW_ID = /^(event|row|record|log|hit|line|message|obs|observation)(id|uuid|guid)$/;
const DATE =
  /^(\d{4}[-/.年]\d\d?[-/.月]\d|\d\d?[-/.]\d\d?[-/.]\d\d|\d\d?[- ]\p{L}{3,}[- ]\d\d|\p{L}{3,} \d\d?, \d{4})/u;

/** Rows are not joined into one sequence while a column that looks like an id tells them apart. */
export function refuseUnusedId({ names, sample, file }: Head, free: number[], state: number, isWhole: boolean): void {
  const suspect = free.find((at) => {
    const name = simplified(names[at]);
    if (!(ID_NAME.test(names[at]) || CAMEL_ID.test(names[at])) || ROW_ID.test(name)) return false;
    if (name === `${simplified(names[state])}id`) return false;
    const { size } = new Set(sample.map((cells) => cells[at]));
    return !isWhole || (size > 1 && size < sample.length);
  });
  if (suspect === undefined) return;
  const problem = `The column ${quote(names[suspect])} may tell sequences apart, and no move should cross from one to another.`;
  const mend = "Name the column that does with `id`, or give `id: none` if all rows are one sequence.";
  throw new InputError("ambiguous", problem, mend, { file });
}

const YEAR_NAME = /^(yr|yy|yyyy|fy|(fiscal|calendar)year|jahr|année|año|年|年份)$/;

/** A month or a day whose year stands in a column that was not taken would join different years. */
export function refuseUnusedYear({ names, file }: Head, free: number[], time: number[]): void {
  const year = free.find((at) => YEAR_NAME.test(simplified(names[at])));
  if (year === undefined || time.length === 0) return;
  if (!time.every((at) => /^(month|day|week|quarter|period)$/.test(simplified(names[at])))) return;
  const problem = `The column ${quote(names[year])} may hold the year of ${quote(names[time[0]])}.`;
  throw new InputError("ambiguous", problem, "Name each column of the time with `time`, the year first.", { file });
}

/** As numbers, 30.01 would come after 01.02. */
export function refuseDaysAsNumbers({ sample, file }: Head, time: number[], { decimal }: LogOptions): void {
  const cells = time.length === 1 && !decimal ? sample.map((row) => row[time[0]]).filter(Boolean) : [];
  if (!cells.every((cell) => /^(0?[1-9]|[12]\d|3[01])\.(0[1-9]|1[0-2])$/.test(cell))) return;
  if (new Set(cells.map((cell) => cell.slice(-2))).size < 2) return;
  const problem = `Times such as ${quote(cells[0])} could be numbers, or a day and a month.`;
  throw new InputError("ambiguous", problem, "Add the year to dates, or give `decimal: point` for numbers.", { file });
}

/** The columns of dates that change within an id, whatever they are called. */
export function datedColumns({ sample }: Head, free: number[], id: number[]): number[] {
  const owners = new Set(sample.map((cells) => JSON.stringify(id.map((at) => cells[at]))));
  return free.filter((column) => {
    if (!sample.some((cells) => cells[column]) || !sample.every((cells) => !cells[column] || DATE.test(cells[column])))
      return false;
    const dated = new Set(sample.map((cells) => JSON.stringify([...id, column].map((at) => cells[at]))));
    // Where no id has come twice yet, as at the top of a long log, nothing speaks against it.
    return dated.size > owners.size || owners.size === sample.length;
  });
}

export function refuseMissingIds(ids: readonly string[], options: LogOptions, file?: string): void {
  if (options.labels === "keep") return;
  const missing = missingSpellings(options);
  const mendFor = (id: string) => `Give \`missing: ${id}\` with \`incomplete: drop\` to leave out its rows`;
  refuseMissingId(
    ids.filter((id) => !missing.has(id)),
    mendFor,
    file,
  );
}

/** A column among or beside the periods that holds their states, such as `baseline`, may be one of them. */
export function refuseStrayPeriod({ names, sample, file }: Head, free: number[], periods: number[]): void {
  const [first, last] = [periods[0], periods[periods.length - 1]];
  const states = new Set(sample.flatMap((cells) => periods.map((at) => cells[at])));
  const stray = free.find((at) => {
    if (periods.includes(at) || at < first - 1 || at > last + 1) return false;
    const cells = sample.map((row) => row[at]).filter(Boolean);
    const isAmong = at > first && at < last;
    const alike = cells.filter((cell) => states.has(cell) && (isAmong || !isNumeric(cell)));
    return 2 * alike.length >= cells.length && alike.some((cell) => !LIKE_MISSING.has(cell));
  });
  if (stray === undefined) return;
  const problem = `The column ${quote(names[stray])} holds the same states as the periods, but is not named as they are.`;
  const range = `${names[Math.min(first, stray)]}..${names[Math.max(last, stray)]}`;
  const mend = `Name the periods with \`periods: FIRST..LAST\`, such as ${quote(range)}, or rename the column.`;
  throw new InputError("ambiguous", problem, mend, { file });
}

/** Whether places on a cycle, such as months without a year, only ever step forward, and pass its end. */
export function wrapsAround(steps: Iterable<[from: number, to: number]>, cycle: number): boolean {
  let wraps = false;
  for (const [from, to] of steps) {
    if ((to - from + cycle) % cycle >= cycle / 2) return false;
    wraps ||= to < from;
  }
  return wraps;
}

const CYCLES = [
  { shape: /^\d\d?:/, seconds: 86_400, lacks: "date", end: "midnight" },
  { shape: /^(\d\d?[- ])?[a-z]{3,}\.?( \d\d?)?$/i, seconds: 366 * 86_400, lacks: "year", end: "the new year" },
];

/** The cycle of times that have no date, or of dates that have no year. */
export function cycleOf(hours: readonly string[], [{ dated }, other]: { dated: boolean }[]) {
  return dated && !other ? CYCLES.find(({ shape }) => hours.every((hour) => shape.test(hour))) : undefined;
}

/** Sorting would put January before the December that the rows show it to follow. */
export function refuseWrapping(
  steps: Iterable<[number, number]>,
  { seconds, lacks, end }: (typeof CYCLES)[number],
): void {
  if (!wrapsAround(steps, seconds)) return;
  const problem = `The times have no ${lacks}, and the rows seem to run on past ${end}.`;
  throw new InputError(
    "ambiguous",
    problem,
    `Add the ${lacks}, or give \`time: none\` to take the rows in their order.`,
  );
}
