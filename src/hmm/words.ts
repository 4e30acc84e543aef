import { cached } from "../core/cache.js";
import { doubles } from "../linalg/arithmetic.js";
import type { WordCounts, Words } from "./emission.js";

// The chance of a word in a state is `P(state | word) P(word) / P(state)`. The first factor starts from the word's
// shape, and is refined by ever longer endings among the rare words of that shape (Brants 2000), then by their
// beginnings, by the same word in other letter case, and last by the word's own counts. Each step keeps a little of
// the one before. The constants were chosen on the English and Chinese sentences of Universal Dependencies' PUD.

/** Words seen at most this often are the ones that an unseen word is like. */
const RARE = 10;
const [LONGEST_ENDING, LONGEST_BEGINNING] = [5, 4];
/** How many sightings the step before is worth: beside a part of a word, another letter case, and the word itself. */
const [PART_PRIOR, CASE_PRIOR, WORD_PRIOR] = [4, 1, 0.3];

/** For each key, a count for each state. */
type Tallies = Map<string, number[]>;

export const lexiconOf = cached(({ counts }: Words) => {
  const size = counts.length;
  const [words, folded] = [byWord(counts), byWord(counts, (word) => word.toLowerCase())];
  const parts: Tallies = new Map();
  for (const [word, own] of words) {
    const sightings = doubles.sum(own);
    if (sightings > RARE) continue;
    const { shape, endings, beginnings } = partsOf(word);
    // A word counts once however often it came, as an unseen one is a new word.
    for (const key of [...shape, ...endings, ...beginnings]) {
      const row = rowAt(parts, key, size);
      for (let state = 0; state < size; state++) row[state] += own[state] / sightings;
    }
  }
  const through = (start: number[], keys: string[]) =>
    keys.reduce((shares, key) => refined(shares, parts.get(key), PART_PRIOR), start);
  const totals = counts.map((own) => own.reduce((all, [, count]) => all + count, 0));

  /** `P(state | word)`. */
  function sharesOf(word: string): number[] {
    const { shape, endings, beginnings } = partsOf(word);
    const usual = through(new Array<number>(size).fill(1 / size), shape);
    const [byEnd, byStart] = [through(usual, endings), through(usual, beginnings)];
    // The two overlap, so the beginning has half a vote.
    const both = byEnd.map((share, state) => share * Math.sqrt(byStart[state] / usual[state]));
    const [own, all] = [words.get(word), doubles.sum(both)];
    const otherCase = folded.get(word.toLowerCase())?.map((count, state) => count - (own?.[state] ?? 0));
    return refined(
      refined(
        both.map((share) => share / all),
        otherCase,
        CASE_PRIOR,
      ),
      own,
      WORD_PRIOR,
    );
  }

  /** An unseen word counts as one seen once. */
  function densitiesOf(word: string): number[] {
    const sightings = doubles.sum(words.get(word) ?? [1]);
    return sharesOf(word).map((share, state) => Math.min(1, (share * sightings) / totals[state]));
  }

  return { words, folded, totals, sharesOf, densitiesOf };
});

export function byWord(counts: WordCounts, spelling = (word: string) => word): Tallies {
  const tallies: Tallies = new Map();
  for (const [state, own] of counts.entries()) {
    for (const [word, count] of own) rowAt(tallies, spelling(word), counts.length)[state] += count;
  }
  return tallies;
}

/** The shares that `counts` suggest, when the old `shares` are worth `prior` sightings. */
export function refined(shares: number[], counts: number[] | undefined, prior: number): number[] {
  if (!counts) return shares;
  const weight = doubles.sum(counts) + prior;
  return shares.map((share, state) => (counts[state] + prior * share) / weight);
}

function rowAt(tallies: Tallies, key: string, size: number): number[] {
  if (!tallies.has(key)) tallies.set(key, new Array<number>(size).fill(0));
  return tallies.get(key) as number[];
}

/** Keys, each list from the least telling to the most. */
function partsOf(word: string) {
  const letters = [...word.toLowerCase()];
  const shape = /\p{N}/u.test(word) ? "0" : !/\p{L}/u.test(word) ? "." : /^\p{Lu}/u.test(word) ? "A" : "a";
  const upTo = (longest: number, key: (length: number) => string) =>
    letters.slice(0, longest).map((_, at) => key(at + 1));
  return {
    shape: ["", shape],
    endings: upTo(LONGEST_ENDING, (length) => `${shape}<${letters.slice(-length).join("")}`),
    beginnings: upTo(LONGEST_BEGINNING, (length) => `${shape}>${letters.slice(0, length).join("")}`),
  };
}
