import { type PerState, perState } from "../chain/start.js";
import { demand, ROUNDOFF } from "../core/accuracy.js";
import { InputError } from "../core/errors.js";
import { indicesWhere, type Labels, labelOf, maskOf, type Selection, select } from "../core/labels.js";
import { checkKeys, numberBetween, numberFrom, oneOf, wholeNumber } from "../core/options.js";
import type { Watched } from "../core/progress.js";
import { listed, quote } from "../core/words.js";
import { doubles } from "../linalg/arithmetic.js";
import type { Dense } from "../linalg/matrix.js";
import type { Proof } from "../linalg/solver/system.js";
import { asMdp, type MdpModel } from "./build.js";
import { actionLabels, byStateAndAction, type Mdp, magnitudeOf, type Process, scaled, someStates } from "./model.js";
import { type Averaged, bestAverage } from "./solver/average.js";
import { derive } from "./solver/derive.js";
import { ownersOf } from "./solver/graph.js";
import { bestWithin, type Change } from "./solver/horizon.js";
import { METHODS, type Method } from "./solver/optimize.js";
import { advantagesOf, bestValue, type Search } from "./solver/prove.js";
import { likeliest, unlikeliest } from "./solver/reach.js";
import { bestTotal, type Loop, type Total } from "./solver/total.js";

/** What is to be made best. Give `discount`, `horizon`, `average` or `to`. */
export interface Criterion {
  /** What a reward one step later is worth, from 0 to 1. With 1, the total until the end. */
  discount?: number;
  /** The number of steps. It may go with `discount` or `to`. */
  horizon?: number;
  /** With `horizon`, what each state is worth when the steps run out, or on entering it if it is terminal. */
  final?: PerState;
  /** The long-run reward a step. */
  average?: boolean;
  /** The probability of reaching these states. Rewards play no part. */
  to?: Selection;
  /** With `to`, states that end the attempt. */
  avoid?: Selection;
  /** Seek the least in place of the largest. For a process of costs, that is the default, except with `to`. */
  minimize?: boolean;
}

export interface SolveOptions extends Criterion, Watched {
  /** The largest absolute error to accept. Without it a solve aims at 1e-9, and accepts 1e-6 of the largest value or 1. */
  tolerance?: number;
  /** Value, policy or modified policy iteration. By default it is chosen from the size and from how the search goes. */
  method?: Method;
}

export const SOLVE_KEYS = [
  "discount",
  "horizon",
  "final",
  "average",
  "to",
  "avoid",
  "minimize",
  "tolerance",
  "method",
  "onProgress",
];

export interface Solution extends Proof {
  states: Labels;
  actions: Labels;
  criterion: "discounted" | "total" | "horizon" | "average" | "probability";
  minimized: boolean;
  /**
   * The best from each state. For the average it is the gain. `errorBound` is its largest absolute error.
   * A total is infinite where no policy is sure to escape losing for ever.
   */
  value: Float64Array;
  /** For the average: the reward a step, and what starting in each state is worth beside that, which has no bound. */
  gain?: Float64Array;
  bias?: Float64Array;
  /** With a horizon, the first step's action. It is `null` in a terminal state. */
  policy: (string | null)[];
  /** The other actions of each state that cannot be told from its best. */
  ties: (readonly string[])[];
  /** States by actions: the worth of an action, with the best play after it. NaN where a state lacks it; `null` if too large. */
  actionValues: Dense | null;
  /** With a horizon, how the policy changes: from `step` on, counted from 1, `state` takes `action`. `null` past a million. */
  schedule?: { step: number; state: string; action: string }[] | null;
  notes: string[];
}

/** Rewards are scaled, by a power of two, to between these, where no square or split of a value leaves the range. */
const [LEAST_EXPONENT, LARGEST_EXPONENT] = [-60, 380];

/**
 * The best policy and its value. The policy loses at most twice `errorBound` against the very best.
 *
 * @example
 * const rows = [["on", "rest", "on", 1, 1], ["on", "cash in", "off", 1, 5]];
 * solve(rows, { discount: 0.9 }).value; // => [10, 0]
 * solve(rows, { horizon: 3 }).schedule; // => [{ step: 3, state: "on", action: "cash in" }]
 *
 * @throws {InputError} if a loop can add to a total without end; the message names the loop.
 * @throws {AccuracyError} if the error cannot be proved to be within the tolerance.
 */
