import { InputError } from "../core/errors.js";
import { type Labels, labelOf, labelsOf } from "../core/labels.js";
import { listed, quote } from "../core/words.js";
import { type Dense, dense, type Sparse } from "../linalg/matrix.js";

/** The numbers of a decision process. A *choice* is one action in one state. */
export interface Process {
  /** The choices of state `s` are those from `choiceStarts[s]` to `choiceStarts[s + 1]`. A state with none is terminal. */
  readonly choiceStarts: Int32Array;
  /** A row for each choice, and a column for each next state. */
  readonly outcomes: Sparse;
  /** The expected reward of each choice. */
  readonly rewards: Float64Array;
}

/** A Markov decision process: plain data that no function changes. */
export interface Mdp extends Process {
  readonly states: Labels;
  readonly actions: Labels;
  /** The action of each choice. Within a state they rise. */
  readonly actionOf: Int32Array;
  /** The reward of each entry of `outcomes`, where some choice's reward depends on its outcome. */
  readonly outcomeRewards?: Float64Array;
  /** The rewards are costs, to be kept low. */
  readonly costs: boolean;
  /** The state that episodes start in, if the model names one. */
  readonly start?: number;
}

/** Each state's choice, or -1 for a terminal state. */
export type Choices = Int32Array;

export function sizeOf({ choiceStarts }: Process): number {
  return choiceStarts.length - 1;
}

export function firstChoices({ choiceStarts }: Process): Choices {
  const choices = choiceStarts.slice(0, -1);
  for (let state = 0; state < choices.length; state++)
    if (choices[state] === choiceStarts[state + 1]) choices[state] = -1;
  return choices;
}

/** The choice of `action` in `state`, or -1 if the state lacks it. */
export function choiceOf({ choiceStarts, actionOf }: Mdp, state: number, action: number): number {
  let [low, high] = [choiceStarts[state], choiceStarts[state + 1]];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (actionOf[middle] === action) return middle;
    if (actionOf[middle] < action) low = middle + 1;
    else high = middle;
  }
  return -1;
}

/** The label of each state's action, or `null`. */
export function actionLabels({ actions, actionOf }: Pick<Mdp, "actions" | "actionOf">, choices: Choices) {
  const names = Array.from({ length: actions.size }, (_, action) => labelOf(actions, action));
  const labels = new Array<string | null>(choices.length);
  for (let state = 0; state < labels.length; state++)
    labels[state] = choices[state] < 0 ? null : names[actionOf[choices[state]]];
  return labels;
}

/** A table of states by actions is given up to this many cells, and beyond that while a quarter of them are used. */
const MOST_CELLS = 25_000_000;

/** A value for each choice as a table of states by actions, with NaN where a state lacks the action. */
export function byStateAndAction(
  model: Pick<Mdp, "choiceStarts" | "actionOf" | "actions">,
  values: Float64Array,
): Dense | null {
  const { choiceStarts, actionOf } = model;
  const [rows, columns] = [choiceStarts.length - 1, model.actions.size];
  if (rows * columns === values.length) return dense(rows, columns, values);
  if (rows * columns > Math.max(MOST_CELLS, 4 * values.length)) return null;
  const cells = new Float64Array(rows * columns).fill(Number.NaN);
  for (let state = 0; state < rows; state++) {
    for (let choice = choiceStarts[state]; choice < choiceStarts[state + 1]; choice++)
      cells[state * columns + actionOf[choice]] = values[choice];
  }
  return dense(rows, columns, cells);
}

/** The largest magnitude; infinite if there is a NaN. */
export function magnitudeOf(values: Float64Array): number {
  let largest = 0;
  for (let at = 0; at < values.length; at++) {
    const size = Math.abs(values[at]);
    if (!(size <= largest)) largest = Number.isNaN(size) ? Infinity : size;
  }
  return largest;
}

/** `values · factor`, without a negative zero. */
export function scaled(values: Float64Array, factor: number): Float64Array {
  const products = new Float64Array(values.length);
  for (let at = 0; at < values.length; at++) products[at] = values[at] * factor + 0;
  return products;
}

/** The first few of these states, for a message. */
export function someStates({ states }: Mdp, indices: Int32Array | number[]): string {
  return listed(labelsOf(states, indices.slice(0, 6)).map(quote), 6, indices.length);
}

export function notAModel(problem: string): InputError {
  const mend = "Give rows of [state, action, next, probability, reward], or objects with those keys.";
  return new InputError("bad-shape", problem, mend);
}
