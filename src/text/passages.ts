import { InputError } from "../core/errors.js";
import type { Rules } from "./model.js";

/** A text, or several. No passage runs from one into the next. */
export type Texts = string | readonly string[];

const BREAKS = { lines: /[\r\n]/g, paragraphs: /(?:\n|\r(?!\n))[^\S\r\n]*[\r\n]/g };

/** A stray empty line in a list of sentences does not make paragraphs of it. */
const LONGEST_MEAN_PARAGRAPH = 50;
const SAMPLE = 2 ** 20;
const WINDOW = 2 ** 14;

export function listOf(texts: Texts): readonly string[] {
  const list = typeof texts === "string" ? [texts] : texts;
  if (Array.isArray(list) && list.every((text) => typeof text === "string")) return list;
  throw new InputError("bad-shape", "This is not text.", "Give a string, or a list of strings.");
}

/** Paragraphs where empty lines are common, else lines. */
export function likelySplit(texts: readonly string[]): Rules["split"] {
  const count = (split: Rules["split"]) => {
    let breaks = 0;
    for (const text of texts) {
      let passages = 0;
      forEachPassage(text.slice(0, Math.ceil(SAMPLE / texts.length)), split, () => passages++);
      breaks += Math.max(0, passages - 1);
    }
    return breaks;
  };
  return count("paragraphs") * LONGEST_MEAN_PARAGRAPH > count("lines") ? "paragraphs" : "lines";
}

/** Visits each passage that holds anything, without the white space around it, and with the offset of its start. */
export function forEachPassage(
  text: string,
  split: Rules["split"],
  visit: (passage: string, offset: number) => void,
): void {
  const breaks = new RegExp(BREAKS[split]);
  for (let start = 0; start < text.length; ) {
    const end = breaks.test(text) ? breaks.lastIndex : text.length;
    const rest = text.slice(start, end).trimStart();
    if (rest !== "") visit(rest.trimEnd(), end - rest.length);
    start = end;
  }
}

/** Visits a text in short pieces that cut no token, so that no copy of a long one is made. */
export function forEachWindow(text: string, visit: (window: string) => void): void {
  const cut = /[ \r。，]|(?<!\r)\n/g;
  for (let start = 0, end = 0; start < text.length; start = end) {
    cut.lastIndex = start + WINDOW;
    end = cut.lastIndex < text.length && cut.test(text) ? cut.lastIndex - 1 : text.length;
    visit(text.slice(start, end));
  }
}

/** The one spelling of each character that a model sees. */
export function evened(text: string, { unit, lowercase }: Rules): string {
  const composed = (lowercase ? text.toLowerCase() : text).normalize("NFC");
  return unit === "character" && composed.includes("\r") ? composed.replace(/\r\n?/g, "\n") : composed;
}
