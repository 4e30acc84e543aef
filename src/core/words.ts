import { levenshteinEditDistance } from "levenshtein-edit-distance";

const LONGEST_QUOTE = 60;

/** Users' text inside a message: in quotes, with control characters escaped, and cut if it is long. */
export function quote(text: string): string {
  return JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);
}

/** `1 state`, `2,000 states`. */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${grouped(count)} ${count === 1 ? one : many}`;
}

/** A time with all its digits: `0.25`, `8,760` or `5e+19`. */
export function timeLabel(time: number): string {
  return time >= 1e15 ? time.toExponential() : Number.isInteger(time) ? grouped(time) : String(time);
}

/** `1 unit of time`, `2.5 units of time`. */
export function unitsOfTime(time: number): string {
  return `${timeLabel(time)} ${time === 1 ? "unit" : "units"} of time`;
}

/** A whole number with commas between thousands. `Intl` would do it too, but takes 20 ms to load. */
export function grouped(whole: number): string {
  return String(whole).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** `a, b and c`, or `a, b and 7 more` when `total` is above `most`. */
export function listed(items: readonly string[], most = 6, total = items.length): string {
  const shown = total > most ? [...items.slice(0, most - 1), `${grouped(total - most + 1)} more`] : items;
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}` : (shown[0] ?? "none");
}

/** The choice that `word` is most likely a slip for, if any is near. */
export function nearest(word: string, choices: Iterable<string>): string | undefined {
  const lower = word.toLowerCase();
  let best: string | undefined;
  let least = Math.max(1, Math.floor(word.length / 3)) + 1;
  for (const choice of choices) {
    if (Math.abs(choice.length - word.length) >= least) continue;
    const apart = levenshteinEditDistance(lower, choice.toLowerCase());
    if (apart < least && apart < word.length) [best, least] = [choice, apart];
  }
  return best;
}

/** Spells out the characters that could move a terminal's cursor or reorder its text. */
export function printable(text: string): string {
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, escaped);
}

/** Without the characters that XML forbids, or that a browser would write as an entity that XML lacks. */
export function legible(text: string): string {
  return printable(text)
    .replace(/[\p{Cs}\ufffe\uffff]/gu, "\ufffd")
    .replaceAll("\u00a0", " ");
}

/** Text that stays text in HTML and XML. */
export function escapeMarkup(text: string): string {
  return legible(text).replace(/[&<>"]/g, (special) => `&#${special.charCodeAt(0)};`);
}
