import { readAmount } from "../chain/amount.js";
import { placed } from "../chain/draft.js";
import { type Chain, chainOfMatrix } from "../chain/model.js";
import type { Amount } from "../chain/start.js";
import { tidy } from "../chain/tidy.js";
import { ROUNDOFF } from "../core/accuracy.js";
import { InputError } from "../core/errors.js";
import { findState, labelOf, labelsOf, type State, selectOne } from "../core/labels.js";
import { badValue } from "../core/options.js";
import { counted, listed, quote } from "../core/words.js";
import { isFraction } from "../exact/fraction.js";
import type { Sparse } from "../linalg/matrix.js";
import { asMdp, type MdpModel } from "./build.js";
import { choiceOf, type Mdp, someStates } from "./model.js";

/** An action, or a probability for each of several: by label, or for all the actions in order. */
export type Decision = State | null | ArrayLike<Amount> | ReadonlyMap<State, Amount> | Readonly<Record<string, Amount>>;

/**
 * A decision for each state in order, as `solve` gives them, or by label. A state in which there is nothing to decide
 * may be left out. `"uniform"` takes every action equally often.
 */
export type Policy =
  "uniform" | readonly Decision[] | ReadonlyMap<State, Decision> | Readonly<Record<string, Decision>>;

/** How far from 1 typed probabilities may sum, as for a row of a rounded table. */
const SLACK = 0.0101;

/**
 * The chain that a process becomes under a policy, for every function of `ergodic`. A terminal state is absorbing.
 *
 * @example
 * const rows = [["up", "run", "up", 0.5], ["up", "run", "down", 0.5], ["down", "wait", "down"], ["down", "mend", "up"]];
 * stationary(policyChain(rows, { down: "mend" })).distribution; // => [2 / 3, 1 / 3]
 */
export function policyChain(model: MdpModel, policy: Policy): Chain {
  const process = asMdp(model);
  return chainUnder(process, sharesOf(process, policy));
}

export function chainUnder(model: Mdp, shares: Float64Array): Chain {
  return chainOfMatrix(mixed(model, shares, true).outcomes, model.states, "discrete");
}

/** The process in which each state has one action: to follow `shares`. */
export function following(model: Mdp, shares: Float64Array): Mdp {
  const parts = mixed(model, shares, false);
  const [actions, actionOf] = [{ size: 1, names: ["the policy"] }, new Int32Array(parts.rewards.length)];
  return { states: model.states, actions, actionOf, costs: model.costs, ...parts };
}

function mixed({ choiceStarts: given, outcomes, rewards: earned }: Mdp, shares: Float64Array, absorbs: boolean) {
  const size = given.length - 1;
  const [choiceStarts, starts, rewards] = [new Int32Array(size + 1), new Int32Array(size + 1), new Float64Array(size)];
  const [indices, values] = [
    new Int32Array(outcomes.values.length + size),
    new Float64Array(outcomes.values.length + size),
  ];
  let [rows, filled] = [0, 0];
  for (let state = 0; state < size; state++) {
    let gross = 0;
    for (let choice = given[state]; choice < given[state + 1]; choice++) {
      rewards[rows] += shares[choice] * earned[choice];
      gross += shares[choice] * Math.abs(earned[choice]);
      for (let at = outcomes.starts[choice]; shares[choice] > 0 && at < outcomes.starts[choice + 1]; at++) {
        indices[filled] = outcomes.indices[at];
        values[filled++] = shares[choice] * outcomes.values[at];
      }
    }
    if (Math.abs(rewards[rows]) <= (given[state + 1] - given[state] + 2) * ROUNDOFF * gross) rewards[rows] = 0;
    if (absorbs && filled === starts[rows]) [indices[filled], values[filled++]] = [state, 1];
    if (filled > starts[rows]) starts[++rows] = filled;
    choiceStarts[state + 1] = rows;
  }
  const matrix: Sparse = { kind: "sparse", rows, columns: size, starts: starts.subarray(0, rows + 1), indices, values };
  return { choiceStarts, outcomes: tidy(matrix), rewards: rewards.subarray(0, rows) };
}

