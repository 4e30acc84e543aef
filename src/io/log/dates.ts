import type { DateOrder } from "./options.js";

/** A time without its minutes and seconds: the date, the hour, and what follows, such as `PM` or `+05:30`. */
const PARTS = /^(?:(.*?)(?:T|[\s,_:]+)|)(上午|下午)?\s*(\d{1,2}):(.*)$/;
const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+/i;

/** The shapes that read one way only, with a space for whatever parts the fields, and their patterns in date-fns. */
const PLAIN: [shape: RegExp, pattern: string][] = [
  [/^\d{4} \d\d? \d\d?$/, "yyyy M d"],
  [/^\d{4}(0\d|1[0-2])\d\d$/, "yyyyMMdd"],
  [/^\d{4}(0\d|1[0-2])$/, "yyyyMM"],
  [/^\d\d(19|20)\d\d$/, "MMyyyy"],
  [/^\d{4} \d\d?$/, "yyyy M"],
  [/^\d\d? \d{4}$/, "M yyyy"],
  [/^\d{4} Q \d$/, "yyyy 'Q' Q"],
  [/^Q \d \d{4}$/, "'Q' Q yyyy"],
  [/^\d{4} W \d\d?$/, "RRRR 'W' I"],
  [/^\d{4} M \d\d?$/, "yyyy 'M' M"],
  [/^\d{4} [A-Z]{3,} \d\d?$/, "yyyy MMMM d"],
  [/^\d{4} [A-Z]{3,}$/, "yyyy MMMM"],
  [/^\d\d? [A-Z]{3,} \d{4}$/, "d MMMM yyyy"],
  [/^\d\d? [A-Z]{3,} \d\d$/, "d MMMM yy"],
  [/^[A-Z]{3,} \d\d? \d{4}$/, "MMMM d yyyy"],
  [/^[A-Z]{3,} \d\d? \d\d$/, "MMMM d yy"],
  [/^[A-Z]{3,} \d{4}$/, "MMMM yyyy"],
  [/^[A-Z]{3,} Y \d\d$/, "MMMM 'Y' yy"],
  [/^\d\d? [A-Z]{3,}$/, "d MMMM"],
  [/^[A-Z]{3,}$/, "MMMM"],
];

const BY_ORDER: Record<DateOrder, [shape: RegExp, pattern: string][]> = {
  "day-first": [
    [/^\d{8}$/, "ddMMyyyy"],
    [/^\d\d? \d\d? \d{4}$/, "d M yyyy"],
    [/^\d\d? \d\d? \d\d$/, "d M yy"],
  ],
  "month-first": [
    [/^\d{8}$/, "MMddyyyy"],
    [/^\d\d? \d\d? \d{4}$/, "M d yyyy"],
    [/^\d\d? \d\d? \d\d$/, "M d yy"],
    [/^[A-Z]{3,} \d\d?$/, "MMMM d"],
  ],
  "year-first": [
    [/^\d\d \d\d? \d\d?$/, "yy M d"],
    [/^[A-Z]{3,} \d\d$/, "MMMM yy"],
  ],
};

/** The zones that RFC 5322 names, and Central Europe's. */
const ZONES: Record<string, string> = {
  EDT: "-04",
  EST: "-05",
  CDT: "-05",
  CST: "-06",
  MDT: "-06",
  MST: "-07",
  PDT: "-07",
  PST: "-08",
  CET: "+01",
  CEST: "+02",
};

/** A date's seconds since 1970, or NaN. Without a zone it is taken as UTC, so that no clock change reorders it. */
export type DateReader = (hourly: string, order: DateOrder) => number;

/**
 * Each different date and each different hour is parsed once. A year of two digits is within 50 of `middleYear`, and
 * a date without a year is in it, so it must be a leap year.
 */
export async function dateReader(middleYear: number): Promise<DateReader> {
  const [{ parse }, { utc }] = await Promise.all([import("date-fns/parse"), import("@date-fns/utc")]);
  const known = new Map<string, number>();
  const once = (key: string, read: () => number) => known.get(key) ?? (known.set(key, read()).get(key) as number);
  const seconds = (text: string, pattern: string, base: number) =>
    Number(parse(text, pattern, base, { in: utc })) / 1000;
  const dateOf = (written: string, order: DateOrder) => {
    const fields = written
      .replace(WEEKDAY, "")
      .replace(/^\d{7}$/, "0$&")
      // A spreadsheet's Jan-24 is a month of 2024, while Jan 24 may be a day.
      .replace(/^([a-z]+)\s?[-'’/](\d\d)$/i, "$1 Y $2")
      .replace(/(?<=\d)(st|nd|rd|th)\b/gi, "")
      .toUpperCase();
    const text =
      fields
        .replace(/[年月日]/g, " ")
        .match(/\d+|\p{L}+/gu)
        ?.join(" ")
        .replace(/\bSEPT\b/, "SEP") ?? "";
    const pattern = [...PLAIN, ...BY_ORDER[order]].find(([shape]) => shape.test(text))?.[1];
    return pattern ? seconds(text, pattern, Date.UTC(middleYear, 0)) : Number.NaN;
  };
  const clockOf = (hour: string, written: string) => {
    // JavaScript adds the zone's name in brackets.
    const after = written.replace(/ \(.*\)$/, "").replace(/\b[A-Z]{3,4}$/, (name) => ZONES[name] ?? name);
    const [, half, zone] = /^\s*(?:([ap])\.?m\.?)?\s*(?:Z|UTC|GMT)?([-+]\d\d:?(?:\d\d)?)?(?: UTC)?$/i.exec(after) ?? [];
    if (!half && !zone && !/^\s*(Z|UTC|GMT)?$/i.test(after)) return Number.NaN;
    const text = `${hour}${half ? ` ${half}m` : ""} ${zone?.replace(":", "") ?? "Z"}`;
    return seconds(text, half ? "h a X" : "H X", 0);
  };
  return (hourly, order) => {
    const [, date = "", half, hour, after] = PARTS.exec(hourly) ?? ["", hourly];
    const day = date === "" ? 0 : once(`${order} ${date}`, () => dateOf(date, order));
    if (hour === undefined) return day;
    const rest = half ? `${half === "上午" ? "am" : "pm"}${after}` : after;
    return day + once(`${hour}:${rest}`, () => clockOf(hour, rest));
  };
}
