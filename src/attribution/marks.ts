// What a log of journeys says beside its channels, in the ways that spreadsheets and tutorials write it.
import { labelOf, labelsOf } from "../core/labels.js";
import { counted, listed, quote } from "../core/words.js";
import type { Column } from "../estimate/columns.js";
import type { Log } from "../estimate/log.js";

const START = /^\(?start\)?$/i;
const END = /^\(?(conversion|converted|null|end|(no|non)[-_ ]?conversion)\)?$/i;

/** The states such as `Start` and `Null` that only open or close the sequences, and so are no channels. */
export function framesOf({ states, values, ends }: Log, others: readonly number[]) {
  const names = labelsOf(states);
  const [opens, closes] = [START, END].map((name) => names.map((each, at) => name.test(each) && !others.includes(at)));
  for (let sequence = 0, event = 0; sequence < ends.length; sequence++) {
    for (const first = event; event < ends[sequence]; event++) {
      if (event > first) opens[values[event]] = false;
      if (event < ends[sequence] - 1) closes[values[event]] = false;
    }
  }
  const frames = [...names.keys()].filter((at) => opens[at] || closes[at]);
  const shown = listed(frames.map((at) => quote(labelOf(states, at))));
  return {
    frames,
    notes: frames.length > 0 ? [`Took ${shown} for where journeys start or end, not for channels.`] : [],
  };
}

/**
 * Where each id has the same count on all its rows, as after a join, it is that id's outcome and not each row's. It is
 * then kept on the last row alone, and so is a value that repeats in the same way.
 */
export function outcomesOnce({ ends, ids }: Log, counts: Float64Array, worth?: Float64Array) {
  if (!ids) return undefined;
  const goesOn = new Uint8Array(counts.length).fill(1);
  for (const [at, end] of ends.entries()) if (ids.codes[at] !== ids.codes[at + 1]) goesOn[end - 1] = 0;
  const repeats = (column: Float64Array) => column.every((each, event) => !goesOn[event] || each === column[event + 1]);
  if (!repeats(counts) || !counts.some((count, event) => count !== 0 && goesOn[event])) return undefined;
  const once = (column: Float64Array) => column.map((each, event) => (goesOn[event] ? 0 : each));
  return { counts: once(counts), worth: worth && repeats(worth) ? once(worth) : worth };
}

/** Counts the rows that convert with an empty value, which is taken as 0. */
export function unvaluedNotes({ rows }: Log, values: Column | undefined, winsAt: (event: number) => number): string[] {
  if (!(values instanceof Float64Array)) return [];
  const isLast = (event: number) => !rows || rows[event] !== rows[event + 1];
  const { length } = values.filter((value, event) => Number.isNaN(value) && winsAt(event) > 0 && isLast(event));
  return length > 0 ? [`Took the value as 0 on ${counted(length, "row")} with a conversion and no value.`] : [];
}
