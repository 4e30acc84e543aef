import type { Image } from "../core/image.js";
import { type Dense, dense } from "../linalg/matrix.js";
import { generator } from "../random/generator.js";
import { assignInto, kMeans, squareDistance } from "../stats/clusters.js";
import { quantile } from "../stats/summary.js";

/** A label for each square block of `scale` pixels a side, row after row. */
export interface Mosaic {
  scale: number;
  labels: Uint8Array;
}

/** Clusters are found among this many blocks, from this many starts. */
const [SAMPLE, STARTS] = [4000, 6];
/** In all the starts. Among many centres, good and bad luck even out. */
const MOST_CENTRES = 64;
/** Centres this many deviations of a block's noise apart are not one region cut in two. */
const CLEAR = 5;
const [LARGEST_SCALE, LEAST_BLOCKS_EACH] = [16, 16];

/** The first labels: k-means on the means of blocks, the smallest in which noise no longer hides the regions. */
export function firstGuess(image: Image, count: number, noise: number): Mosaic {
  for (let scale = 1; ; scale *= 2) {
    const blocks = Math.ceil(image.width / scale) * Math.ceil(image.height / scale);
    const random = generator(0, scale);
    const sample = meansOf(image, scale, Math.min(blocks, SAMPLE), (at) =>
      blocks > SAMPLE ? random.below(blocks) : at,
    );
    const tries = Array.from({ length: Math.min(STARTS, Math.ceil(MOST_CENTRES / count)) }, () =>
      kMeans(sample, count, random),
    );
    const { centres } = tries.reduce((best, next) => (next.scatter < best.scatter ? next : best));
    let least = Infinity;
    for (let i = 0; i < count; i++)
      for (let j = 0; j < i; j++)
        least = Math.min(least, squareDistance(centres.values, i, centres.values, j, image.channels));
    const isClear = Math.sqrt(least) >= (CLEAR * noise) / scale;
    if (!isClear && scale < LARGEST_SCALE && blocks >= 4 * LEAST_BLOCKS_EACH * count) continue;
    const means = scale === 1 ? image.values : meansOf(image, scale, blocks, (at) => at).values;
    const labels = new Uint8Array(blocks);
    assignInto(labels, { rows: blocks, columns: image.channels, values: means }, centres.values);
    return { scale, labels };
  }
}

/** The standard deviation of a pixel's noise, from the median difference between neighbours, which edges hardly move. */
export function noiseOf({ width, height, channels, values }: Image): number {
  const random = generator(0);
  const medians = [1, width].map((step) => {
    const gaps = new Float64Array(SAMPLE).map(() => {
      const at = random.below((width * height - step) * channels);
      return Math.abs(values[at + step * channels] - values[at]);
    });
    return width * height > step ? quantile(gaps.sort(), 0.5) : Infinity;
  });
  // The median of the difference of two standard normal variables, without its sign.
  return Math.min(...medians) / 0.9539;
}

function meansOf(
  { width, height, channels, values }: Image,
  scale: number,
  count: number,
  blockAt: (at: number) => number,
): Dense {
  const across = Math.ceil(width / scale);
  const means = new Float64Array(count * channels);
  for (let at = 0; at < count; at++) {
    const block = blockAt(at);
    const left = (block % across) * scale;
    const top = Math.floor(block / across) * scale;
    const right = Math.min(left + scale, width);
    const bottom = Math.min(top + scale, height);
    for (let channel = 0; channel < channels; channel++) {
      let sum = 0;
      for (let y = top; y < bottom; y++)
        for (let x = left; x < right; x++) sum += values[(y * width + x) * channels + channel];
      means[at * channels + channel] = sum / ((right - left) * (bottom - top));
    }
  }
  return dense(count, channels, means);
}
