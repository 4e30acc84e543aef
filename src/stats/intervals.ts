// Percentile intervals for an answer of any shape, from random replicates of it.
import { InputError } from "../core/errors.js";
import { numberBetween, wholeNumber } from "../core/options.js";
import { progress, type Watched } from "../core/progress.js";
import { counted, grouped } from "../core/words.js";
import { generator, type Random } from "../random/generator.js";
import { readNumbers, withNumbers } from "./numbers-in.js";

export interface IntervalOptions extends Watched {
  /** How often an interval should hold the truth; by default 0.95. */
  level?: number;
  /** How many random replicates to take; by default 1,000. */
  draws?: number;
  /** By default 1, so that the same data give the same intervals. */
  seed?: number;
}

export const INTERVAL_KEYS = ["level", "draws", "seed", "onProgress"];

/** `lower` and `upper` have the shape of the answer. An end is NaN where too many draws had no such number. */
export interface Intervals<Answer> {
  level: number;
  draws: number;
  seed: number;
  lower: Answer;
  upper: Answer;
}

/** Makes one replicate of an answer, or `undefined` if there is none. */
export type Replicate<Answer> = (random: Random) => Answer | undefined;

export const USUAL_DRAWS = 1000;
/** The numbers of all draws are held at once, in 200 MB at most. */
export const MOST_HELD = 25_000_000;

export function levelOf(level: number | undefined): number {
  return numberBetween(level ?? 0.95, "level", 0, 1);
}

/** The fewest draws from each of `sources` that leave one beyond each end of an interval. */
export function leastDraws(level: number, sources = 1): number {
  return sources * Math.ceil(2 / (1 - level) - 1e-9);
}

/**
 * For each number in `estimate`, the interval between two order statistics of its replicates, widened to hold the
 * estimate. Several `sources` share the draws, and the interval then spans that of each.
 */
export function percentileIntervals<Answer>(
  estimate: Answer,
  sources: readonly Replicate<Answer>[],
  options: IntervalOptions = {},
): Intervals<Answer> {
  const level = levelOf(options.level);
  const least = leastDraws(level, sources.length);
  const draws = wholeNumber(options.draws ?? Math.max(USUAL_DRAWS, least), "draws", least);
  const seed = wholeNumber(options.seed ?? 1, "seed");
  const lower: number[] = [];
  readNumbers(estimate, estimate, (value) => lower.push(value));
  const upper = lower.slice();
  requireRoom(lower.length, draws);

  const each = Math.ceil(draws / sources.length);
  const held = new Float64Array(lower.length * each);
  for (const [source, replicate] of sources.entries()) {
    const random = generator(seed, source);
    for (let draw = 0; draw < each; draw++) {
      progress(options, "drawing", source * each + draw, draws);
      let at = draw;
      readNumbers(estimate, replicate(random), (value) => {
        held[at] = value;
        at += each;
      });
    }
    for (let figure = 0; figure < lower.length; figure++) {
      const [low, high] = endsOf(held.subarray(figure * each, (figure + 1) * each).sort(), (1 - level) / 2);
      lower[figure] = Math.min(lower[figure], low);
      upper[figure] = Math.max(upper[figure], high);
    }
  }
  const shaped = (ends: number[], at = 0) => withNumbers(estimate, () => ends[at++]);
  return { level, draws, seed, lower: shaped(lower), upper: shaped(upper) };
}

/**
 * Intervals for `statistic` by the Bayesian bootstrap (Rubin 1981). Each item, such as a whole sequence, stands for
 * as many independent cases as its weight, and gets a random weight about that. None gets 0, so no replicate loses
 * a rare state or move. `statistic` must not keep the array that it is given.
 */
export function bootstrapIntervals<Answer>(
  weights: Float64Array,
  statistic: (weights: Float64Array) => Answer,
  options: IntervalOptions = {},
): Intervals<Answer> & { estimate: Answer } {
  const estimate = statistic(weights);
  const drawn = new Float64Array(weights.length);
  const replicate = (random: Random) => {
    for (let item = 0; item < drawn.length; item++) drawn[item] = randomWeight(weights[item], random);
    return statistic(drawn);
  };
  return { estimate, ...percentileIntervals(estimate, [replicate], options) };
}

/** The gamma variate of a weight far below 1 can underflow, or be so small that a solve overflows. */
const LEAST_SHARE = 1e-12;

/** A gamma variate with this mean and variance, which is 0 only for a weight of 0. */
export function randomWeight(weight: number, random: Random): number {
  return weight === 1 ? random.exponential() : Math.max(random.gamma(weight), LEAST_SHARE * weight);
}

/** NaN sorts last. Each missing draw could have lain beyond either end, so it moves both outward. */
function endsOf(sorted: Float64Array, tail: number): [number, number] {
  let known = sorted.length;
  while (known > 0 && Number.isNaN(sorted[known - 1])) known--;
  const rank = Math.floor((sorted.length + 1) * tail + 1e-9) - (sorted.length - known);
  return rank >= 1 ? [sorted[rank - 1], sorted[known - rank]] : [Number.NaN, Number.NaN];
}

function requireRoom(figures: number, draws: number): void {
  if (figures * draws <= MOST_HELD) return;
  const problem = `Intervals on ${counted(figures, "number")} from ${counted(draws, "draw")} are above the limit of ${grouped(MOST_HELD)} in all.`;
  throw new InputError("too-large", problem, "Give fewer `draws`, or ask for fewer numbers.");
}
