import type { SeenNumbers, SeenSymbols } from "../core/observations.js";
import { sequenceStart } from "../core/sequences.js";
import { doubles } from "../linalg/arithmetic.js";
import { forEachEntry } from "../linalg/matrix.js";
import type { Words } from "./emission.js";
import type { Hmm } from "./model.js";
import { byWord, lexiconOf, refined } from "./words.js";

/** How many sightings of what follows a word its tags' own transitions are worth. */
const AFTER_PRIOR = 20;

/**
 * Each word's log-densities in its place, up to a constant, as observations of a `given` emission. A capital tells
 * less at the start of a sentence, and a frequent word tells more of the next tag than its own tag does.
 */
export function inContext({ transition, states }: Hmm, emission: Words, seen: SeenSymbols): SeenNumbers {
  const { size } = states;
  const { sharesOf, folded, totals } = lexiconOf(emission);
  const following = byWord(emission.after ?? []);
  const logsOf = (shares: number[]) => shares.map((share, state) => Math.log(share / totals[state]));
  const nothing = new Array<number>(size).fill(0);
  const byCode = (compute: (word: string) => number[]) => {
    const known: number[][] = [];
    return (code: number) => {
      known[code] ??= seen.symbols[code] === null ? nothing : compute(seen.symbols[code]);
      return known[code];
    };
  };
  const inside = byCode((word) => logsOf(sharesOf(word)));
  const opening = byCode((word) => {
    const plain = sharesOf(word.toLowerCase());
    return logsOf(sharesOf(word).map((share, state) => (share + plain[state]) / 2));
  });
  const after = byCode((word) => {
    const [own, next] = [folded, following].map((tallies) => tallies.get(word.toLowerCase()));
    if (!own || !next) return nothing;
    const [expected, sightings] = [new Array<number>(size).fill(0), doubles.sum(own)];
    forEachEntry(transition, (from, to, chance) => {
      expected[to] += (own[from] / sightings) * chance;
    });
    return refined(expected, next, AFTER_PRIOR).map(
      (share, state) => expected[state] && Math.log(share / expected[state]),
    );
  });
  const values = new Float64Array(seen.values.length * size);
  for (const [sequence, end] of seen.ends.entries()) {
    const first = sequenceStart(seen.ends, sequence);
    values.set(opening(seen.values[first]), first * size);
    for (let step = first + 1; step < end; step++) {
      const [own, before] = [inside(seen.values[step]), after(seen.values[step - 1])];
      for (let state = 0; state < size; state++) values[step * size + state] = own[state] + before[state];
    }
  }
  return { kind: "numbers", width: size, values, ends: seen.ends };
}
