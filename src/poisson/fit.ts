import { InputError } from "../core/errors.js";
import { checkKeys, numberBetween, required } from "../core/options.js";
import { doubles } from "../linalg/arithmetic.js";
import { gammaQuantile } from "../stats/distributions.js";
import { levelOf } from "../stats/intervals.js";
import {
  type CountData,
  checkCounts,
  periodsOf,
  type Watching,
  WINDOW_KEYS,
  type WindowOptions,
  windowOf,
} from "./window.js";

export interface FitOptions extends WindowOptions {
  /** The confidence level (default: 0.95). */
  level?: number;
  /** With `every`: pools the periods that lie this far apart, such as the same hour of each day. */
  cycle?: number;
}

export interface RateEstimate {
  events: number;
  /** The time that was watched. */
  exposure: number;
  rate: number;
  standardError: number;
  /** Garwood's interval, which covers the true rate at least as often as its level says. */
  lower: number;
  upper: number;
}

export interface PoissonFit extends RateEstimate {
  level: number;
  /** The window, for times. */
  start?: number;
  end?: number;
  /** With `every`. In a cycle, their times count from its start, and one that was never watched has a rate of NaN. */
  periods?: (RateEstimate & { start: number; end: number })[];
  notes: string[];
}

/**
 * The rate of a Poisson process with its exact interval, from the times of its events or from counts.
 *
 * @example
 * fit([0.5, 1.25, 3, 7.5], { start: 0, end: 8 }).rate; // => 0.5
 * fit({ counts: [0], exposures: [10] }).upper; // => Math.log(40) / 10
 */
export function fit(data: ArrayLike<number> | CountData, options: FitOptions = {}): PoissonFit {
  const isCounts = typeof data === "object" && data !== null && "counts" in data;
  checkKeys("fit", options, isCounts ? ["level"] : [...WINDOW_KEYS, "level", "cycle"]);
  const level = levelOf(options.level);
  const estimate = estimator(level);
  if (isCounts) {
    const { counts, exposures } = checkCounts(data);
    return { ...estimate(doubles.sum(counts), doubles.sum(exposures)), level, notes: [] };
  }
  const watch = windowOf(data, options);
  const { times, start, end, notes } = watch;
  const periods =
    options.every === undefined && options.cycle === undefined
      ? undefined
      : tallies(watch, options).map((period) => ({
          start: period.start,
          end: period.end,
          ...estimate(period.events, period.exposure),
        }));
  return { ...estimate(times.length, end - start), level, start, end, periods, notes };
}

/** Many periods share a count, so its quantiles are kept. */
function estimator(level: number): (events: number, exposure: number) => RateEstimate {
  const known = new Map<number, number[]>();
  return (events, exposure) => {
    const [lower, upper] = known.get(events) ?? [
      gammaQuantile((1 - level) / 2, events),
      gammaQuantile((1 + level) / 2, events + 1),
    ];
    known.set(events, [lower, upper]);
    return {
      events,
      exposure,
      rate: events / exposure,
      standardError: Math.sqrt(events) / exposure,
      lower: lower / exposure,
      upper: upper / exposure,
    };
  };
}

function tallies(watch: Watching, options: FitOptions) {
  const every = required(options.every, "every", "the length of the periods in a cycle");
  const periods = Array.from(periodsOf(watch, options), (period) => ({
    ...period,
    events: period.last - period.first,
    exposure: period.end - period.start,
  }));
  if (options.cycle === undefined) return periods;
  const count = Math.round(numberBetween(options.cycle, "cycle", 0, Infinity) / every);
  if (Math.abs(count * every - options.cycle) > 1e-9 * options.cycle || count > 1e6) {
    throw new InputError(
      "bad-option",
      "`cycle` is not a whole number of periods, up to a million.",
      "Make it a multiple of `every`.",
    );
  }
  const pooled = Array.from({ length: count }, (_, at) => ({
    start: at * every,
    end: (at + 1) * every,
    events: 0,
    exposure: 0,
  }));
  for (const { index, events, exposure } of periods) {
    const place = pooled[((index % count) + count) % count];
    place.events += events;
    place.exposure += exposure;
  }
  return pooled;
}
