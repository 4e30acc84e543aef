// What a model of any order expects next, after any run of observed states.
import { type Chain, requireDiscrete, transitionMatrix } from "../chain/model.js";
import type { Labels } from "../core/labels.js";
import { rescaled, rowSums, type Sparse, toSparse } from "../linalg/matrix.js";
import { Counter, type Counts, findContext, forEachRun } from "./counts.js";
import { countsOf } from "./estimate.js";

/** The chances after contexts of one length. */
export interface Expectations {
  contexts: Counts;
  /** A row for each context and a column for each observed state. */
  chances: Sparse;
  /** The moves seen out of each context, if the model has counts. */
  totals?: Float64Array;
}

export interface Memory {
  /** The observed states. */
  states: Labels;
  order: number;
  lag: number;
  /** For contexts of `length` states. Shorter ones than the model's own pool its counts. */
  of(length: number): Expectations;
  /** The longest ending of `run` that the model has a row for. It is `undefined` if there is none. */
  recall(run: ArrayLike<number>): { expectations: Expectations; row: number } | undefined;
}

export function memoryOf(chain: Chain, what: string): Memory {
  requireDiscrete(chain, what);
  const own = countsOf({ ...chain, counts: transitionMatrix(chain) });
  const counts = chain.counts && countsOf(chain);
  const { states, order, lag } = own;
  const known: Expectations[] = [];
  known[order] = { contexts: counts ?? own, chances: toSparse(own.matrix), totals: counts && rowSums(counts.matrix) };
  const of = (length: number) => (known[length] ??= pooled(counts as Counts, length));
  const recall = (run: ArrayLike<number>) => {
    for (let length = Math.min(order, run.length); length > 0; length--) {
      const expectations = of(length);
      const row = order === 1 ? run[run.length - 1] : findContext(expectations.contexts, run, run.length - length);
      if (row >= 0 && (length === order || expectations.totals?.[row] !== 0)) return { expectations, row };
    }
    return undefined;
  };
  return { states, order, lag, of, recall };
}

function pooled(counts: Counts, length: number): Expectations {
  const counter = new Counter(length, counts.lag);
  forEachRun(counts, (run, count) => counter.add(run.subarray(counts.order - length), count));
  const contexts = counter.finish(counts.states);
  const totals = rowSums(contexts.matrix);
  const chances = rescaled(contexts.matrix, (row, _, count) => count / totals[row]) as Sparse;
  return { contexts, chances, totals };
}
