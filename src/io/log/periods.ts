import { InputError } from "../../core/errors.js";
import { badValue } from "../../core/options.js";
import { quote } from "../../core/words.js";
import { namedColumn } from "../records.js";
import { findEdgeHeader } from "../table/edge-columns.js";
import { wrapsAround } from "./doubts.js";
import type { Head } from "./layout.js";
import type { LogOptions } from "./options.js";
import { periodFrame, readingsOf, splitClock } from "./times.js";

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const MAY_BE_DATE = new RegExp(`\\d|^(${MONTHS.join("|")})`, "i");

/** The columns of a wide table that each hold the state at one time. */
export interface Periods {
  columns: number[];
  /** The time of each, as a cell would spell it. */
  times: string[];
  /** They are `from` and `to`, so each row is a single move. */
  areMoves?: boolean;
}

/**
 * The periods among the `free` columns: those named by dates, or alike but for a number. If the table is known to be
 * `wide` and no names tell, all of them, from left to right.
 */
export async function periodsOf(head: Head, free: number[], options: LogOptions, wide: boolean) {
  const { names, file } = head;
  const inOrder = (columns: number[]): Periods => ({ columns, times: columns.map((_, at) => String(at + 1)) });
  const ends = !wide && findEdgeHeader([{ cells: names, line: 0, marked: false }]);
  if (ends) return { ...inOrder([ends.from, ends.to]), areMoves: true };
  const chosen = options.periods === undefined ? free : rangeOf(head, options.periods);
  if (!head.isHeaded) return wide ? inOrder(chosen) : undefined;

  const dated: number[] = [];
  const families = new Map<string, number[]>();
  for (const at of chosen.length > 1 ? chosen : []) {
    const frame = periodFrame(names[at]);
    if (frame) families.set(frame, [...(families.get(frame) ?? []), at]);
    const readings = MAY_BE_DATE.test(names[at]) && (await readingsOf([splitClock(names[at]).hour]));
    if (Array.isArray(readings) && readings[0].dated) dated.push(at);
  }
  const groups = dated.length > 1 ? [dated] : [...families.values()].filter(({ length }) => length > 1);
  if (options.periods !== undefined && groups[0]?.length !== chosen.length) return inOrder(chosen);
  if (groups.length > 1) {
    const [first, second] = groups.map(([at]) => quote(names[at]));
    const problem = `The columns like ${first} and those like ${second} could each be the periods.`;
    throw new InputError("ambiguous", problem, "Name them with `periods: FIRST..LAST`, or a column with `state`.", {
      file,
    });
  }
  if (groups.length === 1 && passesNewYear(groups[0].map((at) => names[at]))) return inOrder(groups[0]);
  if (groups.length === 1) return { columns: groups[0], times: groups[0].map((at) => names[at]) };
  return wide && chosen.length > 0 ? inOrder(chosen.filter((at) => names[at] !== "")) : undefined;
}

/** Months or quarters without a year, as in Nov, Dec, Jan. */
function passesNewYear(names: string[]): boolean {
  return [MONTHS, ["q1", "q2", "q3", "q4"]].some((cycle) => {
    const places = names.map((name) => cycle.indexOf(name.toLowerCase().replace(/(?<=^[a-z]{3})[a-z]*\.?$/, "")));
    return (
      !places.includes(-1) &&
      wrapsAround(
        places.slice(1).map((place, at) => [places[at], place]),
        cycle.length,
      )
    );
  });
}

/** Where the two ends are alike but for a number, other columns between them are passed over. */
function rangeOf(head: Head, periods: string): number[] {
  const ends = String(periods).split("..");
  const [first, last] = ends.length === 2 ? ends.map((name) => namedColumn(head, name, "periods")) : [];
  if (!(first < last)) throw badValue(periods, "periods", "two columns from left to right, as FIRST..LAST");
  const between = Array.from({ length: last - first + 1 }, (_, at) => first + at);
  const frame = periodFrame(head.names[first]);
  const isFamily = frame !== undefined && frame === periodFrame(head.names[last]);
  return isFamily ? between.filter((at) => periodFrame(head.names[at]) === frame) : between;
}
