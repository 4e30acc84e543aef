import { badValue, checkKeys, numberBetween } from "../core/options.js";
import { progress, type Watched } from "../core/progress.js";
import { type Scalar, toNumber } from "../linalg/arithmetic.js";
import type { Census } from "./birth-death.js";
import { type Measures, theoryOf } from "./measures.js";
import { amountOf, MODEL_KEYS, type QueueModel, requireStable, type Station, stationOf } from "./station.js";
import { waitQuantile } from "./waiting.js";

export interface QueueOptions extends QueueModel, Watched {
  /** Adds `serviceLevel`: the share of arrivals whose service starts within this time. */
  within?: Scalar;
  /** The levels of the wait's quantiles. The default is 0.5, 0.8, 0.9, 0.95 and 0.99. */
  quantiles?: readonly number[];
}

export interface Queue extends Measures {
  /** In Kendall's notation: arrivals, service, servers, capacity, population, and `+M` for impatience. */
  model: string;
  /** The share `level` of those admitted wait no longer than `wait`. */
  quantiles: { level: number; wait: number }[];
  /** The share of those admitted who wait longer than each of `times`, until one in a hundred who wait is left. */
  waiting: { times: number[]; exceeds: number[] };
  /** The share of the time with `first`, `first + 1`, ... in the system, without those below 1e-12. Not for M/G/1. */
  inSystem?: { first: number; probabilities: Float64Array };
  notes: string[];
}

const LEVELS = [0.5, 0.8, 0.9, 0.95, 0.99];
const CURVE_STEPS = 40;
const [LEAST_LISTED, LONGEST_TAIL] = [1e-12, 100_000];

/**
 * A queue in the long run: M/M/c, with a finite room, a finite population or impatient customers in any combination,
 * or M/G/1.
 *
 * @example
 * queue({ arrival: 4, service: 5 }).meanWait; // => 0.8
 * queue({ arrival: 1, service: 1, servers: 2, room: 0 }).blockingProbability; // => 0.2
 * queue({ arrival: 4, service: 5, variation: 0 }).meanWait; // => 0.4
 *
 * @throws {InputError} if the load is 1 or more and nothing limits the queue. It says how many servers are needed.
 */
export function queue(options: QueueOptions): Queue {
  checkKeys("queue", options, [...MODEL_KEYS, "within", "quantiles", "onProgress"]);
  const station = stationOf(options);
  const levels = options.quantiles ?? LEVELS;
  if (!Array.isArray(levels)) throw badValue(levels, "quantiles", "a list of levels such as 0.95");
  requireStable(station);
  const { measures, law, census } = theoryOf(station, withinOf(options));
  const { meanWait, waitProbability } = measures;
  const exceeds = (time: number) => {
    progress(options, "summing the waits", 0);
    return Math.min(waitProbability, law.exceeds(time));
  };
  const waitBelow = (tail: number) => waitQuantile(exceeds, tail, meanWait / waitProbability || 1 / station.service);
  const longest = waitBelow(waitProbability / 100);
  const times = Array.from({ length: longest > 0 ? CURVE_STEPS + 1 : 1 }, (_, at) => (longest * at) / CURVE_STEPS);
  const isShaped = !census && station.variation > 0;
  return {
    model: kendall(station),
    ...measures,
    quantiles: levels.map((level) => ({ level, wait: waitBelow(1 - numberBetween(level, "quantiles", 0, 1)) })),
    waiting: { times, exceeds: times.map(exceeds) },
    inSystem: census && listed(census, station),
    notes: isShaped
      ? ["The means hold for any service times. The distribution of the wait takes them to be gamma."]
      : [],
  };
}

export function withinOf({ within }: { within?: Scalar }): number | undefined {
  return within === undefined ? undefined : toNumber(amountOf(within, "within", true));
}

export function kendall({ variation, servers, capacity, population, abandon }: Station): string {
  const limits =
    population < Infinity ? [Math.min(capacity, population), population] : [capacity].filter(Number.isFinite);
  const service = variation === 1 ? "M" : variation === 0 ? "D" : "G";
  return ["M", service, servers, ...limits].join("/") + (abandon > 0 ? "+M" : "");
}

function listed({ first, probabilities, beyond }: Census, { offered, servers }: Station): Queue["inSystem"] {
  const [load, tail]: [number, number[]] = [toNumber(offered) / servers, []];
  let chance = beyond > 0 ? (probabilities.at(-1) as number) * load : 0;
  for (; chance >= LEAST_LISTED && tail.length < LONGEST_TAIL; chance *= load) tail.push(chance);
  const isListed = (each: number) => each >= LEAST_LISTED;
  const from = Math.max(0, probabilities.findIndex(isListed));
  const head = probabilities.subarray(from, probabilities.findLastIndex(isListed) + 1);
  const whole = new Float64Array(head.length + tail.length);
  whole.set(head);
  whole.set(tail, head.length);
  return { first: first + from, probabilities: whole };
}
