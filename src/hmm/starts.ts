import { type Observed, type SeenNumbers, type SeenSymbols, stepCount } from "../core/observations.js";
import { doubles } from "../linalg/arithmetic.js";
import { dense } from "../linalg/matrix.js";
import type { Random } from "../random/generator.js";
import { kMeans } from "../stats/clusters.js";
import { type Categorical, type Emission, fromMixture } from "./emission.js";
import type { Parameters } from "./model.js";
import { movesOf } from "./moves.js";
import { profileOf } from "./profile.js";

/** What is to be fitted. */
export interface Shape {
  size: number;
  kind: "categorical" | "gaussian" | "mixture" | "poisson";
  isFull: boolean;
  components: number;
}

/** The windows that a start looks at: at most this many for each state, and in all. */
const [WINDOWS_EACH, MOST_WINDOWS] = [200, 2000];
/** Symbols past this many share a feature. */
const MOST_FEATURES = 32;
/** How many steps the windows of each start have, in turn. With 0, the start is drawn at random. */
const WINDOWS = { numbers: [1, 8, 0, 1, 32, 0, 3, 0], symbols: [8, 0, 64, 0, 2, 0, 512, 0] };

/**
 * A start for Baum-Welch. Stretches of the data are clustered, and each cluster gives a state its emission. Short
 * stretches find states that differ in level, and long ones those that differ in spread or in their mix of symbols.
 */
export function startFor(seen: Observed, shape: Shape, number: number, random: Random): Parameters {
  const { size } = shape;
  const steps = stepCount(seen);
  const turns = WINDOWS[seen.kind];
  const window = Math.min(turns[number % turns.length], Math.ceil(steps / (4 * size)));
  const groups = window > 0 ? clustered(seen, size, window, random) : drawn(steps, size, random);
  const emission = emissionOf(seen, shape, groups, window > 0, random);
  const stay = window > 1 ? 1 - 1 / (2 * window) : random.below(2) * 0.8;
  const rows = Array.from({ length: size }, (_, state) => {
    const weights = normalized(Array.from({ length: size }, () => random.gamma(window > 0 ? 20 : 2)));
    return weights.map((weight, to) => (1 - stay) * weight + (to === state ? stay : 0));
  });
  const moves = movesOf(dense(size, size, Float64Array.from(rows.flat())));
  return { initial: new Float64Array(size).fill(1 / size), moves, emission };
}

/** The emission that groups of steps suggest, one for each state. Unless they are `telling`, it is wide and random. */
export function emissionOf(
  seen: Observed,
  shape: Shape,
  groups: number[][],
  telling: boolean,
  random: Random,
): Emission {
  return seen.kind === "symbols"
    ? symbolStart(seen, groups, telling, random)
    : numberStart(seen, shape, groups, telling, random);
}

/** The symbols that were seen, in an order that does not depend on where each came first. */
export function sortedSymbols({ symbols, values }: SeenSymbols, mustOccur = false): string[] {
  const found = [...new Set(mustOccur ? Array.from(new Set(values), (code) => symbols[code]) : symbols)].filter(
    (symbol) => symbol !== null,
  );
  return found.every((symbol) => Number.isFinite(Number(symbol)))
    ? found.sort((a, b) => Number(a) - Number(b))
    : found.sort();
}

function drawn(steps: number, size: number, random: Random): number[][] {
  return Array.from({ length: size }, () => [random.below(steps), random.below(steps)]);
}

function clustered(seen: Observed, size: number, window: number, random: Random): number[][] {
  const room = stepCount(seen) - window + 1;
  const count = Math.min(room, Math.max(4 * size, Math.min(WINDOWS_EACH * size, MOST_WINDOWS, 65536 / window)));
  const firsts = Array.from({ length: count }, (_, at) => Math.floor(((at + random.uniform()) * room) / count));
  const width = seen.kind === "symbols" ? Math.min(seen.symbols.length, MOST_FEATURES) : 2 * seen.width;
  const features = new Float64Array(count * width);
  for (const [at, first] of firsts.entries()) {
    const row = features.subarray(at * width, (at + 1) * width);
    if (seen.kind === "numbers") describeInto(row, seen, first, window);
    else for (let step = first; step < first + window; step++) row[seen.values[step] % width]++;
  }
  const { labels } = kMeans(dense(count, width, features), size, random, 10);
  const groups = Array.from({ length: size }, (): number[] => []);
  for (const [at, first] of firsts.entries())
    for (let step = first; step < first + window; step++) groups[labels[at]].push(step);
  return groups.map((group) => (group.length > 0 ? group : [random.below(room)]));
}

