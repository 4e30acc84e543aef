import { widened } from "../chain/entry-list.js";
import type { Labels } from "../core/labels.js";
import { wholeNumber } from "../core/options.js";
import { forEachEntry, type Sparse } from "../linalg/matrix.js";
import { collect } from "../linalg/rearrange.js";
import type { Log } from "./log.js";
import { groupedBy } from "./order.js";
import { Trie } from "./trie.js";

/** How often each state followed each context, which is a run of `order` states. */
export interface Counts {
  states: Labels;
  order: number;
  lag: number;
  /**
   * `order` states for each context, oldest first, in dictionary order. Only contexts that a move leaves or reaches
   * are listed, but at order 1 context `i` is state `i`.
   */
  contexts: Int32Array;
  /** A row for each context, and a column for each state. */
  matrix: Sparse;
}

export interface CountOptions {
  /** How many past states a move depends on (default 1). */
  order?: number;
  /** How many events one step spans (default 1). Every event starts a step, so steps overlap. */
  lag?: number;
  /** Count no move into the first so many events of a sequence, so that several orders explain the same events. */
  skip?: number;
}

export const HIGHEST_ORDER = 32;

/** The moves of a log. None crosses from one sequence into the next. */
export function countMoves(log: Log, { order = 1, lag = 1, skip = 0 }: CountOptions = {}): Counts {
  const counter = new Counter(wholeNumber(order, "order", 0, HIGHEST_ORDER), wholeNumber(lag, "lag", 1));
  const { states, values, ends, weights } = log;
  if (order === 1 && skip === 0 && states.size > MOST_CACHED) return countPairs(log, lag);
  for (let sequence = 0, first = 0; sequence < ends.length; first = ends[sequence++]) {
    const counted = first + Math.max(order * lag, skip);
    for (let at = counted; at < Math.min(counted + lag, ends[sequence]); at++) {
      counter.walk(values, at, ends[sequence], weights);
    }
  }
  return counter.finish(states);
}

/** The moves among more states than this do not fit the processor's cache, and sorting them beats looking them up. */
const MOST_CACHED = 1000;

function countPairs({ states, values, ends, weights }: Log, lag: number): Counts {
  const matrix = collect<number>(new Float64Array(0), states.size, states.size, (put) => {
    for (let sequence = 0, first = 0; sequence < ends.length; first = ends[sequence++]) {
      for (let at = first; at + lag < ends[sequence]; at++)
        put(values[at], values[at + lag], weights ? weights[at] : 1);
    }
  });
  return { states, order: 1, lag, contexts: new Int32Array(states.size).map((_, state) => state), matrix };
}

/** Visits each move that was seen, as a run of its context and then its next state. The array is reused. */
export function forEachRun({ order, contexts, matrix }: Counts, visit: (run: Int32Array, count: number) => void): void {
  const run = new Int32Array(order + 1);
  forEachEntry(matrix, (row, next, count) => {
    for (let at = 0; at < order; at++) run[at] = contexts[row * order + at];
    run[order] = next;
    visit(run, count);
  });
}

/** The row of the context that `run` holds from `first` on, or -1. */
export function findContext({ order, contexts, matrix }: Counts, run: ArrayLike<number>, first = 0): number {
  let [low, high] = [0, matrix.rows];
  while (low < high) {
    const middle = (low + high) >>> 1;
    let difference = 0;
    for (let at = 0; at < order && difference === 0; at++) difference = contexts[middle * order + at] - run[first + at];
    if (difference === 0) return middle;
    if (difference < 0) low = middle + 1;
    else high = middle;
  }
  return -1;
}

/** Adds up moves, in memory that grows only with the number of different ones. */
export class Counter {
  private readonly trie = new Trie();
  /** For the node of a move: its count, and 1 more than the node of the context that it reaches. */
  private counts = new Float64Array(64);
  private reached = new Int32Array(64);
  private readonly run: Int32Array;

  constructor(
    readonly order: number,
    readonly lag: number,
  ) {
    this.run = new Int32Array(order);
  }

  /** `run` is a context and then the next state. */
  add(run: ArrayLike<number>, count: number): void {
    const move = this.move(this.nodeOf(run, 0, 1), run[this.order]);
    this.counts[move] += count;
  }

  /** Adds the moves into `values[first]`, `values[first + lag]` and so on, below `end`. */
  walk(values: Int32Array, first: number, end: number, weights?: Float64Array): void {
    const { order, lag } = this;
    let context = this.nodeOf(values, first - order * lag, lag);
    for (let at = first; at < end; at += lag) {
      const move = this.move(context, values[at]);
      this.counts[move] += weights ? weights[order > 0 ? at - lag : at] : 1;
      context = this.reached[move] - 1;
    }
  }

  finish(states: Labels): Counts {
    const { order, lag, trie, counts, reached } = this;
    for (let state = 0; order === 1 && state < states.size; state++) trie.child(0, state);
    const depths = new Uint8Array(trie.size);
    const nodes = order === 0 ? [0] : [];
    for (let node = 1; node < trie.size; node++) {
      depths[node] = depths[trie.parents[node]] + 1;
      if (depths[node] === order) nodes.push(node);
    }
    const spelt = new Int32Array(nodes.length * order);
    for (let at = 0; at < nodes.length; at++) trie.spellInto(spelt, at * order, order, nodes[at]);
    let sorted: Int32Array = Int32Array.from(nodes.keys());
    for (let place = order - 1; place >= 0; place--) {
      const keys = new Int32Array(nodes.length).map((_, at) => spelt[at * order + place]);
      sorted = groupedBy(keys, states.size, sorted).order;
    }
    const rowOf = new Int32Array(trie.size);
    const contexts = new Int32Array(spelt.length);
    for (let row = 0; row < sorted.length; row++) {
      rowOf[nodes[sorted[row]]] = row;
      trie.spellInto(contexts, row * order, order, nodes[sorted[row]]);
    }
    const matrix = collect<number>(counts, nodes.length, states.size, (put) => {
      for (let node = 1; node < trie.size; node++) {
        if (reached[node] > 0) put(rowOf[trie.parents[node]], trie.symbols[node], counts[node]);
      }
    });
    return { states, order, lag, contexts, matrix };
  }

  private nodeOf(values: ArrayLike<number>, first: number, stride: number): number {
    let node = 0;
    for (let at = 0; at < this.order; at++) node = this.trie.child(node, values[first + at * stride]);
    return node;
  }

  private move(context: number, next: number): number {
    const move = this.trie.child(context, next);
    if (move >= this.counts.length) {
      this.counts = widened(this.counts, 2 * move);
      this.reached = widened(this.reached, 2 * move);
    }
    if (this.reached[move] === 0) {
      this.trie.spellInto(this.run, 0, this.order, move);
      this.reached[move] = this.nodeOf(this.run, 0, 1) + 1;
    }
    return move;
  }
}
