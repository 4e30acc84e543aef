import { InputError } from "../core/errors.js";
import { asObserved, type Observations, type SeenNumbers } from "../core/observations.js";
import { checkKeys, oneOf, wholeNumber } from "../core/options.js";
import { progress, type Watched } from "../core/progress.js";
import { counted } from "../core/words.js";
import { rootOf } from "../linalg/roots.js";
import { paired } from "./filter.js";
import { denseOf, type FullModel, type LinearModel, MOST_DIMENSIONS } from "./model.js";
import { factorStart, STRUCTURES, type Structure, structuralStart } from "./starts.js";
import { LEARNABLE, type Learnable, update } from "./update.js";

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
  learnt: Learnable[];
  notes: string[];
}

type Climb = Pick<Fitted, "logLikelihood" | "iterations" | "converged"> & { model: FullModel };

/** Factors start from this many guesses, each of which gets a few passes to show its promise. */
const [GUESSES, TRIAL_PASSES] = [4, 30];
/** The climb ends when this many rounds in a row each gain less than this in log-likelihood. */
const [CALM_ROUNDS, LEAST_GAIN] = [4, 1e-7];

/**
 * A linear model of the observations, by maximum likelihood. The likelihood never falls from one round to the next.
 *
 * @example
 * const init = { initialMean: 0, initialCovariance: 0, transition: 0, processNoise: 0, observation: 1, observationNoise: 1 };
 * fit([3, -4, 0, 5], { init }).observationNoise; // => [[12.5]]
 */
export function fit(observations: Observations, options: FitOptions = {}): Fitted {
  checkKeys("fit", options, ["structure", "states", "init", "learn", "iterations", "onProgress"]);
  const seen = asObserved(observations, "numbers");
  const most = wholeNumber(options.iterations ?? 3000, "iterations", 1);
  const usual: Learnable[] = options.states ? ["transition", "observation"] : ["processNoise"];
  const learnt = [options.learn ?? [...usual, "observationNoise"]].flat().map((key) => oneOf(key, "learn", LEARNABLE));
  const starts = startsFor(seen, options);
  requireEnough(seen, starts[0], learnt);
  const trials = starts.length > 1 ? starts.map((start) => climb(start, seen, learnt, TRIAL_PASSES, options)) : [];
  const start = trials.sort((a, b) => b.logLikelihood - a.logLikelihood)[0]?.model ?? starts[0];
  const { model, ...outcome } = climb(start, seen, learnt, most, options);
  const notes = outcome.converged
    ? []
    : [
        `The fit has not converged: the likelihood was still rising after ${counted(outcome.iterations, "pass", "passes")}. Give more \`iterations\`, or a simpler model.`,
      ];
  return { ...model, columns: seen.columns ?? model.columns, ...outcome, learnt, notes };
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

/** Expectation-maximisation, where every two steps are extrapolated if that gains more (Varadhan and Roland 2008). */
function climb(start: FullModel, seen: SeenNumbers, learn: Learnable[], most: number, watched: Watched): Climb {
  let iterations = 0;
  const visit = (model: FullModel) => {
    progress(watched, "fitting", iterations++);
    return { model, ...update(model, seen, learn, watched) };
  };
  let [best, calm, longest] = [visit(start), 0, 4];
  while (calm < CALM_ROUNDS && iterations < most) {
    const second = visit(best.next);
    const leap = extrapolated([best.model, second.model, second.next], learn, longest);
    const landed =
      leap.model && iterations + 2 <= most
        ? unlessRefused(() => visit(visit(leap.model as FullModel).next))
        : undefined;
    const hasPaid = landed !== undefined && landed.logLikelihood >= second.logLikelihood;
    longest = hasPaid ? Math.max(longest, 4 * leap.length) : Math.max(2, leap.length / 4);
    const found = hasPaid ? landed : second;
    const gain = found.logLikelihood - best.logLikelihood;
    calm = gain > LEAST_GAIN + 1e-13 * Math.abs(best.logLikelihood) ? 0 : calm + 1;
    if (gain >= 0) best = found;
  }
  return { model: best.model, logLikelihood: best.logLikelihood, iterations, converged: calm === CALM_ROUNDS };
}

/** Noises are extrapolated as correlations and logarithms of variances, which reaches one that tends to 0 quickly. */
function extrapolated(models: FullModel[], learn: Learnable[], longest: number): { model?: FullModel; length: number } {
  const [first] = models;
  const coordinates = (model: FullModel, key: Learnable) => {
    const rows = key === "initialMean" ? [model[key]] : model[key];
    if (!key.endsWith("Noise")) return rows;
    return rows.map((row, i) =>
      row.map((value, j) => value && (i === j ? Math.log(value) : value / Math.sqrt(row[i] * rows[j][j]))),
    );
  };
  const [a, b, c] = models.map((model) => learn.flatMap((key) => coordinates(model, key).flat()));
  const norm = (value: (at: number) => number) => Math.sqrt(a.reduce((sum, _, at) => sum + value(at) ** 2, 0));
  const length = Math.min(
    longest,
    Math.max(1, norm((at) => b[at] - a[at]) / norm((at) => c[at] - 2 * b[at] + a[at]) || 1),
  );
  const point = a.map((from, at) => from + 2 * length * (b[at] - from) + length ** 2 * (c[at] - 2 * b[at] + from));
  const model = { ...first };
  for (const key of learn) {
    const rows = coordinates(first, key).map((row) => point.splice(0, row.length));
    if (key === "initialMean") model[key] = rows[0];
    else if (!key.endsWith("Noise")) model[key] = rows;
    else {
      const deviations = rows.map((row, at) => (models[2][key][at][at] > 0 ? Math.exp(row[at] / 2) : 0));
      model[key] = rows.map((row, i) => row.map((value, j) => (i === j ? 1 : value) * deviations[i] * deviations[j]));
      const isLost = deviations.some(
        (deviation, at) => first[key][at][at] > 0 && !(deviation ** 2 > 1e-8 * first[key][at][at]),
      );
      if (isLost || !rootOf(denseOf(model[key]))) return { length };
    }
  }
  return { model, length };
}

/** A leap may land on a model that overflows. */
function unlessRefused<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
