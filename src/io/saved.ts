import { InputError } from "../core/errors.js";
import { printable, quote } from "../core/words.js";
import { opened } from "./opening.js";
import type { Source } from "./source.js";
import { decode, toUtf8 } from "./text.js";

export const FORMAT = "ergodic/1";

export type Members = Record<string, unknown>;

/** Hands the members of a saved model of this `kind` to `build`, which checks them. */
export function readSavedModel<T>(source: Source, kind: string, build: (saved: Members) => T): Promise<T> {
  return opened(source, async ({ bytes }) => {
    const text = decode(await toUtf8(bytes)).trim();
    const saved = text.startsWith("{") ? parseJson(text) : undefined;
    if (!isObject(saved)) {
      throw new InputError("bad-file", "This is not a saved model.", `Give a JSON file of kind ${quote(kind)}.`);
    }
    requireKind(saved, [kind]);
    return build(saved);
  });
}

/** A model that states no kind is taken for the first of `kinds`. */
export function requireKind(saved: Members, kinds: string[]): void {
  const { format = FORMAT, kind = kinds[0] } = saved;
  if (format !== FORMAT) {
    const mend = /^"ergodic\/\d+"$/.test(shown(format)) ? "Update ergodic to open it." : `Give a file in ${FORMAT}.`;
    throw new InputError("bad-file", `The format is ${shown(format)}, and this version reads ${FORMAT}.`, mend);
  }
  if (kinds.includes(kind as string)) return;
  throw new InputError("not-applicable", `The model's kind is ${shown(kind)}.`, `Give one of kind ${quote(kinds[0])}.`);
}

export function parseJson(text: string): unknown {
  if (/(?:\[\s*){64}/.test(text))
    throw new InputError("bad-file", "The JSON has lists more than 60 deep.", "Mend it, or save it again.");
  try {
    return JSON.parse(text);
  } catch (error) {
    const [cause, position] = (error as Error).message.split(/ (?:in JSON )?at position (\d+).*|\.* is not valid JSON/);
    const problem = text
      ? `The JSON is not valid (${printable(cause.replace(/\s+/g, " ")).replaceAll("`", "'")}).`
      : "The file is empty.";
    const where = position && text.includes("\n") ? { line: text.slice(0, Number(position)).split("\n").length } : {};
    throw new InputError("bad-file", problem, "Mend it, or save it again.", where);
  }
}

/** A list of rows, or of records, as rows. */
export function gridOf(items: unknown[]): unknown[][] {
  if (items.every(Array.isArray)) return items.map((row) => row.map((cell) => cell ?? "null"));
  if (!items.every(isObject)) throw badMember("The list", "rows, or records with a key for each column");
  const keys = new Set<string>();
  for (const item of items) for (const key of Object.keys(item)) keys.add(key);
  return [[...keys], ...items.map((item) => [...keys].map((key) => (Object.hasOwn(item, key) ? item[key] : "")))];
}

export function isObject(value: unknown): value is Members {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function areIndices(list: unknown, size: number, length?: number): boolean {
  const isIndex = (index: number) => Number.isInteger(index) && index >= 0 && index < size;
  return Array.isArray(list) && list.length === (length ?? list.length) && list.every(isIndex);
}

export function badMember(name: string, wanted: string): InputError {
  return new InputError("bad-shape", `${name} does not have the right form.`, `Give ${wanted}.`);
}

function shown(value: unknown): string {
  return typeof value === "string" ? quote(value) : "not text";
}
