export function mean(values: ArrayLike<number>): number {
  let sum = 0;
  for (let at = 0; at < values.length; at++) sum += values[at];
  return sum / values.length;
}

/** Of a sample: divided by one less than its size. The second sum takes out the rounding of the mean. */
export function variance(values: ArrayLike<number>, centre = mean(values)): number {
  let [squares, drift] = [0, 0];
  for (let at = 0; at < values.length; at++) {
    squares += (values[at] - centre) ** 2;
    drift += values[at] - centre;
  }
  return Math.max(0, squares - (drift * drift) / values.length) / (values.length - 1);
}

/** Of values in rising order, interpolated as in R and NumPy (type 7 of Hyndman and Fan). They may be infinite. */
export function quantile(sorted: ArrayLike<number>, p: number): number {
  const place = (sorted.length - 1) * p;
  const [low, high] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return low === high || low === -Infinity ? low : low + (high - low) * (place % 1);
}

/** `ln Σ exp(value)`, which is -Infinity for none. */
export function logSumExp(values: ArrayLike<number>, first = 0, last = values.length): number {
  let largest = -Infinity;
  for (let at = first; at < last; at++) largest = Math.max(largest, values[at]);
  if (!Number.isFinite(largest)) return largest;
  let sum = 0;
  for (let at = first; at < last; at++) sum += Math.exp(values[at] - largest);
  return largest + Math.log(sum);
}
