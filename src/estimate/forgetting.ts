import { checkKeys } from "../core/options.js";
import { FOLDS, foldsOf, forEachHeldOut } from "./held-out.js";
import { asLog, OBSERVATION_KEYS, type ObservationOptions, type Observations } from "./observations.js";
import { stepsOf } from "./steps.js";

export interface Forgetting {
  /** The forgetting factor under which held-out moves are likeliest. */
  damping: number;
  /** Their mean natural log-likelihood at that factor. */
  logLikelihood: number;
  /** The share of them that the rest of the log never showed. */
  unseenShare: number;
  folds: number;
  /** The same likelihood at other factors, and at the chosen one. */
  curve: { damping: number[]; logLikelihood: number[] };
  notes: string[];
}

const FACTORS = [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.99, 0.999, 1];

/**
 * The factor for {@link damp} that predicts best. Each fifth of the ids is held out in turn, and scored by the damped
 * chain of the rest. A state that the rest never leaves predicts all states alike.
 *
 * @example
 * tune(Array(10).fill(["a", "b", "a", "b"])).damping; // => 1
 */
export function tune(data: Observations, options: ObservationOptions = {}): Forgetting {
  checkKeys("tune", options, OBSERVATION_KEYS);
  const log = asLog(data, options);
  const steps = stepsOf(log);
  const folds = foldsOf(steps);
  const uniform = 1 / steps.states.size;
  const weightByChance = new Map<number, number>();
  forEachHeldOut(steps, folds, steps.from, (fold, at, count, total) => {
    const chance = total > 0 ? count / total : uniform;
    weightByChance.set(chance, (weightByChance.get(chance) ?? 0) + folds[fold].weights[at]);
  });
  const meanOf = (term: (chance: number) => number) =>
    [...weightByChance].reduce((sum, [chance, weight]) => sum + weight * term(chance), 0) / steps.total;
  const damped = (chance: number, factor: number) => factor * chance + (1 - factor) * uniform;
  const likelihood = (factor: number) => meanOf((chance) => Math.log(damped(chance, factor)));
  const slope = (factor: number) => meanOf((chance) => (chance - uniform) / damped(chance, factor));

  // The likelihood is concave in the factor, so its slope changes sign once at most.
  let [low, high] = slope(1) >= 0 ? [1, 1] : slope(0) <= 0 ? [0, 0] : [0, 1];
  while (high - low > 1e-13) {
    if (slope((low + high) / 2) > 0) low = (low + high) / 2;
    else high = (low + high) / 2;
  }
  const factors = [...new Set([...FACTORS, low])].sort((a, b) => a - b);
  return {
    damping: low,
    logLikelihood: likelihood(low),
    unseenShare: (weightByChance.get(0) ?? 0) / steps.total,
    folds: FOLDS,
    curve: { damping: factors, logLikelihood: factors.map(likelihood) },
    notes: [...(data === log ? [] : (log.notes ?? [])), ...steps.notes],
  };
}
