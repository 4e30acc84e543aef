import { wholeNumber } from "../core/options.js";

/** The seed that was given, or a new one that is short enough to type. */
export function seedOf(seed: number | undefined): number {
  return seed === undefined ? crypto.getRandomValues(new Uint32Array(1))[0] : wholeNumber(seed, "seed");
}
