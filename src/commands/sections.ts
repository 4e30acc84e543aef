import { type Labels, subset } from "../core/labels.js";
import { arithmeticOf, type Scalar, type Vector, vectorOf } from "../linalg/arithmetic.js";
import type { Proof } from "../linalg/solver/system.js";
import { type Block, bound, type Column, note, section, shares, table } from "../report/blocks.js";

/** `measure` says what the bound is on, as in "in all". */
export function accuracy({ errorBound, method }: Proof, measure: string): Block {
  return errorBound === 0
    ? note(`Exact, by ${method}.`)
    : note("Proved error: at most ", bound(errorBound), ` ${measure}, by ${method}.`);
}

/** A table with a row for each start, or for those `chosen` alone. */
export function startsTable(
  states: Labels,
  columns: Record<string, Column>,
  chosen: Int32Array | undefined,
  rankBy?: string,
): Block {
  if (!chosen) return table(states, columns, { head: "from", rankBy });
  const cut = Object.entries(columns).map(
    ([name, { style, values }]) => [name, { style, values: Array.from(chosen, (state) => values[state]) }] as const,
  );
  return table(subset(states, chosen), cut, { head: "from", rankBy });
}

/** The total probability of each named set of states, if the model has any. */
export function setShares<N extends Scalar>({ sets }: Labels, distribution: Vector<N>): Map<string, N> | undefined {
  const field = arithmeticOf(distribution);
  const total = (states: Int32Array) => field.sum(vectorOf(field, states.length, (at) => distribution[states[at]]));
  return sets?.size ? new Map([...sets].map(([name, states]) => [name, total(states)])) : undefined;
}

export function setSection(totals: Map<string, Scalar> | undefined): Block | undefined {
  const rows = totals && { size: totals.size, names: [...totals.keys()] };
  return section("By label", [rows && table(rows, { probability: shares([...totals.values()]) }, { head: "label" })]);
}
