import type { Image } from "../core/image.js";

/** Each pixel in the colour of its label. The colours have 1 or 3 channels, from 0 to 255. */
export function painted(labels: Uint8Array, width: number, colours: ArrayLike<number>[]): Image {
  const channels = colours[0].length;
  const table = Uint8ClampedArray.from(colours.flatMap((colour) => Array.from(colour)));
  const values = new Uint8Array(labels.length * channels);
  for (let pixel = 0, at = 0; pixel < labels.length; pixel++) {
    for (let channel = 0; channel < channels; channel++) values[at++] = table[labels[pixel] * channels + channel];
  }
  return { width, height: labels.length / width, channels, values };
}

/** Colours that grow lighter with the label, and turn in hue, so that neighbours differ in both (Green's cubehelix, 2011). */
export function distinctColours(count: number): number[][] {
  return Array.from({ length: count }, (_, label) => {
    const light = 0.2 + (0.65 * label) / Math.max(1, count - 1);
    const [angle, vivid] = [2.4 * label - 0.5, 0.8 * light * (1 - light)];
    const [cosine, sine] = [vivid * Math.cos(angle), vivid * Math.sin(angle)];
    return [-0.14861 * cosine + 1.78277 * sine, -0.29227 * cosine - 0.90649 * sine, 1.97294 * cosine].map(
      (tint) => 255 * (light + tint),
    );
  });
}
