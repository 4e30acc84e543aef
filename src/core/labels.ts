import { cached } from "./cache.js";
import { InputError } from "./errors.js";
import { grouped, listed, nearest, quote } from "./words.js";

/** The states of a model. Without `names` they are called `0`, `1`, ... and no strings are held. */
export interface Labels {
  readonly size: number;
  readonly names?: readonly string[];
  /** Named sets of states, such as the labels of a PRISM model, as rising indices. */
  readonly sets?: ReadonlyMap<string, Int32Array>;
}

/** A state's label. A number stands for its digits, never for a position. */
export type State = string | number;

/** One or more states, named sets, or negated sets such as `!done`. */
export type Selection = State | readonly State[];

const indexByName = cached((names: readonly string[]) => {
  const index = new Map<string, number>();
  for (let at = 0; at < names.length; at++) index.set(names[at], at);
  return index;
});

export function labelOf(states: Labels, index: number): string {
  return states.names ? states.names[index] : String(index);
}

/** The labels at `indices`, or all of them. */
export function labelsOf(states: Labels, indices?: ArrayLike<number>): string[] {
  const labels = new Array<string>(indices?.length ?? states.size);
  for (let at = 0; at < labels.length; at++) labels[at] = labelOf(states, indices ? indices[at] : at);
  return labels;
}

/** The states at `indices`, as the states of a smaller model or as the heads of a result's rows. */
export function subset(states: Labels, indices: ArrayLike<number>): Labels {
  return { size: indices.length, names: labelsOf(states, indices) };
}

/**
 * A result's vector as a map from each state's label to its value.
 *
 * @example
 * const { states, distribution } = stationary({ on: { on: 0.75, off: 0.25 }, off: { on: 0.75, off: 0.25 } });
 * byState(states, distribution).get("off"); // => 0.25
 */
export function byState<T>(states: Labels, vector: ArrayLike<T>): Map<string, T> {
  const values = new Map<string, T>();
  for (let state = 0; state < states.size; state++) values.set(labelOf(states, state), vector[state]);
  return values;
}

/** The index of the state called `state`, or -1. */
export function findState(states: Labels, state: State): number {
  const label = String(state).trim().normalize("NFC");
  const { names } = states;
  if (!names) return /^(0|[1-9]\d*)$/.test(label) && Number(label) < states.size ? Number(label) : -1;
  return indexByName(names).get(label) ?? -1;
}

/** The index of one state, or of the only state of a named set. `option` is named in the error. */
export function selectOne(states: Labels, state: State, option: string): number {
  const found = resolve(states, state, option);
  if (found.length === 1) return found[0];
  const problem = `\`${option}\` takes one state, but ${quote(String(state))} stands for ${grouped(found.length)}.`;
  const mend = `Name a single state${found.length > 0 ? `, such as ${quote(labelOf(states, found[0]))}` : ""}.`;
  throw new InputError("bad-option", problem, mend);
}

/** The rising indices of the selected states, each once. `option` is named in the error. */
export function select(states: Labels, selection: Selection, option: string): Int32Array {
  const given = typeof selection === "object" && Symbol.iterator in selection ? selection : [selection as State];
  const chosen = Int32Array.from([...given].flatMap((state) => Array.from(resolve(states, state, option)))).sort();
  return chosen.filter((index, at) => index !== chosen[at - 1]);
}

/** 1 at each of `indices`, else 0. */
export function maskOf(size: number, indices: ArrayLike<number>): Uint8Array {
  const mask = new Uint8Array(size);
  for (let at = 0; at < indices.length; at++) mask[indices[at]] = 1;
  return mask;
}

export function indicesWhere(size: number, holds: (index: number) => boolean): Int32Array {
  const found = new Int32Array(size);
  let count = 0;
  for (let index = 0; index < size; index++) if (holds(index)) found[count++] = index;
  return found.slice(0, count);
}

/** The indices that one label, set or negated set stands for. */
export function resolve(states: Labels, state: State, option: string): Int32Array {
  const word = String(state).trim();
  const found = lookUp(states, word);
  if (found) return found;
  const negated = word.startsWith("!") && lookUp(states, word.slice(1).trim());
  if (!negated) throw unknownState(states, word, option);
  const excluded = maskOf(states.size, negated);
  return indicesWhere(states.size, (index) => excluded[index] === 0);
}

function lookUp(states: Labels, word: string): Int32Array | undefined {
  const index = findState(states, word);
  return index >= 0 ? Int32Array.of(index) : states.sets?.get(word);
}

function unknownState({ size, names, sets }: Labels, word: string, option: string): InputError {
  const setNames = [...(sets?.keys() ?? [])];
  const near = nearest(word.replace(/^!/, ""), [...setNames, ...(names ?? [])]);
  const known = names ? listed(names.slice(0, 8).map(quote), 8, size) : `numbered from 0 to ${size - 1}`;
  const knownSets = setNames.length > 0 ? `, and the named sets are ${listed(setNames.map(quote), 8)}` : "";
  return new InputError(
    "unknown-state",
    // What is not an option is named in words, as "The path".
    `${option.includes(" ") ? option : `\`${option}\``} names ${quote(word)}, which is not a state.`,
    near === undefined ? `The states are ${known}${knownSets}.` : `Did you mean ${quote(near)}?`,
  );
}
