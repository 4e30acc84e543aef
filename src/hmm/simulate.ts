import { simulateStream } from "../chain/simulate.js";
import { InputError } from "../core/errors.js";
import type { Labels } from "../core/labels.js";
import { checkKeys, wholeNumber } from "../core/options.js";
import { grouped } from "../core/words.js";
import { cholesky } from "../linalg/cholesky.js";
import type { Dense } from "../linalg/matrix.js";
import { generator, type Random } from "../random/generator.js";
import { seedOf } from "../random/seed.js";
import { asMixture, type Emission, squareOf } from "./emission.js";
import { asHmm, type Hmm, type HmmParts, hiddenChain } from "./model.js";

export interface SimulateOptions {
  /** How many observations each path has. */
  steps: number;
  /** The default is 1. */
  paths?: number;
  /** Without it, one is drawn and reported. */
  seed?: number;
}

type Drawn = number | string | ArrayLike<number>;

/** It can be given as the observations of any other function. */
export interface Simulation {
  states: Labels;
  /** The hidden states, as positions in `states`, one sequence after another. */
  path: Int32Array;
  ends: Int32Array;
  sequences: Drawn[][];
  seed: number;
}

const MOST_STEPS = 20_000_000;

/**
 * Random hidden paths, and what they show.
 *
 * @example
 * const emission = { kind: "categorical", symbols: ["tick", "tock"], probabilities: [[1, 0], [0, 1]] };
 * simulate({ initial: [1, 0], transition: [[0, 1], [1, 0]], emission }, { steps: 3 }).sequences; // => [["tick", "tock", "tick"]]
 */
export function simulate(model: Hmm | HmmParts, options: SimulateOptions): Simulation {
  checkKeys("simulate", options, ["steps", "paths", "seed"]);
  const own = asHmm(model);
  const [steps, paths] = [wholeNumber(options.steps, "steps", 1), wholeNumber(options.paths ?? 1, "paths", 1)];
  if (steps * paths > MOST_STEPS) {
    const problem = `That is ${grouped(steps * paths)} observations, and the limit is ${grouped(MOST_STEPS)}.`;
    throw new InputError("too-large", problem, "Draw fewer at a time, with another `seed` each time.");
  }
  const [seed, draw] = [seedOf(options.seed), drawer(own.emission)];
  const path = new Int32Array(steps * paths);
  for (const chunk of simulateStream(hiddenChain(own), { from: own.initial, steps: steps - 1, paths, seed })) {
    path.set(chunk.indices, chunk.path * steps + chunk.step);
  }
  const random = generator(seed);
  const sequences = Array.from({ length: paths }, (_, at) =>
    Array.from({ length: steps }, (_, step) => draw(path[at * steps + step], random)),
  );
  return { states: own.states, path, ends: Int32Array.from(sequences, (_, at) => (at + 1) * steps), sequences, seed };
}

function drawer(emission: Emission): (state: number, random: Random) => Drawn {
  const bare = (row: number[]) => (row.length === 1 ? row[0] : row);
  switch (emission.kind) {
    case "categorical":
      return (state, random) => emission.symbols[random.pick(emission.probabilities[state])];
    case "words": {
      const weights = emission.counts.map((words) => words.map(([, count]) => count));
      return (state, random) => emission.counts[state][random.pick(weights[state])][0];
    }
    case "poisson":
      return (state, random) => bare(emission.rates[state].map((rate) => random.poisson(rate)));
    case "gaussian":
    case "mixture": {
      const { weights, means, variances, covariances } = asMixture(emission);
      const roots = covariances?.map((parts) => parts.map((rows) => (cholesky(squareOf(rows)) as Dense).values));
      return (state, random) => {
        const part = emission.kind === "mixture" ? random.pick(weights[state]) : 0;
        const noise = means[state][part].map(() => random.normal());
        const deviation = (i: number) =>
          roots
            ? noise.reduce((sum, each, j) => sum + each * roots[state][part][i * noise.length + j], 0)
            : noise[i] * Math.sqrt((variances as number[][][])[state][part][i]);
        return bare(means[state][part].map((mean, i) => mean + deviation(i)));
      };
    }
    default:
      if (emission.kind === "custom" && emission.sample) return emission.sample.bind(emission);
      throw new InputError("not-applicable", "This emission cannot be drawn from.", "Give a custom one with sample().");
  }
}
