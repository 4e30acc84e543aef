import { widened } from "../chain/entry-list.js";
import { InputError } from "../core/errors.js";
import { progress, type Watched } from "../core/progress.js";
import { BOUNDARY, type Level } from "./model.js";

/** A saved model of this many stays under the 2 GiB that a file may have. */
const MOST_NGRAMS = 120_000_000;
/** So few numbers are sorted faster by insertion. */
const FEW = 24;
/** Rows are sorted about this many words at a time, to bound the memory. */
const BATCH = 2 ** 26;

/**
 * The trie of all n-grams up to `order` in `text`, which starts and ends with a boundary, by a radix sort from the
 * front: depth first, so they come out in order and need no hashing. Each position becomes a row that packs the token
 * before it and those after it, since looking them up in the text would wait for memory at every level.
 */
export function countNgrams(
  text: Int32Array,
  vocabularySize: number,
  order: number,
  watched: Watched,
): Omit<Level, "discounts">[] {
  const length = text.length - 1;
  const sorter = new Sorter(vocabularySize, order);
  const [unigrams] = sorter.levels;
  const places = new Int32Array(vocabularySize);
  for (let at = 0; at < length; at++) places[text[at]]++;
  unigrams.reserve(vocabularySize);
  for (const [token, times] of places.entries()) if (times > 0) unigrams.add(token, times);
  unigrams.close();

  const { tokens, counts, size } = unigrams;
  const capacity = counts.reduce((a, b) => Math.max(a, b), Math.min(length, Math.ceil(BATCH / sorter.width)));
  const [rows, spare] = [0, 1].map(() => new Int32Array(order > 1 ? capacity * sorter.width : 0));
  for (let node = 0, done = 0; node < size && order > 1; ) {
    let last = node;
    for (let filled = 0; last < size && filled + counts[last] <= capacity; filled += counts[last++]) {
      places[tokens[last]] = filled;
    }
    sorter.packInto(rows, text, places, tokens[node], tokens[last - 1]);
    for (; node < last; node++) {
      const [times, end] = [counts[node], places[tokens[node]]];
      // Each token's rows start the spare ones anew, so few of those are ever touched.
      const own = rows.subarray((end - times) * sorter.width);
      sorter.extend(0, node, own, spare, 0, times, tokens[node] === BOUNDARY);
      done += times;
      progress(watched, "counting", done, length);
    }
  }
  return sorter.levels.map(({ tokens, counts, starts, size, parents }) => ({
    tokens: tokens.subarray(0, size),
    counts: counts.subarray(0, size),
    starts: starts.subarray(0, parents + 1),
  }));
}

/** In a row, field 0 is the token before the position, and field `k` the one `k` places after it. */
class Sorter {
  readonly levels: GrowingLevel[];
  /** The words in a row. */
  readonly width: number;
  private readonly bits: number;
  private readonly fieldsPerWord: number;
  private readonly tally: Int32Array;
  private readonly distinct: Int32Array;
  /** The last visit in which each token was seen before the n-gram. */
  private readonly preceded: Int32Array;
  private visits = 0;
  private ngrams = 0;

  constructor(vocabularySize: number, order: number) {
    this.levels = Array.from({ length: order }, () => new GrowingLevel());
    this.bits = 32 - Math.clz32(vocabularySize - 1);
    this.fieldsPerWord = Math.floor(32 / this.bits);
    this.width = Math.ceil(order / this.fieldsPerWord);
    this.tally = new Int32Array(vocabularySize);
    this.distinct = new Int32Array(vocabularySize);
    this.preceded = new Int32Array(vocabularySize);
  }

  /** Writes the row of each position whose token is from `lowest` to `highest`, at that token's next place. */
  packInto(rows: Int32Array, text: Int32Array, places: Int32Array, lowest: number, highest: number): void {
    const { bits, fieldsPerWord, width } = this;
    const order = this.levels.length;
    const length = text.length - 1;
    for (let at = 0; at < length; at++) {
      const token = text[at];
      if ((token - lowest) >>> 0 > highest - lowest) continue;
      let place = places[token]++ * width;
      // The first boundary stands for the last one too.
      let word = text[(at || length) - 1];
      for (let field = 1, filled = 1; field < order; field++, filled++) {
        if (filled === fieldsPerWord) {
          rows[place++] = word;
          word = filled = 0;
        }
        if (at + field < length) word |= text[at + field] << (filled * bits);
      }
      rows[place] = word;
    }
  }

  /** Adds all the extensions of an n-gram, which has the rows `[from, to)`. `opens` if it starts a passage. */
  extend(depth: number, node: number, rows: Int32Array, spare: Int32Array, from: number, to: number, opens: boolean) {
    const { levels, tally, distinct, preceded, width, bits, fieldsPerWord } = this;
    const level = levels[depth];
    const next = levels[depth + 1];
    const word = Math.floor((depth + 1) / fieldsPerWord);
    const shift = ((depth + 1) % fieldsPerWord) * bits;
    const mask = (1 << bits) - 1;
    const isClosed = depth > 0 && level.tokens[node] === BOUNDARY;
    const visit = ++this.visits;
    let before = 0;
    let count = 0;
    for (let at = from * width; at < to * width; at += width) {
      const previous = rows[at] & mask;
      if (preceded[previous] !== visit) before++;
      preceded[previous] = visit;
      const token = (rows[at + word] >>> shift) & mask;
      if (!isClosed && tally[token]++ === 0) distinct[count++] = token;
    }
    if (depth === 0 || !opens) level.counts[node] = before;
    this.list(next, count, from);

    const goesOn = depth + 2 < levels.length;
    const moves = goesOn && count > 1;
    for (let at = from * width; moves && at < to * width; at += width) {
      const place = tally[(rows[at + word] >>> shift) & mask]++ * width;
      for (let part = 0; part < width; part++) spare[place + part] = rows[at + part];
    }
    for (let at = 0; at < count; at++) tally[distinct[at]] = 0;
    for (let child = next.size - count, start = from; goesOn && child < next.size; child++) {
      const end = start + next.counts[child];
      this.extend(depth + 1, child, moves ? spare : rows, moves ? rows : spare, start, end, opens);
      start = end;
    }
  }

  /** Adds the tallied tokens to a level, and turns each tally into the place where its rows will start. */
  private list(level: GrowingLevel, count: number, from: number): void {
    const { tally, distinct } = this;
    this.ngrams += count;
    if (this.ngrams > MOST_NGRAMS) {
      const problem = "The text has more than the limit of 120 million different n-grams.";
      throw new InputError("too-large", problem, "Give a smaller `ngram`, or less text.");
    }
    sortFirst(distinct, count);
    level.reserve(count);
    for (let at = 0, place = from; at < count; at++) {
      const token = distinct[at];
      const times = tally[token];
      level.add(token, times);
      tally[token] = place;
      place += times;
    }
    level.close();
  }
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

  add(token: number, count: number): void {
    this.tokens[this.size] = token;
    this.counts[this.size++] = count;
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
