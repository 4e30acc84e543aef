import { InputError } from "./errors.js";
import { grouped, listed, nearest, quote } from "./words.js";

/** Refuses a key that `call` does not know, since a misspelt option would silently change the answer. */
export function checkKeys(call: string, options: object, known: readonly string[]): void {
  if (typeof options !== "object" || options === null) {
    throw new InputError("bad-option", `The options of ${call}() must be an object.`, `They are ${listed(known, 20)}.`);
  }
  for (const [key, value] of Object.entries(options)) {
    if (known.includes(key)) {
      if (value === null) throw badValue(value, key, "a value, or leave it out");
      if (key === "onProgress" && value !== undefined && typeof value !== "function")
        throw badValue(value, key, "a function");
      continue;
    }
    const near = nearest(key, known);
    const mend = near ? `Did you mean ${quote(near)}?` : `Its options are ${listed(known, 20)}.`;
    throw new InputError("bad-option", `${call}() has no option ${quote(key)}.`, mend);
  }
}

export function required<T>(value: T | undefined, option: string, meaning: string): T {
  if (value !== undefined) return value;
  throw new InputError("bad-option", `\`${option}\` is missing.`, `Give ${meaning}.`);
}

export function wholeNumber(value: unknown, option: string, least = 0, most = Number.MAX_SAFE_INTEGER): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= least && value <= most) return value;
  throw badValue(
    value,
    option,
    `a whole number from ${grouped(least)}${most < Number.MAX_SAFE_INTEGER || (value as number) > most ? ` to ${grouped(most)}` : " up"}`,
  );
}

/** A number from `least` to `most`, both allowed. */
export function numberFrom(value: unknown, option: string, least: number, most: number): number {
  if (typeof value === "number" && value >= least && value <= most) return value;
  throw badValue(value, option, `a number from ${least} to ${most}`);
}

/** A number strictly between `low` and `high`. */
export function numberBetween(value: unknown, option: string, low: number, high: number): number {
  if (typeof value === "number" && value > low && value < high) return value;
  throw badValue(value, option, `a number above ${low}${high < Infinity ? ` and below ${high}` : ""}`);
}

export function oneOf<T extends string>(value: unknown, option: string, choices: readonly T[]): T {
  if (choices.includes(value as T)) return value as T;
  throw badValue(value, option, `one of ${choices.map(quote).join(", ")}`);
}

export function badValue(value: unknown, option: string, wanted: string): InputError {
  const isRecord = [value].flat().some((item) => typeof item === "object" && item !== null);
  const shown = typeof value === "string" ? quote(value) : isRecord ? "an object" : String(value).slice(0, 60);
  const problem = value === undefined ? `\`${option}\` is missing.` : `\`${option}\` cannot be ${shown}.`;
  return new InputError("bad-option", problem, `Give ${wanted}.`);
}
