import { ROUNDOFF, SMALLEST_BOUNDED } from "../core/accuracy.js";
import { InputError } from "../core/errors.js";
import { maskOf, resolve, type Selection, select } from "../core/labels.js";
import { checkKeys, required } from "../core/options.js";
import { counted, grouped, quote } from "../core/words.js";
import { doubles, type Scalar, toNumber, type Vector, vectorOf } from "../linalg/arithmetic.js";
import { asChain, type Model } from "./build.js";
import { timesOf } from "./continuous/time.js";
import { type Accuracy, accuracyOf, forward, type Moved, STEP_KEYS, type StepOptions } from "./forward.js";
import { type Chain, fieldOf, stepProbability } from "./model.js";
import { outlookOf } from "./outlook.js";
import { rowDefect, stepsOf } from "./pace.js";
import { type Start, startOf } from "./start.js";

export interface PathOptions extends StepOptions {
  /** The step of each state, rising. The default is 0, 1, 2, ... For a chain of rates, its time, with no default. */
  at?: readonly number[];
  /** Where the chain is at step 0. With it, the first state is not taken as given. */
  from?: Start;
}

/** The error is the absolute one of `probability`. */
export interface PathProbability<N extends Scalar = number> extends Accuracy {
  probability: N;
  /** The natural logarithm, also where `probability` underflows. It is `null` if a gap's chance is too small to know. */
  logProbability: number | null;
  /** For a chain of rates, the times. */
  steps: number[];
  /** The chance of each state, given those before it. It ends early at a chance of 0. */
  conditional: N[];
  notes: string[];
}

/** Where the chain may be, and with what chances, given the path so far. */
interface Position<N extends Scalar> {
  states: Int32Array;
  shares: Vector<N>;
}

/** A chance that is this many times its absolute error has a logarithm worth giving. */
const LEAST_RATIO = 1e6;

/**
 * The probability that the chain goes through `states`, given the first. Each may be a named set or a list of states,
 * and `at` puts gaps between them.
 *
 * @example
 * path([[0.5, 0.5], [0.25, 0.75]], [0, 1, 1]).probability; // => 0.375
 * path([[0.5, 0.5], [0.25, 0.75]], [0, 1], { at: [0, 2] }).probability; // => 0.625
 */
export function path<N extends Scalar = number>(
  model: Model<N>,
  states: readonly Selection[],
  options: PathOptions = {},
): PathProbability<N> {
  checkKeys("path", options, ["at", "from", ...STEP_KEYS]);
  const chain = asChain(model);
  return pathBy([chain], states, options, (position, _, gap, stop) => leg(chain, position, gap, stop, options));
}

/** `legOf` covers the gap after the step `begun`, by moves of `chains`, which share their states. */
export function pathBy<N extends Scalar>(
  chains: readonly Chain<N>[],
  states: readonly Selection[],
  options: PathOptions,
  legOf: (position: Position<N>, begun: number, gap: number, stop: Int32Array) => ReturnType<typeof leg<N>>,
): PathProbability<N> {
  const [chain] = chains;
  const field = fieldOf(chain);
  const isDiscrete = chain.time === "discrete";
  const stops = stopsOf(chain, states, options.from !== undefined);
  const steps = momentsOf(chain, stops.length, options.at);
  let position: Position<N> =
    options.from === undefined
      ? { states: stops[0], shares: vectorOf(field, 1, () => field.one) }
      : { states: new Int32Array(chain.states.size).map((_, state) => state), shares: startOf(chain, options.from) };

  const [conditional, notes, methods]: [N[], string[], Set<string>] = [[], [], new Set()];
  let probability: N = field.one;
  let [error, isProved] = [0, true];
  for (const [at, stop] of stops.entries()) {
    const gap = steps[at] - (steps[at - 1] ?? (options.from === undefined ? steps[0] : 0));
    const { arrived, moved } = legOf(position, steps[at] - gap, gap, stop);
    const chance = field.sum(arrived);
    conditional.push(chance);
    if (!field.exact) error += toNumber(probability) * (moved.error + 6 * ROUNDOFF * toNumber(chance));
    probability = field.multiply(probability, chance);
    isProved &&= moved.isProved;
    if (moved.method) methods.add(moved.method);
    const floor = moved.entrywise ? SMALLEST_BOUNDED : LEAST_RATIO * moved.error;
    if (
      !field.exact &&
      moved.method &&
      toNumber(chance) < floor &&
      (!moved.entrywise ||
        (isDiscrete
          ? chains.some((each) => mayUnderflow(each, position, gap))
          : gap > 0 && mayReach(chain, position, stop)))
    ) {
      const size = floor.toPrecision(1);
      notes.push(
        `The chance at ${isDiscrete ? `step ${grouped(steps[at])}` : `time ${steps[at]}`} is 0 or below ${size}, so the logarithm is not known.`,
      );
    }
    if (field.sign(chance) === 0) break;
    position = { states: stop, shares: vectorOf(field, stop.length, (each) => field.divide(arrived[each], chance)) };
  }
  const logProbability = notes.length > 0 ? null : doubles.sum(conditional.map(logarithm));
  const method = [...methods].join("; ") || "multiplying the moves";
  const accuracy = accuracyOf({ error: field.exact ? 0 : error + stops.length * Number.MIN_VALUE, isProved, method });
  return { probability, logProbability, steps, conditional, ...accuracy, notes };
}

