import stringWidth from "string-width";
import { legible } from "../../core/words.js";
import type { Words } from "../figure.js";
import type { Attributes, Content } from "../markup.js";
import type { Palette } from "./theme.js";

export const FONT_SIZE = 12;

/** What a figure is drawn with. */
export interface Canvas {
  width: number;
  height?: number;
  words: Words;
  palette: Palette;
}

/** A figure before its title and legend are put round it. */
export interface Drawing {
  width: number;
  height: number;
  body: Content;
  /** A `sample` is drawn in a box 18 wide, about the line y = 0. */
  legend: { label: string; sample: Content }[];
  /** The leading values, in no language, for the text alternative. */
  summary: string[];
  attributes?: Attributes;
}

/** An estimate that suits wide fonts, as the reader's font is not known. */
export function widthOf(text: string): number {
  if (!/^[ -~]*$/.test(text)) return stringWidth(text) * 0.58 * FONT_SIZE;
  const count = (letters: RegExp) => text.match(letters)?.length ?? 0;
  return (
    (0.6 * text.length + 0.12 * count(/[A-Z]/g) + 0.3 * count(/[mwMW]/g) - 0.25 * count(/[ijlrtI., ]/g)) * FONT_SIZE
  );
}

/** A label that fits `room`. It is cut in the middle, as long labels often differ only at their ends. */
export function fitted(label: string, room: number): string {
  const text = legible(label);
  if (widthOf(text) <= room) return text;
  const letters = [...text];
  for (let kept = Math.min(letters.length, Math.floor(room / 4)); ; kept--) {
    const tail = Math.floor(kept / 3);
    const cut = [...letters.slice(0, kept - tail), "…", ...letters.slice(letters.length - tail)].join("");
    if (kept <= 1 || widthOf(cut) <= room) return cut;
  }
}

/** A number in three digits. As in tables, nothing below 1 is shown as 1. */
export function brief(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "-" : value > 0 ? "∞" : "-∞";
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-3 || size >= 1e6)) return Number(value.toPrecision(3)).toExponential().replace("+", "");
  const text = String(size >= 1000 ? Math.round(value) : Number(value.toPrecision(3)));
  return text === "1" && value < 1 - 1e-12 ? ">0.999" : text;
}
