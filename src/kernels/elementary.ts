import { lazy } from "../core/cache.js";

/** What `assembly/elementary.ts` needs in memory. */
export const elementaryTable = lazy(() => {
  const unit = Math.LN2 / 256;
  const constants = [1 / unit, 1.5 * 2 ** 52, unit, unit ** 2 / 2, unit ** 3 / 6, unit ** 4 / 24, -960 * Math.LN2];
  const powers = Float64Array.from({ length: 256 }, (_, k) => 2 ** (k / 256));
  const words = new Uint32Array(powers.buffer);
  for (let k = 0; k < 256; k++) words[2 * k + 1] -= k << 12;
  return Float64Array.from([...constants.flatMap((value) => [value, value]), ...powers]);
});
