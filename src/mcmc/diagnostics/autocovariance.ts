import FFT from "fft.js";
import { mean } from "../../stats/summary.js";
import { innerProduct } from "../inner-product.js";

/** Up to this lag, a pass for each is cheaper than a Fourier transform for all. */
const DIRECT_LAGS = 100;

/** The autocovariance about each chain's own mean, divided by the length and averaged over the chains. Lags are found when asked for. */
export function autocovarianceOf(chains: readonly Float64Array[], means = chains.map(mean)): (lag: number) => number {
  const { length } = chains[0];
  const total = length * chains.length;
  const centred = chains.map((chain, at) => {
    const copy = chain.slice();
    for (let i = 0; i < length; i++) copy[i] -= means[at];
    return copy;
  });
  let all: Float64Array | undefined;
  return (lag) => {
    if (lag > DIRECT_LAGS) all ??= allLags(centred);
    if (all) return all[lag] / total;
    let sum = 0;
    for (const chain of centred) sum += innerProduct(chain.subarray(lag), chain);
    return sum / total;
  };
}

/** The sums of lagged products are the inverse transform of the power spectrum, with zeros added against wrapping. */
function allLags(chains: Float64Array[]): Float64Array {
  const { length } = chains[0];
  const size = 2 ** Math.ceil(Math.log2(2 * length));
  const fourier = new FFT(size);
  const [padded, spectrum, power] = [size, 2 * size, 2 * size].map((each) => new Float64Array(each));
  for (const chain of chains) {
    padded.set(chain);
    fourier.realTransform(spectrum, padded);
    for (let at = 0; at <= size; at += 2) power[at] += spectrum[at] ** 2 + spectrum[at + 1] ** 2;
  }
  fourier.completeSpectrum(power);
  fourier.inverseTransform(spectrum, power);
  return new Float64Array(length).map((_, lag) => spectrum[2 * lag]);
}
