import { InputError } from "../core/errors.js";
import type { Labels } from "../core/labels.js";
import { quote } from "../core/words.js";

/** What to do with labels that differ only in letter case, width or a final full stop. */
export type Twins = "keep" | "merge" | "refuse";

/** A label as it is kept: without spaces around it, and in Unicode's normal form. */
export function cleanLabel(label: unknown): string {
  const isText = typeof label === "string" || typeof label === "number" || typeof label === "bigint";
  const text = isText ? String(label).trim().normalize("NFC") : "";
  if (text !== "") return text;
  const problem = isText || label == null ? "A state's label is missing." : "A state's label is not text or a number.";
  throw new InputError("bad-label", problem, "Give each state a name.");
}

/** States with these labels, which must differ. If they are 0, 1, ... in order, no strings are kept. */
export function labelled(labels: readonly unknown[]): Labels {
  const names = Array.from(labels, cleanLabel);
  const seen = new Set<string>();
  for (const name of names) {
    if (seen.has(name)) throw repeatedLabel(name, "states");
    seen.add(name);
  }
  return names.every((name, at) => name === String(at)) ? { size: names.length } : { size: names.length, names };
}

export function repeatedLabel(name: string, what: string): InputError {
  return new InputError("bad-label", `Two ${what} are called ${quote(name)}.`, "Give each its own label.");
}

/** A label without its letter case, width and final full stop. */
export function folded(label: string): string {
  const narrow = label.replace(/[\u3000\uff00-\uffef]+/g, (wide) => wide.normalize("NFKC"));
  return narrow.toLowerCase().replace(/(?<=[^.。])[.。]$/, "");
}

/** In a log, a column of whole numbers with a gap in it is often saved as 2.0. */
export function foldedInLog(label: string): string {
  return folded(label).replace(/(?<=^-?\d+)\.0$/, "");
}

/** Numbers distinct labels in order. Twins that are merged share a number, and the spelling of the first. */
export function mergeTwins(
  labels: string[],
  twins: Twins,
  keyOf = folded,
): { names: string[]; places: Int32Array; notes: string[] } {
  const places = new Int32Array(labels.length).map((_, at) => at);
  if (twins === "keep" || labels.every((label) => keyOf(label) === label)) return { names: labels, places, notes: [] };
  const [names, notes]: string[][] = [[], []];
  const placeOf = new Map<string, number>();
  for (const [at, label] of labels.entries()) {
    const key = keyOf(label);
    places[at] = placeOf.get(key) ?? names.length;
    if (places[at] === names.length) {
      placeOf.set(key, names.push(label) - 1);
      continue;
    }
    const pair = `${quote(names[places[at]])} and ${quote(label)}`;
    notes[0] ??= `Merged labels that are spelt nearly alike, such as ${pair}.`;
    if (twins === "merge") continue;
    const mend = "Spell them alike, or give `labels: merge` to make them one state or `labels: keep` to keep both.";
    const how = folded(names[places[at]]) === folded(label) ? "letter case, width or a final full stop" : "a final .0";
    throw new InputError("ambiguous", `${pair} differ only in ${how}.`, mend);
  }
  return { names, places, notes };
}
