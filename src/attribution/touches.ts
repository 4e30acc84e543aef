import type { Journeys } from "./journeys.js";

/** What the usual rules credit to each channel. */
export interface Touches {
  firstTouch: Float64Array;
  lastTouch: Float64Array;
  /** Each touch gets an equal part, so a channel that repeats gets several. */
  linearTouch: Float64Array;
}

export function touchCredit({ states, values, ends }: Journeys, amounts: Float64Array): Touches {
  const [firstTouch, lastTouch, linearTouch] = [0, 1, 2].map(() => new Float64Array(states.size));
  for (let path = 0, first = 0; path < ends.length; first = ends[path++]) {
    const [amount, end] = [amounts[path], ends[path]];
    firstTouch[values[first]] += amount;
    lastTouch[values[end - 1]] += amount;
    for (let at = first; amount > 0 && at < end; at++) linearTouch[values[at]] += amount / (end - first);
  }
  return { firstTouch, lastTouch, linearTouch };
}
