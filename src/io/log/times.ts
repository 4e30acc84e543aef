import { InputError, type Place } from "../../core/errors.js";
import { oneOf } from "../../core/options.js";
import { quote } from "../../core/words.js";
import { type DateReader, dateReader } from "./dates.js";
import { DATE_ORDERS, type DateOrder } from "./options.js";

/** Dates that look like numbers: 202401, 20240131, 01.2024 and 2024.01. */
const COMPACT = /^((19|20)\d\d(0[1-9]|1[0-2])([0-3]\d)?|(0?[1-9]|1[0-2])\.(19|20)\d\d|(19|20)\d\d\.(0?[1-9]|1[0-2]))$/;
/** Those with the year last: 31012024 and 012024, perhaps without the first 0. */
const YEAR_LAST = /^(([0-3]?\d[0-3]\d)|0[1-9]|1[0-2])(19[5-9]|20[0-5])\d$/;
const NUMBER = /^(?!\d+\.\d\d?\.)[-+−]?(?:[\d.,'’]|\s(?=\d{3}(?!\d)))*\d[.,]?(e[-+]?\d+)?$/i;
const NUMBERED = /^(\D*?)(\d+)(\D*)$/;

/** Years of two digits are from 1962 to 2061, unless they lie closer together from 1930 to 2029. */
const MIDDLE_YEARS = [2012, 1980];
const LONGEST_TIME = 100;
const HALF_A_CENTURY = 50 * 365 * 86_400;

/** Whether the times in a sample of a column are plain numbers. */
export function areNumbers(sample: string[]): boolean {
  const cells = sample.filter(Boolean);
  if (cells.every((cell) => COMPACT.test(cell)) && cells.some((cell) => !/^\d{4}\.\d$/.test(cell))) return false;
  if (cells.some((cell) => !cell.endsWith("000")) && cells.every((cell) => YEAR_LAST.test(cell))) return false;
  return cells.length === 0 || NUMBER.test(cells[0]);
}

/**
 * Takes the minutes and seconds out of a time. What is left is its *hour*, of which a log has few different ones.
 * `src/node/counting/times.ts` does the same in SQL.
 */
export function splitClock(cell: string): { hour: string; seconds: number } {
  let colon = cell.indexOf(":");
  // In 10/Oct/2000:13:55:36, the first colon stands before the hour.
  if (cell[colon + 3] === ":" && cell[colon + 6] === ":") colon += 3;
  const digit = (at: number) => (cell[at] >= "0" && cell[at] <= "9" ? cell.charCodeAt(at) - 48 : Number.NaN);
  const pair = (at: number) => (digit(at) < 6 ? 10 * digit(at) + digit(at + 1) : Number.NaN);
  let end = colon + (cell[colon + 3] === ":" ? 6 : 3);
  let seconds = 60 * pair(colon + 1) + (end === colon + 6 ? pair(colon + 4) : 0);
  if (colon < 0 || Number.isNaN(seconds)) return { hour: cell, seconds: 0 };
  if (end === colon + 6 && (cell[end] === "." || cell[end] === ",")) {
    let [digits, scale] = [0, 1];
    for (end++; digit(end) >= 0; end++) [digits, scale] = [10 * digits + digit(end), 10 * scale];
    seconds += digits / scale;
  }
  return { hour: cell.slice(0, colon + 1) + cell.slice(end), seconds };
}

/** One way to read a column's hours. */
export interface TimeReading {
  order?: DateOrder;
  dated: boolean;
  values: Float64Array;
}

/**
 * The different ways to read all of these hours: as dates, or as numbered periods such as `wave 3`. If there is none,
 * the index of an hour that stands in the way.
 */
export async function readingsOf(hours: readonly string[], dates?: DateOrder): Promise<TimeReading[] | number> {
  const overlong = hours.findIndex(({ length }) => length > LONGEST_TIME);
  if (overlong >= 0) return overlong;
  const [recent, older] = await Promise.all(MIDDLE_YEARS.map(dateReader));
  const clocks = hours.map((hour) =>
    hour.includes(":") ? { hour: yearForward(hour), seconds: 0 } : splitClock(withColons(hour)),
  );
  const valuesBy = (read: DateReader, order: DateOrder) =>
    Float64Array.from(clocks, ({ hour, seconds }) => read(hour, order) + seconds);
  const all = (dates === undefined ? DATE_ORDERS : [oneOf(dates, "dates", DATE_ORDERS)]).map((order) => {
    const values = valuesBy(recent, order);
    const other = spanOf(values) > HALF_A_CENTURY ? valuesBy(older, order) : values;
    return { order, dated: true, values: spanOf(other) < spanOf(values) ? other : values };
  });
  const whole = all.filter(({ values }) => !values.some(Number.isNaN));
  const isFirst = ({ values }: TimeReading, at: number) =>
    whole.findIndex((other) => other.values.every((value, place) => value === values[place])) === at;
  if (whole.length > 0) return whole.filter(isFirst);
  const numbers = periodNumbers(hours);
  if (numbers) return [{ dated: false, values: numbers }];
  return Math.max(...all.map(({ values }) => values.findIndex(Number.isNaN)));
}

function spanOf(values: Float64Array): number {
  return values.reduce((a, b) => Math.max(a, b), -Infinity) - values.reduce((a, b) => Math.min(a, b), Infinity);
}

/** Times of day written as 14.05, T140500 or 2 PM. */
function withColons(cell: string): string {
  return cell
    .replace(/(?<=\d)(T\d\d)(\d\d)(\d\d)/, "$1:$2:$3")
    .replace(
      /(?<=\d{4}.* |\d\d[-/.]\d\d )(\d\d?)\.(\d\d)(?:\.(\d\d))?$/,
      (_, hour, minute, second = "00") => `${hour}:${minute}:${second}`,
    )
    .replace(/( \d\d?)\s?([ap]m)$/i, "$1:00 $2");
}

/** As in Thu Jan 25 14:05:00 UTC 2024. */
function yearForward(hour: string): string {
  return hour.replace(/^(.*) (\d\d?:.*) (\d{4})$/, "$1 $3 $2");
}

/** A time without an offset, among others with one, could be in their zone or in UTC. */
export function requireZones(cells: readonly string[], where: Place): void {
  const clocks = cells.filter((cell) => cell.includes(":") && cell.length <= LONGEST_TIME);
  const shifted = clocks.find((cell) => /:.*([-+](?!00:?00|00$)\d\d| ([ECMP][SD]T|CES?T)\b)/.test(cell));
  const bare = shifted && clocks.find((cell) => !/:.*([-+]\d\d|Z|UTC|GMT|[ECMP][SD]T|CES?T)/i.test(cell));
  if (!bare) return;
  const problem = `${quote(shifted)} has an offset from UTC and ${quote(bare)} has none, so their order is not known.`;
  throw new InputError("ambiguous", problem, "Give every time its offset, or none.", where);
}

/** The numbers in labels that are otherwise alike. */
export function periodNumbers(labels: readonly string[]): Float64Array | undefined {
  const frame = periodFrame(labels[0]);
  if (frame === undefined || frame.includes(":") || labels.some((label) => periodFrame(label) !== frame))
    return undefined;
  return Float64Array.from(labels, (label) => Number(NUMBERED.exec(label)?.[2]) * (/^t\s?[-−]/i.test(label) ? -1 : 1));
}

export function periodFrame(label = ""): string | undefined {
  return NUMBERED.test(label) ? label.toLowerCase().replace(/[\s_]*\d+/, "0") : undefined;
}

export function unreadableTime(cell: string, where: Place): InputError {
  const problem = `${quote(cell)} is not a number or a date in the same spelling as the other times.`;
  const mend = "Write it as they are, or as 2024-01-31 14:05. With `time: none`, rows are taken in their order.";
  return new InputError("bad-number", problem, mend, where);
}

/** `example` is a cell that the readings differ on. */
export function ambiguousDates(readings: TimeReading[], example: string, where: Place): InputError {
  const ways = readings.map(({ order }) => order?.replace("-", " ")).join(" or ");
  const problem = `Dates such as ${quote(example)} could be ${ways}, and the answer depends on which.`;
  const mend = `Say where the day and month stand, with ${readings.map(({ order }) => `\`dates: ${order}\``).join(" or ")}.`;
  return new InputError("ambiguous", problem, mend, where);
}

/** The index of an hour that the first two readings differ on. */
export function firstDoubt([first, second]: TimeReading[]): number {
  return first.values.findIndex((value, at) => value !== second.values[at]);
}

/** The notes that hold however the dates are read. */
export function eitherWay([first, ...others]: { notes?: string[] }[]): string[] {
  const shared = first.notes?.filter((note) => others.every(({ notes }) => notes?.includes(note))) ?? [];
  return others.length > 0
    ? ["The dates can be read in more than one way, and each gives the same moves.", ...shared]
    : shared;
}

/** `readingsOf` for whole cells: a value for each, or the index of one that stands in the way. */
export async function datesIn(cells: readonly string[], dates?: DateOrder): Promise<TimeReading[] | number> {
  const clocks = cells.map(splitClock);
  const hours = [...new Set(clocks.map(({ hour }) => hour))];
  const readings = await readingsOf(hours, dates);
  if (typeof readings === "number") return clocks.findIndex(({ hour }) => hour === hours[readings]);
  const placeOf = new Map(hours.map((hour, at) => [hour, at]));
  return readings.map((reading) => ({
    ...reading,
    values: Float64Array.from(clocks, ({ hour, seconds }) => reading.values[placeOf.get(hour) as number] + seconds),
  }));
}
