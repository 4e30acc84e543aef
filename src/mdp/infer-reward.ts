import { InputError } from "../core/errors.js";
import { type Labels, selectOne } from "../core/labels.js";
import { badValue, checkKeys, numberBetween, numberFrom, required } from "../core/options.js";
import { progress, type Watched } from "../core/progress.js";
import { counted } from "../core/words.js";
import { doubles } from "../linalg/arithmetic.js";
import { type Dense, forEachEntry } from "../linalg/matrix.js";
import { maximize } from "../stats/maximize.js";
import { asMdp, type MdpModel } from "./build.js";
import { type Features, type FeatureTable, featureTable } from "./features.js";
import { forEachStep, type LoggedStep } from "./log.js";
import { byStateAndAction, type Mdp } from "./model.js";
import { isIdle, namedChoice, sharesOf } from "./policy.js";
import { solve } from "./solve.js";
import { ownersOf } from "./solver/graph.js";
import { SoftPolicy } from "./solver/soft.js";

export interface InferOptions extends Watched {
  /** What a reward one step later was worth to the demonstrator, from 0 to below 1. */
  discount: number;
  /** By default there is one for entering each state and one for each action, and a small reward for each pair. */
  features?: Features;
  /** Half this times the squared weights is taken from the log-likelihood, to keep them finite. The default is 0.01. */
  penalty?: number;
}

export interface InferredReward {
  states: Labels;
  actions: Labels;
  features: Labels;
  /** A difference of 1 in two actions' worth makes one e times as likely as the other. */
  weights: Float64Array;
  /** States by actions: the expected reward, and the probability that the fitted demonstrator takes the action. */
  rewards: Dense | null;
  probabilities: Dense | null;
  /** The best policy for these rewards, and its value. */
  policy: (string | null)[];
  value: Float64Array;
  /** How often each state was shown, and the share of all steps at which `policy` does what was shown. */
  shown: Float64Array;
  agreement: number;
  /** Of the shown actions, given their states. */
  logLikelihood: number;
  /** Of the likelihood, in the search. */
  evaluations: number;
  converged: boolean;
  /** The process with these rewards. */
  model: Mdp;
  notes: string[];
}

const MOST_EVALUATIONS = 3000;
/** Of the log-likelihood: far less than one step's evidence. */
const TOLERANCE = 1e-4;

/**
 * The rewards under which the shown actions are likeliest, for a demonstrator of maximum causal entropy. The rewards
 * that `model` has play no part. Many rewards explain one behaviour: the penalty picks the smallest.
 *
 * @example
 * const shown = [{ state: "r1c2", action: "right" }, { state: "r1c3", action: "right" }];
 * const features = { east: { r1c4: 1 }, west: { r1c1: 1 } };
 * inferReward(gridWorld("G..G"), shown, { discount: 0.9, features }).policy; // => [null, "right", "right", null]
 */
export function inferReward(
  model: MdpModel,
  demonstrations: Iterable<LoggedStep>,
  options: InferOptions,
): InferredReward {
  checkKeys("inferReward", options ?? {}, ["discount", "features", "penalty", "onProgress"]);
  const process = asMdp(model);
  const discount = numberFrom(
    required(options?.discount, "discount", "the demonstrator's discount, such as 0.95"),
    "discount",
    0,
    1,
  );
  if (discount === 1) throw badValue(1, "discount", "a number below 1, as a fitted loop may pay for ever");
  const penalty = numberBetween(options.penalty ?? 0.01, "penalty", 0, Infinity);
  const counts = countsOf(process, demonstrations);
  const [owners, shown] = [ownersOf(process), new Float64Array(process.states.size)];
  for (const [choice, count] of counts.entries()) shown[owners[choice]] += count;
  const table = featureTable(process, options.features);
  const soft = new SoftPolicy(process, discount);

  // The search goes faster in units in which the data say about as much of every weight.
  const evidence = table.units.map((unit) => penalty * unit * unit);
  forEachEntry(table.amounts, (choice, feature, amount) => {
    evidence[feature] += (amount * amount * shown[owners[choice]]) / 100;
  });
  const weightsAt = (x: Float64Array) => x.map((each, feature) => each / Math.sqrt(evidence[feature]));
  let tried = 0;
  const heightAt = (x: Float64Array) => {
    progress(options, "fitting", tried++);
    const weights = weightsAt(x);
    const { logLikelihood, slopes } = soft.likelihood(rewardsOf(table, weights), counts);
    const gradient = weights.map((weight, feature) => -penalty * table.units[feature] ** 2 * weight);
    const value = gradient.reduce((sum, pull, feature) => sum + (pull * weights[feature]) / 2, logLikelihood);
    forEachEntry(table.amounts, (choice, feature, amount) => {
      gradient[feature] += amount * slopes[choice];
    });
    return { value, gradient: weightsAt(gradient), weights };
  };
  const climb = { tolerance: TOLERANCE, evaluations: MOST_EVALUATIONS };
  const { point, evaluations, converged } = maximize(heightAt, heightAt(new Float64Array(evidence.length)), climb);

  const { weights } = point;
  const fitted = { ...process, rewards: rewardsOf(table, weights), outcomeRewards: undefined, costs: false };
  const { logLikelihood } = soft.likelihood(fitted.rewards, counts);
  const { states, actions, policy, value } = solve(fitted, { discount });
  const steps = doubles.sum(counts);
  const unshown = shown.filter((visits, state) => visits === 0 && !isIdle(process, state)).length;
  return {
    states,
    actions,
    features: { size: table.names.length, names: table.names },
    weights: weights.slice(0, table.names.length),
    rewards: byStateAndAction(process, fitted.rewards),
    probabilities: byStateAndAction(process, soft.chances),
    policy,
    value,
    shown,
    agreement: sharesOf(process, policy).reduce((sum, share, choice) => sum + share * counts[choice], 0) / steps,
    logLikelihood,
    evaluations,
    converged,
    model: fitted,
    notes: [
      ...(unshown > 0
        ? [`${counted(unshown, "state was", "states were")} never shown, so the policy there is a guess.`]
        : []),
      ...(converged ? [] : [`The fit was still improving after ${counted(evaluations, "evaluation")}.`]),
    ],
  };
}

function countsOf(model: Mdp, demonstrations: Iterable<LoggedStep>): Float64Array {
  const counts = new Float64Array(model.rewards.length);
  forEachStep(demonstrations, ({ state, action }) => {
    const at = selectOne(model.states, state, "A demonstration");
    if (action !== undefined && action !== null) counts[namedChoice(model, at, action)]++;
  });
  if (counts.some((count) => count > 0)) return counts;
  throw new InputError("bad-shape", "The demonstrations show no action.", "Give steps with a state and an action.");
}

function rewardsOf({ amounts }: FeatureTable, weights: Float64Array): Float64Array {
  const rewards = new Float64Array(amounts.rows);
  forEachEntry(amounts, (choice, feature, amount) => {
    rewards[choice] += amount * weights[feature];
  });
  return rewards;
}
