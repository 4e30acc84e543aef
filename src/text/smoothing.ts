// Interpolated Kneser-Ney smoothing, with the three discounts of Chen and Goodman (1998):
//   p(w | context) = (count - discount) / total + passed · p(w | the context without its first token),
// where `passed` is the share that the discounts took. Below the unigrams every token is equally likely.
import { cached } from "../core/cache.js";
import { BOUNDARY, type Level, type TextModel } from "./model.js";

/** For a level whose counts are too few, or too regular, to estimate discounts from. */
export const FALLBACK_DISCOUNTS = [0.5, 1, 1.5];

/** Summing so few counts again is cheaper than remembering their sum. */
const FEW = 16;

/** Chen and Goodman's estimate from the numbers of n-grams with counts of 1 to 4, if it is a valid one. */
export function estimateDiscounts(counts: Int32Array): number[] | undefined {
  const having = new Int32Array(6);
  for (let at = 0; at < counts.length; at++) having[Math.min(counts[at], 5)]++;
  const ratio = having[1] / (having[1] + 2 * having[2]);
  const discounts = [1, 2, 3].map((count) => count - ((count + 1) * ratio * having[count + 1]) / having[count]);
  return discounts.every((discount, at) => discount > 0 && discount < at + 1) ? discounts : undefined;
}

/** The sums of the contexts with many continuations, level by level. */
const sumsOf = cached(({ levels }: TextModel) => levels.map(() => new Map<number, [number, number]>()));

/** A model and the tokens just read. The context of the last `k` tokens is continued on level `k`. */
export class Context {
  readonly model: TextModel;
  /** The n-gram of the last `k` tokens in the level below `k`, for each `k` below `depth`. */
  readonly nodes: Int32Array;
  /** Longer contexts than these were never seen. */
  depth = 1;
  private readonly found: Int32Array;
  private readonly sums: Map<number, [number, number]>[];
  private total = 0;
  private taken = 0;

  /** Starts at the beginning of a passage. */
  constructor(model: TextModel) {
    this.model = model;
    this.nodes = new Int32Array(model.levels.length + 1);
    this.found = new Int32Array(model.levels.length);
    this.sums = sumsOf(model);
    this.read(BOUNDARY);
  }

  /** The probability of `token` next, given at most the last `depth - 1` tokens. */
  probability(token: number, depth = this.depth): number {
    const { levels, vocabulary } = this.model;
    let probability = 1 / vocabulary.length;
    for (let length = 0, at = 0; length < depth; length++) {
      const level = levels[length];
      // Where a context was never followed by the token, no longer one was.
      if (at >= 0) at = find(level, this.nodes[length], token);
      this.found[length] = at;
      this.sum(length);
      probability = ((at < 0 ? 0 : kept(level, at)) + this.taken * probability) / this.total;
    }
    return probability;
  }

  /** Moves past `token`, and gives the probability that it had. */
  read(token: number): number {
    const probability = this.probability(token);
    const longest = Math.min(token === BOUNDARY ? 1 : this.depth, this.model.levels.length - 1);
    for (this.depth = 1; this.depth <= longest && this.found[this.depth - 1] >= 0; this.depth++) {
      this.nodes[this.depth] = this.found[this.depth - 1];
    }
    return probability;
  }

  /** The share that the context of `length` tokens passes to the next shorter one. */
  passed(length: number): number {
    this.sum(length);
    return this.taken / this.total;
  }

  /** Sets `total` and `taken` for the context of `length` tokens. */
  private sum(length: number): void {
    const { starts, counts, discounts } = this.model.levels[length];
    const node = this.nodes[length];
    const isMany = starts[node + 1] - starts[node] > FEW;
    const known = isMany ? this.sums[length].get(node) : undefined;
    this.total = known ? known[0] : 0;
    this.taken = known ? known[1] : 0;
    if (known) return;
    for (let at = starts[node]; at < starts[node + 1]; at++) {
      this.total += counts[at];
      this.taken += discounts[Math.min(counts[at], 3) - 1];
    }
    if (isMany) this.sums[length].set(node, [this.total, this.taken]);
  }
}

function kept({ counts, discounts }: Level, at: number): number {
  return counts[at] - discounts[Math.min(counts[at], 3) - 1];
}

/** The n-gram that extends `node` by `token`, or -1. */
function find({ starts, tokens }: Level, node: number, token: number): number {
  let low = starts[node];
  for (let high = starts[node + 1]; low < high; ) {
    const middle = (low + high) >>> 1;
    if (tokens[middle] === token) return middle;
    if (tokens[middle] < token) low = middle + 1;
    else high = middle;
  }
  return -1;
}
