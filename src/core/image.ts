import { InputError } from "./errors.js";
import { grouped } from "./words.js";

/** Pixels row after row, each with a value for each channel. Files give 1 channel for grey and 3 for colour. */
export interface Image {
  width: number;
  height: number;
  channels: number;
  values: ArrayLike<number>;
  /** The value of full brightness; by default 255. */
  white?: number;
}

export const MOST_PIXELS = 64_000_000;

export function requirePixels(width: number, height: number): void {
  if (width * height <= MOST_PIXELS) return;
  const problem = `The image has ${grouped(width)} by ${grouped(height)} pixels, and the limit is ${MOST_PIXELS / 1e6} million.`;
  throw new InputError("too-large", problem, "Scale it down, or crop it.");
}

/** An image of bytes, with 1 or 3 channels, as a PNG file. In Node only. */
export async function encodePng({ width, height, channels, values }: Image): Promise<Uint8Array> {
  const { PNG } = await import("pngjs");
  const colorType = channels === 1 ? 0 : 2;
  const picture = { width, height, data: Buffer.from(values as Uint8Array) } as InstanceType<typeof PNG>;
  return PNG.sync.write(picture, { colorType, inputColorType: colorType, inputHasAlpha: false, filterType: 1 });
}
