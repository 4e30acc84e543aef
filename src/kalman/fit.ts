import { InputError } from "../core/errors.js";
import { asObserved, type Observations, type SeenNumbers, stepCount } from "../core/observations.js";
import { checkKeys, oneOf, wholeNumber } from "../core/options.js";
import { progress, type Watched } from "../core/progress.js";
import { counted } from "../core/words.js";
import { maximize } from "../stats/maximize.js";
import { coordinatesAround, LEARNABLE, type Learnable } from "./coordinates.js";
import { paired } from "./filter.js";
import { type FullModel, type LinearModel, MOST_DIMENSIONS, systemOf } from "./model.js";
import { momentsOf } from "./moments.js";
import { factorStart, STRUCTURES, type Structure, structuralStart } from "./starts.js";

/** Give at most one of `structure`, `states` and `init`. */
export interface FitOptions extends Watched {
  /** For each column a wandering `level`, which is the default, or with `trend` a wandering slope too. */
  structure?: Structure;
  /** This many hidden factors, with their transition and how they are seen. */
  states?: number;
  /** A model to start from. Noises that it keeps independent stay so, and a variance of 0 stays 0. */
  init?: LinearModel;
  /** What to change. By default it is the two noises, or with `states` all but the process noise and the start. */
  learn?: readonly Learnable[];
  /** The most passes over the data; by default 3,000. */
  iterations?: number;
}

export interface Fitted extends FullModel {
  logLikelihood: number;
  iterations: number;
  converged: boolean;
  learned: Learnable[];
  notes: string[];
}

type Climb = Pick<Fitted, "logLikelihood" | "iterations" | "converged"> & { model: FullModel };

/** Factors start from this many guesses, each of which gets a few passes to show its promise. */
const [GUESSES, TRIAL_PASSES] = [4, 30];
/** The climb ends when steps gain less than this in log-likelihood. */
const LEAST_GAIN = 1e-8;
const FIRST_ROUND = 8;
/** A variance of the user's start is raised a hundredfold up to this many times, and kept so for this much gain. */
const [MOST_LIFTS, SURE_GAIN] = [30, 1e-4];
const NOISES = ["processNoise", "observationNoise"] as const;

type Variance = { key: (typeof NOISES)[number]; at: number };

/**
 * A linear model of the observations, by maximum likelihood. The likelihood never falls on the way.
 *
 * @example
 * const init = { initialMean: 0, initialCovariance: 0, transition: 0, processNoise: 0, observation: 1, observationNoise: 1 };
 * fit([3, -4, 0, 5], { init }).observationNoise; // => [[12.5]]
 *
 * @throws {InputError} if a column has no noise, as the likelihood then has no maximum.
 */
export function fit(observations: Observations, options: FitOptions = {}): Fitted {
  checkKeys("fit", options, ["structure", "states", "init", "learn", "iterations", "onProgress"]);
  const seen = asObserved(observations, "numbers");
  const most = wholeNumber(options.iterations ?? 3000, "iterations", 1);
  const usual: Learnable[] = options.states ? ["transition", "observation"] : ["processNoise"];
  const learned = [options.learn ?? [...usual, "observationNoise"]].flat().map((key) => oneOf(key, "learn", LEARNABLE));
  const starts = startsFor(seen, options);
  requireEnough(seen, starts[0], learned);
  const trials = starts.length > 1 ? starts.map((start) => climb(start, seen, learned, TRIAL_PASSES, options)) : [];
  const start = trials.sort((a, b) => b.logLikelihood - a.logLikelihood)[0]?.model ?? starts[0];
  const isApart = (options.init ?? options.states) === undefined && learned.every((key) => key.endsWith("Noise"));
  const { model, ...outcome } = (isApart ? climbByColumn : climb)(start, seen, learned, most, options);
  const notes = outcome.converged
    ? []
    : [
        `The fit has not converged: the likelihood was still rising after ${counted(outcome.iterations, "pass", "passes")}. Give more \`iterations\`, or a simpler model.`,
      ];
  return { ...model, columns: seen.columns ?? model.columns, ...outcome, learned, notes };
}

function startsFor(seen: SeenNumbers, { structure, states, init }: FitOptions): FullModel[] {
  if ([structure, states, init].filter((each) => each !== undefined).length > 1) {
    throw new InputError("bad-option", "`structure`, `states` and `init` each say what the model is.", "Give one.");
  }
  if (init !== undefined) return [paired(init, seen).full];
  if (states === undefined) return [structuralStart(seen, oneOf(structure ?? "level", "structure", STRUCTURES))];
  const size = wholeNumber(states, "states", 1, MOST_DIMENSIONS);
  return Array.from({ length: GUESSES }, (_, attempt) => factorStart(seen, size, attempt));
}

function requireEnough({ values }: SeenNumbers, model: FullModel, learn: Learnable[]): void {
  const free = (key: Learnable) => model[key].flat().filter((value) => value !== 0 || !key.endsWith("Noise")).length;
  const wanted = learn.reduce((sum, key) => sum + free(key), 0);
  const count = values.reduce((sum, value) => sum + Number(!Number.isNaN(value)), 0);
  if (count > wanted) return;
  const problem = `The model has ${counted(wanted, "number")} to learn, from only ${counted(count, "observed value")}.`;
  throw new InputError("not-applicable", problem, "Give more data, or a smaller model.");
}

