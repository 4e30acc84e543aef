import { readAmount } from "../chain/amount.js";
import { placed } from "../chain/draft.js";
import { labelled } from "../chain/names.js";
import type { Amount } from "../chain/start.js";
import { InputError } from "../core/errors.js";
import { labelOf, type State } from "../core/labels.js";
import { checkKeys } from "../core/options.js";
import { counted, quote } from "../core/words.js";
import { LabelList } from "./label-list.js";
import { type Mdp, notAModel } from "./model.js";
import { type MdpOptions, OutcomeList } from "./outcome-list.js";

/** One thing that can follow an action. The probability is 1 and the reward 0, unless they are given. */
export type Outcome =
  | readonly [state: State, action: State, next: State, probability?: Amount, reward?: Amount]
  | { state: State; action: State; next: State; probability?: Amount; reward?: Amount };

/** A process, or the rows that `mdp` would build it from. */
export type MdpModel = Mdp | Iterable<Outcome>;

const KEYS = ["state", "action", "next", "probability", "reward"] as const;

/**
 * The decision process with these outcomes. Repeated rows add up, and a state with no rows is terminal.
 *
 * @example
 * const bet = mdp([["in", "stop", "out", 1, 10], ["in", "roll", "in", "2/3", 4], ["in", "roll", "out", "1/3", 4]]);
 * solve(bet, { discount: 1 }).value; // => [12, 0]
 *
 * @throws {InputError} if the outcomes of an action do not sum to 1.
 */
export function mdp(outcomes: Iterable<Outcome>, options: MdpOptions = {}): Mdp {
  checkKeys("mdp", options, ["costs", "normalize"]);
  if (typeof outcomes !== "object" || typeof outcomes?.[Symbol.iterator] !== "function")
    throw notAModel("This is not a decision process.");
  const [list, states, actions] = [new OutcomeList(), new LabelList(), new LabelList()];
  let row = 0;
  for (const outcome of outcomes) {
    row++;
    try {
      const [state, action, next, probability = 1, reward = 0] = partsOf(outcome);
      list.add(states.keyOf(state), actions.keyOf(action), states.keyOf(next), probability, readAmount(reward).value);
    } catch (error) {
      throw placed(error, { row });
    }
  }
  return list.finish(states.finish("keep", list.runStates), actions.finish("keep"), options).model;
}

export function asMdp(model: MdpModel): Mdp {
  return (model as Mdp)?.choiceStarts instanceof Int32Array ? (model as Mdp) : mdp(model as Iterable<Outcome>);
}

function partsOf(outcome: Outcome): readonly unknown[] {
  if (typeof outcome !== "object" || outcome === null) throw notAModel("This is not an outcome.");
  if (Array.isArray(outcome)) {
    if (outcome.length < 3 || outcome.length > 5) throw notAModel(`This row has ${counted(outcome.length, "part")}.`);
    return outcome;
  }
  const parts = outcome as Record<string, unknown>;
  const stray = Object.keys(parts).find((key) => !KEYS.includes(key as "state") && typeof parts[key] === "number");
  if (stray) throw notAModel(`This row has a number under the unknown key ${quote(stray)}.`);
  return KEYS.map((key) => parts[key]);
}

export interface MdpArrays extends MdpOptions {
  /** `[action][state][next]`. A row of zeros, or `null`, says that the state lacks the action. */
  transitions: readonly (readonly (ArrayLike<Amount> | null)[])[];
  /** `[state]`, `[state][action]` or `[action][state][next]`. An infinitely bad reward takes the action away. */
  rewards: ArrayLike<number> | readonly ArrayLike<number>[] | readonly (readonly ArrayLike<number>[])[];
  states?: readonly State[];
  actions?: readonly State[];
}

/**
 * The decision process with a transition matrix for each action.
 *
 * @example
 * const pump = mdpFromArrays({
 *   transitions: [[[0.5, 0.5], [0, 1]], [[1, 0], [1, 0]]],
 *   rewards: [[8, 5], [2, 1]],
 *   actions: ["run", "service"],
 * });
 * solve(pump, { average: true }).policy; // => ["run", "service"]
 */
export function mdpFromArrays(arrays: MdpArrays): Mdp {
  checkKeys("mdpFromArrays", arrays, ["transitions", "rewards", "states", "actions", "costs", "normalize"]);
  const { transitions } = arrays;
  const [size, width] = [transitions?.[0]?.length, transitions?.length];
  const isSquare = (rows: unknown) =>
    hasLength(rows, size) && Array.from(rows).every((row) => !row || hasLength(row, size));
  if (!Array.isArray(transitions) || !size || !transitions.every(isSquare))
    throw badShape("transitions", "a square matrix for each action, all of one size: [action][state][next]");
  const [states, actions] = (
    [
      ["states", size],
      ["actions", width],
    ] as const
  ).map(([option, count]) => {
    const names = arrays[option];
    if (names && !hasLength(names, count)) throw badShape(option, counted(count, "label"));
    return names ? labelled(names) : { size: count };
  });
  const rewardOf = rewardReader(arrays.rewards, size, width, isSquare);
  const list = new OutcomeList();
  for (let state = 0; state < size; state++) {
    for (let action = 0; action < width; action++) {
      const row = transitions[action][state] ?? [];
      try {
        for (let next = 0; next < row.length; next++) {
          const reward = row[next] === 0 ? 0 : rewardOf(state, action, next);
          if (row[next] !== 0 && reward !== (arrays.costs ? Infinity : -Infinity))
            list.add(state, action, next, row[next], reward);
        }
      } catch (error) {
        throw placed(error, { row: labelOf(states, state), column: labelOf(actions, action) });
      }
    }
  }
  return list.finish({ labels: states }, { labels: actions }, arrays).model;
}

function rewardReader(rewards: unknown, size: number, width: number, isSquare: (rows: unknown) => boolean) {
  const table = rewards as number[] & number[][] & number[][][];
  if (hasLength(rewards, size) && typeof table[0] === "number") return (state: number) => table[state] as number;
  if (hasLength(rewards, size) && typeof table[0]?.[0] === "number" && table.every((row) => hasLength(row, width)))
    return (state: number, action: number) => table[state][action] as number;
  if (hasLength(rewards, width) && typeof table[0]?.[0] === "object" && table.every(isSquare))
    return (state: number, action: number, next: number) => table[action][state]?.[next];
  throw badShape(
    "rewards",
    `numbers by [state], [state][action] or [action][state][next], for ${counted(size, "state")} and ${counted(width, "action")}`,
  );
}

function hasLength(value: unknown, length: number): value is ArrayLike<unknown> {
  return typeof value === "object" && (value as ArrayLike<unknown> | null)?.length === length;
}

function badShape(option: string, wanted: string): InputError {
  return new InputError("bad-shape", `\`${option}\` does not have the right shape.`, `Give ${wanted}.`);
}
