import FFT from "fft.js";
import { withArena } from "../../kernels/arena.js";
import { evenBands, runBands } from "../../kernels/bands.js";
import { kernels } from "../../kernels/engine.js";
import { mean } from "../../stats/summary.js";

/** Up to this lag, direct sums are cheaper than a Fourier transform for all. */
const DIRECT_LAGS = 512;
/** As in `assembly/lagged.kernel.ts`. */
const AT_A_TIME = 8;

/** Lends `use` the autocovariance about each chain's own mean, divided by the length and averaged over the chains. Lags are found when asked for. */
export function withAutocovariance<T>(
  chains: readonly Float64Array[],
  use: (at: (lag: number) => number) => T,
  means = chains.map(mean),
): T {
  const { length } = chains[0];
  // With these zeros after each, the chains can be taken as one.
  const stride = 2 * Math.ceil((length + Math.min(length, DIRECT_LAGS) + AT_A_TIME) / 2);
  return withArena((arena) => {
    const x = arena.doubles((chains.length + 1) * stride - length);
    const all = x.view();
    for (let at = 0; at < chains.length; at++) {
      all.set(chains[at], at * stride);
      kernels().subtractLevel(x.part(at * stride), means[at], length);
    }
    const bands = evenBands(0, chains.length * stride, 2, 2);
    const shares = arena.doubles(AT_A_TIME * (bands.edges.length - 1));
    let sums = new Float64Array(Math.min(length, DIRECT_LAGS) + AT_A_TIME);
    let known = 0;
    return use((lag) => {
      // A correlation that has not halved by an eighth of the way will outlast the direct lags.
      if (lag >= known && (lag >= DIRECT_LAGS || (known >= DIRECT_LAGS / 8 && sums[known - 1] > sums[0] / 2))) {
        sums = allLags(chains.map((_, at) => x.part(at * stride, at * stride + length).view()));
        known = length;
      }
      for (; known <= lag; known += AT_A_TIME) {
        runBands("sumLagged", bands, shares, x, known);
        for (let at = 0, found = shares.view(); at < found.length; at++) sums[known + (at % AT_A_TIME)] += found[at];
      }
      return sums[lag] / (length * chains.length);
    });
  });
}

/** The sums of lagged products are the inverse transform of the power spectrum, with zeros added against wrapping. */
function allLags(chains: Float64Array[]) {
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