/** A structure's columns share nothing, so each is fitted alone: together, a step would cost the cube of their number. */
function climbByColumn(start: FullModel, seen: SeenNumbers, learn: Learnable[], most: number, options: FitOptions) {
  const model = structuredClone(start);
  const whole: Climb = { model, logLikelihood: 0, iterations: 0, converged: true };
  for (let column = 0; column < seen.width; column++) {
    const values = Float64Array.from({ length: stepCount(seen) }, (_, step) => seen.values[step * seen.width + column]);
    const alone = { ...seen, values, width: 1, columns: [seen.columns?.[column] ?? String(column + 1)] };
    const own = climb(structuralStart(alone, options.structure ?? "level"), alone, learn, most, options);
    for (const key of NOISES) {
      const first = column * own.model[key].length;
      for (const [at, row] of own.model[key].entries()) model[key][first + at].splice(first, row.length, ...row);
    }
    whole.logLikelihood += own.logLikelihood;
    whole.iterations = Math.max(whole.iterations, own.iterations);
    whole.converged &&= own.converged;
  }
  return whole;
}

/** Rounds of quasi-Newton steps. The first are short, since coordinates suit only the model that they were laid around. */
function climb(start: FullModel, seen: SeenNumbers, learn: Learnable[], most: number, options: FitOptions): Climb {
  const isForeign = options.init !== undefined;
  let iterations = 0;
  const visit = (model: FullModel) => {
    progress(options, "fitting", iterations++);
    return { model, ...momentsOf(systemOf(model), seen, options) };
  };
  const variances = NOISES.filter((key) => learn.includes(key)).flatMap((key) =>
    start[key].flatMap((row, at) => (row[at] > 0 ? { key, at } : [])),
  );
  // Steps are in proportion to a variance, so they cannot lift one that is too small by orders of magnitude.
  const lifted = (from: ReturnType<typeof visit>, chosen: Variance[]) => {
    let top = from;
    for (let lifts = 0, { model } = from; lifts < MOST_LIFTS && iterations < most; lifts++) {
      model = hundredfold(model, chosen);
      const last = unlessRefused(() => visit(model));
      if (!last || !(last.logLikelihood > top.logLikelihood - SURE_GAIN)) break;
      if (last.logLikelihood > top.logLikelihood + SURE_GAIN) top = last;
    }
    return top;
  };
  let [best, converged] = [isForeign ? lifted(visit(start), variances) : visit(start), false];
  for (let round = 0; !converged && iterations < most; round++) {
    const { size, modelAt, gradientAt } = coordinatesAround(best.model, best.moments, learn);
    const height = (x: Float64Array, found: typeof best) => ({
      ...found,
      value: found.logLikelihood,
      gradient: gradientAt(x, found.moments),
    });
    const tolerance = LEAST_GAIN + 1e-14 * Math.abs(best.logLikelihood);
    const evaluations = Math.min(most - iterations, FIRST_ROUND * 4 ** round);
    const summit = maximize(
      (x) => unlessRefused(() => height(x, visit(modelAt(x)))),
      height(new Float64Array(size), best),
      { tolerance, evaluations },
    );
    converged = summit.converged && summit.point.value - best.logLikelihood < 100 * tolerance;
    best = summit.point;
    if (!converged || !isForeign) continue;
    for (const variance of variances) best = lifted(best, [variance]);
    converged = best === summit.point && iterations < most;
  }
  if (variances.length > 0) requireNoise(seen, best.spreads);
  return { model: best.model, logLikelihood: best.logLikelihood, iterations, converged };
}

/** Where a model foretells a column exactly, the likelihood rises without end, and only rounding stops the climb. */
function requireNoise({ values, width, columns, file }: SeenNumbers, spreads: Float64Array): void {
  for (let column = 0; column < width; column++) {
    let [low, high] = [Infinity, -Infinity];
    for (let at = column; at < values.length; at += width) {
      if (values[at] < low) low = values[at];
      if (values[at] > high) high = values[at];
    }
    const rounding = Number.EPSILON * Math.max(high, -low) + 1e-13 * (high - low) + 1e-150;
    if (!(spreads[column] <= rounding)) continue;
    const source = width > 1 ? "its past and the other columns" : "its past";
    throw new InputError(
      "not-applicable",
      `The column has no noise: it follows exactly from ${source}, so the likelihood has no maximum.`,
      width > 1 ? "Leave it out." : "Give measured values; an exact rule needs no fit.",
      { file, column: columns?.[column] ?? column + 1 },
    );
  }
}

/** With the chosen variances a hundred times as large, and the same correlations. */
function hundredfold(model: FullModel, chosen: Variance[]): FullModel {
  const noises = NOISES.map((key) => {
    const factors = model[key].map((_, at) => (chosen.some((each) => each.key === key && each.at === at) ? 10 : 1));
    return [key, model[key].map((row, i) => row.map((value, j) => value * factors[i] * factors[j]))];
  });
  return { ...model, ...Object.fromEntries(noises) };
}

/** A step may land on a model that overflows. */
function unlessRefused<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
