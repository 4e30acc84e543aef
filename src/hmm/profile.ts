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
