import { normalQuantile } from "../stats/distributions.js";
import type { Contexts } from "./contexts.js";
import { START } from "./contexts.js";
import type { Journeys } from "./journeys.js";
import type { Removed } from "./removal.js";

/**
 * The variance of a removal effect over samples of whole journeys, by the infinitesimal jackknife (Jaeckel 1972): the
 * sum of the squares of each journey's influence. It does not assume that the journeys follow the chain.
 */
export function effectVariance(
  { from, to, steps, lasts }: Contexts,
  { ends, conversions, losses }: Journeys,
  { converts, times }: Removed,
  total: { journeys: number; conversions: number },
): number {
  const chance = total.conversions / total.journeys;
  const kept = converts[START] / chance;
  const byStep = new Float64Array(to.length);
  for (let step = 0; step < to.length; step++) {
    byStep[step] = times[from[step]] * (converts[to[step]] - converts[from[step]]);
  }
  let variance = 0;
  for (let path = 0, at = 0; path < ends.length; path++) {
    const last = lasts[path];
    // What one more such journey adds to the chance without the channel, less `kept` of what it adds with it.
    let ifLost = (kept * chance) / total.journeys - times[last] * converts[last];
    for (; at < ends[path]; at++) ifLost += byStep[steps[at]];
    const ifWon = ifLost + times[last] - kept / total.journeys;
    variance += losses[path] * ifLost * ifLost + conversions[path] * ifWon * ifWon;
  }
  return variance / (chance * chance);
}

/** An effect this near to 1 is 1 but for the solver's error. */
const SURE = 1 - 1e-8;

/**
 * Wilson's interval for a share with this variance. An effect of 0 or 1 shows no variance, and is then taken as a
 * share of the conversions.
 */
export function effectInterval(effect: number, variance: number, conversions: number, level: number): [number, number] {
  const squared = normalQuantile((1 + level) / 2) ** 2;
  const pull = squared * (effect > 0 && effect < SURE ? variance / (effect * (1 - effect)) : 1 / conversions);
  const half = Math.sqrt(pull * effect * (1 - effect) + (pull * pull) / 4);
  const upper = (effect + pull / 2 + half) / (1 + pull);
  // The product of the two ends gives the lower one without a subtraction.
  return [effect && Math.min(effect, (effect * effect) / (1 + pull) / upper), Math.max(effect, Math.min(1, upper))];
}
