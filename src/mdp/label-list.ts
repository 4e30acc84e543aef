import { requireSize } from "../chain/draft.js";
import { cleanLabel, mergeTwins, type Twins } from "../chain/names.js";
import { InputError } from "../core/errors.js";
import type { Labels } from "../core/labels.js";
import { quote } from "../core/words.js";
import { Coder } from "../estimate/coder.js";

/** Numbers labels as they are met, and puts them in order at the end. */
export class LabelList {
  private readonly coder = new Coder(cleanLabel);
  readonly names = this.coder.names;

  keyOf(label: unknown): number {
    const key = this.coder.codeOf(typeof label === "string" && label !== "" ? label : cleanLabel(label));
    requireSize(this.names.length);
    return key;
  }

  /** Whole numbers rise. Other labels stand as they were met, those in `leading` first. `places` maps the keys. */
  finish(twins: Twins, leading: ArrayLike<number> = []): { labels: Labels; places: Int32Array; notes: string[] } {
    const { names } = this;
    const wholes = this.wholes(twins);
    const order = [...new Set([...Array.from(leading), ...names.keys()].map((key) => wholes.get(key) ?? key))];
    const numbers = order.every((key) => /^(0|-?[1-9]\d{0,14})$/.test(names[key])) && names.map(Number);
    if (numbers) order.sort((a, b) => numbers[a] - numbers[b]);
    const ordered = order.map((key) => names[key]);
    const merged = mergeTwins(ordered, numbers ? "keep" : twins);
    const places = new Int32Array(names.length);
    for (let at = 0; at < order.length; at++) places[order[at]] = merged.places[at];
    for (const [key, whole] of wholes) places[key] = places[whole];
    const size = merged.names.length;
    const isNumbered = numbers && ordered[0] === "0" && ordered[size - 1] === String(size - 1);
    return { labels: isNumbered ? { size } : { size, names: merged.names }, places, notes: merged.notes };
  }

  /** The key of `3` for that of `3.0`, which is how pandas writes a column of whole numbers that has a gap. */
  private wholes(twins: Twins): Map<number, number> {
    const wholes = new Map<number, number>();
    for (let key = 0; twins !== "keep" && key < this.names.length; key++) {
      const name = this.names[key];
      const whole = /^-?\d+[.,]0+$/.test(name) ? this.coder.index.get(name.replace(/[.,]0+$/, "")) : -1;
      if (whole < 0) continue;
      wholes.set(key, whole);
      if (twins === "merge") continue;
      const problem = `${quote(this.names[whole])} and ${quote(name)} are one number, spelt in two ways.`;
      const mend = "Spell them alike, or give `labels: merge` to make them one or `labels: keep` to keep both.";
      throw new InputError("ambiguous", problem, mend);
    }
    return wholes;
  }
}
