import { InputError } from "../core/errors.js";
import { wholeNumber } from "../core/options.js";
import { grouped } from "../core/words.js";
import { generator, type Random } from "../random/generator.js";
import { FEWEST_DRAWS } from "./diagnostics/diagnose.js";
import type { Plan } from "./plan.js";
import { DERIVED } from "./starts.js";
import { checkedNames, isList } from "./target.js";
import type { Tuning, Walk } from "./walk.js";

export interface LengthOptions {
  /** By default 4. */
  chains?: number;
  /** How many draws to keep from each chain; by default 1,000. */
  draws?: number;
  /** Keeps one step in so many; by default 1. */
  thin?: number;
}

export type Lengths = Required<LengthOptions>;

/** What one chain leaves behind. */
export interface Recording<State = unknown> {
  names: readonly string[];
  /** The draws of one name after those of another. */
  values: Float64Array;
  states?: State[];
  logDensity?: Float64Array;
  divergent: Float64Array;
  energy: Float64Array;
  tuning: Tuning[];
  evaluations: number;
  firstFault?: string;
}

/** Two gigabytes of draws. */
const MOST_VALUES = 250_000_000;
const MOST_CHAINS = 10_000;

export function lengthsOf({ chains = 4, draws = 1000, thin = 1 }: LengthOptions): Lengths {
  return {
    chains: wholeNumber(chains, "chains", 1, MOST_CHAINS),
    draws: wholeNumber(draws, "draws", FEWEST_DRAWS),
    thin: wholeNumber(thin, "thin", 1),
  };
}

/** Runs one chain from its start to its last draw. `onStep` is called after each step. */
export function record<State>(
  { problem, seed, warmup, begin }: Plan<State>,
  chain: number,
  { chains, draws, thin, keepsStates }: Lengths & { keepsStates?: boolean },
  onStep: () => void,
): Recording<State> {
  const { walk, stepper } = begin(chain);
  const random = generator(seed, chain, DERIVED);
  const shape = extrasOf(walk, random).map(({ name, values, isList }) => ({
    name,
    names: isList ? Array.from(values, (_, at) => `${name}[${at + 1}]`) : [name],
  }));
  const names = checkedNames([...problem.names, ...shape.flatMap((each) => each.names)]);
  if (chains * draws * (names.length + 3) > MOST_VALUES) {
    const cause = `The draws would hold ${grouped(chains * draws * (names.length + 3))} numbers, and the limit is ${grouped(MOST_VALUES)}.`;
    throw new InputError("too-large", cause, "Ask for fewer `draws`, and run as long with `thin`.");
  }
  const advance = (steps: number) => {
    for (let done = 0; done < steps; done++, walk.iteration++) {
      stepper.step();
      onStep();
    }
  };
  const values = new Float64Array(names.length * draws);
  const [divergent, energy] = [new Float64Array(draws), new Float64Array(draws)];
  const logDensity = problem.target.logDensity && new Float64Array(draws);
  const states = keepsStates && problem.names.length === 0 ? ([] as State[]) : undefined;
  const own = problem.names.length;

  const keep = (draw: number) => {
    for (let at = 0; at < own; at++) values[at * draws + draw] = (walk.state as Float64Array)[at];
    divergent[draw] = Number(walk.hasDiverged);
    energy[draw] = walk.energy;
    if (logDensity) logDensity[draw] = walk.logDensity;
    states?.push(walk.state);
    if (own < names.length) keepExtras(walk, random, shape, values.subarray(own * draws + draw), draws);
  };

  advance(warmup);
  for (let draw = 0; draw < draws; draw++) {
    advance(thin - 1);
    // Only a kept step counts, so that thinning leaves the share of divergences as it is.
    walk.hasDiverged = false;
    advance(1);
    keep(draw);
  }
  const { evaluations, firstFault } = walk;
  return {
    names,
    values,
    states,
    logDensity,
    divergent,
    energy,
    tuning: stepper.tuning?.() ?? [],
    evaluations,
    firstFault,
  };
}

/** Writes the extras `stride` apart. They must have the `shape` that they had at first. */
function keepExtras<State>(walk: Walk<State>, random: Random, shape: Shape, row: Float64Array, stride: number): void {
  const extras = extrasOf(walk, random);
  let isAlike = extras.length === shape.length;
  for (let at = 0, place = 0; isAlike && at < extras.length; at++) {
    const { name, values } = extras[at];
    isAlike = name === shape[at].name && values.length === shape[at].names.length;
    for (let k = 0; isAlike && k < values.length; k++, place += stride) row[place] = Number(values[k]);
  }
  if (!isAlike)
    throw walk.returned(
      "derived",
      Object.fromEntries(extras.map(({ name, values }) => [name, values])),
      walk.state,
      "Return the same names every time.",
    );
}

type Extra = { name: string; values: ArrayLike<number | boolean>; isList: boolean };
type Shape = { name: string; names: string[] }[];

/** What is recorded beside the parameters. A state that is no vector must be judged by some number, if only its density. */
function extrasOf<State>(walk: Walk<State>, random: Random): Extra[] {
  const { target, names } = walk.problem;
  if (!target.derived) {
    if (names.length > 0) return [];
    const [name, value] = typeof walk.state === "number" ? ["state", walk.state] : ["logDensity", walk.logDensity];
    return [{ name, values: [value], isList: false }];
  }
  const derived = walk.call("derived", () => target.derived?.(walk.copyOfState(), random));
  const extras: Extra[] = [];
  let isSound = typeof derived === "object" && derived !== null && !isList(derived);
  for (const name in derived) {
    const value = derived[name];
    const values = isList(value) ? value : [value];
    for (let at = 0; at < values.length; at++)
      isSound &&= typeof values[at] === "boolean" || Number.isFinite(values[at]);
    extras.push({ name, values, isList: values === value });
  }
  if (isSound && extras.length + names.length > 0) return extras;
  throw walk.returned("derived", derived, walk.state, "Return an object of finite numbers, or of arrays of them.");
}
