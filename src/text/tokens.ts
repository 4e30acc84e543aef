import { widened } from "../chain/entry-list.js";
import { TextIndex } from "../chain/text-index.js";
import { cached } from "../core/cache.js";
import { Lexicon } from "./lexicon.js";
import { BOUNDARY, type Rules, type TextModel, UNKNOWN } from "./model.js";
import { evened, forEachWindow } from "./passages.js";
import { after, DIGIT, LETTER, MARK, pointAt, roleOf, SPACE, SYMBOL, UNSPACED } from "./script.js";

const [APOSTROPHE, CURLY_APOSTROPHE, HYPHEN, STOP, COMMA] = [..."'’-.,"].map((mark) => mark.charCodeAt(0));

/** Turns text into the numbers of tokens. */
export class Tokenizer {
  numbers = new Int32Array(0);
  size = 0;
  private readonly rules: Rules;
  private readonly lexicon: Lexicon;
  private readonly index: TextIndex;
  /** Gives the number of a token that is not in the index. */
  private readonly meet: (token: string) => number;
  /** Spares the index the tokens of one UTF-16 unit. */
  private readonly short = new Int32Array(2 ** 16);

  constructor(rules: Rules, lexicon: Lexicon, index: TextIndex, meet: (token: string) => number) {
    this.rules = rules;
    this.lexicon = lexicon;
    this.index = index;
    this.meet = meet;
  }

  reserve(more: number): void {
    const needed = this.size + more;
    if (needed > this.numbers.length) this.numbers = widened(this.numbers, Math.max(needed, 2 * this.size));
  }

  add(text: string): void {
    forEachWindow(text, this.addWindow);
  }

  addBoundary(): void {
    this.reserve(1);
    this.numbers[this.size++] = BOUNDARY;
  }

  private readonly addWindow = (window: string): void => {
    const text = evened(window, this.rules);
    const byWord = this.rules.unit === "word";
    this.reserve(text.length);
    for (let start = 0, end = 0; start < text.length; start = end) {
      const point = pointAt(text, start);
      const role = byWord ? roleOf(point) : SYMBOL;
      end = after(start, point);
      if (role === SPACE) continue;
      if (byWord) end = role >= LETTER ? endOfWord(text, start) : endOfRun(text, end, role === SYMBOL ? MARK : role);
      if (role === UNSPACED) this.lexicon.cut(text, start, end, this.take);
      else this.take(text, start, end);
    }
  };

  private readonly take = (text: string, from: number, to: number): void => {
    const unit = to - from === 1 ? text.charCodeAt(from) : 0;
    let number = unit > 0 ? this.short[unit] : 0;
    if (number === 0) number = this.index.get(text, from, to);
    if (number < 0) number = this.meet(text.slice(from, to));
    else if (unit > 0) this.short[unit] = number;
    this.numbers[this.size++] = number;
  };
}

/** Letters and digits, through an apostrophe or a hyphen between two of them, and a point or comma between digits. */
function endOfWord(text: string, start: number): number {
  for (let at = start, last = LETTER; ; ) {
    const point = pointAt(text, at);
    const role = roleOf(point);
    if (role === SPACE) return at;
    if (role < LETTER) {
      const joinsDigits = last === DIGIT && (point === STOP || point === COMMA);
      if (!joinsDigits && point !== APOSTROPHE && point !== CURLY_APOSTROPHE && point !== HYPHEN) return at;
      const next = roleOf(pointAt(text, at + 1));
      if (next !== DIGIT && (joinsDigits || next !== LETTER)) return at;
    }
    last = role;
    at = after(at, point);
  }
}

function endOfRun(text: string, start: number, role: number): number {
  let at = start;
  for (let point = pointAt(text, at); roleOf(point) === role; point = pointAt(text, at)) at = after(at, point);
  return at;
}

const lookupsOf = cached(({ vocabulary }: TextModel) => {
  const index = new TextIndex();
  for (let number = UNKNOWN + 1; number < vocabulary.length; number++) index.add(vocabulary[number], number);
  return { index, lexicon: new Lexicon(vocabulary) };
});

/** Reads text as `model` did. A token that the model lacks becomes the unknown one, and is told to `onUnknown`. */
export function tokenizerOf(model: TextModel, onUnknown?: (token: string) => void): Tokenizer {
  const { index, lexicon } = lookupsOf(model);
  return new Tokenizer(model, lexicon, index, (token) => {
    // Books curl the apostrophes that keyboards type straight.
    const twin = token.replace(/(?<=.)['’]/g, (mark) => (mark === "'" ? "’" : "'"));
    const number = twin === token ? -1 : index.get(twin, 0, twin.length);
    if (number >= 0) return number;
    onUnknown?.(token);
    return UNKNOWN;
  });
}
