/** What a character does in a word. A `SYMBOL` is a token by itself, and `UNSPACED` scripts put no space between words. */
export const [SPACE, SYMBOL, UNSPACED, LETTER, DIGIT, MARK] = [1, 2, 3, 4, 5, 6];

export const UNSPACED_LETTER =
  "[\\p{sc=Han}\\p{sc=Hira}\\p{sc=Kana}ー\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Mymr}]";

const TESTS: [number, RegExp][] = [
  [SPACE, /[\s\u200b]/],
  [UNSPACED, new RegExp(UNSPACED_LETTER, "u")],
  [LETTER, /\p{L}/u],
  [DIGIT, /\p{N}/u],
  [MARK, /[\p{M}\p{Cf}\p{Emoji_Modifier}]/u],
];

const roles = new Uint8Array(0x110000);

export function roleOf(point: number): number {
  return roles[point] || learn(point);
}

function learn(point: number): number {
  roles[point] = TESTS.find(([, test]) => test.test(String.fromCodePoint(point)))?.[0] ?? SYMBOL;
  return roles[point];
}

/** The code point at `at`, or a space past the end. */
export function pointAt(text: string, at: number): number {
  if (at >= text.length) return 32;
  const unit = text.charCodeAt(at);
  return (unit & 0xfc00) === 0xd800 ? (text.codePointAt(at) as number) : unit;
}

/** Where the character that starts at `at` ends. */
export function after(at: number, point: number): number {
  return at + (point > 0xffff ? 2 : 1);
}
