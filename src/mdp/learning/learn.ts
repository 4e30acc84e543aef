import { InputError } from "../../core/errors.js";
import { labelOf } from "../../core/labels.js";
import { checkKeys, wholeNumber } from "../../core/options.js";
import { progress, type Watched } from "../../core/progress.js";
import { counted } from "../../core/words.js";
import { doubles } from "../../linalg/arithmetic.js";
import type { Dense } from "../../linalg/matrix.js";
import { mean, variance } from "../../stats/summary.js";
import { asMdp, type MdpModel } from "../build.js";
import { policyValue, unlessUnbounded } from "../evaluate.js";
import type { Logged } from "../log.js";
import { byStateAndAction, type Choices, type Mdp } from "../model.js";
import { isIdle } from "../policy.js";
import { solve } from "../solve.js";
import { chosenBy } from "../solver/graph.js";
import {
  type Belief,
  isEnvironment,
  LEARNER_KEYS,
  Learner,
  type LearnerOptions,
  type LearningMethod,
} from "./learner.js";
import type { Environment } from "./world.js";

export interface LearnOptions extends LearnerOptions, Watched {
  /** How many independent runs to draw curves of. The policy is that of the first. */
  runs?: number;
}

export interface Curve {
  /** With a process, the exact value from the start of the policy so far. Otherwise the mean return of recent episodes. */
  measure: "value" | "return";
  steps: number[];
  /** A row for each run. */
  runs: number[][];
  mean: number[];
  /** Of the mean, from two runs on. */
  standardError?: number[];
}

export interface Learned extends Belief {
  method: LearningMethod;
  /** With a process: the exact value of the learnt policy and the best one, both within `errorBound`. For a log, by its estimate. */
  value?: Float64Array;
  best?: Float64Array;
  errorBound?: number;
  /** The same two, from where episodes start. */
  start?: { value: number; best: number };
  /** What was never tried in each state that is not an end; of a log, among all the actions that it has anywhere. */
  untried: Map<string, string[]>;
  steps: number;
  /** These three are left out where a log is solved outright. */
  episodes?: number;
  curve?: Curve;
  seed?: number;
  notes: string[];
}

const MOST_POINTS = 50;
/** The points of a curve may cost about as much as evaluating this many outcomes. */
const CURVE_OUTCOMES = 1e6;
const STEPS_AT_A_TIME = 65_536;

/**
 * Learns a policy from steps alone: in an environment, simulated from a process, or drawn again from a log that
 * `fromLog` has counted. For a log the default method is `model`, which solves its estimate and draws nothing.
 *
 * @example
 * const walk = {
 *   at: 0,
 *   actions: [-1, 1],
 *   reset() { return (this.at = 2); },
 *   step(move) { this.at += move; return { state: this.at, reward: this.at === 4 ? 1 : 0, done: this.at % 4 === 0 }; },
 * };
 * learn(walk, { method: "sarsa", discount: 0.9, steps: 10_000, seed: 1 }).policy; // => ["1", "1", "1"]
 */
export function learn(source: MdpModel | Environment<never, never> | Environment, options: LearnOptions): Learned {
  checkKeys("learn", options ?? {}, [...LEARNER_KEYS, "runs", "onProgress"]);
  const place = isEnvironment(source) ? source : asMdp(source as MdpModel);
  const model = isEnvironment(place) ? undefined : place;
  const log = model && "tries" in model ? (model as Logged) : undefined;
  const settings = { ...options, method: options?.method ?? (log ? "model" : "q-learning") };
  const first = new Learner(place, settings, 0);
  const runs = wholeNumber(options.runs ?? 1, "runs", 1, 1000);
  const judge = model && judgeOf(model, first.from as Float64Array, options);
  if (log && judge && settings.method === "model") return planned(log, judge, options);

  const points = Math.min(
    first.planned,
    Math.max(4, Math.min(MOST_POINTS, Math.floor(CURVE_OUTCOMES / (model?.outcomes.values.length ?? 1)))),
  );
  // Most is learnt early, so the points crowd there.
  const steps = [
    ...new Set(Array.from({ length: points }, (_, at) => Math.ceil((first.planned * (at + 1) ** 2) / points ** 2))),
  ];
  const lines = Array.from({ length: runs }, (_, run) => {
    const pupil = run === 0 ? first : new Learner(place, { ...settings, seed: first.seed }, run);
    return steps.map((end) => {
      const { episodes, returns } = pupil;
      while (pupil.steps < end) {
        progress(options, "learning", run * pupil.planned + pupil.steps, runs * pupil.planned);
        pupil.run(Math.min(STEPS_AT_A_TIME, end - pupil.steps));
      }
      return judge
        ? judge.verdict(pupil.choices()).start.value
        : (pupil.returns - returns) / (pupil.episodes - episodes);
    });
  });
  const across = steps.map((_, at) => lines.map((line) => line[at]));
  const standardError = runs > 1 ? across.map((values) => Math.sqrt(variance(values) / runs)) : undefined;
  const curve: Curve = {
    measure: judge ? "value" : "return",
    steps,
    runs: lines,
    mean: across.map((values) => mean(values)),
    standardError,
  };
  const belief = { ...first.belief(), ...(log && { tries: byStateAndAction(log, log.tries) }) };
  const untried = untriedIn(belief, model, Boolean(log));
  return {
    ...belief,
    method: first.method,
    ...judge?.verdict(first.choices()),
    untried,
    steps: first.steps,
    episodes: first.episodes,
    curve,
    seed: first.seed,
    notes: notesOn(untried, log),
  };
}

