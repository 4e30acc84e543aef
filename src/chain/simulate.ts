import { InputError } from "../core/errors.js";
import { type Labels, labelOf } from "../core/labels.js";
import { checkKeys } from "../core/options.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { chunksOf, type PathChunk, type Walks } from "../random/walks.js";
import { asChain, type Model } from "./build.js";
import { inDoubles } from "./model.js";
import { SAMPLE_KEYS, type SampleOptions, walksOf } from "./sampling.js";
import { type Arrival, ArrivalTally, type Occupancy, tally } from "./tally.js";

export interface SimulateOptions extends SampleOptions {
  /** Gives each state's share of the visits in place of the paths, in constant memory. */
  summary?: boolean;
}

interface Sampled {
  /** Gives the same paths again. */
  seed: number;
  /** With `until`. */
  arrival?: Arrival;
}

export interface Simulation extends Sampled {
  paths: string[][];
}

export interface SimulationSummary extends Sampled, Occupancy {
  states: Labels;
}

export interface PathStream extends Iterable<PathChunk> {
  states: Labels;
  seed: number;
}

/** At 8 bytes each. A path counts for some more, as an array of its own. */
const [MOST_HELD, PATH_OVERHEAD] = [50_000_000, 8];

/**
 * Random paths of the chain, or with `summary` how they shared their time. A path depends only on the chain, the
 * start, the seed and its own number: not on the threads, on how many paths or steps there are, or on the output.
 *
 * @example
 * simulate({ red: { green: 1 }, green: { red: 1 } }, { from: "red", steps: 2 }).paths; // => [["red", "green", "red"]]
 *
 * @throws {InputError} if the paths would hold more than 50 million states. `simulateStream` has no such limit.
 */
export function simulate(model: Model<Scalar>, options: SimulateOptions & { summary: true }): SimulationSummary;
export function simulate(model: Model<Scalar>, options: SimulateOptions & { summary?: false }): Simulation;
export function simulate(model: Model<Scalar>, options: SimulateOptions): Simulation | SimulationSummary;
export function simulate(model: Model<Scalar>, options: SimulateOptions): Simulation | SimulationSummary {
  checkKeys("simulate", options, [...SAMPLE_KEYS, "summary"]);
  const chain = inDoubles(asChain(model));
  const { states } = chain;
  const walks = walksOf(chain, options);
  const arrivals = new ArrivalTally();
  const found = options.summary ? { states, ...tally(walks, arrivals) } : { paths: held(walks, states, arrivals) };
  return { ...found, ...(walks.targets && { arrival: arrivals.among(walks.paths) }), seed: walks.seed };
}

/**
 * The paths of `simulate` in chunks, one path after another, in memory that does not grow with them.
 *
 * @example
 * const [chunk] = simulateStream([[0, 1], [1, 0]], { from: 0, steps: 3 });
 * chunk.indices; // => [0, 1, 0, 1]
 */
export function simulateStream(model: Model<Scalar>, options: SampleOptions): PathStream {
  checkKeys("simulateStream", options, SAMPLE_KEYS);
  const chain = inDoubles(asChain(model));
  const walks = walksOf(chain, options);
  return { states: chain.states, seed: walks.seed, [Symbol.iterator]: () => chunksOf(walks) };
}

function held(walks: Walks, states: Labels, arrivals: ArrivalTally): string[][] {
  requireRoom(walks.paths * ((walks.targets ? 1 : walks.keep) + PATH_OVERHEAD));
  const labels = new Array<string>(states.size);
  const paths: string[][] = [];
  let count = walks.paths * PATH_OVERHEAD;
  for (const { path, step, indices, arrived } of chunksOf(walks)) {
    count += indices.length;
    requireRoom(count);
    if (step === 0) paths.push(new Array(walks.targets ? indices.length : walks.keep));
    const labelled = paths[path];
    for (let at = 0; at < indices.length; at++) {
      labels[indices[at]] ??= labelOf(states, indices[at]);
      labelled[step + at] = labels[indices[at]];
    }
    if (arrived) arrivals.add(step + indices.length - 1);
  }
  return paths;
}

function requireRoom(count: number): void {
  if (count <= MOST_HELD) return;
  const problem = "The paths would pass the limit of 50 million states in memory.";
  throw new InputError("too-large", problem, "Ask for a `summary`, or stream them: -o FILE, or simulateStream().");
}
