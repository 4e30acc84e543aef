import { widened } from "../chain/entry-list.js";
import { InputError } from "../core/errors.js";
import { progress, type Watched } from "../core/progress.js";
import { BOUNDARY, type Level } from "./model.js";

/** A saved model of this many stays under the 2 GiB that a file may have. */
const MOST_NGRAMS = 120_000_000;
/** So few numbers are sorted faster by insertion. */
const FEW = 16;

/**
 * The trie of all n-grams up to `order` in `text`, which starts and ends with a boundary. Positions are sorted by one
 * token after another, depth first (a radix sort from the front), so the n-grams come out in order and need no hashing.
 */
export function countNgrams(
  text: Int32Array,
  vocabularySize: number,
  order: number,
  watched: Watched,
): Omit<Level, "discounts">[] {
  const length = text.length - 1;
  const levels = Array.from({ length: order }, () => new GrowingLevel());
  const positions = new Int32Array(order > 1 ? length : 0);
  let spare = new Int32Array(0);
  const tally = new Int32Array(vocabularySize);
  const distinct = new Int32Array(vocabularySize);
  /** The last n-gram that each token was seen to precede. */
  const preceded = new Int32Array(vocabularySize);
  let [ngrams, visits] = [0, 0];

  /** Adds the tallied tokens to a level, and turns each tally into the place where its positions will start. */
  function open(level: GrowingLevel, count: number, from: number): void {
    ngrams += count;
    if (ngrams > MOST_NGRAMS) {
      const problem = "The text has more than the limit of 120 million different n-grams.";
      throw new InputError("too-large", problem, "Give a smaller `ngram`, or less text.");
    }
    sortFirst(distinct, count);
    level.reserve(count);
    for (let at = 0, place = from; at < count; at++) {
      const token = distinct[at];
      const times = tally[token];
      level.tokens[level.size] = token;
      level.counts[level.size++] = times;
      tally[token] = place;
      place += times;
    }
  }

  /** The `count` newest n-grams of level `depth` own the positions from `from` on. */
  function descend(depth: number, count: number, from: number): void {
    const level = levels[depth];
    for (let at = 0; at < count; at++) tally[distinct[at]] = 0;
    if (depth === order - 1) return;
    for (let node = level.size - count, start = from; node < level.size; node++) {
      const end = start + level.counts[node];
      extend(depth, node, start, end);
      if (depth === 0) progress(watched, "counting", end, length);
      start = end;
    }
  }

  function extend(depth: number, node: number, from: number, to: number): void {
    const level = levels[depth];
    const next = levels[depth + 1];
    const isClosed = depth > 0 && level.tokens[node] === BOUNDARY;
    const visit = ++visits;
    let before = 0;
    let count = 0;
    for (let at = from; at < to; at++) {
      const position = positions[at];
      // The first boundary stands for the last one too.
      const previous = text[(position || length) - 1];
      if (preceded[previous] !== visit) before++;
      preceded[previous] = visit;
      if (isClosed) continue;
      const token = text[position + depth + 1];
      if (tally[token]++ === 0) distinct[count++] = token;
    }
    if (depth === 0 || text[positions[from]] !== BOUNDARY) level.counts[node] = before;
    open(next, count, from);
    next.close();
    if (count > 1 && depth + 2 < order) {
      if (spare.length < to - from) spare = new Int32Array(2 * (to - from));
      for (let at = from; at < to; at++) spare[at - from] = positions[at];
      for (let at = 0; at < to - from; at++) positions[tally[text[spare[at] + depth + 1]]++] = spare[at];
    }
    descend(depth + 1, count, from);
  }

  let count = 0;
  for (let at = 0; at < length; at++) if (tally[text[at]]++ === 0) distinct[count++] = text[at];
  open(levels[0], count, 0);
  levels[0].close();
  if (order > 1) for (let at = 0; at < length; at++) positions[tally[text[at]]++] = at;
  descend(0, count, 0);
  return levels.map(({ tokens, counts, starts, size, parents }) => ({
    tokens: tokens.subarray(0, size),
    counts: counts.subarray(0, size),
    starts: starts.subarray(0, parents + 1),
  }));
}

class GrowingLevel {
  tokens = new Int32Array(0);
  counts = new Int32Array(0);
  starts = new Int32Array(2);
  size = 0;
  parents = 0;

  reserve(more: number): void {
    if (this.size + more <= this.tokens.length) return;
    this.tokens = widened(this.tokens, 2 * this.size + more);
    this.counts = widened(this.counts, this.tokens.length);
  }

  /** Ends the n-grams that extend one of the level below. */
  close(): void {
    if (++this.parents === this.starts.length) this.starts = widened(this.starts, 2 * this.parents);
    this.starts[this.parents] = this.size;
  }
}

function sortFirst(values: Int32Array, count: number): void {
  if (count > FEW) values.subarray(0, count).sort();
  for (let end = 1; end < count && count <= FEW; end++) {
    const value = values[end];
    let at = end;
    for (; at > 0 && values[at - 1] > value; at--) values[at] = values[at - 1];
    values[at] = value;
  }
}