/** The chance of each state of `stop` after `gap` steps. The method is empty if it was only looked up. */
export function leg<N extends Scalar>(
  chain: Chain<N>,
  { states, shares }: Position<N>,
  gap: number,
  stop: Int32Array,
  options: StepOptions,
): { arrived: Vector<N>; moved: Moved } {
  const field = fieldOf(chain);
  const isDiscrete = chain.time === "discrete";
  if (gap <= Number(isDiscrete) && states.length === 1) {
    const [state] = states;
    const chance = (to: number) => (gap === 1 ? stepProbability(chain, state, to) : field.from(Number(to === state)));
    const arrived = vectorOf(field, stop.length, (at) => chance(stop[at]));
    const error =
      field.exact || !isDiscrete ? 0 : rowDefect(chain as Chain<Scalar> as Chain) * toNumber(field.sum(arrived));
    return { arrived, moved: { error, isProved: true, entrywise: true, method: "" } };
  }
  const start = field.zeros(chain.states.size);
  for (const [at, state] of states.entries()) start[state] = shares[at];
  let arrived = start;
  const moved = forward(chain, start, [gap], options, (_, x) => {
    arrived = vectorOf(field, stop.length, (at) => x[stop[at]]);
  });
  return { arrived, moved };
}

/** Whether some route of `gap` steps is too unlikely for a double. If none is, a chance of 0 is a true 0. */
function mayUnderflow({ moves, stay, restart }: Chain<Scalar>, { shares }: Position<Scalar>, gap: number): boolean {
  const least = (values?: Vector<Scalar>) =>
    (values as Float64Array | undefined)?.reduce((low, value) => (value > 0 && value < low ? value : low), 1) ?? 1;
  const move = Math.min(least(moves.values), least(stay), least(restart?.chance) * least(restart?.to));
  return least(shares) * move ** gap < SMALLEST_BOUNDED;
}

/** In continuous time, whatever can be reached at all can be reached in any time above 0. */
function mayReach({ moves }: Chain<Scalar>, { states, shares }: Position<Scalar>, stop: Int32Array): boolean {
  const ends = maskOf(moves.rows, stop);
  const { marks } = outlookOf(moves, ends, ends, () => 0);
  return states.some((state, at) => marks[state] > 0 && toNumber(shares[at]) > 0);
}

function logarithm(value: Scalar): number {
  if (typeof value === "number" || value.n === 0n) return Math.log(toNumber(value));
  const shift = Math.max(0, value.d.toString(2).length - value.n.toString(2).length - 1);
  return Math.log(toNumber({ n: value.n << BigInt(shift), d: value.d })) - shift * Math.LN2;
}

function stopsOf(chain: Chain<Scalar>, states: readonly Selection[], hasStart: boolean): Int32Array[] {
  if (!Array.isArray(states) || states.length === 0) {
    throw new InputError("bad-option", "The path has no states.", "List its states in order.");
  }
  const stops = states.map((each) => (typeof each === "object" ? select : resolve)(chain.states, each, "The path"));
  if (hasStart || stops[0].length === 1) return stops;
  const problem = `The path starts in ${quote(String(states[0]))}, which stands for ${counted(stops[0].length, "state")}.`;
  throw new InputError("bad-option", problem, "Start in one state, or give the distribution at step 0 as `from`.");
}

function momentsOf(chain: Chain<Scalar>, count: number, at?: readonly number[]): number[] {
  const unit = chain.time === "discrete" ? "step" : "time";
  if (at === undefined && unit === "step") return Array.from({ length: count }, (_, step) => step);
  const given = [required(at, "at", "the time of each state, as this chain has rates")].flat();
  const steps = unit === "step" ? given.map((step) => stepsOf(chain, step, "at")) : timesOf(chain, given, "at");
  if (steps.length !== count) {
    const problem = `\`at\` gives ${counted(steps.length, unit)}, and the path has ${counted(count, "state")}.`;
    throw new InputError("bad-shape", problem, `Give one ${unit} for each state.`);
  }
  const fall = steps.findIndex((step, index) => step < steps[index - 1]);
  if (fall < 0) return steps;
  const problem = `\`at\` goes back from step ${grouped(steps[fall - 1])} to step ${grouped(steps[fall])}.`;
  throw new InputError("bad-option", problem, "List the states in the order of their steps.");
}
