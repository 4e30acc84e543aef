import { lazy } from "../core/cache.js";

/** `ln 2` in two parts, of which the first has so few bits that its multiples are exact. */
const [LN2_HIGH, LN2_LOW] = [0.6931471803691238, 1.9082149292705877e-10];

/** What `assembly/elementary.ts` needs in memory. */
export const elementaryTable = lazy(() => {
  const reduction = [256 / Math.LN2, 1.5 * 2 ** 52, LN2_HIGH / 256, LN2_LOW / 256];
  const constants = [...reduction, 1 / 2, 1 / 6, 1 / 24, -960 * Math.LN2];
  const powers = Array.from({ length: 256 }, (_, k) => 2 ** (k / 256));
  return Float64Array.from([...constants.flatMap((value) => [value, value]), ...powers]);
});
