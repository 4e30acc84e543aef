import { requireOwnClock } from "../chain/continuous/time.js";
import { inDoubles } from "../chain/model.js";
import { SAMPLE_KEYS, type SampleOptions, walksOf } from "../chain/sampling.js";
import {
  held,
  type PathStream,
  type SimulateOptions,
  type Simulation,
  type SimulationSummary,
} from "../chain/simulate.js";
import { startOf } from "../chain/start.js";
import { ArrivalTally, tally } from "../chain/tally.js";
import { labelsOf, select } from "../core/labels.js";
import { checkKeys, wholeNumber } from "../core/options.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { chunksOf } from "../random/walks.js";
import { inEveryLayer, layered } from "./flatten.js";
import { asSchedule, type Changing, type Schedule, spanOf, stepsIn } from "./model.js";

/** The stretches of one path are alike only if each holds many rounds of the schedule. */
const ROUNDS_FOR_ERRORS = 1000;

/**
 * Random paths, or with `summary` how they shared their time, as `simulate` gives them for one chain.
 *
 * @example
 * const rota = schedule([{ a: { b: 1 }, b: { b: 1 } }, { a: { a: 1 }, b: { b: 1 } }, { a: { a: 1 }, b: { a: 1 } }]);
 * simulate(rota, { from: "a" }).paths; // => [["a", "b", "b", "a"]]
 */
export function simulate(model: Changing<Scalar>, options: SimulateOptions & { summary: true }): SimulationSummary;
export function simulate(model: Changing<Scalar>, options: SimulateOptions & { summary?: false }): Simulation;
export function simulate(model: Changing<Scalar>, options: SimulateOptions): Simulation | SimulationSummary;
export function simulate(model: Changing<Scalar>, options: SimulateOptions): Simulation | SimulationSummary {
  checkKeys("simulate", options, [...SAMPLE_KEYS, "summary"]);
  const plan = asSchedule(model);
  const { states } = plan;
  const [walks, arrivals] = [walksIn(plan, options), new ArrivalTally()];
  const rest = () => ({ ...(walks.targets && { arrival: arrivals.among(walks.paths) }), seed: walks.seed });
  if (options.summary) {
    const { occupancy, standardError } = tally(walks, arrivals, states.size);
    if (walks.paths === 1 && walks.keep < ROUNDS_FOR_ERRORS * spanOf(plan)) standardError.fill(Number.NaN);
    return { states, occupancy, standardError, ...rest() };
  }
  const labels = labelsOf(states);
  const names = Array.from({ length: walks.size }, (_, state) => labels[state % states.size]);
  return { ...held(walks, { size: walks.size, names }, arrivals), ...rest() };
}

/** The paths of `simulate` in chunks, one path after another, in memory that does not grow with their number. */
export function simulateStream(model: Changing<Scalar>, options: SampleOptions): PathStream {
  checkKeys("simulateStream", options, SAMPLE_KEYS);
  const plan = asSchedule(model);
  const { states } = plan;
  const walks = walksIn(plan, options);
  function* chunks() {
    for (const chunk of chunksOf(walks)) yield { ...chunk, indices: chunk.indices.map((state) => state % states.size) };
  }
  return { states, time: "discrete", seed: walks.seed, [Symbol.iterator]: chunks };
}

/** Walks on a chain that has a layer of states for each step. */
function walksIn(plan: Schedule<Scalar>, options: SampleOptions) {
  const { states } = plan;
  const chains = plan.chains.map(inDoubles);
  requireOwnClock(chains[0], options);
  const burnIn = wholeNumber(options.burnIn ?? 0, "burnIn");
  const asked =
    options.steps === undefined && plan.after === "end" ? undefined : wholeNumber(options.steps, "steps") + burnIn;
  const last = plan.after === "end" ? stepsIn(plan, asked) : (asked as number);
  const whole = layered({ ...plan, chains }, last);
  const from = new Float64Array(whole.states.size);
  from.set(startOf(chains[0], options.from));
  const to = options.to === undefined ? undefined : inEveryLayer(whole, states.size, select(states, options.to, "to"));
  return walksOf(whole, { ...options, steps: last - burnIn, from, to });
}
