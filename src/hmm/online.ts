import { InputError } from "../core/errors.js";
import type { Labels } from "../core/labels.js";
import type { Observation } from "../core/observations.js";
import { withArena } from "../kernels/arena.js";
import { isNumeric, widthOf } from "./emission.js";
import { observedBy } from "./emitters/choose.js";
import { requirePossible, runPass } from "./infer.js";
import { asHmm, type Hmm, type HmmParts } from "./model.js";

export interface OnlineFilter {
  readonly states: Labels;
  /** Of the observations so far. */
  readonly logLikelihood: number;
  readonly steps: number;
  /** Takes the next observation, or `null`, and gives the present state's distribution. After an error, it is as before. */
  next(observation: Observation): Float64Array;
}

/**
 * A filter that takes one observation at a time, in constant memory, and gives what `filter` would.
 *
 * @example
 * const live = onlineFilter({ initial: [0.5, 0.5], transition: [[1, 0], [0, 1]], emission: { kind: "poisson", rates: [0, Math.LN2] } });
 * live.next(0); // => [2 / 3, 1 / 3]
 * live.next(1); // => [0, 1]
 */
export function onlineFilter(model: Hmm | HmmParts): OnlineFilter {
  const own = asHmm(model);
  const { states, transition, emission } = own;
  const nothing = new Array<null>(isNumeric(emission) ? widthOf(emission) : states.size).fill(null);
  let ahead = own.initial;
  const filter = {
    states,
    logLikelihood: 0,
    steps: 0,
    next: (observation: Observation) =>
      withArena((arena) => {
        try {
          const isRow = isNumeric(emission) || emission.kind === "given";
          const seen = observedBy(emission, [
            isRow && (observation == null || Number.isNaN(observation)) ? nothing : observation,
          ]);
          const posterior = arena.doubles(states.size);
          const pass = runPass(arena, { states, initial: ahead, transition, emission }, seen, "filter", {
            posterior,
            keepsExits: true,
          });
          requirePossible(pass, seen, `step ${filter.steps}`);
          ahead = pass.exits();
          filter.logLikelihood += pass.scores()[0];
          filter.steps++;
          return posterior.copy();
        } catch (error) {
          throw error instanceof InputError
            ? new InputError(error.code, error.problem, error.mend, { row: filter.steps + 1 })
            : error;
        }
      }),
  };
  return filter;
}
