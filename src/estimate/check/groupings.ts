// The ways to part a log's moves, within each of which a chain should move alike.
import { labelOf } from "../../core/labels.js";
import { grouped } from "../../core/words.js";
import { banded } from "../bins.js";
import type { Log } from "../log.js";
import type { Steps } from "../steps.js";

export interface Grouping {
  kind: "time" | "position" | "segments";
  groups: Int32Array;
  nameOf(group: number): string;
}

/** The breaks between periods come from this many moves at most. */
const SAMPLE = 10_000;

/**
 * By time, by the place in the sequence, and by segment, as far as the log has those. A move's group is settled
 * before the move is made: parting each sequence into halves, say, would put every last move in the second.
 */
export function groupingsOf({ times, dated, segments, ends }: Log, steps: Steps, periods: number): Grouping[] {
  const { places, histories } = steps;
  const atStart = (column: ArrayLike<number>) => {
    const values = new Float64Array(places.length);
    for (let step = 0; step < values.length; step++) values[step] = column[places[step] - 1];
    return values;
  };
  const stamp = (time: number) =>
    dated ? new Date(1000 * time).toISOString().replace(/(T00:00:00)?\.\d+Z$/, "") : `time ${time}`;
  const byTime = times && periodsOf("time", atStart(times), periods, stamp);
  const byPosition = periodsOf("position", new Float64Array(histories), periods, (step) => `step ${grouped(step)}`);
  // In a panel and in a single series, the two say the same.
  const isSame = byTime && (ends.length === 1 || byTime.groups.every((group, at) => group === byPosition.groups[at]));
  const bySegment = segments && {
    kind: "segments" as const,
    groups: places.map((place) => segments.codes[place - 1]),
    nameOf: (group: number) => labelOf(segments.labels, group),
  };
  return [byTime, !isSame && byPosition, bySegment].filter((grouping) => grouping) as Grouping[];
}

/** Periods with about equally many moves. */
function periodsOf(kind: Grouping["kind"], values: Float64Array, count: number, spelt: (value: number) => string) {
  // The golden ratio keeps the sample from falling into step with sequences of one length.
  const sample =
    values.length <= SAMPLE
      ? values.slice()
      : new Float64Array(SAMPLE).map((_, at) => values[Math.floor(((at * 0.6180339887498949) % 1) * values.length)]);
  sample.sort();
  const starts = Array.from({ length: count }, (_, period) => sample[Math.floor((period * sample.length) / count)]);
  const breaks = [...new Set(starts)].slice(1);
  if (breaks.length === 0) breaks.push(sample.find((value) => value > sample[0]) ?? Infinity);
  const nameOf = (group: number) =>
    group === 0
      ? `before ${spelt(breaks[0])}`
      : `from ${spelt(breaks[group - 1])} ${group < breaks.length ? `to before ${spelt(breaks[group])}` : "on"}`;
  return { kind, groups: banded(values, breaks).codes, nameOf };
}
