import { InputError } from "../core/errors.js";
import type { SeenNumbers } from "../core/observations.js";
import { generator } from "../random/generator.js";
import { mean, variance } from "../stats/summary.js";
import { type FullModel, linearModel } from "./model.js";

export const STRUCTURES = ["level", "trend"] as const;
export type Structure = (typeof STRUCTURES)[number];

/** A first state whose variance is this many times the data's has no say in the fit. */
const VAGUE = 1e6;

/** For each column, a level that wanders, and with `trend` a slope that wanders too (Harvey 1989). */
export function structuralStart(seen: SeenNumbers, structure: Structure): FullModel {
  const columns = summaries(seen);
  const parts = columns.flatMap((column, at) =>
    ["level", "slope"]
      .slice(0, structure === "level" ? 1 : 2)
      .map((part) => ({ ...column, at, isLevel: part === "level", part })),
  );
  return linearModel({
    states: parts.map(({ at, part }) => (seen.width === 1 ? part : `${part} of ${seen.columns?.[at] ?? at}`)),
    initialMean: parts.map(({ isLevel, first }) => (isLevel ? first : 0)),
    initialCovariance: parts.map(({ spread }) => VAGUE * spread),
    transition: parts.map((row, i) => parts.map(({ at }, j) => Number(at === row.at && j >= i))),
    processNoise: parts.map(({ isLevel, roughness }) => roughness / (isLevel ? 3 : 300)),
    observation: columns.map((_, column) => parts.map(({ at, isLevel }) => Number(at === column && isLevel))),
    observationNoise: columns.map(({ roughness }) => roughness / 3),
  });
}

/** Hidden factors with noise of variance 1, which fixes their scale, seen about each column's mean. */
export function factorStart(seen: SeenNumbers, size: number, attempt: number): FullModel {
  const random = generator(0, attempt);
  const columns = summaries(seen);
  const each = <T>(value: (at: number) => T) => Array.from({ length: size }, (_, at) => value(at));
  return linearModel({
    initialMean: each(() => 0),
    initialCovariance: 100,
    transition: each((i) => each((j) => (i === j ? 0.7 : 0) + (0.2 * random.normal()) / Math.sqrt(size))),
    processNoise: 1,
    observation: columns.map(({ spread }) => each(() => random.normal() * Math.sqrt(spread / (4 * size)))),
    observationNoise: columns.map(({ spread }) => spread / 2),
    offset: columns.map(({ centre }) => centre),
  });
}

function summaries({ values, width, columns, file }: SeenNumbers) {
  return Array.from({ length: width }, (_, column) => {
    const own = values.filter((value, at) => at % width === column && !Number.isNaN(value));
    const spread = variance(own);
    if (own.length < 3 || !(spread > 0)) {
      const problem = own.length < 3 ? "The column has fewer than 3 values." : "The column never changes.";
      throw new InputError("not-applicable", problem, "Leave it out.", {
        file,
        column: columns?.[column] ?? column + 1,
      });
    }
    const changes = own.subarray(1).map((value, at) => (value - own[at]) ** 2);
    return { first: own[0], centre: mean(own), spread, roughness: mean(changes) };
  });
}
