import { requireSize } from "../chain/draft.js";
import { cleanLabel, mergeTwins, type Twins } from "../chain/names.js";
import { TextIndex } from "../chain/text-index.js";
import { InputError } from "../core/errors.js";
import type { Labels } from "../core/labels.js";
import { quote } from "../core/words.js";

/** Numbers labels as they are met, and puts them in order at the end. */
export class LabelList {
  readonly names: string[] = [];
  private readonly index = new TextIndex();

  constructor(private readonly clean: (label: unknown) => string = cleanLabel) {}

  keyOf(label: unknown): number {
    const known = typeof label === "string" && label !== "" ? this.index.get(label) : -1;
    if (known >= 0) return known;
    const name = this.clean(label);
    const key = this.index.get(name);
    if (key >= 0) return key;
    this.index.add(name, this.names.length);
    requireSize(this.names.push(name));
    return this.names.length - 1;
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
      const whole = /^-?\d+[.,]0+$/.test(name) ? this.index.get(name.replace(/[.,]0+$/, "")) : -1;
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
