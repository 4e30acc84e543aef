import { type Chain, stepProbability, transitionMatrix } from "../chain/model.js";
import { InputError } from "../core/errors.js";
import { indicesWhere, labelsOf } from "../core/labels.js";
import { checkKeys } from "../core/options.js";
import { counted } from "../core/words.js";
import { doubles } from "../linalg/arithmetic.js";
import { forEachEntry, type Matrix } from "../linalg/matrix.js";
import type { Counts } from "./counts.js";
import { type Estimate, type EstimateOptions, estimate, everLeft } from "./estimate.js";
import { isLog } from "./log.js";
import { inherited, merged, trimmed } from "./merge.js";
import { asLog, OBSERVATION_KEYS, type ObservationOptions, type Observations } from "./observations.js";
import { type Memory, type Tallies, talliesOf } from "./tallies.js";
import { type TransitionIntervals, transitionIntervals } from "./transition-intervals.js";

export interface FitOptions extends ObservationOptions, Memory, Omit<EstimateOptions, "shaping"> {
  /** Models whose counts to add. Their order, lag, prior and ways of cutting sequences become the defaults. */
  merge?: Chain | readonly Chain[];
  /** How often an interval should hold the truth (default 0.95). */
  level?: number;
}

/** A chain, which every analysis takes, with what was found in fitting it. */
export interface Fit extends Estimate {
  matrix: Matrix;
  /** The number of moves that were counted, or their weight. */
  transitions: number;
  /** Of the counted moves, given the first `order` states of each sequence. */
  logLikelihood: number;
  /** The observed states out of which no move was seen. They are absorbing. */
  neverLeft: string[];
  /** On each entry of `matrix`. For a segment, and past a million different moves, call `transitionIntervals`. */
  intervals?: TransitionIntervals;
  /** The number of sequences in the data, once they were cut at every gap. */
  sequences?: number;
  /** With `by`, a chain for each segment, over the states seen in it. Their counts add up to the whole's. */
  segments?: Map<string, Fit>;
  notes: string[];
}

/**
 * The likeliest chain for one sequence, several, or rows of events in any order. No move is counted across two
 * sequences or a missing value.
 *
 * @example
 * const model = fit([["home", "cart", "paid"], ["home", "home", "cart", "home"]]);
 * labelsOf(model.states); // => ["cart", "home", "paid"]
 * toRows(model.counts); // => [[0, 1, 1], [2, 1, 0], [0, 0, 0]]
 * model.neverLeft; // => ["paid"]
 *
 * @throws {InputError} if no move was seen, or two states share an id and a time.
 */
export function fit(data: Observations, options: FitOptions = {}): Fit {
  checkKeys("fit", options, [...OBSERVATION_KEYS, "order", "lag", "prior", "reversible", "merge", "level"]);
  const settled = inherited(options, [options.merge ?? []].flat());
  const tallies = talliesOf(asLog(data, isLog(data) ? options : settled), settled);
  return withTransitionIntervals(fitTallies(tallies, settled), options.level);
}

/** More intervals than this would cost more time and memory than the fit. */
const MOST_INTERVALS = 1_000_000;

export function withTransitionIntervals(model: Fit, level?: number): Fit {
  if (model.counts.values.length <= MOST_INTERVALS)
    return { ...model, intervals: transitionIntervals(model, { level }) };
  return { ...model, notes: [...model.notes, "Intervals are left out, as there are over a million different moves."] };
}

/** Without `tallies`, the models in `merge` are added up alone. */
export function fitTallies(
  tallies: Tallies | undefined,
  options: Pick<FitOptions, "prior" | "reversible" | "merge" | "labels">,
): Fit {
  const { prior, reversible, labels } = options;
  const models = [options.merge ?? []].flat();
  const { order = 1, lag = 1 } = tallies?.counts ?? models[0].estimator ?? {};
  const { shaping } = tallies ?? models[0].estimator ?? {};
  if (models.length > 0 && tallies?.counts.matrix.values.length === 0) {
    const mend = "A model keeps no ids, so give each id's last earlier event along with the new ones.";
    throw new InputError("bad-shape", "The log holds no move to add to those in `merge`.", mend);
  }
  const own = tallies ? [tallies.counts] : [];
  const fitted = (counts: Counts) => fitCounts(counts, { prior, reversible, shaping });
  const whole = fitted(models.length > 0 ? merged(own, models, { order, lag, shaping }, labels) : own[0]);
  const notes = [...(tallies?.notes ?? [])];
  if (models.length > 0) notes.push("Added the counts in `merge`. No move was counted from one log into the next.");
  if (!tallies?.segments) return { ...whole, sequences: tallies?.sequences, notes };
  if (models.length > 0) throw new InputError("bad-option", "A model in `merge` has no segments.", "Leave out `by`.");
  const segments = new Map<string, Fit>();
  for (const [name, counts] of tallies.segments) {
    if (counts.matrix.values.length > 0) segments.set(name, fitted(trimmed(counts)));
  }
  const idle = tallies.segments.size - segments.size;
  if (idle > 0) notes.push(`Left out ${counted(idle, "segment")} without a move.`);
  return { ...whole, sequences: tallies.sequences, segments, notes };
}

export function fitCounts(counts: Counts, options: EstimateOptions = {}): Fit {
  const transitions = doubles.sum(counts.matrix.values);
  if (transitions === 0) {
    const problem = `There is no move to count: no sequence has ${counts.order * counts.lag + 1} events in a row.`;
    throw new InputError(
      "bad-shape",
      problem,
      "Check `step`, `order` and `lag`. If the ids only number the rows, give `id: none`.",
    );
  }
  const chain = estimate(counts, options);
  const terms: number[] = [];
  forEachEntry(chain.counts, (from, to, count) => terms.push(count * Math.log(stepProbability(chain, from, to))));
  const left = everLeft(counts);
  // Above order 1, a state that only ever opens a sequence ends no context, and so traps nothing.
  const reached = new Set(counts.contexts.filter((_, at) => (at + 1) % counts.order === 0));
  const neverLeft = labelsOf(
    counts.states,
    indicesWhere(left.length, (state) => left[state] === 0 && reached.has(state)),
  );
  const logLikelihood = doubles.sum(terms);
  return { ...chain, matrix: transitionMatrix(chain), transitions, logLikelihood, neverLeft, notes: [] };
}
