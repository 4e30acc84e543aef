// What runs in the worker.
import type { Image } from "../../../core/image.js";
import { distinctColours, painted } from "../../../field/paint.js";
import { segment } from "../../../field/segment.js";
import { imageOf } from "../../../io/image.js";
import { decoding } from "../../../io/reading.js";
import { generator } from "../../../random/generator.js";
import type { Model } from "./model.js";

const [WIDTH, HEIGHT] = [320, 240];
const [DARKEST, CONTRAST] = [80, 32];
/** A larger file is scaled down to this, so that the slider stays live. */
const LONGEST_SIDE = 640;

/** The region, from 0 to 3, of a point whose `y` runs from 0 to 1. */
const REGION_AT: Record<Model["scene"], (x: number, y: number) => number> = {
  shapes(x, y) {
    if (Math.hypot(x - 0.36, y - 0.36) < 0.24) return 3;
    if (Math.abs(x - 0.98) < 0.22 && Math.abs(y - 0.32) < 0.18) return 0;
    return y < 0.92 && y - 0.52 > 0.9 * Math.abs(x - 0.74) ? 2 : 1;
  },
  rings: (x, y) => Math.floor(9 * Math.hypot(x - 2 / 3, y - 0.5)) % 4,
  stripes: (x) => Math.floor(6 * x + 14 * x ** 4) % 4,
};

export async function segmented({ model, file }: { model: Model; file?: File }) {
  const { scene, noise, ...options } = model;
  const { image, truth } = file ? { image: await imageIn(file), truth: undefined } : drawn(scene, noise);
  const { labeling, regions, energy, boundaryEnergy } = segment(image, options);
  const colours = distinctColours(regions.length);
  // A region stands for the true one whose grey is nearest to its mean.
  const meant = regions.map(({ mean }) => Math.max(0, Math.min(3, Math.round((mean[0] - DARKEST) / CONTRAST))));
  const right = truth?.reduce((count, region, pixel) => count + Number(meant[labeling[pixel]] === region), 0);
  return {
    image,
    found: painted(labeling, image.width, colours),
    regions: regions.map(({ pixels, mean }, at) => ({
      colour: colours[at],
      share: pixels / labeling.length,
      mean: [...mean],
    })),
    energy,
    boundaryEnergy,
    accuracy: right === undefined ? undefined : right / labeling.length,
  };
}

function drawn(scene: Model["scene"], noise: number): { image: Image; truth: Uint8Array } {
  const random = generator(1);
  const truth = new Uint8Array(WIDTH * HEIGHT).map((_, at) =>
    REGION_AT[scene]((at % WIDTH) / HEIGHT, Math.floor(at / WIDTH) / HEIGHT),
  );
  const values = new Float32Array(truth).map((region) =>
    Math.round(DARKEST + CONTRAST * (region + noise * random.normal())),
  );
  return { image: { width: WIDTH, height: HEIGHT, channels: 1, values }, truth };
}

async function imageIn(file: File): Promise<Image> {
  const bitmap = await decoding("image", () => createImageBitmap(file));
  const scale = Math.min(1, LONGEST_SIDE / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.max(1, Math.round(scale * side)));
  const context = new OffscreenCanvas(width, height).getContext("2d") as OffscreenCanvasRenderingContext2D;
  context.drawImage(bitmap, 0, 0, width, height);
  return imageOf(context.getImageData(0, 0, width, height)).image;
}
