import { normalQuantile } from "../stats/distributions.js";
import { type Contexts, START } from "./contexts.js";
import type { Journeys } from "./journeys.js";
import type { Removed } from "./removal.js";

/** Channels are taken this many at a time, which share each pass over the journeys. */
const LANES = 4;

/**
 * The variance of each removal effect over samples of whole journeys, by the infinitesimal jackknife (Jaeckel 1972): the
 * sum of the squares of each journey's influence. It does not assume that the journeys follow the chain.
 */
export function varianceGatherer(
  { from, to, steps, lasts }: Contexts,
  { states, ends, conversions, losses }: Journeys,
  total: { journeys: number; conversions: number },
): { add(removed: Removed): void; finish(): Float64Array } {
  const chance = total.conversions / total.journeys;
  const variances = new Float64Array(states.size);
  const byStep = new Float64Array(LANES * to.length);
  const sums = new Float64Array(LANES * ends.length);
  const waiting: Removed[] = [];

  function finish(): Float64Array {
    for (const [lane, { converts, times }] of waiting.entries()) {
      for (let step = 0; step < to.length; step++) {
        byStep[LANES * step + lane] = times[from[step]] * (converts[to[step]] - converts[from[step]]);
      }
    }
    sumPathsInto(sums, byStep, steps, ends);
    for (const [lane, { channel, converts, times }] of waiting.splice(0).entries()) {
      const kept = converts[START] / chance / total.journeys;
      let variance = 0;
      for (let path = 0; path < ends.length; path++) {
        const last = lasts[path];
        // What one more such journey adds to the chance without the channel, less the kept share of what it adds with it.
        const ifLost = sums[LANES * path + lane] + kept * chance - times[last] * converts[last];
        const ifWon = ifLost + times[last] - kept;
        variance += losses[path] * ifLost * ifLost + conversions[path] * ifWon * ifWon;
      }
      variances[channel] = variance / (chance * chance);
    }
    return variances;
  }
  return { add: (removed) => waiting.push(removed) === LANES && finish(), finish };
}

function sumPathsInto(sums: Float64Array, byStep: Float64Array, steps: Int32Array, ends: Int32Array): void {
  for (let path = 0, touch = 0; path < ends.length; path++) {
    let a = 0;
    let b = 0;
    let c = 0;
    let d = 0;
    for (const end = ends[path]; touch < end; touch++) {
      const at = LANES * steps[touch];
      a += byStep[at];
      b += byStep[at + 1];
      c += byStep[at + 2];
      d += byStep[at + 3];
    }
    sums[LANES * path] = a;
    sums[LANES * path + 1] = b;
    sums[LANES * path + 2] = c;
    sums[LANES * path + 3] = d;
  }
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
