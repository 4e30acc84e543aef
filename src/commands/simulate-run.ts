import type { SampleOptions } from "../chain/sampling.js";
import type { PathStream, SimulateOptions, Simulation, SimulationSummary } from "../chain/simulate.js";
import type { Start } from "../chain/start.js";
import { InputError } from "../core/errors.js";
import type { Labels } from "../core/labels.js";
import { seedOf } from "../random/seed.js";
import { startFrom } from "./option.js";
import { setShares } from "./sections.js";

/** Under this key, the paths that are still to be written stay out of the JSON. */
export const STREAM = Symbol("stream");
export type Result = Partial<Simulation & SimulationSummary> & {
  sets?: Map<string, number>;
  notes?: string[];
  [STREAM]?: PathStream;
};

export interface RunOptions extends Omit<SimulateOptions, "from" | "to"> {
  from?: string[];
  to?: string[];
  csv?: boolean;
  output?: string;
}

/** The library's functions for this kind of model. */
interface Sampler<Model> {
  simulate(model: Model, options: SimulateOptions): Result;
  simulateStream(model: Model, options: SampleOptions): PathStream;
}

export function runSimulation<Model extends { states: Labels }>(
  model: Model,
  { summary, csv, output, ...given }: RunOptions,
  { simulate, simulateStream }: Sampler<NoInfer<Model>>,
): Result {
  if (csv && summary)
    throw new InputError("bad-option", "`csv` prints paths, and `summary` drops them.", "Give one of them.");
  const [from, seed] = [startFrom(model.states, given.from) as Start, seedOf(given.seed)];
  const options = { ...given, from, seed };
  const stream = csv || output !== undefined ? simulateStream(model, options) : undefined;
  if (csv && output === undefined) {
    const notes = given.seed === undefined ? [`The seed is ${seed}.`] : [];
    // Only `--json`, which comes before `--csv`, reads the paths.
    return {
      get paths() {
        return simulate(model, options).paths;
      },
      seed,
      notes,
      [STREAM]: stream,
    };
  }
  const result: Result = stream && !summary ? { seed } : simulate(model, { ...options, summary });
  return { ...result, sets: result.occupancy && setShares(model.states, result.occupancy), [STREAM]: stream };
}
