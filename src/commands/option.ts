import { InputError } from "../core/errors.js";
import { findState, type Labels } from "../core/labels.js";
import { badValue, oneOf } from "../core/options.js";
import { quote } from "../core/words.js";
import { type Fraction, fractionToNumber, parseFraction } from "../exact/fraction.js";

/** A named option. Ranges are checked by the library, so that both ways in refuse alike. */
export interface Option<Value> {
  help: string;
  /** What stands for the value in the help. Without it, the option is a switch. */
  placeholder?: string;
  /** May be given several times. */
  repeats?: boolean;
  /** `texts` holds each value that was given. */
  parse(texts: string[], name: string): Value;
  /** For a value that depends on the inputs: what it is, once they are read. */
  settle?(parsed: unknown, name: string, inputs: Record<string, unknown>): unknown;
}

export type Options = Record<string, Option<unknown>>;
export type ValuesOf<O extends Options> = { [Name in keyof O]?: O[Name] extends Option<infer Value> ? Value : never };

export function flag(help: string): Option<boolean> {
  return { help, parse: () => true };
}

export function text(help: string, placeholder: string): Option<string> {
  return { help, placeholder, parse: ([given]) => given };
}

export function list(help: string, placeholder: string): Option<string[]> {
  return { help: `${help} (repeat for more)`, placeholder, repeats: true, parse: (given) => given };
}

export function choice<const T extends string>(help: string, choices: readonly T[]): Option<T> {
  return { help, placeholder: choices.join("|"), parse: ([given], name) => oneOf(given.toLowerCase(), name, choices) };
}

/** A decimal or a fraction, kept exact. */
export function exactNumber(help: string, placeholder: string): Option<Fraction> {
  return { help, placeholder, parse: ([given], name) => readExact(given, name) };
}

export function number(help: string, placeholder: string): Option<number> {
  return { help, placeholder, parse: ([given], name) => fractionToNumber(readExact(given, name)) };
}

const LONGEST_RANGE = 10_000;

/** Each value may be a range of whole numbers, `1..10`. A comma parts nothing, as it may be a decimal mark. */
export function numberList(help: string, placeholder: string): Option<number[]> {
  const read = (given: string, name: string) => {
    const [first, last] = /^(\d+)\.\.(\d+)$/.exec(given)?.slice(1).map(Number) ?? [];
    if (last >= first && last - first < LONGEST_RANGE)
      return Array.from({ length: last - first + 1 }, (_, at) => first + at);
    const value = parseFraction(given);
    if (value) return fractionToNumber(value);
    throw badValue(
      given,
      name,
      "a number such as 100, 0.25, 1e-6 or 1/3, or a range such as 1..10, and repeat the flag for more",
    );
  };
  return { ...list(help, placeholder), parse: (given, name) => given.flatMap((each) => read(each, name)) };
}

/** The options of every command that solves a linear system. */
export const solveOptions = {
  tolerance: number("the largest error to accept (default: aim at 1e-9, accept 1e-6)", "E"),
  method: choice("how to solve (default: auto)", ["auto", "eliminate", "iterate"]),
};

/** The options of every command that names its `figures`. */
export const intervalOptions = {
  level: number("how often an interval should hold the truth (default: 0.95)", "P"),
  draws: number("how many random chains give the intervals; 0 for none (default: up to 1,000)", "N"),
  unseen: choice("whether a move that was never seen might happen (default: possible)", ["possible", "never"]),
};

export const fromOption = list("the state to start in, or STATE=PROBABILITY for each of several", "STATE");

/** What `fromOption` collected, as the library takes it. */
export function startFrom(states: Labels, given: string[] | undefined): string | Map<string, string> | undefined {
  if (given?.length === 1 && (!given[0].includes("=") || findState(states, given[0]) >= 0)) return given[0];
  return given && assignments(given, "from", "STATE=PROBABILITY");
}

/** `LABEL=VALUE` pairs. A label may itself hold `=`. */
export function assignments(given: string[], option: string, form: string): Map<string, string> {
  const pairs = new Map<string, string>();
  for (const each of given) {
    const at = each.lastIndexOf("=");
    if (at < 0) throw badValue(each, option, `${form} for each`);
    const label = each.slice(0, at).trim();
    if (pairs.has(label))
      throw new InputError("bad-option", `\`${option}\` names ${quote(label)} twice.`, "Name it once.");
    pairs.set(label, each.slice(at + 1).trim());
  }
  return pairs;
}

/** Those of the `given` values that belong to `options`. */
export function picked<O extends Options>(given: Record<string, unknown>, options: O): ValuesOf<O> {
  return Object.fromEntries(Object.entries(given).filter(([name]) => name in options)) as ValuesOf<O>;
}

/** The same once the inputs are read. */
export function settled<O extends Options>(
  given: Record<string, unknown>,
  options: O,
  inputs: Record<string, unknown>,
) {
  const pairs = Object.entries(picked(given, options));
  return Object.fromEntries(pairs.map(([name, value]) => [name, options[name].settle?.(value, name, inputs) ?? value]));
}

function readExact(given: string, name: string): Fraction {
  const value = parseFraction(given);
  if (!value) throw badValue(given, name, "a number such as 100, 0.25, 1e-6 or 1/3");
  return value;
}
