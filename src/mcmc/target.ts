import { levenshteinEditDistance } from "levenshtein-edit-distance";
import { InputError } from "../core/errors.js";
import { counted, listed, nearest, quote } from "../core/words.js";
import type { Random } from "../random/generator.js";
import type { Conditionals } from "./steps/gibbs.js";
import type { Proposal } from "./steps/metropolis.js";
import type { Sampler } from "./walk.js";

/** A value for each parameter: in order, or by name. The name `theta` stands for all of `theta[1]`, `theta[2]`, ... */
export type Point = ArrayLike<number> | Readonly<Record<string, number | ArrayLike<number>>>;

type StartOf<State> = State extends Float64Array ? Point : State;

/** A distribution to draw from. The exports of a module make one. */
export interface Target<State = Float64Array> extends Partial<Proposal<State>> {
  /** With these names, a state is a `Float64Array` in their order. Without, it is a value of any type. */
  parameters?: readonly string[];
  /** Up to a constant, and `-Infinity` where the density is zero. Only Gibbs steps can do without it. */
  logDensity?(state: State): number;
  /** The derivatives of `logDensity`. It may fill and return the same array each time. */
  gradient?(state: State): ArrayLike<number>;
  /** `[lower, upper]` by name, either of which may be infinite. The density is never asked for outside them. */
  bounds?: Readonly<Record<string, readonly [number, number]>>;
  /** The chains are scattered about this point. A function gives each chain its own, which is used as it is. */
  start?: StartOf<State> | ((random: Random, chain: number) => StartOf<State>);
  /** Further quantities to record with each draw. */
  derived?(state: State, random: Random): Readonly<Record<string, number | boolean | ArrayLike<number>>>;
  /** Gibbs steps for some or all of the parameters. */
  conditionals?: Conditionals;
  /** By default, `conditionals` and `propose` if given, then NUTS if there is a gradient, else slice sampling. */
  sampler?: Sampler<State> | ((steps: typeof import("./steps/index.js")) => Sampler<State>);
}

/** A target that has been checked, with its bounds in the order of its parameters. */
export interface Problem<State = Float64Array> {
  target: Target<State>;
  /** Empty if the states are not vectors. */
  names: readonly string[];
  lower: Float64Array;
  upper: Float64Array;
}

const FUNCTIONS = ["logDensity", "gradient", "derived", "propose", "logProposal"] as const;
const KEYS = [...FUNCTIONS, "parameters", "bounds", "start", "conditionals", "sampler"];
/** A message shows this many coordinates of a point. */
const SHOWN = 12;
/** No proper density has its mass out here, and squares are about to overflow. */
export const FARTHEST = 1e150;

export function problemOf<State>(target: Target<State>): Problem<State> {
  if (typeof target !== "object" || target === null)
    throw badModel("The target is not an object.", "Give { parameters, logDensity }.");
  const given = Object.entries(target).flatMap(([key, value]) => (value === undefined ? [] : key));
  // A module may export its data too, so only what is a letter away from a missing key counts as a slip.
  for (const key of given.filter((each) => !KEYS.includes(each))) {
    const isNear = (known: string) => levenshteinEditDistance(key, known, true) <= 1 && !given.includes(known);
    if (KEYS.some(isNear)) throw badModel(`The model has ${quote(key)}.`, `Call it ${KEYS.find(isNear)}.`);
  }
  const odd = FUNCTIONS.find((key) => given.includes(key) && typeof target[key] !== "function");
  if (odd) throw badModel(`The model's ${odd} is not a function.`, `Write it as ${odd}(x).`);

  const names = namesOf(target.parameters);
  const [lower, upper] = [-Infinity, Infinity].map((end) => new Float64Array(names.length).fill(end));
  if (isList(target.bounds))
    throw badModel("The bounds are a list.", "Give them by name, as { sigma: [0, Infinity] }.");
  for (const [name, range] of Object.entries(target.bounds ?? {})) {
    if (!Array.isArray(range) || range.length !== 2 || !(range[0] < range[1]) || !range.every(isNumber))
      throw badModel(`The bounds of ${quote(name)} are not a range.`, "Give [lower, upper], such as [0, Infinity].");
    const ends = range.map((end) => (Math.abs(end) < FARTHEST ? end : end * Infinity));
    for (const at of indicesOf(names, name, "bounds")) [lower[at], upper[at]] = ends;
  }
  return { target, names, lower, upper };
}

