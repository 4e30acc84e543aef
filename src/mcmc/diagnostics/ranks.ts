import { indicesWhere } from "../../core/labels.js";
import { largestOf, smallestOf } from "../../linalg/arithmetic.js";
import { normalQuantile } from "../../stats/distributions.js";
import { LOG_TWO_PI } from "../../stats/special.js";
import { quantile } from "../../stats/summary.js";

/** Values in rising order, and where each came from. */
export interface Ordered {
  sorted: Float64Array;
  order: Int32Array;
}

const [DIGIT_BITS, DIGITS] = [10, 3];

/** A radix sort by each value's place between the least and the greatest. The few that share a place are then compared. */
export function ordered(values: Float64Array): Ordered {
  let [keys, order]: Int32Array[] = [placesOf(values), indicesWhere(values.length, () => true)];
  for (let digit = 0; digit < DIGITS; digit++) [keys, order] = byDigit(keys, order, digit * DIGIT_BITS);
  settleTies(order, keys, values);
  const sorted = new Float64Array(values.length);
  for (let at = 0; at < sorted.length; at++) sorted[at] = values[order[at]];
  return { sorted, order };
}

function placesOf(values: Float64Array): Int32Array {
  const least = smallestOf(values);
  const scale = (2 ** (DIGITS * DIGIT_BITS) - 2) / (largestOf(values) - least);
  const places = new Int32Array(values.length);
  for (let at = 0; at < places.length && scale < Infinity; at++) places[at] = (values[at] - least) * scale;
  return places;
}

function byDigit(keys: Int32Array, order: Int32Array, shift: number): Int32Array[] {
  const mask = (1 << DIGIT_BITS) - 1;
  const [nextKeys, nextOrder] = [new Int32Array(keys.length), new Int32Array(keys.length)];
  const starts = new Int32Array(mask + 2);
  for (let at = 0; at < keys.length; at++) starts[((keys[at] >> shift) & mask) + 1]++;
  for (let digit = 1; digit <= mask; digit++) starts[digit] += starts[digit - 1];
  for (let at = 0; at < keys.length; at++) {
    const to = starts[(keys[at] >> shift) & mask]++;
    nextKeys[to] = keys[at];
    nextOrder[to] = order[at];
  }
  return [nextKeys, nextOrder];
}

function settleTies(order: Int32Array, keys: Int32Array, values: Float64Array): void {
  for (let first = 0, last = 1; first < keys.length; first = last++) {
    let isInOrder = true;
    for (; last < keys.length && keys[last] === keys[first]; last++)
      isInOrder &&= values[order[last - 1]] <= values[order[last]];
    if (!isInOrder) order.subarray(first, last).sort((a, b) => values[a] - values[b]);
  }
}

/** The distances from the median, in order: the two sides of the values, merged. */
export function folded({ sorted, order }: Ordered): Ordered {
  const size = sorted.length;
  const median = size % 2 === 0 ? (sorted[size / 2 - 1] + sorted[size / 2]) / 2 : quantile(sorted, 0.5);
  const merged = { sorted: new Float64Array(size), order: new Int32Array(size) };
  for (let [low, high, at] = [0, size - 1, size - 1]; at >= 0; at--) {
    const from = median - sorted[low] > sorted[high] - median ? low++ : high--;
    merged.sorted[at] = Math.abs(sorted[from] - median);
    merged.order[at] = order[from];
  }
  return merged;
}

/** `score(rank)` for each value in its own place. Ranks count from 1, and ties share their mean. */
export function byRank({ sorted, order }: Ordered, score: (rank: number) => number): Float64Array {
  const scores = new Float64Array(sorted.length);
  for (let first = 0, last = 1; first < sorted.length; first = last++) {
    while (last < sorted.length && sorted[last] === sorted[first]) last++;
    const shared = score((first + last + 1) / 2);
    for (let at = first; at < last; at++) scores[order[at]] = shared;
  }
  return scores;
}

/** From a quantile that was worked out, five terms of Taylor's series are exact this far, relative to its probability. */
const TAYLOR_REACH = 1 / 256;

/** Blom's normal score of a rank among `size`. Each is worked out once, as every parameter asks for the same ones. */
export function normalScores(size: number): (rank: number) => number {
  const scores = new Float64Array(size + 2);
  for (let twice = 2, from = 0, x = 0, slope = 0; twice <= size; twice++) {
    const p = (twice / 2 - 3 / 8) / (size + 1 / 4);
    if (p - from > TAYLOR_REACH * from) {
      from = p;
      x = normalQuantile(p);
      slope = Math.exp((x * x + LOG_TWO_PI) / 2);
    }
    const u = (p - from) * slope;
    const s = x * x;
    const rest = (1 + 2 * s) / 6 + u * ((x * (7 + 6 * s)) / 24 + (u * (7 + s * (46 + 24 * s))) / 120);
    scores[twice] = x + u * (1 + u * (x / 2 + u * rest));
  }
  return (rank) => (2 * rank <= size + 1 ? scores[2 * rank] : -scores[2 * (size + 1 - rank)]);
}