/** Each column's mean and mean change in a window, in standard deviations. An outlier is drawn in, or it would take a state. */
function describeInto(row: Float64Array, seen: SeenNumbers, first: number, window: number): void {
  const { values, width } = seen;
  const { means, variances } = profileOf(seen);
  for (let column = 0; column < width; column++) {
    let before = Number.NaN;
    for (let step = first; step < first + window; step++) {
      const scaled = Math.asinh((values[step * width + column] - means[column]) / Math.sqrt(variances[column]));
      row[2 * column] += (scaled || 0) / window;
      row[2 * column + 1] += (Math.abs(scaled - before) || 0) / window;
      before = scaled;
    }
  }
}

function symbolStart(seen: SeenSymbols, groups: number[][], telling: boolean, random: Random): Categorical {
  const symbols = sortedSymbols(seen);
  const placeOf = new Map<string | null, number>(symbols.map((symbol, at) => [symbol, at]));
  const places = seen.symbols.map((symbol) => placeOf.get(symbol) ?? -1);
  const shares = (steps: number[]) => {
    const counts = symbols.map(() => 1 / symbols.length);
    for (const step of steps) if (places[seen.values[step]] >= 0) counts[places[seen.values[step]]]++;
    return normalized(counts);
  };
  const overall = shares(Array.from({ length: MOST_WINDOWS }, () => random.below(seen.values.length)));
  const probabilities = groups.map((group) => {
    const own = telling ? shares(group) : overall;
    return normalized(own.map((share, at) => (0.8 * share + 0.2 * overall[at]) * random.gamma(telling ? 100 : 1)));
  });
  return { kind: "categorical", symbols, probabilities };
}

function numberStart(seen: SeenNumbers, shape: Shape, groups: number[][], telling: boolean, random: Random): Emission {
  const { values, width } = seen;
  const overall = profileOf(seen);
  const states = groups.map((group) => {
    const rows = Float64Array.from(
      { length: group.length * width },
      (_, at) => values[group[Math.floor(at / width)] * width + (at % width)],
    );
    const own = profileOf({ ...seen, values: rows });
    // A small share of the whole keeps a variance or a rate off 0, from where it could not return.
    const blend = (key: "means" | "variances", share: number) =>
      own[key].map((value, column) =>
        own.counts[column] > 0 ? value + share * (overall[key][column] - value) : overall[key][column],
      );
    const mean = blend("means", shape.kind === "poisson" ? 0.02 : 0);
    const variance = blend("variances", telling ? 1 / (1 + group.length) : 0.2 + 0.8 * random.uniform());
    const parts = Array.from({ length: shape.components }, () =>
      shape.components === 1
        ? mean
        : mean.map((value, column) => value + Math.sqrt(variance[column]) * random.normal()),
    );
    return { parts, variances: parts.map(() => variance) };
  });
  const variances = states.map((state) => state.variances);
  const diagonal = (row: number[]) => row.map((value, i) => row.map((_, j) => (i === j ? value : 0)));
  const spread = shape.isFull ? { covariances: variances.map((parts) => parts.map(diagonal)) } : { variances };
  const weights = states.map(({ parts }) => parts.map(() => 1 / parts.length));
  const mixture = { kind: "mixture", weights, means: states.map(({ parts }) => parts), ...spread } as const;
  return fromMixture(mixture, shape.kind as Exclude<Shape["kind"], "categorical">);
}

function normalized(weights: number[]): number[] {
  const sum = doubles.sum(weights);
  return weights.map((weight) => weight / sum);
}
