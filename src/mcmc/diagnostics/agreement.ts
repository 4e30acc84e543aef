// Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021), Rank-normalization, folding, and localization.
import { mean, variance } from "../../stats/summary.js";
import { withAutocovariance } from "./autocovariance.js";

/** `count` chains of one length, which lie end to end in `values`. */
export function chainsIn(values: Float64Array, count: number): Float64Array[] {
  const length = values.length / count;
  return Array.from({ length: count }, (_, at) => values.subarray(at * length, (at + 1) * length));
}

/** How much wider all the chains are together than each alone. It is NaN if every value is the same. */
export function rHatOf(chains: readonly Float64Array[]): number {
  const { length } = chains[0];
  const means = chains.map(mean);
  if (chains.every(isConstant)) return chains.every((chain) => chain[0] === chains[0][0]) ? Number.NaN : Infinity;
  const within = mean(chains.map((chain, at) => variance(chain, means[at])));
  return Math.sqrt(variance(means) / within + (length - 1) / length);
}

/** How many independent draws would give their mean as well, by Geyer's initial monotone sequence. */
export function effectiveSize(chains: readonly Float64Array[]): number {
  const { length } = chains[0];
  const total = length * chains.length;
  if (chains.every((chain) => isConstant(chain) && chain[0] === chains[0][0])) return total;
  const means = chains.map(mean);
  const time = withAutocovariance(chains, (at) => correlationTime(at, length, variance(means)), means);
  return total / Math.max(time, 1 / Math.log10(total));
}

function correlationTime(autocovariance: (lag: number) => number, length: number, between: number): number {
  const own = autocovariance(0);
  const [within, pooled] = [(own * length) / (length - 1), own + between];
  const correlation = (lag: number) => 1 - (within - autocovariance(lag)) / pooled;

  // Sums of an even and an odd lag are positive and falling for a reversible chain. They are used while they are.
  let [even, odd, sum, least] = [1, correlation(1), 0, Infinity];
  for (let lag = 2; lag < length - 2 && even + odd > 0; lag += 2) {
    least = Math.min(least, even + odd);
    sum += least;
    [even, odd] = [correlation(lag), correlation(lag + 1)];
  }
  return 2 * sum - 1 + (even > 0 || even + odd >= 0 ? even : 0);
}

function isConstant(values: Float64Array): boolean {
  for (let at = 1; at < values.length; at++) if (values[at] !== values[0]) return false;
  return true;
}
