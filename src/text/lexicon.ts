import { TextIndex } from "../chain/text-index.js";
import type { Rules } from "./model.js";
import { evened, forEachWindow } from "./passages.js";
import { after, pointAt, roleOf, UNSPACED, UNSPACED_LETTER } from "./script.js";

/** The platform's segmenter takes a microsecond a character, so of a long text it sees this many, evenly spread. */
const SAMPLE = 2_000_000;
/** Its cost grows with the square of a run's length. */
const RUNS = new RegExp(`${UNSPACED_LETTER}{2,200}`, "gu");

/** The words that the platform's dictionary finds in the unspaced parts of the texts. */
export function unspacedWords(texts: readonly string[], rules: Rules): Set<string> {
  const words = new Set<string>();
  const total = texts.reduce((sum, text) => sum + text.length, 0);
  let segmenter: Intl.Segmenter | undefined;
  let [passed, spent] = [0, 0];
  const visit = (window: string) => {
    passed += window.length;
    if (total > SAMPLE && spent * total > passed * SAMPLE) return;
    for (const [run] of evened(window, rules).matchAll(RUNS)) {
      if (total > SAMPLE && spent * total > passed * SAMPLE) return;
      segmenter ??= new Intl.Segmenter("zh", { granularity: "word" });
      for (const { segment } of segmenter.segment(run)) words.add(segment);
      spent += run.length;
    }
  };
  for (const text of texts) forEachWindow(text, visit);
  return words;
}

const [PREFIX, WORD] = [0, 1];

/**
 * Cuts unspaced text into the fewest words, any one character being a word. Dropping words that were never chosen
 * changes no cut, so a model's vocabulary cuts its text as training did, on any platform.
 */
export class Lexicon {
  private readonly entries = new TextIndex();
  private readonly fewest: number[] = [];
  private readonly ends: number[] = [];

  constructor(words: Iterable<string>) {
    const long = [...words].filter((word) => word.length > 1 && roleOf(pointAt(word, 0)) === UNSPACED);
    for (const word of long) this.entries.add(word, WORD);
    for (const word of long) {
      for (let end = 2; end < word.length; end++) {
        if (this.entries.get(word, 0, end) < 0) this.entries.add(word.slice(0, end), PREFIX);
      }
    }
  }

  /** Of equally short cuts, that with the shorter word first, which is more often right in Chinese. */
  cut(text: string, from: number, to: number, take: (text: string, from: number, to: number) => void): void {
    const { entries, fewest, ends } = this;
    while (fewest.length <= to - from) ends[fewest.push(0) - 1] = 0;
    fewest[to - from] = 0;
    for (let start = to - 1; start >= from; start--) {
      let best = after(start, pointAt(text, start));
      for (let end = best + 1; end <= to; end++) {
        const entry = entries.get(text, start, end);
        if (entry < 0) break;
        if (entry === WORD && fewest[end - from] < fewest[best - from]) best = end;
      }
      fewest[start - from] = fewest[best - from] + 1;
      ends[start - from] = best;
    }
    for (let start = from; start < to; start = ends[start - from]) take(text, start, ends[start - from]);
  }
}
