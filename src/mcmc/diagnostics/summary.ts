import { betaQuantile, normalCdf } from "../../stats/distributions.js";
import { mean, quantile, variance } from "../../stats/summary.js";
import { chainsIn, effectiveSize, rHatOf } from "./agreement.js";
import { withAutocovariance } from "./autocovariance.js";
import { byRank, folded, ordered } from "./ranks.js";

export interface Wanted {
  quantiles: readonly number[];
  lags: number;
  /** From `normalScores`, for the number of draws in the halves. */
  score(rank: number): number;
}

const TAILS = [0.05, 0.95];

/** All that is said of one parameter. */
export function summaryOf(chains: readonly Float64Array[], { quantiles, lags, score }: Wanted) {
  const { length } = chains[0];
  const half = length >> 1;
  const halved = joined(chains.flatMap((chain) => [chain.subarray(0, half), chain.subarray(length - half)]));
  const halves = (values: Float64Array) => chainsIn(values, 2 * chains.length);
  const inOrder = ordered(halved);
  // The halves of a chain of odd length leave out its middle draw.
  const sorted = length % 2 === 0 ? inOrder.sorted : joined(chains).sort();
  const centre = mean(sorted);
  const sd = sorted[0] === sorted.at(-1) ? 0 : Math.sqrt(variance(sorted, centre));

  const scores = halves(byRank(inOrder, score));
  const spreads = halves(byRank(folded(inOrder), score));
  const marks = new Float64Array(halved.length);
  const sizeBelow = (p: number) => effectiveSize(halves(markInto(marks, halved, quantile(sorted, p))));
  const sizes = new Map(Array.from(new Set([...TAILS, ...quantiles]), (p) => [p, sizeBelow(p)]));
  const chainMeans = chains.map(mean);
  const autocorrelation = withAutocovariance(
    chains,
    (at) => Array.from({ length: lags + 1 }, (_, lag) => (sd > 0 ? at(lag) / at(0) : Number.NaN)),
    chainMeans,
  );
  return {
    mean: sd === 0 ? sorted[0] : centre,
    sd,
    standardError: sd / Math.sqrt(effectiveSize(halves(halved))),
    rHat: Math.max(rHatOf(scores), rHatOf(spreads) || 0),
    essBulk: effectiveSize(scores),
    essTail: Math.min(...TAILS.map((p) => sizes.get(p) as number)),
    tailShape: Math.max(tailShapeOf(sorted, 1), tailShapeOf(sorted, -1)),
    quantiles: quantiles.map((p) => quantile(sorted, p)),
    quantileErrors: quantiles.map((p) => quantileError(sorted, p, sizes.get(p) as number)),
    autocorrelation,
    chainMeans,
  };
}

/** The shape of a generalised Pareto law for one tail, by weighted moments (Hosking and Wallis 1987). 0 if it has ties. */
function tailShapeOf(sorted: Float64Array, side: 1 | -1): number {
  const count = Math.floor(3 * Math.sqrt(sorted.length));
  if (count > sorted.length / 5) return 0;
  const inward = (rank: number) => side * sorted[side > 0 ? sorted.length - 1 - rank : rank];
  if (inward(count) === inward(count >> 1)) return 0;
  let [plain, weighted] = [0, 0];
  for (let rank = 0; rank < count; rank++) {
    plain += inward(rank) - inward(count);
    weighted += ((inward(rank) - inward(count)) * rank) / (count - 1);
  }
  return 2 - plain / (plain - 2 * weighted);
}

/** 1 for each value that is at most `level`. */
function markInto(marks: Float64Array, values: Float64Array, level: number): Float64Array {
  for (let at = 0; at < values.length; at++) marks[at] = +(values[at] <= level);
  return marks;
}

/** Half the distance between the draws that lie a standard error either side, in rank. */
function quantileError(sorted: Float64Array, p: number, effective: number): number {
  const place = (z: number) =>
    betaQuantile(normalCdf(z), effective * p + 1, effective * (1 - p) + 1) * sorted.length - 1;
  return (sorted[Math.min(sorted.length - 1, Math.ceil(place(1)))] - sorted[Math.max(0, Math.floor(place(-1)))]) / 2;
}

export function joined(chains: readonly Float64Array[]): Float64Array {
  const values = new Float64Array(chains.length * chains[0].length);
  for (const [at, chain] of chains.entries()) values.set(chain, at * chain.length);
  return values;
}
