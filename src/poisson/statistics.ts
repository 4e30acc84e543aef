import { doubles } from "../linalg/arithmetic.js";
import type { Random } from "../random/generator.js";
import { normalCdf } from "../stats/distributions.js";
import { incompleteGamma } from "../stats/special.js";
import { mean } from "../stats/summary.js";

export interface Finding {
  /** Kolmogorov's distance, a correlation, or the variance over the mean. */
  statistic: number;
  pValue: number;
}

/** Kolmogorov's test that rising values are uniform from 0 to 1, with Vrbik's (2018) correction for few of them. */
export function uniformity(sorted: Float64Array): Finding {
  const { length } = sorted;
  const statistic = sorted.reduce(
    (most, value, at) => Math.max(most, value - at / length, (at + 1) / length - value),
    0,
  );
  const scaled = statistic * Math.sqrt(length);
  const x = scaled + 1 / (6 * Math.sqrt(length)) + (scaled - 1) / (4 * length);
  let pValue = 0;
  for (let k = 25; k > 0; k--) pValue += (k % 2 ? 2 : -2) * Math.exp(-2 * (k * x) ** 2);
  return { statistic, pValue: x < 0.2 ? 1 : Math.min(1, pValue) };
}

/** Turns rising exponentials into rising uniforms, in a way that shows up any other law (Durbin 1961). */
export function durbin(sorted: Float64Array): Float64Array {
  const total = doubles.sum(sorted);
  let sum = 0;
  return sorted.subarray(0, -1).map((gap, at) => {
    sum += (sorted.length - at) * (gap - (sorted[at - 1] ?? 0));
    return total > 0 ? sum / total : 0;
  });
}

/** The correlation of neighbours round a circle, against all orders of the same values (Wald and Wolfowitz 1943). */
export function serialCorrelation(values: Float64Array): Finding | undefined {
  const [{ length }, centre] = [values, mean(values)];
  const apart = values.map((value) => value - centre);
  const [squares, fourths] = [2, 4].map((power) => doubles.sum(apart.map((value) => value ** power)));
  const products = doubles.sum(apart.map((value, at) => value * apart[(at + 1) % length]));
  const expected = -squares / (length - 1);
  const variance =
    (squares ** 2 - fourths + (squares ** 2 - 2 * fourths) / (length - 2)) / (length - 1) - expected ** 2;
  if (!(variance > 1e-12 * squares ** 2)) return undefined;
  return { statistic: products / squares, pValue: 2 * normalCdf(-Math.abs(products - expected) / Math.sqrt(variance)) };
}

/** With this mean count in each cell, the chi-square law holds. */
const FULL_CELL = 8;

/** Cuts each group of places from 0 to 1 into equal cells, and compares the scatter of their counts with their mean. */
export function dispersion(groups: Float64Array[]): Finding | undefined {
  let [sum, degrees, step] = [0, 0, 0];
  for (const group of groups) {
    const counts = new Float64Array(Math.floor(group.length / FULL_CELL));
    if (counts.length < 2) continue;
    for (const place of group) counts[Math.floor(place * counts.length)]++;
    const expected = group.length / counts.length;
    sum += counts.reduce((total, count) => total + (count - expected) ** 2 / expected, 0);
    degrees += counts.length - 1;
    step = Math.max(step, 2 / expected);
  }
  return degrees > 0 ? byChiSquare(sum, degrees, step) : undefined;
}

/** Up to this skewness, a chi-square law with the same three moments is closer than the draws could tell. */
const SLIGHT_SKEW = 0.2;
const [FEWEST_DRAWS, MOST_DRAWS, MOST_WORK] = [400, 4000, 4e6];

/** Pearson's statistic of counts against their exposures. Where they are small, it is judged by dealing them anew. */
export function countDispersion(counts: number[], exposures: number[], random: Random): Finding {
  const [events, time, degrees] = [doubles.sum(counts), doubles.sum(exposures), counts.length - 1];
  const expected = exposures.map((exposure) => (events * exposure) / time);
  const pearson = (count: number, at: number) => (count - expected[at]) ** 2 / expected[at];
  const sum = doubles.sum(counts.map(pearson));
  const least = expected.reduce((low, each) => Math.min(low, each));
  if (least >= FULL_CELL) return byChiSquare(sum, degrees, 2 / least);
  const { variance, third } = pearsonMoments(expected, events);
  const scale = third / (4 * variance);
  if (third > 0 && third <= SLIGHT_SKEW * variance ** 1.5) {
    const matched = variance / (2 * scale ** 2);
    const { pValue } = byChiSquare(matched + (sum - degrees) / scale, matched, (2 * counts.length) / events / scale);
    return { statistic: sum / degrees, pValue };
  }
  const draws = Math.max(FEWEST_DRAWS, Math.min(MOST_DRAWS, Math.floor(MOST_WORK / counts.length)));
  const deal = dealer(expected, events, random);
  let [below, above] = [1, 1];
  for (let draw = 0; draw < draws; draw++) {
    const dealt = deal(pearson);
    below += Number(dealt <= sum * (1 + 1e-9));
    above += Number(dealt >= sum * (1 - 1e-9));
  }
  return { statistic: sum / degrees, pValue: Math.min(1, (2 * Math.min(below, above)) / (draws + 1)) };
}

/** The second and third central moments of Pearson's statistic, when `n` events are dealt (Haldane 1937). */
function pearsonMoments(expected: number[], n: number): { variance: number; third: number } {
  const k = expected.length;
  const [first, second] = [1, 2].map((power) => doubles.sum(expected.map((each) => (n / each) ** power)));
  const rest = second - (3 * k + 22) * first + 2 * k ** 3 + 18 * k ** 2 + 28 * k - 24;
  return {
    variance: 2 * (k - 1) + (first - k ** 2 - 2 * k + 2) / n,
    third: 8 * (k - 1) + (22 * first - 18 * k ** 2 - 36 * k + 32) / n + rest / n ** 2,
  };
}

/** Shares out the events in proportion to `expected`, and sums a term over the cells. */
function dealer(expected: number[], events: number, random: Random) {
  return (term: (count: number, at: number) => number) => {
    let [sum, left, room] = [0, events, events];
    for (let at = 0; at < expected.length; room -= expected[at++]) {
      const count = at === expected.length - 1 ? left : successes(left, Math.min(1, expected[at] / room), random);
      left -= count;
      sum += term(count, at);
    }
    return sum;
  };
}

/** A binomial count. A small one is found by adding up the chances from 0, however many the trials. */
function successes(trials: number, chance: number, random: Random): number {
  if (trials * chance > 30 || chance > 0.5) return random.binomial(trials, chance);
  const odds = chance / (1 - chance);
  let count = 0;
  for (
    let mass = Math.exp(trials * Math.log1p(-chance)), left = random.uniform() - mass;
    left > 0 && mass > 0 && count < trials;
    left -= mass
  )
    mass *= (odds * (trials - count)) / ++count;
  return count;
}

/** Both tails. The statistic moves in steps, and half of one is the correction for continuity. */
function byChiSquare(sum: number, degrees: number, step: number): Finding {
  const [below, above] = [sum + step / 2, Math.max(0, sum - step / 2)].map((at) =>
    incompleteGamma(degrees / 2, at / 2),
  );
  return { statistic: sum / degrees, pValue: Math.min(1, 2 * Math.min(below.lower, above.upper)) };
}
