import FFT from "fft.js";
import { mean } from "../../stats/summary.js";

/** Up to this lag, direct sums are cheaper than a Fourier transform for all. */
const DIRECT_LAGS = 128;

/** The autocovariance about each chain's own mean, divided by the length and averaged over the chains. Lags are found when asked for. */
export function autocovarianceOf(chains: readonly Float64Array[], means = chains.map(mean)): (lag: number) => number {
  const { length } = chains[0];
  const total = length * chains.length;
  const centred = chains.map((chain, at) => {
    const copy = chain.slice();
    for (let i = 0; i < length; i++) copy[i] -= means[at];
    return copy;
  });
  let sums: number[] | Float64Array = [];
  return (lag) => {
    if (lag >= DIRECT_LAGS && lag >= sums.length) sums = allLags(centred);
    while (lag >= sums.length) (sums as number[]).push(...fourLags(centred, sums.length));
    return sums[lag] / total;
  };
}

/** The sums of products at four lags from `lag` on, which share each load. */
function fourLags(chains: Float64Array[], lag: number): number[] {
  let first = 0;
  let second = 0;
  let third = 0;
  let fourth = 0;
  for (const x of chains) {
    let back1 = 0;
    let back2 = 0;
    let back3 = 0;
    for (let i = lag; i < x.length; i++) {
      const value = x[i];
      const back0 = x[i - lag];
      first += value * back0;
      second += value * back1;
      third += value * back2;
      fourth += value * back3;
      back3 = back2;
      back2 = back1;
      back1 = back0;
    }
  }
  return [first, second, third, fourth];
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
