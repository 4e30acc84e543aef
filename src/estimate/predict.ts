import { asChain, type Model } from "../chain/build.js";
import { evolve } from "../chain/evolve.js";
import { type Chain, inDoubles } from "../chain/model.js";
import { InputError } from "../core/errors.js";
import { findState, type Labels, labelOf, labelsOf, type Selection, selectOne } from "../core/labels.js";
import { checkKeys, wholeNumber } from "../core/options.js";
import type { Watched } from "../core/progress.js";
import { largest } from "../core/ranking.js";
import { counted, quote } from "../core/words.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { entryAt, rowOf } from "../linalg/matrix.js";
import { shareIntervals } from "../stats/binomial.js";
import { levelOf } from "../stats/intervals.js";
import { type Memory, memoryOf } from "./memory.js";
import { moveIntervals } from "./transition-intervals.js";
import { canObserve } from "./unseen.js";

export interface PredictOptions extends Watched {
  /** How far ahead; by default 1. */
  steps?: number;
  /** Of the intervals; by default 0.95. */
  level?: number;
}

export interface Prediction {
  /** The observed states, also for a model of a higher order. */
  states: Labels;
  distribution: Float64Array;
  likeliest: string;
  steps: number;
  /** The end of the history that the prediction rests on. */
  given: string[];
  /** How many moves out of that the model has seen, if it has counts. */
  count?: number;
  /** For one step of a model with counts. For more steps, see {@link uncertainty}. */
  intervals?: { level: number; distribution: { lower: Float64Array; upper: Float64Array } };
  notes: string[];
}

/**
 * What comes after `history`, which is a state or several, oldest first. A model of a higher order uses the longest
 * ending of it that it has seen.
 *
 * @example
 * predict(fit([..."aabaabaab"], { order: 2 }), ["a", "a"]).likeliest; // => "b"
 *
 * @throws {InputError} if the history names a state that the model lacks.
 */
export function predict(model: Model<Scalar>, history: Selection, options: PredictOptions = {}): Prediction {
  checkKeys("predict", options, ["steps", "level", "onProgress"]);
  const [steps, level] = [wholeNumber(options.steps ?? 1, "steps", 1, 1e15), levelOf(options.level)];
  const chain = inDoubles(asChain(model));
  const memory = memoryOf(chain, "A prediction");
  const { states, order, lag } = memory;
  const past = [history ?? []]
    .flat()
    .flatMap((state) => (findState(states, state) < 0 ? String(state).split(" > ") : state))
    .map((state) => selectOne(states, state, "The history"));
  if (past.length === 0) throw new InputError("bad-option", "The history is empty.", "Give the present state.");
  const run = past.filter((_, at) => (past.length - 1 - at) % lag === 0);
  const recalled = memory.recall(run);
  if (!recalled) {
    const problem = `The model looks back ${counted(order, "state")}, and knows no move after such a run that ends in ${quote(labelOf(states, run[run.length - 1]))}.`;
    throw new InputError("not-applicable", problem, "Give a longer history, or a model of a lower order.");
  }
  const { contexts, chances, totals } = recalled.expectations;
  const { row } = recalled;
  const given = run.slice(-contexts.order);
  const probabilities = steps === 1 ? rowOf(chances, row) : later(chain, memory, given, steps, options);
  const count = totals?.[row];
  const ends = () => {
    const [allows, interval] = [canObserve(chain), shareIntervals(level)];
    const { ofCount } = moveIntervals(chain, level);
    const pairs = Array.from(probabilities, (chance, next) => {
      const seen = entryAt(contexts.matrix, row, next);
      // A shorter ending pools the counts of several rows, and takes no prior.
      const [low, high] = given.length === order ? ofCount(row, seen) : interval(seen / lag, (count as number) / lag);
      return allows(given[given.length - 1], next) ? [Math.min(low, chance), Math.max(high, chance)] : [chance, chance];
    });
    const [lower, upper] = [0, 1].map((end) => Float64Array.from(pairs, (pair) => pair[end]));
    return { lower, upper };
  };
  const hasIntervals = steps === 1 && count !== undefined;
  const notes = [
    given.length < Math.min(order, run.length) &&
      `The last ${counted(given.length + 1, "state")} were never seen in a row.`,
    count === 0 && "No move out of it was seen, so the prediction is an assumption of the model.",
  ].filter((note) => note) as string[];
  return {
    states,
    distribution: probabilities,
    likeliest: labelOf(states, largest(states.size, 1, (state) => probabilities[state])[0]),
    steps,
    given: labelsOf(states, given),
    count,
    ...(hasIntervals && {
      intervals: { level, distribution: ends() },
    }),
    notes,
  };
}

/** Starts in the contexts that end in `given`, as often as each was seen, and keeps the last state of where it gets. */
function later(chain: Chain, memory: Memory, given: number[], steps: number, { onProgress }: Watched): Float64Array {
  const { order, states } = memory;
  const { contexts: own, totals } = memory.of(order);
  const weights = new Float64Array(chain.states.size).map((_, row) => {
    const ending = own.contexts.subarray((row + 1) * order - given.length, (row + 1) * order);
    if (!ending.every((state, at) => state === given[at])) return 0;
    return given.length < order ? (totals as Float64Array)[row] : 1;
  });
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const { distribution } = evolve(chain, { from: weights.map((weight) => weight / total), steps, onProgress });
  const probabilities = new Float64Array(states.size);
  for (const [row, chance] of distribution.entries()) probabilities[own.contexts[(row + 1) * order - 1]] += chance;
  return probabilities;
}
