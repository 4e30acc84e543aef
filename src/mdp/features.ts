import { type PerState, perState } from "../chain/start.js";
import { InputError } from "../core/errors.js";
import { labelOf } from "../core/labels.js";
import { badValue } from "../core/options.js";
import { quote } from "../core/words.js";
import { doubles } from "../linalg/arithmetic.js";
import { forEachInRow, type Sparse } from "../linalg/matrix.js";
import { collect } from "../linalg/rearrange.js";
import type { Mdp } from "./model.js";
import { ownersOf } from "./solver/graph.js";

/** Named amounts that a reward is a weighted sum of: what entering each state brings, or a function of a step's labels. */
export type Features =
  | Readonly<Record<string, PerState>>
  | ((state: string, action: string, next: string) => Readonly<Record<string, number>> | ReadonlyMap<string, number>);

export interface FeatureTable {
  /** Of the first columns. Any others have no name, and are not reported. */
  names: string[];
  /** The expected amount of each feature, for each choice. */
  amounts: Sparse;
  /** What a weight is multiplied by before it is penalised, so that no feature's unit matters. */
  units: Float64Array;
}

/** A single choice's own reward is penalised as if it were this many times larger, so it explains only what nothing else can. */
const RELUCTANCE = 4;

/** By default there is a feature for entering each state, for each action, and for each choice. */
export function featureTable(model: Mdp, features: Features | undefined): FeatureTable {
  const { states, actions, actionOf, outcomes } = model;
  if (features !== undefined) return namedFeatures(model, features);
  const named = states.size + actions.size;
  const amounts = collect(outcomes.values, outcomes.rows, named + outcomes.rows, (put) => {
    for (let choice = 0; choice < outcomes.rows; choice++) {
      forEachInRow(outcomes, choice, (next, chance) => put(choice, next, chance));
      put(choice, states.size + actionOf[choice], 1);
      put(choice, named + choice, 1);
    }
  });
  const name = (at: number) =>
    at < states.size ? `enter ${labelOf(states, at)}` : `take ${labelOf(actions, at - states.size)}`;
  return {
    names: Array.from({ length: named }, (_, at) => name(at)),
    amounts,
    units: new Float64Array(amounts.columns).fill(1).fill(RELUCTANCE, named),
  };
}

function namedFeatures(model: Mdp, features: Features): FeatureTable {
  const { states, actions, actionOf, outcomes } = model;
  if (features === null || Array.isArray(features) || !["function", "object"].includes(typeof features))
    throw badValue(features, "features", "an object with the values of each feature by state, or a function");
  const byState = Object.entries(typeof features === "function" ? {} : features).map(
    ([name, values]) => [name, perState(doubles, states, values, "features", true)] as const,
  );
  const [owners, columnOf, units] = [ownersOf(model), new Map<string, number>(), [] as number[]];
  const entries: [choice: number, column: number, amount: number][] = [];
  for (let choice = 0; choice < outcomes.rows; choice++) {
    forEachInRow(outcomes, choice, (next, chance) => {
      const given =
        typeof features === "function"
          ? features(labelOf(states, owners[choice]), labelOf(actions, actionOf[choice]), labelOf(states, next))
          : new Map(byState.map(([name, values]) => [name, values[next]]));
      for (const [name, amount] of given instanceof Map ? given : Object.entries(given ?? {})) {
        if (!Number.isFinite(amount)) {
          const where = { row: labelOf(states, owners[choice]) };
          throw new InputError(
            "bad-number",
            `The feature ${quote(name)} is ${amount}.`,
            "Give a finite number.",
            where,
          );
        }
        if (!columnOf.has(name)) columnOf.set(name, units.push(0) - 1);
        const column = columnOf.get(name) as number;
        units[column] = Math.max(units[column], Math.abs(amount));
        if (amount !== 0) entries.push([choice, column, chance * amount]);
      }
    });
  }
  if (entries.length === 0)
    throw new InputError("bad-option", "Every one of the `features` is 0.", "Give some that differ between steps.");
  const amounts = collect(outcomes.values, outcomes.rows, units.length, (put) => {
    for (const entry of entries) put(...entry);
  });
  return { names: [...columnOf.keys()], amounts, units: Float64Array.from(units, (unit) => unit || 1) };
}
