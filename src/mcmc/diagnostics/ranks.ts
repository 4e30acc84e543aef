import { normalQuantile } from "../../stats/distributions.js";
import { quantile } from "../../stats/summary.js";

/** Values in rising order, and where each came from. */
export interface Ordered {
  sorted: Float64Array;
  order: Int32Array;
}

/** The typed array's own sort is much the fastest, so each value then looks up its place. */
export function ordered(values: Float64Array): Ordered {
  const sorted = values.slice().sort();
  const [order, taken] = [new Int32Array(values.length), new Int32Array(values.length)];
  for (let at = 0; at < values.length; at++) {
    const value = values[at];
    let low = 0;
    // A search without branches, which could not be predicted.
    for (let span = values.length; span > 1; span -= span >> 1)
      low += (span >> 1) & -+(sorted[low + (span >> 1) - 1] < value);
    order[low + taken[low]++] = at;
  }
  return { sorted, order };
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

/** Blom's normal score of a rank among `size`. Each is worked out once, as every parameter asks for the same ones. */
export function normalScores(size: number): (rank: number) => number {
  const known = new Float64Array(size + 2);
  return (rank) => {
    const lower = Math.min(rank, size + 1 - rank);
    known[2 * lower] ||= normalQuantile((lower - 3 / 8) / (size + 1 / 4));
    return lower === rank ? known[2 * lower] : -known[2 * lower];
  };
}
