import type { Arena } from "../kernels/arena.js";
import { evenBands, runBands } from "../kernels/bands.js";
import { normalQuantile } from "../stats/distributions.js";
import { type Contexts, START } from "./contexts.js";
import type { Journeys } from "./journeys.js";
import { LANES } from "./problem.js";
import type { Removed } from "./removal.js";

/**
 * The variance of each removal effect over samples of whole journeys, by the infinitesimal jackknife (Jaeckel 1972): the
 * sum of the squares of each journey's influence. It does not assume that the journeys follow the chain.
 */
export function varianceGatherer(
  arena: Arena,
  { size, to, steps }: Contexts,
  { states, ends, conversions, losses }: Journeys,
  total: { journeys: number; conversions: number },
): { add(removed: Removed): void; finish(): Float64Array } {
  const chance = total.conversions / total.journeys;
  const variances = new Float64Array(states.size);
  const bands = evenBands(0, ends.length, 10 + (4 * steps.length) / ends.length);
  const [table, kept, sums] = [2 * size, 1, bands.edges.length - 1].map((rows) => arena.doubles(LANES * rows));
  const visited = arena.copy(steps.map((step) => to[step]));
  const paths = [visited, arena.copy(ends), arena.copy(conversions), arena.copy(losses)] as const;
  const waiting: number[] = [];

  function add({ channel, converts, times }: Removed): void {
    const [rows, lane] = [table.view(), waiting.push(channel) - 1];
    for (let state = 0, at = lane; state < size; state++, at += 2 * LANES) {
      rows[at] = times[state];
      rows[at + LANES] = converts[state];
    }
    kept.view()[lane] = converts[START] / chance / total.journeys;
    if (waiting.length === LANES) finish();
  }

  function finish(): Float64Array {
    if (waiting.length === 0) return variances;
    sums.view().fill(0);
    runBands("addSquaredInfluences", bands, sums, table, kept, chance, ...paths);
    const parts = sums.view();
    for (const [lane, channel] of waiting.splice(0).entries()) {
      variances[channel] = 0;
      for (let at = lane; at < parts.length; at += LANES) variances[channel] += parts[at] / (chance * chance);
    }
    return variances;
  }
  return { add, finish };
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
