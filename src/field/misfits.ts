import type { Image } from "../core/image.js";
import type { Region } from "./regions.js";

interface Square {
  left: number;
  top: number;
  side: number;
}

const SIDES = [4, 8, 16, 32];
/** Noise alone gives the best of n squares a gain of about log n, and seldom this much more for each channel. */
const BEYOND_CHANCE = 4;

/**
 * Labels in which up to `most` new regions begin, each as the square of an old one that its law fits worst. So regions
 * are found that clusters of means miss: small ones, and ones that differ in spread alone.
 */
export function withMisfits(image: Image, labels: Uint8Array, regions: Region[], floor: number, most: number) {
  const { width, height, channels } = image;
  const gainOf = misfitOf(image, labels, regions, floor);
  const least = Math.log(labels.length) + BEYOND_CHANCE * channels;
  const worst = regions.map((_, label) => ({ label, gain: least, left: 0, top: 0, side: 0 }));
  for (const side of SIDES) {
    // Large squares overlap, so that one of them lies within a region of about their size.
    const stride = Math.max(4, side / 2);
    for (let top = 0; top < height; top += stride) {
      for (let left = 0; left < width; left += stride) {
        const label = labels[top * width + left];
        const gain = gainOf({ left, top, side }, label);
        if (gain > worst[label].gain) worst[label] = { label, gain, left, top, side };
      }
    }
  }
  const chosen = worst.filter(({ side }) => side > 0).sort((a, b) => b.gain - a.gain);
  if (chosen.length === 0) return undefined;
  const seeded = labels.slice();
  for (const [place, { label, left, top, side }] of chosen.slice(0, most).entries()) {
    for (let y = top; y < Math.min(top + side, height); y++) {
      for (let at = y * width + left; at < y * width + Math.min(left + side, width); at++)
        if (labels[at] === label) seeded[at] = regions.length + place;
    }
  }
  return seeded;
}

/** What a square's pixels of one label would gain in log-likelihood from a mean and a variance of their own. */
function misfitOf({ width, height, channels, values }: Image, labels: Uint8Array, regions: Region[], floor: number) {
  return ({ left, top, side }: Square, label: number): number => {
    const { mean, covariance } = regions[label];
    const right = Math.min(left + side, width);
    const bottom = Math.min(top + side, height);
    let gain = 0;
    for (let channel = 0; channel < channels; channel++) {
      let count = 0;
      let sum = 0;
      let squares = 0;
      for (let y = top; y < bottom; y++) {
        for (let at = y * width + left, end = y * width + right; at < end; at++) {
          if (labels[at] !== label) continue;
          const offset = values[at * channels + channel] - mean[channel];
          count++;
          sum += offset;
          squares += offset * offset;
        }
      }
      const before = covariance.values[channel * (channels + 1)];
      const spread = squares / count + floor;
      gain += (count / 2) * (spread / before - 1 - Math.log((spread - (sum / count) ** 2) / before));
    }
    return gain;
  };
}
