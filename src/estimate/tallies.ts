import type { Shaping } from "../chain/estimator.js";
import { InputError } from "../core/errors.js";
import { type Labels, labelOf } from "../core/labels.js";
import { wholeNumber } from "../core/options.js";
import { grouped } from "../core/words.js";
import { Counter, type Counts, countMoves, HIGHEST_ORDER } from "./counts.js";
import type { Coded, Log } from "./log.js";

/** All that fitting needs of a log, whether it was counted in memory or by a query. */
export interface Tallies {
  counts: Counts;
  segments?: Map<string, Counts>;
  shaping?: Shaping;
  /** How many sequences there were, once cut at every gap. */
  sequences: number;
  notes: string[];
}

export interface Memory {
  /** How many past states a move depends on (default 1). Above 1, the chain's states are contexts such as `a > b`. */
  order?: number;
  /** How many events one step spans (default 1). */
  lag?: number;
}

const MOST_SEGMENTS = 10_000;

export function checkedMemory({ order = 1, lag = 1 }: Memory): Required<Memory> {
  return { order: wholeNumber(order, "order", 1, HIGHEST_ORDER), lag: wholeNumber(lag, "lag", 1) };
}

export function talliesOf(log: Log, memory: Memory): Tallies {
  const { order, lag } = checkedMemory(memory);
  const segments = log.segments && countSegments(log, log.segments, order, lag);
  const { shaping, ends, notes = [] } = log;
  return { counts: countMoves(log, { order, lag }), segments, shaping, sequences: ends.length, notes };
}

/** A counter for each segment, and then their counts by name. */
export function segmentCounters(segments: Labels, order: number, lag: number) {
  if (segments.size > MOST_SEGMENTS) {
    const problem = `There are ${grouped(segments.size)} segments, and the limit is ${grouped(MOST_SEGMENTS)}.`;
    throw new InputError("too-large", problem, "Give `by` a column with fewer values.");
  }
  const counters = Array.from({ length: segments.size }, () => new Counter(order, lag));
  const finish = (states: Labels) =>
    new Map(counters.map((counter, at) => [labelOf(segments, at), counter.finish(states)]));
  return { counters, finish };
}

function countSegments({ values, ends, weights, states }: Log, { labels, codes }: Coded, order: number, lag: number) {
  const { counters, finish } = segmentCounters(labels, order, lag);
  for (let sequence = 0, first = 0; sequence < ends.length; first = ends[sequence++]) {
    for (let at = first + order * lag; at < ends[sequence]; at++)
      counters[codes[at - lag]].walk(values, at, at + 1, weights);
  }
  return finish(states);
}
