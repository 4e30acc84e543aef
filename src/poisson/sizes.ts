import { InputError } from "../core/errors.js";
import { badValue, checkKeys, numberBetween, numberFrom, oneOf } from "../core/options.js";
import { doubles } from "../linalg/arithmetic.js";
import type { Random } from "../random/generator.js";

/** What each event brings, such as a claim's amount or a group's size: from a law, or from a list of values. */
export type Size =
  | { mean: number /** The default is the mean. */; sd?: number; law?: "gamma" | "lognormal" }
  | { values: ArrayLike<number> /** By default the values are equally likely. */; probabilities?: ArrayLike<number> };

export interface SizeLaw {
  mean: number;
  meanSquare: number;
  draw(random: Random): number;
}

const LARGEST = 1e100;
/** As for a typed distribution of states. */
const SLACK = 0.0101;

export function sizeLawOf(size: Size): SizeLaw {
  if (typeof size !== "object") throw badValue(size, "size", "{ mean, sd } or { values, probabilities }");
  checkKeys("size", size, "values" in size ? ["values", "probabilities"] : ["mean", "sd", "law"]);
  if ("values" in size) return listedLaw(Array.from(size.values), size.probabilities);
  const mean = numberBetween(size.mean, "size", 0, LARGEST);
  const spread = numberFrom((size.sd ?? mean) / mean, "sizeSd", 0, LARGEST) ** 2;
  const moments = { mean, meanSquare: mean ** 2 * (1 + spread) };
  if (oneOf(size.law ?? "gamma", "sizeLaw", ["gamma", "lognormal"]) === "gamma" && spread > 1e-30)
    return { ...moments, draw: (random) => mean * spread * random.gamma(1 / spread) };
  const variance = Math.log1p(spread);
  return { ...moments, draw: (random) => mean * Math.exp(Math.sqrt(variance) * random.normal() - variance / 2) };
}

function listedLaw(values: number[], given?: ArrayLike<number>): SizeLaw {
  const weights = given ? Array.from(given) : values.map(() => 1 / values.length);
  for (const value of values) numberFrom(value, "size", -LARGEST, LARGEST);
  const total = doubles.sum(weights);
  if (weights.length !== values.length || !weights.every((weight) => weight >= 0) || !(Math.abs(total - 1) <= SLACK)) {
    throw new InputError("bad-sum", "The chances of the sizes are no distribution.", "Give each one, summing to 1.");
  }
  const moment = (power: number) => doubles.sum(values.map((value, at) => weights[at] * value ** power)) / total;
  const draw = (random: Random) => values[given ? random.pick(weights) : random.below(values.length)];
  return { mean: moment(1), meanSquare: moment(2), draw };
}