export function solve(model: MdpModel, options: SolveOptions): Solution {
  checkKeys("solve", options ?? {}, SOLVE_KEYS);
  const process = asMdp(model);
  const criterion = criterionOf(options ?? {});
  const { tolerance, onProgress, method = "auto" } = options;
  const minimized = options.minimize ?? (process.costs && criterion !== "probability");
  const final = perState(doubles, process.states, options.final ?? {}, "final", true);
  const exponent =
    criterion === "probability"
      ? 0
      : Math.ceil(Math.log2(Math.max(magnitudeOf(process.rewards), magnitudeOf(final)) || 1));
  const unit = 2 ** (exponent - Math.max(LEAST_EXPONENT, Math.min(exponent, LARGEST_EXPONENT)));
  const factor = minimized ? -unit : unit;
  const aim = tolerance === undefined ? 1e-9 : numberBetween(tolerance, "tolerance", 0, Infinity);
  // Values that are all small get as many digits as those near 1, or their policy would mean nothing.
  const search = {
    onProgress,
    method: oneOf(method, "method", METHODS),
    aim: (size: number) => aim * Math.min(1 / unit, Math.max(size, (1e-6 * 2 ** exponent) / unit)),
  };

  const rewards = factor === 1 ? process.rewards : scaled(process.rewards, 1 / factor);
  const found =
    criterion === "probability"
      ? bestChance(process, options, minimized, search)
      : bestReward(factor === 1 ? process : { ...process, rewards }, options, scaled(final, 1 / factor), search);
  if ("kind" in found) throw unbounded(process, found);
  const value = scaled(found.value, factor);
  const [size, errorBound] = [magnitudeOf(value), found.errorBound * unit + Number.MIN_VALUE];
  if (size === Infinity && magnitudeOf(found.value) < Infinity)
    throw new InputError(
      "bad-number",
      "The values are past the range of double precision.",
      "Give the rewards in a larger unit.",
    );
  const limit = tolerance ?? 1e-6 * (size < Infinity ? Math.max(1, size) : 1);
  const cause =
    method === "value"
      ? "Value iteration did not settle; leave out `method`."
      : "The value could not be proved accurate enough.";
  demand({ aim, limit }, errorBound, cause, value);
  const doomed = found.doomed ? indicesWhere(value.length, (state) => found.doomed?.[state] === 1) : [];
  for (const state of doomed) value[state] = -Infinity * factor;
  return {
    states: process.states,
    actions: process.actions,
    criterion,
    minimized,
    value,
    ...(criterion === "average" && { gain: value, bias: found.bias && scaled(found.bias, factor) }),
    policy: actionLabels(process, found.policy),
    ...rivals(process, found, factor),
    ...(options.horizon !== undefined && {
      schedule: found.changes?.map((change) => scheduled(process, change)) ?? null,
    }),
    errorBound,
    method: found.method,
    notes:
      doomed.length > 0
        ? [
            `From ${someStates(process, doomed)}, every policy may be caught for ever in a loop that makes the total worse. To make a state an end, leave out its rows.`,
          ]
        : [],
  };
}

function criterionOf({ discount, horizon, final, average, to, avoid }: Criterion): Solution["criterion"] {
  if (discount !== undefined) numberFrom(discount, "discount", 0, 1);
  if (horizon !== undefined) wholeNumber(horizon, "horizon", 1);
  const refuse = (problem: string, mend = "Choose one.") => {
    throw new InputError("bad-option", problem, mend);
  };
  if (average && [discount, horizon, to].some((given) => given !== undefined))
    refuse("`average` is over all time, so it takes no `discount`, `horizon` or `to`.");
  if (to !== undefined && (discount ?? final) !== undefined)
    refuse("`to` asks for a probability, so it takes no `discount` or `final`.");
  if (avoid !== undefined && to === undefined) refuse("`avoid` is given without `to`.", "Name the states to reach.");
  if (final !== undefined && horizon === undefined)
    refuse("`final` is given without `horizon`.", "Give the number of steps.");
  if (to !== undefined) return "probability";
  if (average || horizon !== undefined) return average ? "average" : "horizon";
  if (discount === undefined)
    refuse("No criterion is given.", "Give `discount` (1 for the total until the end), `horizon`, `average` or `to`.");
  return discount === 1 ? "total" : "discounted";
}

type Best = Averaged & Total & { changes?: Change[] };

function bestReward(
  process: Process,
  { discount = 1, horizon, average }: Criterion,
  final: Float64Array,
  search: Search,
): Best | Loop {
  if (average) return bestAverage(process, search);
  if (horizon !== undefined) return bestWithin(process, horizon, discount, final, search);
  return discount < 1 ? bestValue(process, discount, search) : bestTotal(process, search);
}

