import { cached } from "../core/cache.js";
import type { Words } from "./emission.js";

// The chance of a word in a state is `P(state | word) P(word) / P(state)`. The first factor starts from the word's
// shape, and is refined by ever longer endings among the rare words of that shape (Brants 2000), then by the same
// word in other letter case, and last by the word's own counts. Each step keeps a little of the one before.

/** Words seen at most this often are the ones that an unseen word is like. */
const RARE = 10;
const LONGEST_ENDING = 5;
/** How many sightings the step before is worth: beside an ending, another letter case, and the word itself. */
const [ENDING_PRIOR, CASE_PRIOR, WORD_PRIOR] = [4, 1, 0.4];

/** For any word, its density in each state. An unseen word counts as one seen once. */
export const wordDensities = cached(({ counts }: Words) => {
  const size = counts.length;
  const [words, folded, endings] = [0, 1, 2].map(() => new Map<string, Float64Array>());
  const add = (table: Map<string, Float64Array>, key: string, state: number, count: number) => {
    if (!table.has(key)) table.set(key, new Float64Array(size));
    (table.get(key) as Float64Array)[state] += count;
  };
  const totals = counts.map((own) => own.reduce((sum, [, count]) => sum + count, 0));
  for (const [state, own] of counts.entries()) for (const [word, count] of own) add(words, word, state, count);
  for (const [state, own] of counts.entries()) {
    for (const [word, count] of own) {
      add(folded, word.toLowerCase(), state, count);
      const seen = sum(words.get(word));
      // A word counts once however often it came, as an unseen one is a new word.
      if (seen <= RARE) for (const key of keysOf(word)) add(endings, key, state, count / seen);
    }
  }
  return (word: string): Float64Array => {
    let shares = new Float64Array(size).fill(1 / size);
    const refine = (found: Float64Array | undefined, prior: number) => {
      const weight = sum(found);
      if (found && weight > 0) shares = shares.map((share, state) => (found[state] + prior * share) / (weight + prior));
    };
    for (const key of keysOf(word)) refine(endings.get(key), ENDING_PRIOR);
    const own = words.get(word);
    refine(
      folded.get(word.toLowerCase())?.map((count, state) => count - (own?.[state] ?? 0)),
      CASE_PRIOR,
    );
    refine(own, WORD_PRIOR);
    const sightings = sum(own) || 1;
    return shares.map((share, state) => Math.min(1, (share * sightings) / totals[state]));
  };
});

/** From the least telling to the most: any word, its shape, and its shape with each ending. */
function keysOf(word: string): string[] {
  const letters = [...word.toLowerCase()];
  const shape = /\p{N}/u.test(word) ? "0" : !/\p{L}/u.test(word) ? "." : /^\p{Lu}/u.test(word) ? "A" : "a";
  const length = Math.min(LONGEST_ENDING, letters.length);
  return ["", shape, ...Array.from({ length }, (_, at) => shape + letters.slice(-at - 1).join(""))];
}

function sum(counts: Float64Array | undefined): number {
  return counts?.reduce((all, count) => all + count, 0) ?? 0;
}
