// Random rates that the histories behind a fit could as well have come from.
import type { RateError } from "../../chain/estimator.js";
import type { Chain } from "../../chain/model.js";
import { collect, compact } from "../../linalg/rearrange.js";
import type { Random } from "../../random/generator.js";
import { randomWeight } from "../../stats/intervals.js";

/**
 * The ways to draw a chain, for an interval to span. The logarithms of rates fitted to visits are jointly normal. A count
 * over a time is a gamma variate of that count, and in a second way of one more, which gives Garwood's interval.
 */
export function rateDraws(chain: Chain, errors: readonly RateError[], mayBeUnseen: boolean) {
  const { size } = chain.states;
  const width = errors.reduce((most, { loadings = [] }) => Math.max(most, loadings.length), 0);
  const extras = errors.some(({ time }) => time !== undefined) ? [0, 1] : [0];
  return extras.map((extra) => (random: Random): Chain => {
    const normals = Array.from({ length: width }, () => random.normal());
    const rates = Float64Array.from(errors, ({ rate, time, loadings = [] }) => {
      if (time === undefined) return rate * Math.exp(loadings.reduce((sum, each, at) => sum + each * normals[at], 0));
      const count = rate * time + (rate > 0 || mayBeUnseen ? extra : 0);
      return count && randomWeight(count, random) / time;
    });
    const moves = collect(rates, size, size, (put) => {
      for (const [at, { from, to }] of errors.entries()) if (rates[at] > 0) put(from, to, rates[at]);
    });
    return { ...chain, moves: compact(moves) };
  });
}
