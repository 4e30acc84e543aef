import { InputError } from "../core/errors.js";
import { type Labels, labelOf, resolve, type State, selectOne } from "../core/labels.js";
import { badValue, required } from "../core/options.js";
import { counted, quote } from "../core/words.js";
import { isFraction, parseFraction } from "../exact/fraction.js";
import { type Arithmetic, type Scalar, type Vector, vectorOf } from "../linalg/arithmetic.js";
import { type Chain, fieldOf } from "./model.js";

/** A number, a fraction, or text such as `"1/3"`. */
export type Amount = Scalar | string;

/** A value for each state in order, or for some states by label, with 0 for the rest. */
export type PerState = ArrayLike<Amount> | ReadonlyMap<State, Amount> | Readonly<Record<string, Amount>>;

/** Where a chain starts: one state, or a distribution. */
export type Start = State | PerState;

/** How far from 1 a typed distribution may sum, as for a row of a rounded table. */
const SLACK = 0.0101;

export function startOf<N extends Scalar>(chain: Chain<N>, start: Start | undefined, option = "from"): Vector<N> {
  const given = required(start, option, "the state or the distribution that the chain starts in");
  return distributionOver(fieldOf(chain), chain.states, given, option);
}

export function distributionOver<N extends Scalar>(
  field: Arithmetic<N>,
  states: Labels,
  given: Start,
  option = "from",
): Vector<N> {
  const shares = perState(field, states, typeof given === "object" ? given : new Map([[given, 1]]), option);
  const negative = shares.findIndex((share) => field.sign(share as N) < 0);
  if (negative >= 0) {
    const problem = `\`${option}\` gives ${quote(labelOf(states, negative))} a negative probability.`;
    throw new InputError("bad-option", problem, "Give probabilities from 0 to 1.");
  }
  const total = field.sum(shares);
  if (!(Math.abs(field.toNumber(total) - 1) <= SLACK)) {
    const problem = `The probabilities in \`${option}\` sum to ${Number(field.toNumber(total).toPrecision(6))}, not 1.`;
    throw new InputError("bad-sum", problem, "Make them sum to 1.");
  }
  return vectorOf(field, shares.length, (state) => field.divide(shares[state], total));
}

/** `values` as a vector in the order of the states. `option` is named in errors. With `sets`, each state of a named set gets its value. */
export function perState<N extends Scalar>(
  field: Arithmetic<N>,
  states: Labels,
  values: PerState,
  option: string,
  sets = false,
): Vector<N> {
  const { size } = states;
  const read = (amount: Amount, state: number): N => {
    const value = typeof amount === "string" ? parseFraction(amount) : amount;
    if (isFraction(value) || Number.isFinite(value)) return field.from(value as Scalar);
    const problem = `\`${option}\` gives ${quote(labelOf(states, state))} the value ${quote(String(amount))}.`;
    throw new InputError("bad-number", problem, "Give a number such as 0.25 or 1/4.");
  };
  if (Array.isArray(values) || ArrayBuffer.isView(values)) {
    const list = values as ArrayLike<Amount>;
    if (list.length === size) return vectorOf(field, size, (state) => read(list[state], state));
    const problem = `\`${option}\` has ${counted(list.length, "value")}, and the chain has ${counted(size, "state")}.`;
    throw new InputError("bad-shape", problem, "Give one value for each state, or name the states.");
  }
  if (typeof values !== "object")
    throw badValue(values, option, "a value for each state, or an object or Map by label");
  const vector = field.zeros(size);
  for (const [label, amount] of values instanceof Map ? values : Object.entries(values)) {
    for (const state of sets ? resolve(states, label, option) : [selectOne(states, label, option)]) {
      vector[state] = field.add(vector[state], read(amount, state));
    }
  }
  return vector;
}