/** The probability of each choice. The `excused` states need no decision. */
export function sharesOf(model: Mdp, policy: Policy, excused?: Uint8Array): Float64Array {
  const { states, choiceStarts } = model;
  const shares = new Float64Array(model.rewards.length);
  const decisions = policy === "uniform" ? [] : decisionsOf(model, policy);
  const missing: number[] = [];
  for (let state = 0; state < states.size; state++) {
    const [first, end] = [choiceStarts[state], choiceStarts[state + 1]];
    const decision = decisions[state];
    try {
      if (decision !== undefined && decision !== null) decideInto(shares, model, state, decision);
      else if (policy === "uniform") shares.fill(1 / (end - first), first, end);
      else if (end - first > 1 && !excused?.[state] && !isIdle(model, state)) missing.push(state);
      else if (end > first) shares[first] = 1;
    } catch (error) {
      throw placed(error, { row: labelOf(states, state) });
    }
  }
  if (missing.length === 0) return shares;
  const problem = `The policy has no action for ${someStates(model, missing)}.`;
  throw new InputError("bad-shape", problem, "Give one for each state that has several.");
}

/** Whether nothing more can happen in a state: it has no action, or all of them stay put and earn nothing. */
export function isIdle({ choiceStarts, outcomes, rewards }: Mdp, state: number): boolean {
  for (let choice = choiceStarts[state]; choice < choiceStarts[state + 1]; choice++) {
    const at = outcomes.starts[choice];
    if (rewards[choice] !== 0 || outcomes.starts[choice + 1] > at + 1 || outcomes.indices[at] !== state) return false;
  }
  return true;
}

/** The choice of the action with this label. */
export function namedChoice(model: Mdp, state: number, action: State): number {
  const { states, actions, actionOf, choiceStarts } = model;
  const choice = choiceOf(model, state, findState(actions, action));
  if (choice >= 0) return choice;
  const own = labelsOf(actions, actionOf.subarray(choiceStarts[state], choiceStarts[state + 1])).map(quote);
  const problem = `State ${quote(labelOf(states, state))} has no action ${quote(String(action))}.`;
  throw new InputError("bad-label", problem, own.length > 0 ? `It has ${listed(own, 8)}.` : "It is terminal.");
}

function decisionsOf({ states }: Mdp, policy: Policy): readonly (Decision | undefined)[] {
  if (typeof policy !== "object" || policy === null)
    throw badValue(policy, "policy", 'an action for each state, an object or Map by state, or "uniform"');
  if (Array.isArray(policy) || ArrayBuffer.isView(policy)) {
    const list = policy as Decision[];
    if (list.length === states.size) return list;
    const problem = `The policy has ${counted(list.length, "action")}, and the process has ${counted(states.size, "state")}.`;
    throw new InputError("bad-shape", problem, "Give one for each state, or name the states.");
  }
  const decisions = new Array<Decision | undefined>(states.size);
  for (const [label, decision] of policy instanceof Map ? policy : Object.entries(policy))
    decisions[selectOne(states, label, "The policy")] = decision;
  return decisions;
}

function decideInto(shares: Float64Array, model: Mdp, state: number, decision: NonNullable<Decision>): void {
  if (typeof decision !== "object") {
    shares[namedChoice(model, state, decision)] = 1;
    return;
  }
  const isList = Array.isArray(decision) || ArrayBuffer.isView(decision);
  const [first, end] = [model.choiceStarts[state], model.choiceStarts[state + 1]];
  let total = 0;
  for (const [action, amount] of decision instanceof Map ? decision : Object.entries(decision)) {
    // A table of states by actions has NaN where a state lacks one.
    const share = isList && !isFraction(amount) && Number.isNaN(amount) ? 0 : readAmount(amount).value;
    if (share < 0) throw new InputError("bad-number", `The probability ${share} is negative.`, "Give 0 or more.");
    if (share > 0)
      shares[namedChoice(model, state, isList ? (labelOf(model.actions, Number(action)) ?? action) : action)] += share;
    total += share;
  }
  if (end > first && !(Math.min(Math.abs(total - 1), Math.abs(total / 100 - 1)) <= SLACK))
    throw new InputError(
      "bad-sum",
      `The policy's probabilities sum to ${Number(total.toPrecision(6))}, not 1.`,
      "Make them sum to 1, or to 100.",
    );
  for (let choice = first; choice < end; choice++) shares[choice] /= total;
}
