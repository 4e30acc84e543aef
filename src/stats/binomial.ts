// Exact intervals and tests for shares.
import { hypergeometricLogMass, logChoose } from "./contingency.js";
import { betaQuantile } from "./distributions.js";

type Interval = readonly [lower: number, upper: number];

/**
 * Gives the interval of Clopper and Pearson (1934) for the share behind `count` of `total`. With a `margin` of 0 it is
 * that of the beta law with those counts. Large tables repeat their counts, so each is worked out once.
 */
export function shareIntervals(level: number): (count: number, total: number, margin?: number) => Interval {
  const tail = (1 - level) / 2;
  const known = [0, 1].map(() => new Map<number, Map<number, Interval>>());
  return (count, total, margin = 1) => {
    const row = known[margin].get(total) ?? new Map<number, Interval>();
    let interval = row.get(count);
    if (interval) return interval;
    const rest = Math.max(0, total - count);
    interval = [betaQuantile(tail, count, rest + margin), betaQuantile(1 - tail, count + margin, rest)];
    known[margin].set(total, row.set(count, interval));
    return interval;
  };
}

/** Fisher's exact test that `count` of `total` and `other` of `otherTotal` have one share. */
export function fisherTest(count: number, total: number, other: number, otherTotal: number): number {
  const [pool, marked] = [total + otherTotal, count + other];
  const mode = Math.floor(((total + 1) * (marked + 1)) / (pool + 2));
  const logMass = (at: number) => hypergeometricLogMass(at, pool, marked, total);
  return twoSided(count, [Math.max(0, marked - otherTotal), mode, Math.min(marked, total)], logMass);
}

/** The exact test that `count` of `total` came from this `chance`. */
export function binomialTest(count: number, total: number, chance: number): number {
  if (chance <= 0 || chance >= 1) return Number(count === (chance <= 0 ? 0 : total));
  const logMass = (at: number) => logChoose(total, at) + at * Math.log(chance) + (total - at) * Math.log1p(-chance);
  return twoSided(count, [0, Math.min(total, Math.floor((total + 1) * chance)), total], logMass);
}

/** The chance of all outcomes no likelier than `seen`, in a law that falls away from its mode on either side. */
function twoSided(seen: number, [least, mode, most]: number[], logMass: (outcome: number) => number): number {
  const limit = logMass(seen) + 1e-7;
  if (logMass(mode) <= limit) return 1;
  let sum = 0;
  for (const [end, step] of [
    [least, -1],
    [most, 1],
  ]) {
    if (logMass(end) > limit) continue;
    let [inside, outside] = [mode, end];
    while (Math.abs(outside - inside) > 1) {
      const middle = Math.floor((inside + outside) / 2);
      if (logMass(middle) > limit) inside = middle;
      else outside = middle;
    }
    for (let at = outside, term = 1; at !== end + step && term > 1e-13 * sum; at += step) {
      term = Math.exp(logMass(at));
      sum += term;
    }
  }
  return Math.min(1, sum);
}