/** Values a learner's policies exactly. No learner sees any of this. */
function judgeOf(model: Mdp, from: Float64Array, { discount, minimize, onProgress }: LearnOptions) {
  const criterion = { discount, minimize, onProgress };
  const best = unlessUnbounded(() => solve(model, criterion));
  // A learner takes no horizon or average, which a solve would advise.
  if (best instanceof InputError) throw new InputError(best.code, best.problem, "Give a `discount` below 1.");
  // No estimate can reach an infinite value.
  if (!best.value.every(Number.isFinite))
    throw new InputError("not-applicable", best.notes[0], "Or give a `discount` below 1.");
  const fromStart = (value: Float64Array) =>
    from.reduce((sum, share, state) => (share > 0 ? sum + share * value[state] : sum), 0);
  const verdictOn = ({ value, errorBound }: typeof best) => ({
    value,
    best: best.value,
    errorBound: Math.max(errorBound, best.errorBound),
    start: { value: fromStart(value), best: fromStart(best.value) },
  });
  let last: { policy: Choices; found: typeof best } | undefined;
  const verdict = (policy: Choices) => {
    if (!last?.policy.every((choice, state) => choice === policy[state]))
      last = { policy, found: policyValue(model, Float64Array.from(chosenBy(model, policy)), criterion) };
    return verdictOn(last.found);
  };
  return { best, verdict, verdictOn };
}

function planned(log: Logged, { best, verdictOn }: ReturnType<typeof judgeOf>, options: LearnOptions): Learned {
  const idle = (["steps", "runs", "exploration", "episodeLength"] as const).find((key) => options[key] !== undefined);
  if (idle)
    throw new InputError(
      "bad-option",
      `A log is solved outright, so \`${idle}\` has no part in it.`,
      "Leave it out, or give another `method`.",
    );
  const { states, actions, policy, value, actionValues } = best;
  const belief = { states, actions, policy, estimate: value, actionValues, tries: byStateAndAction(log, log.tries) };
  const untried = untriedIn(belief, log, true);
  const steps = doubles.sum(log.tries);
  return { ...belief, method: "model", ...verdictOn(best), untried, steps, notes: notesOn(untried, log) };
}

/** In a log, an action that a state lacks is one that was not tried there. */
function untriedIn(
  { states, actions, policy, tries }: Belief,
  model: Mdp | undefined,
  isLog: boolean,
): Map<string, string[]> {
  const untried = new Map<string, string[]>();
  for (let state = 0; tries && state < states.size; state++) {
    if (policy[state] === null || (model && !isLog && isIdle(model, state))) continue;
    const counts = rowAt(tries, state);
    const none = [...counts.keys()].filter((action) => counts[action] === 0 || (isLog && Number.isNaN(counts[action])));
    if (none.length > 0)
      untried.set(
        labelOf(states, state),
        none.map((action) => labelOf(actions, action)),
      );
  }
  return untried;
}

function rowAt({ values, columns }: Dense, row: number): Float64Array {
  return values.subarray(row * columns, (row + 1) * columns);
}

function notesOn(untried: Learned["untried"], log: Logged | undefined): string[] {
  const count = [...untried.values()].reduce((sum, actions) => sum + actions.length, 0);
  const gaps = `${counted(count, "pair of a state and an action was", "pairs of a state and an action were")} never tried${log ? " in the log" : ""}, and may be better than the policy.`;
  return [
    ...(log
      ? [
          "The values are those of the process estimated from the log, and the best of noisy estimates tends to look better than it is.",
        ]
      : []),
    ...(count > 0 ? [gaps] : []),
  ];
}
