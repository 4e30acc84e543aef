import { numberBetween } from "../../core/options.js";
import { badModel, shown } from "../target.js";
import { type Sampler, type Stepper, USUAL_WARMUP, type Walk } from "../walk.js";

/** Takes each step in turn. */
export function cycle<State = Float64Array>(...samplers: Sampler<State>[]): Sampler<State> {
  return combined(samplers, (steppers) => {
    for (const stepper of steppers) stepper.step();
  });
}

/** Takes one of the steps, chosen in proportion to its weight, as in `mixture([9, slice()], [1, metropolis(jump)])`. */
export function mixture<State = Float64Array>(...parts: [weight: number, sampler: Sampler<State>][]): Sampler<State> {
  const weights = parts.map((part) => numberBetween(part[0], "weight", 0, Infinity));
  return combined(
    parts.map(([, sampler]) => sampler),
    (steppers, walk) => steppers[walk.random.pick(weights)].step(),
  );
}

export function movesOf(sampler: Sampler<unknown>, names: readonly string[]): { all: number[]; continuous: number[] } {
  if (typeof sampler?.init !== "function")
    throw badModel(`${shown(sampler).split("\n")[0]} is not a sampler.`, "Give what a call such as slice() returns.");
  return sampler.moves?.(names) ?? { all: [...names.keys()], continuous: [] };
}

function combined<State>(samplers: Sampler<State>[], step: (steppers: Stepper[], walk: Walk<State>) => void) {
  if (samplers.length === 0) throw badModel("There are no steps to combine.", "Give at least one.");
  return {
    warmup: Math.max(...samplers.map((sampler) => sampler?.warmup ?? USUAL_WARMUP)),
    moves(names) {
      const parts = samplers.map((sampler) => movesOf(sampler, names));
      return { all: parts.flatMap(({ all }) => all), continuous: parts.flatMap(({ continuous }) => continuous) };
    },
    init(walk) {
      const steppers = samplers.map((sampler) => sampler.init(walk));
      return { step: () => step(steppers, walk), tuning: () => steppers.flatMap((each) => each.tuning?.() ?? []) };
    },
  } satisfies Sampler<State>;
}