function bestChance(model: Mdp, { to = [], avoid = [], horizon }: Criterion, minimized: boolean, search: Search): Best {
  const { states, choiceStarts, outcomes } = model;
  const [target, shunned] = [
    maskOf(states.size, select(states, to, "to")),
    maskOf(states.size, select(states, avoid, "avoid")),
  ];
  const both = target.findIndex((is, state) => is > 0 && shunned[state] > 0);
  if (both >= 0)
    throw new InputError(
      "bad-option",
      `\`to\` and \`avoid\` both name ${quote(labelOf(states, both))}.`,
      "Name it in one.",
    );
  const unpaid = { choiceStarts, outcomes, rewards: new Float64Array(outcomes.rows) };
  const goesOn = (state: number) => !target[state] && !shunned[state];
  if (horizon === undefined) {
    const found = (minimized ? unlikeliest : likeliest)(unpaid, target, shunned, search);
    const owners = ownersOf(unpaid);
    const advantages = advantagesOf(unpaid, 1, found.value).map((each, choice) =>
      goesOn(owners[choice]) ? each : Number.NaN,
    );
    return { ...found, advantages, policy: found.policy.map((choice, state) => (goesOn(state) ? choice : -1)) };
  }
  const stopped = derive(unpaid, { keeps: (_, state) => goesOn(state) });
  const found = bestWithin(stopped, horizon, 1, scaled(Float64Array.from(target), minimized ? -1 : 1), search);
  const advantages = new Float64Array(outcomes.rows).fill(Number.NaN);
  for (const [at, choice] of stopped.origin.entries()) advantages[choice] = found.advantages?.[at] as number;
  const changes = found.changes?.map(([step, state, choice]): Change => [step, state, stopped.origin[choice]]);
  return { ...found, advantages, changes, policy: found.policy.map((choice) => stopped.origin[choice] ?? -1) };
}

/** The worth of every action, which takes the place of its advantage, and those that tie with the best. Equal lists of ties are one array. */
function rivals(model: Mdp, { value, bias, policy, advantages, errorBound }: Best, factor: number) {
  const { choiceStarts, actionOf, actions } = model;
  const ties = new Array<readonly string[]>(policy.length).fill(Object.freeze([]));
  if (!advantages) return { ties, actionValues: null };
  const base = bias ?? value;
  // Reading decimals into doubles must not break a tie.
  const margin = 2 * errorBound + 32 * ROUNDOFF * magnitudeOf(base);
  const known = new Map<string, readonly string[]>();
  for (let state = 0; state < policy.length; state++) {
    const least = policy[state] < 0 ? Infinity : advantages[policy[state]] - margin;
    let key = "";
    for (let choice = choiceStarts[state]; choice < choiceStarts[state + 1]; choice++) {
      if (advantages[choice] >= least && choice !== policy[state]) key += ` ${actionOf[choice]}`;
      advantages[choice] = (base[state] + advantages[choice]) * factor + 0;
    }
    if (key === "") continue;
    if (!known.has(key))
      known.set(
        key,
        Object.freeze(
          key
            .slice(1)
            .split(" ")
            .map((action) => labelOf(actions, Number(action))),
        ),
      );
    ties[state] = known.get(key) as string[];
  }
  return { ties, actionValues: byStateAndAction(model, advantages) };
}

function scheduled({ states, actions, actionOf }: Mdp, [step, state, choice]: Change) {
  return { step, state: labelOf(states, state), action: labelOf(actions, actionOf[choice]) };
}

function unbounded(model: Mdp, { kind, choices }: Loop): InputError {
  const [{ states, actions, actionOf }, owners] = [model, ownersOf(model)];
  const step = (choice: number) =>
    `${quote(labelOf(actions, actionOf[choice]))} in ${quote(labelOf(states, owners[choice]))}`;
  const loop = `the loop that takes ${listed(Array.from(choices.subarray(0, 6), step), 6, choices.length)}`;
  const total = `The total ${model.costs ? "cost" : "reward"}`;
  const problem = {
    pay: `${total} has no bound: ${loop} can go on for ever, and the longer the better.`,
    cancel: `${total} has no limit: ${loop} can go on for ever, with gains and losses that cancel.`,
  }[kind];
  return new InputError("not-applicable", problem, `Give a \`discount\` below 1, a \`horizon\`, or \`average\`.`);
}
