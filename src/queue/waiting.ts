import type { Tails } from "../stats/special.js";

/** The time in the queue, which ends when service starts or the customer gives up. */
export interface WaitingLaw {
  /** The share of admitted customers who are still waiting after this time. */
  exceeds(time: number): number;
  /** The share of admitted customers whose service has started by then. */
  servedBy(time: number): number;
}

/** An admitted customer finds a free server with chance `atOnce`, and `j` others waiting with chance `ahead[j]`. */
export interface Prospects {
  atOnce: number;
  ahead: Float64Array;
  /** The rate of services while all servers are busy. */
  full: number;
  abandon: number;
}

/**
 * A customer behind `j` others is offered service after stages of rates `full + i·abandon`, for `i` from 0 to `j`.
 * Given that its own patience lasts, each stage is faster by `abandon` (Whitt 1999).
 */
export function stagedLaw(prospects: Prospects): WaitingLaw {
  const { atOnce, ahead, full, abandon } = prospects;
  const [stillWaiting, alreadyServed] = [ahead.slice(), new Float64Array(ahead.length + 1)];
  for (let at = ahead.length - 2; at >= 0; at--) stillWaiting[at] += stillWaiting[at + 1];
  for (let at = 0; at < ahead.length; at++)
    alreadyServed[at + 1] = alreadyServed[at] + ahead[at] * lasting(prospects, at);
  return {
    exceeds: (time) => Math.exp(-abandon * time) * overStages(stillWaiting, ahead.length, full, abandon, time).lower,
    servedBy(time) {
      const { lower, upper } = overStages(alreadyServed, ahead.length, full + abandon, abandon, time, true);
      return Math.min(1, atOnce + lower + upper * alreadyServed[ahead.length]);
    },
  };
}

/** The share of admitted customers who are served in the end, and their mean wait. */
export function servedOf(prospects: Prospects): { share: number; meanWait: number } {
  const { atOnce, ahead, full, abandon } = prospects;
  let [wait, total, share] = [0, 0, atOnce];
  for (let others = 0; others < ahead.length; others++) {
    const served = ahead[others] * lasting(prospects, others);
    wait += 1 / (full + (others + 1) * abandon);
    total += served * wait;
    share += served;
  }
  return { share, meanWait: total / share };
}

/** The time after which only the share `tail` are still waiting. `scale` is a typical wait. */
export function waitQuantile(exceeds: WaitingLaw["exceeds"], tail: number, scale: number): number {
  // The logarithm of the tail is nearly straight, which suits the rule of false position (the Illinois form).
  const excess = (time: number) => Math.log(Math.max(exceeds(time), Number.MIN_VALUE) / tail);
  let [low, above] = [0, excess(0)];
  if (above <= 1e-15 || tail === 0) return 0;
  let [high, below] = [scale, excess(scale)];
  while (below > 0) [low, above, high, below] = [high, below, 2 * high, excess(2 * high)];
  for (let round = 0, side = 0; round < 100 && high - low > 1e-13 * high; round++) {
    const time = low + ((high - low) * above) / (above - below);
    const value = excess(time);
    if (Math.abs(value) < 1e-12) return time;
    if (value > 0) [low, above, below, side] = [time, value, side > 0 ? below / 2 : below, 1];
    else [high, below, above, side] = [time, value, side < 0 ? above / 2 : above, -1];
  }
  return (low + high) / 2;
}

/** The chance that the patience of a customer behind this many others lasts. */
function lasting({ full, abandon }: Prospects, others: number): number {
  return full / (full + (others + 1) * abandon);
}

const [RESCALE, VANISHING] = [2 ** 500, 2 ** -1000];
/** Above this, the chance of many stages has enough digits as 1 minus the rest. */
const LARGE_TAIL = 1e-3;

/**
 * The number of stages that end within `time` is negative binomial, or Poisson if nobody gives up. `lower` is the mean
 * of `weights` at that number, over the numbers below `count`. `upper`, if it is wanted, is the chance of the others.
 */
function overStages(
  weights: Float64Array,
  count: number,
  rate: number,
  abandon: number,
  time: number,
  wantsUpper = false,
): Tails {
  const span = abandon === 0 ? time : -Math.expm1(-abandon * time) / abandon;
  // The first term, exp(-rate·time), may underflow, so the terms carry a common factor apart.
  let [term, lower, mass, rescalings, stage] = [1, 0, 0, 0, 0];
  for (; stage < count && term > mass * VANISHING; stage++) {
    lower += term * weights[stage];
    mass += term;
    term *= ((rate + stage * abandon) * span) / (stage + 1);
    for (; term > RESCALE && term < Infinity; rescalings++) {
      term /= RESCALE;
      lower /= RESCALE;
      mass /= RESCALE;
    }
    if (term === Infinity) return { lower: 0, upper: 1 };
  }
  const unscaled = (value: number) => Math.exp(Math.log(value) + rescalings * Math.log(RESCALE) - rate * time);
  let upper = 1 - unscaled(mass);
  if (wantsUpper && upper < LARGE_TAIL) {
    for (upper = 0; term > 1e-17 * upper; stage++) {
      upper += term;
      term *= ((rate + stage * abandon) * span) / (stage + 1);
    }
    upper = unscaled(upper);
  }
  return { lower: unscaled(lower), upper };
}
