import { InputError } from "../core/errors.js";
import { wholeNumber } from "../core/options.js";
import type { Coded } from "./log.js";

const MOST_BINS = 1000;

/** The places, from 0, in `count` sorted values of those that start each band but the first. */
export function breakRanks(count: number, bins: number): number[] {
  wholeNumber(bins, "bins", 2, MOST_BINS);
  return Array.from({ length: bins - 1 }, (_, at) => Math.floor(((at + 1) * count) / bins));
}

/** Equal values share a band, so there may be fewer bands than were asked for. */
export function distinctBreaks(values: number[], least: number): number[] {
  const breaks = [...new Set(values)].filter((value) => value > least);
  if (breaks.length > 0) return breaks;
  throw new InputError("bad-option", "Too many values are equal for `bins` to part them.", "Give `breaks` instead.");
}

/** The breaks that give `bins` bands about equally many of the values that are not NaN. */
export function quantileBreaks(values: Float64Array, bins: number): number[] {
  const sorted = values.filter((value) => !Number.isNaN(value)).sort();
  return distinctBreaks(
    breakRanks(sorted.length, bins).map((rank) => sorted[rank]),
    sorted[0],
  );
}

export function bandNames(breaks: readonly number[]): string[] {
  const between = breaks.slice(1).map((next, at) => `${breaks[at]} to <${next}`);
  return [`<${breaks[0]}`, ...between, `${breaks.at(-1)}+`];
}

export function banded(values: Float64Array, breaks: readonly number[]): Coded {
  const codes = new Int32Array(values.length);
  for (let at = 0; at < values.length; at++) {
    let band = 0;
    while (band < breaks.length && values[at] >= breaks[band]) band++;
    codes[at] = Number.isNaN(values[at]) ? -1 : band;
  }
  return { labels: { size: breaks.length + 1, names: bandNames(breaks) }, codes };
}
