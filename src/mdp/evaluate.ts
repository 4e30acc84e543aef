import { reward } from "../chain/reward.js";
import { demand } from "../core/accuracy.js";
import { InputError } from "../core/errors.js";
import { type Labels, maskOf, select, selectOne } from "../core/labels.js";
import { badValue, checkKeys, wholeNumber } from "../core/options.js";
import type { Proof } from "../linalg/solver/system.js";
import { asMdp, type MdpModel } from "./build.js";
import { type Mdp, magnitudeOf } from "./model.js";
import { chainUnder, following, namedChoice, type Policy, sharesOf } from "./policy.js";
import { SOLVE_KEYS, type Solution, type SolveOptions, solve } from "./solve.js";

export interface EvaluateOptions extends SolveOptions {
  /** With a horizon, how the policy changes after the first step, as `solve` gives it. */
  schedule?: Solution["schedule"];
}

export interface Evaluation extends Proof, Pick<Solution, "criterion" | "minimized" | "gain"> {
  states: Labels;
  /** What the policy is worth from each state. A total that never stops growing is infinite, and one that swings is NaN. */
  value: Float64Array;
  /** The best value and a policy that has it; `null` where a total has no bound, as `notes` then says. */
  best: Float64Array | null;
  bestPolicy: Solution["policy"] | null;
  /** How far the policy falls short of the best. Like both values, it is within `errorBound`. */
  loss: Float64Array | null;
  notes: string[];
}

/**
 * The value of a given policy, and its loss against the best.
 *
 * @example
 * const rows = [["on", "rest", "on", 1, 1], ["on", "cash in", "off", 1, 5]];
 * evaluate(rows, { on: "cash in" }, { discount: 0.9 }).loss; // => [5, 0]
 * evaluate(rows, { on: { rest: 0.5, "cash in": 0.5 } }, { discount: 1 }).value; // => [6, 0]
 */
export function evaluate(model: MdpModel, policy: Policy, given: EvaluateOptions): Evaluation {
  checkKeys("evaluate", given ?? {}, [...SOLVE_KEYS, "schedule"]);
  const { schedule, ...options } = given ?? {};
  const process = asMdp(model);
  const { states } = process;
  // The loss rests on two solves.
  const settings = { ...options, tolerance: options.tolerance && options.tolerance / 2 };
  const best = unlessUnbounded(() => solve(process, settings));
  const ends = maskOf(states.size, select(states, [options.to ?? [], options.avoid ?? []].flat(), "to"));
  const shares = sharesOf(process, policy, ends);
  const { value, criterion, minimized, errorBound, method } = schedule?.length
    ? scheduleValue(process, shares, schedule, ends, settings)
    : policyValue(process, shares, settings);
  const found = { states, criterion, minimized, value, ...(criterion === "average" && { gain: value }) };
  if (best instanceof InputError)
    return { ...found, best: null, bestPolicy: null, loss: null, errorBound, method, notes: [best.problem] };
  const joint = errorBound + best.errorBound;
  const sign = minimized ? -1 : 1;
  const loss = value.map((each, state) =>
    each === best.value[state] ? 0 : Math.max(0, sign * (best.value[state] - each)),
  );
  return { ...found, best: best.value, bestPolicy: best.policy, loss, errorBound: joint, method, notes: best.notes };
}

/** The value of making each choice with its share. */
export function policyValue(model: Mdp, shares: Float64Array, options: SolveOptions): Solution {
  const process = following(model, shares);
  const found = unlessUnbounded(() => solve(process, options));
  if (!(found instanceof InputError)) return found;

  const { choiceStarts, states } = process;
  const rewards = Float64Array.from({ length: states.size }, (_, state) =>
    choiceStarts[state] < choiceStarts[state + 1] ? process.rewards[choiceStarts[state]] : 0,
  );
  const totals = reward(chainUnder(model, shares), { rewards, discount: 1 }).value;
  const ending = shares.slice();
  for (let state = 0; state < states.size; state++)
    if (!Number.isFinite(totals[state])) ending.fill(0, model.choiceStarts[state], model.choiceStarts[state + 1]);
  const finite = solve(following(model, ending), options);
  // Where gains and losses both grow, the greater wins.
  const average = totals.includes(Number.NaN) ? solve(process, { average: true }) : undefined;
  const endless = (state: number) =>
    average && Math.abs(average.value[state]) > average.errorBound ? average.value[state] / 0 : totals[state];
  return {
    ...finite,
    value: finite.value.map((each, state) => (Number.isFinite(totals[state]) ? each : endless(state))),
  };
}

/** Steps back through the stretches in which a policy stays the same. Each one's value is the `final` of the one before. */
function scheduleValue(
  model: Mdp,
  first: Float64Array,
  schedule: NonNullable<Solution["schedule"]>,
  ends: Uint8Array,
  { horizon, to, avoid: _, tolerance, ...options }: SolveOptions,
): Solution {
  if (!Array.isArray(schedule)) throw badValue(schedule, "schedule", "a list of { step, state, action }");
  if (horizon === undefined)
    throw new InputError("bad-option", "The policy changes with the step, so it needs a `horizon`.", "Give one.");
  const { states, choiceStarts } = model;
  const own = (state: number) => shares.subarray(choiceStarts[state], choiceStarts[state + 1]);
  const shares = first.slice();
  for (const [state, isEnd] of ends.entries()) if (isEnd) own(state).fill(0);
  const changes = schedule
    .map(({ step, state, action }) => {
      const at = selectOne(states, state, "The policy");
      return { step: wholeNumber(step, "schedule", 2), state: at, choice: namedChoice(model, at, action) };
    })
    .filter(({ step, state }) => step <= horizon && !ends[state])
    .sort((a, b) => a.step - b.step)
    .map(({ step, state, choice }) => {
      const before = own(state).slice();
      own(state).fill(0);
      shares[choice] = 1;
      return { step, state, before };
    });
  const process = to === undefined ? model : { ...model, costs: false, rewards: new Float64Array(shares.length) };
  let final = to === undefined ? options.final : Float64Array.from(maskOf(states.size, select(states, to, "to")));
  for (let end = horizon + 1, errorBound = 0; ; ) {
    const start = changes.at(-1)?.step ?? 1;
    const found = solve(following(process, shares), { ...options, horizon: end - start, final });
    // A stretch hands on an earlier error, grown by no more than rounding.
    errorBound = errorBound * (1 + 1e-15 * (end - start) * (states.size + 4)) + found.errorBound;
    [final, end] = [found.value, start];
    for (let last = changes.at(-1); last?.step === start; last = changes.at(-1)) {
      own(last.state).set(last.before);
      changes.pop();
    }
    if (start > 1) continue;
    const limit = tolerance ?? 1e-6 * Math.max(1, magnitudeOf(found.value));
    demand({ aim: limit, limit }, errorBound, "The value could not be proved accurate enough.", found.value);
    return { ...found, errorBound, criterion: to === undefined ? "horizon" : "probability" };
  }
}

/** The refusal of a total without bound, in place of a solution. */
export function unlessUnbounded(work: () => Solution): Solution | InputError {
  try {
    return work();
  } catch (error) {
    if (error instanceof InputError && error.code === "not-applicable") return error;
    throw error;
  }
}
