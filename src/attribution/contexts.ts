import { Trie } from "../estimate/trie.js";
import { type Partition, partitionBy } from "../graph/graph.js";
import type { Sparse } from "../linalg/matrix.js";
import { collect } from "../linalg/rearrange.js";
import type { Journeys } from "./journeys.js";

export const START = 0;

/** The states of the chain: the start, each run of the last `order` channels (fewer at first), and then the end. */
export interface Contexts {
  size: number;
  /** The different steps. */
  from: Int32Array;
  to: Int32Array;
  /** The step that each touch takes. */
  steps: Int32Array;
  /** The state in which each path ends. */
  lasts: Int32Array;
  /** For each channel, the states that end in it and hold it nowhere else. Its first touch leads into one of them. */
  entries: Partition;
}

export function contextsOf({ values, ends, states }: Journeys, order: number): Contexts {
  const [runs, pairs] = [new Trie(), new Trie()];
  const stateOfRun = new Map<number, number>();
  const entered = [-1];
  const to = [START];
  const stateAt = (first: number, last: number) => {
    let run = 0;
    for (let at = first; at <= last; at++) run = runs.child(run, values[at]);
    const known = stateOfRun.get(run);
    if (known !== undefined) return known;
    stateOfRun.set(run, entered.length);
    return entered.push(values.subarray(first, last).includes(values[last]) ? -1 : values[last]) - 1;
  };
  const steps = new Int32Array(values.length);
  const lasts = new Int32Array(ends.length);
  for (let path = 0, at = 0; path < ends.length; path++) {
    let state = START;
    for (const first = at; at < ends[path]; at++) {
      steps[at] = pairs.child(state, values[at]);
      if (steps[at] === to.length) to.push(stateAt(Math.max(first, at - order + 1), at));
      state = to[steps[at]];
    }
    lasts[path] = state;
  }
  return {
    size: entered.length + 1,
    from: pairs.parents.subarray(0, to.length),
    to: Int32Array.from(to),
    steps,
    lasts,
    entries: partitionBy(Int32Array.from(entered), states.size),
  };
}

/** How often each move was made, a repeat of a state aside. The solver takes counts as rates, so none is rounded. */
export function movesOf(contexts: Contexts, { ends, conversions, losses }: Journeys): Sparse {
  const { size, from, to, steps } = contexts;
  const counts = new Float64Array(to.length);
  for (let path = 0, at = 0; path < ends.length; path++) {
    for (; at < ends[path]; at++) counts[steps[at]] += conversions[path] + losses[path];
  }
  const [won, lost] = [conversions, losses].map((amounts) => endingIn(contexts, amounts));
  return collect(counts, size, size, (put) => {
    for (let step = 0; step < to.length; step++) if (from[step] !== to[step]) put(from[step], to[step], counts[step]);
    for (let state = 0; state < size; state++)
      if (won[state] + lost[state] > 0) put(state, size - 1, won[state] + lost[state]);
  });
}

/** For each state, the sum of the `amounts` of the paths that end in it. */
export function endingIn({ size, lasts }: Contexts, amounts: Float64Array): Float64Array {
  const sums = new Float64Array(size);
  for (let path = 0; path < lasts.length; path++) sums[lasts[path]] += amounts[path];
  return sums;
}
