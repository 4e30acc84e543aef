import { InputError } from "../core/errors.js";
import { badValue } from "../core/options.js";
import { counted, quote } from "../core/words.js";

/** A number in the unit of the times, or for dates text with a unit, such as `30min`, `1 day` or `month`. */
export type Duration = number | string;

export const DAY = 86_400;

/** Months, quarters and years are as long as the longest of them. */
const UNITS: [name: string, spellings: RegExp, seconds: number][] = [
  ["year", /^(y|yrs?|years?)$/, 366 * DAY],
  ["quarter", /^(q|quarters?)$/, 92 * DAY],
  ["month", /^(mo|months?)$/, 31 * DAY],
  ["week", /^(w|weeks?)$/, 7 * DAY],
  ["day", /^(d|days?)$/, DAY],
  ["hour", /^(h|hrs?|hours?)$/, 3600],
  ["minute", /^(m|mins?|minutes?)$/, 60],
  ["second", /^(s|secs?|seconds?)$/, 1],
  ["millisecond", /^(ms|milliseconds?)$/, 0.001],
];

/** A span as a number that gaps compare with. Dates need a unit, and plain numbers take none. */
export function spanOf(given: Duration, option: string, dated: boolean): number {
  const [, digits, word] = /^([\d.]+(?:e[-+]?\d+)?)?\s*([a-z]*)$/.exec(String(given).trim().toLowerCase()) ?? [];
  const unit = UNITS.find(([, spellings]) => spellings.test(word ?? ""));
  const amount = Number(digits ?? (unit ? 1 : Number.NaN));
  if (!(amount > 0 && amount < Infinity) || (word && !unit) || /\d\s*M$/.test(String(given))) {
    throw badValue(given, option, "a number above 0, and for dates a unit: s, min, h, d, w, month, quarter or year");
  }
  if (Boolean(unit) === dated) return amount * (unit?.[2] ?? 1);
  const problem = `\`${option}\` is ${quote(String(given))}, and the times are ${dated ? "dates" : "plain numbers"}.`;
  const mend = dated ? `Add a unit, such as ${amount}d or ${amount}min.` : "Give a number in the unit of the times.";
  throw new InputError("bad-option", problem, mend);
}

/** A gap in words, to three digits. */
export function spanInWords(span: number, dated: boolean): string {
  if (!dated) return String(Number(span.toPrecision(3)));
  const fitting = UNITS.filter(([, , seconds]) => span >= seconds);
  const [name, , seconds] = fitting.find(([, , length]) => span % length === 0 && span < 100 * length) ??
    fitting.find(([, , length]) => length <= DAY) ?? ["second", 0, 1];
  const amount = Number((span / seconds).toPrecision(3));
  return Number.isInteger(amount) ? counted(amount, name) : `${amount} ${name}s`;
}
