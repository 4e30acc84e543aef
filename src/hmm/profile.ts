import { cached } from "../core/cache.js";
import { type SeenNumbers, stepCount } from "../core/observations.js";
import { mean, quantile, variance } from "../stats/summary.js";

/** A scale needs no more pairs of steps than this. */
const MOST_PAIRS = 2048;

/** Each column's values that are not missing: their number, mean and variance. */
export const profileOf = cached(({ values, width }: SeenNumbers) => {
  const [counts, means, variances]: number[][] = [[], [], []];
  const kept = new Float64Array(values.length / width);
  for (let column = 0; column < width; column++) {
    let count = 0;
    for (let at = column; at < values.length; at += width) if (!Number.isNaN(values[at])) kept[count++] = values[at];
    counts.push(count);
    means.push(mean(kept.subarray(0, count)) || 0);
    variances.push((count > 1 && variance(kept.subarray(0, count))) || 0);
  }
  return { counts, means, variances };
});

/**
 * Each column's scale: the median change from one step to the next, where there is one. Unlike the standard
 * deviation, it grows neither with an outlier nor with the distance between regimes.
 */
export const typicalChanges = cached((seen: SeenNumbers): number[] => {
  const { values, width } = seen;
  const steps = stepCount(seen);
  return Array.from({ length: width }, (_, column) => {
    const changes: number[] = [];
    for (let step = 1; step < steps; step += Math.ceil(steps / MOST_PAIRS)) {
      const change = Math.abs(values[step * width + column] - values[(step - 1) * width + column]);
      if (change > 0) changes.push(change);
    }
    if (changes.length > 0) return quantile(Float64Array.from(changes).sort(), 0.5);
    return Math.sqrt(profileOf(seen).variances[column]) || 1;
  });
});

/** So many changes in a row, each this far below the typical one, are no chance. Far smaller ones are rounding. */
const [CALM_RUN, CALM, ROUNDING] = [4, 100, 1e-10];

/** The scale of each column's variance floor: its typical change, or less if some stretch is far calmer, yet varies. */
export const floorScales = cached((seen: SeenNumbers): number[] => {
  const { values, width } = seen;
  return typicalChanges(seen).map((typical, column) => {
    let [scale, before, run, largest] = [typical, Number.NaN, 0, 0];
    for (let at = column; at < values.length; at += width) {
      const change = Math.abs(values[at] - before);
      if (!Number.isNaN(values[at])) before = values[at];
      if (!(change > ROUNDING * typical)) continue;
      largest = run++ === 0 ? change : Math.max(largest, change);
      if (CALM * largest >= scale) run = 0;
      else if (run === CALM_RUN) [scale, run] = [CALM * largest, 0];
    }
    return scale;
  });
});
