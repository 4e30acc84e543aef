import { ROUNDOFF } from "../../core/accuracy.js";
import { cached } from "../../core/cache.js";
import { InputError } from "../../core/errors.js";
import { badValue } from "../../core/options.js";
import { largestOf, type Scalar } from "../../linalg/arithmetic.js";
import { rowSums } from "../../linalg/matrix.js";
import { type Chain, fieldOf } from "../model.js";

/** Times and the largest rate stay below this, and times above its inverse, so that no product leaves the range of doubles. */
const RANGE = 1e100;

/** Refuses `steps` for a chain of rates, and `time` for a chain that moves in steps. */
export function requireOwnClock(chain: Pick<Chain, "time">, given: { steps?: unknown; time?: unknown }): void {
  if (chain.time === "continuous" && given.steps !== undefined) {
    const problem = "This chain has rates, so it runs for a length of time, not for a number of steps.";
    throw new InputError("not-applicable", problem, "Give `time` in place of `steps`, in the unit of the rates.");
  }
  if (chain.time === "discrete" && given.time !== undefined) {
    const problem = "This chain has probabilities, so it moves in whole steps, not for a length of time.";
    const mend =
      "Give `steps` in place of `time`. For part of a step, first find its rates with the generator command.";
    throw new InputError("not-applicable", problem, mend);
  }
}

/** `what` starts the message, as in "The jump chain". */
export function requireContinuous({ time }: Chain<Scalar>, what: string): void {
  if (time === "continuous") return;
  const problem = `${what} needs a chain of rates, and this one moves in steps.`;
  throw new InputError("not-applicable", problem, "Give a generator, or an edge table with a rate column.");
}

export function requireInexact(chain: Chain<Scalar>): void {
  if (!fieldOf(chain).exact) return;
  const problem = "What a chain of rates does in a given time holds powers of e, which are no fractions.";
  throw new InputError("not-applicable", problem, "Leave out `exact`.");
}

/** A length of time as a user gave it. */
export function timeOf(chain: Chain<Scalar>, time: unknown, option = "time"): number {
  if (typeof time !== "number" || !(time >= 0 && time < Infinity)) {
    const why = (time as number) < 0 ? ": time does not run backward" : "";
    throw badValue(time, option, `a length of time of 0 or more, in the unit of the rates${why}`);
  }
  requireInexact(chain);
  if (fastestOf(chain as Chain) <= RANGE && (time === 0 || (time >= 1 / RANGE && time <= RANGE))) return time;
  const problem = `Rates can be followed up to ${RANGE}, and for a \`${option}\` from ${1 / RANGE} to ${RANGE}.`;
  throw new InputError("too-large", problem, "Change the unit of time, or use limit for the long run.");
}

/** One or more times, none before the one that it follows. */
export function timesOf(chain: Chain<Scalar>, given: unknown, option: string): number[] {
  const listed = Array.isArray(given) || ArrayBuffer.isView(given) ? Array.from(given as unknown[]) : [given];
  const times = (listed.length > 0 ? listed : [undefined]).map((time) => timeOf(chain, time, option));
  requireRising(times, option);
  return times;
}

export function requireRising(times: readonly number[], option: string): void {
  const fall = times.findIndex((time, at) => time < times[at - 1]);
  if (fall < 0) return;
  const problem = `\`${option}\` runs backward, from ${times[fall - 1]} to ${times[fall]}.`;
  throw new InputError("bad-option", problem, "List the times in rising order.");
}

/** The multiples of `every` below `end`, from 0, without the stray digits of `3 * 0.1`. */
export function multiplesBelow(every: number, end: number): number[] {
  const multiples = Array.from({ length: Math.ceil(end / every) }, (_, at) => Number((at * every).toPrecision(15)));
  return multiples.filter((time) => time < end);
}

/** The least of 1, 2 and 5 times a power of ten that is `time` or more. */
export function roundTime(time: number): number {
  const power = Math.floor(Math.log10(time));
  return [1, 2, 5, 10, 20].map((digit) => Number(`${digit}e${power}`)).find((round) => round >= time) as number;
}

/** The rate at which each state is left. */
export const exitRatesOf = cached(({ moves }: Chain): Float64Array => rowSums(moves));

/** No state is left faster than this, whatever the rounding in its sum. It is 0 if no state is ever left. */
export const fastestOf = cached((chain: Chain): number => largestOf(exitRatesOf(chain)) * (1 + 8 * ROUNDOFF));

/**
 * The chain seen at the ticks of a Poisson clock of this `rate`, which is at least `fastestOf`: `I + Q / rate`
 * (Jensen 1953). Each row is within four roundings of the true one, in the 1-norm.
 */
export function uniformized(chain: Chain, rate: number): Chain {
  const values = chain.moves.values.slice();
  for (let at = 0; at < values.length; at++) values[at] /= rate;
  const stay = exitRatesOf(chain).slice();
  for (let state = 0; state < stay.length; state++) stay[state] = 1 - stay[state] / rate;
  return { time: "discrete", states: chain.states, moves: { ...chain.moves, values }, stay };
}