/** The parameters that a name stands for: itself, all of `name[...]`, or each in a list such as `"a, b"`. */
export function indicesOf(names: readonly string[], name: string, where: string): number[] {
  if (names.includes(name)) return [names.indexOf(name)];
  const parts = name.split(/,(?![^[]*\])/);
  if (parts.length > 1) return parts.flatMap((part) => indicesOf(names, part.trim(), where));
  const found = [...names.keys()].filter((at) => names[at].startsWith(`${name}[`));
  if (found.length > 0) return found;
  const near = nearest(name, names);
  const mend = near ? `Did you mean ${quote(near)}?` : `The parameters are ${listed(names.map(quote), SHOWN)}.`;
  throw badModel(`There is no parameter ${quote(name)}, which is named in ${where}.`, mend);
}

/** A point in the order of the parameters, with NaN for those that it leaves out. */
export function vectorOf({ names }: Problem<unknown>, point: Point): Float64Array {
  const vector = new Float64Array(names.length).fill(Number.NaN);
  const put = (indices: number[], values: unknown, what: string) => {
    const list = isList(values) ? Array.from(values) : indices.map(() => values);
    if (list.length !== indices.length) {
      const problem = `${what} has ${counted(list.length, "value")}, for ${counted(indices.length, "parameter")}.`;
      throw new InputError("bad-shape", problem, "Give one for each.");
    }
    for (const [place, at] of indices.entries()) {
      if (!Number.isFinite(list[place]))
        throw badModel(`${what} gives ${quote(names[at])} the value ${shown(list[place])}.`, "Give a finite number.");
      vector[at] = list[place] as number;
    }
  };
  if (isList(point) || typeof point !== "object" || point === null) put([...names.keys()], point, "The start");
  else for (const [name, values] of Object.entries(point)) put(indicesOf(names, name, "start"), values, "The start");
  return vector;
}

/** A state as a message names it. */
export function describeState({ names }: Problem<unknown>, state: unknown): string {
  if (names.length === 0) return `the state ${shown(state)}`;
  const pair = (name: string, at: number) =>
    `${/^[\p{L}\p{N}_.,[\]]+$/u.test(name) ? name : quote(name)} = ${Number((state as Float64Array)[at].toPrecision(6))}`;
  const rest = names.length > SHOWN ? ` and ${names.length - SHOWN} more` : "";
  return names.slice(0, SHOWN).map(pair).join(", ") + rest;
}

/** Any value, in a few words. */
export function shown(value: unknown): string {
  if (value instanceof Promise) return "a promise";
  if (typeof value === "string") return quote(value);
  if (typeof value !== "object" || value === null) return String(value);
  try {
    const text = JSON.stringify(value, (_, part) => {
      if (isList(part) || part instanceof Set) return Array.from(part);
      return isNumber(part) && !Number.isFinite(part) ? String(part) : part;
    }).replace(/"(NaN|-?Infinity)"/g, "$1");
    return text.length > 200 ? `${text.slice(0, 200)}…` : text;
  } catch {
    return "(an object)";
  }
}

/** What the user's code threw, in quotes. */
export function said(error: unknown): string {
  return JSON.stringify(String(error).slice(0, 400));
}

export function isList(value: unknown): value is ArrayLike<number> {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

export function badModel(problem: string, mend: string): InputError {
  return new InputError("bad-option", problem, mend);
}

const isNumber = (value: unknown) => typeof value === "number";

function namesOf(parameters: readonly string[] | undefined): readonly string[] {
  if (parameters === undefined) return [];
  if (!Array.isArray(parameters) || parameters.length === 0 || !parameters.every((name) => typeof name === "string"))
    throw badModel("The model's parameters are not a list of names.", 'Give them as ["mu", "sigma"].');
  return checkedNames(parameters);
}

/** Each becomes a column of the draws, beside `chain`, `draw` and the sampler's own, which end in `__`. */
export function checkedNames(names: readonly string[]): readonly string[] {
  const seen = new Set<string>();
  for (const name of names) {
    if (seen.has(name)) throw new InputError("bad-label", `The name ${quote(name)} is used twice.`, "Rename one.");
    if (/^(|\.?chain|\.?draw|\.iteration|.*__)$/i.test(name.trim()))
      throw new InputError("bad-label", `The name ${quote(name)} is kept for the table of draws.`, "Choose another.");
    seen.add(name);
  }
  return names;
}
