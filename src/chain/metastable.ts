import { demand, goalOf } from "../core/accuracy.js";
import { lazy } from "../core/cache.js";
import { InputError } from "../core/errors.js";
import { indicesWhere, type Labels, labelsOf } from "../core/labels.js";
import { checkKeys, wholeNumber } from "../core/options.js";
import { doubles, type Scalar } from "../linalg/arithmetic.js";
import type { Dominant } from "../linalg/eigen/dominant.js";
import type { Estimate } from "../linalg/eigen/schur.js";
import { listOf } from "../linalg/eigen/small.js";
import { type Dense, dense, forEachEntry } from "../linalg/matrix.js";
import { SOLVE_KEYS } from "../linalg/solver/system.js";
import { asChain, type Model } from "./build.js";
import { type Chain, inDoubles } from "./model.js";
import { eigenvalueOf } from "./spectral/eigenvalue.js";
import { pairOf, timeScaleOf } from "./spectral/gap.js";
import { membershipsOf } from "./spectral/memberships.js";
import { partsOf, unscaled } from "./spectral/part.js";
import { inverseOf } from "./spectral/resolvent.js";
import { sharpenInto } from "./spectral/sharpen.js";
import { slowSpaceOf } from "./spectral/slow-space.js";
import { CROWDED, patienceFor } from "./spectrum.js";
import { sharesWithinClasses } from "./stationary.js";
import {
  pathsBetween,
  requireIrreducible,
  type TransitionPathOptions,
  type TransitionPaths,
} from "./transition-paths.js";

export interface MetastableOptions extends Partial<TransitionPathOptions> {
  /** How many groups to find; by default 2. */
  sets?: number;
}

export interface MetastableSet {
  /** `set1`, `set2`, ... by falling weight. In `from` and `to`, the name stands for the set's core. */
  name: string;
  /** The states that belong to this set more than to any other, the most probable first. */
  states: string[];
  /** Their stationary probability. */
  weight: number;
  /** In the long run, the chance that a step from the set stays in it; `null` in continuous time. */
  stay: number | null;
  /** The mean length of a visit, which a single step over the border ends. */
  meanVisit: number;
}

export interface Metastable {
  states: Labels;
  sets: MetastableSet[];
  /** A row for each state, with its membership of each set, from 0 to 1. */
  memberships: Dense;
  /** From `1 / sets` to 1, where no state is shared among sets. */
  crispness: number;
  /** In the long run, the probability (or rate) of a step from one set to another. */
  coarse: Dense;
  /** The slowest eigenvalues, one for each set, and their time scales. */
  eigenvalues: [number, number][];
  timeScales: Float64Array;
  /** An estimate of the largest error in those eigenvalues. */
  errorEstimate: number;
  /** The transitions from `from` to `to`; by default, from the core of the first set to that of the second. */
  paths: TransitionPaths;
}

const MOST_SETS = 50;
/** A set's core is the states with at least this share of its highest membership. */
const CORE = 0.9;
/** The memberships are off by about the eigenvalues' error over their distance from the next, which may be this. */
const BLUR = 1e-4;

/**
 * The groups of states that the chain stays in for long, by PCCA+, and how it passes between two of them.
 *
 * @example
 * const rooms = [[0.5, 0.49, 0.01, 0], [0.5, 0.5, 0, 0], [0.02, 0, 0.48, 0.5], [0, 0, 0.5, 0.5]];
 * metastable(rooms, { sets: 2 }).sets.map((set) => set.states.toSorted()); // => [["0", "1"], ["2", "3"]]
 *
 * @throws {InputError} if the chain is reducible, or `sets` would split a repeated eigenvalue or a conjugate pair.
 * @throws {AccuracyError} if the slow eigenvalues or the committors cannot be found to within `tolerance`.
 */
export function metastable(model: Model<Scalar>, options: MetastableOptions = {}): Metastable {
  checkKeys("metastable", options, ["sets", "from", "to", "routes", ...SOLVE_KEYS]);
  const chain = inDoubles(asChain(model));
  const { time, states } = chain;
  requireIrreducible(chain, "Finding nearly closed groups");
  const count = wholeNumber(options.sets ?? 2, "sets", 2, Math.min(MOST_SETS, states.size));
  const goal = goalOf(options.tolerance);

  const part = partsOf(chain)(0);
  const budget = { onProgress: options.onProgress, work: patienceFor(chain) };
  const space = slowSpaceOf(part, count, budget);
  if (!space) demand(goal, Infinity, CROWDED);
  const { values, vectors } = space as Required<Dominant>;
  const slow = values.slice(1, count).map((value) => ({ ...value }));
  sharpenInto(
    slow,
    true,
    part,
    1e-7,
    lazy(() => inverseOf(part, unscaled(part), budget)),
  );
  const eigenvalues = [{ re: 0, im: 0, error: 0 }, ...slow].map((value) => eigenvalueOf(value, time));
  const errorEstimate = Math.max(...eigenvalues.map(({ re, im, error }) => error / Math.max(1, Math.hypot(re, im))));
  demand(goal, errorEstimate, "The slow eigenvalues are so sensitive that rounding alone moves them.");
  requireClearCut(values, count);

  const stationary = sharesWithinClasses(chain, options);
  const basis = dense(count, states.size, vectors.values.subarray(0, count * states.size));
  const { shares, crispness } = membershipsOf(basis, stationary.x, options);
  const members = membersOf(shares, stationary.x);
  const weights = members.map((set) => doubles.sum(Float64Array.from(set, (state) => stationary.x[state])));
  const order = listOf(count, (set) => set).sort(
    (a, b) => Math.fround(weights[b]) - Math.fround(weights[a]) || members[a][0] - members[b][0],
  );
  const coarse = coarseOf(
    chain,
    stationary.x,
    order.map((set) => members[set]),
  );
  const sets = order.map((set, at): MetastableSet => {
    const leaving = doubles.sum(coarse.values.subarray(at * count, (at + 1) * count).with(at, 0));
    const stay = time === "discrete" ? coarse.values[at * (count + 1)] : null;
    return {
      name: `set${at + 1}`,
      states: labelsOf(states, members[set]),
      weight: weights[set],
      stay,
      meanVisit: 1 / leaving,
    };
  });

  const cores = order.map((set, at) => [sets[at].name, coreOf(members[set], shares[set])] as const);
  const named = { ...states, sets: new Map([...cores, ...(states.sets ?? [])]) };
  const { from = options.to === undefined ? "set1" : undefined, to = options.from === undefined ? "set2" : undefined } =
    options;
  const memberships = new Float64Array(states.size * count).map(
    (_, at) => shares[order[at % count]][Math.floor(at / count)],
  );
  return {
    states,
    sets,
    memberships: dense(states.size, count, memberships),
    crispness,
    coarse,
    eigenvalues: eigenvalues.map((value) => pairOf(value, time)),
    timeScales: Float64Array.from(eigenvalues, (value) => timeScaleOf(value, time)),
    errorEstimate,
    paths: pathsBetween(chain, named, { ...options, from, to }, stationary),
  };
}

/** The subspace of the first `count` eigenvalues is defined only if they stand apart from the next. */
function requireClearCut(values: Estimate[], count: number): void {
  const [last, next] = [values[count - 1], values[count]];
  if (!next || (last.im <= 0 && BLUR * Math.hypot(last.re - next.re, last.im - next.im) > last.error)) return;
  const cause =
    last.im > last.error
      ? "are a conjugate pair: the chain circulates among the groups that they stand for"
      : "are equal, or too close to tell apart";
  throw new InputError(
    "ambiguous",
    `\`sets: ${count}\` has no one answer, as eigenvalues ${count} and ${count + 1} ${cause}.`,
    `Try \`sets: ${count + 1}\`, or see with the spectrum command where the time scales fall sharply.`,
  );
}

/** Each state goes to the set that it belongs to most. */
function membersOf(shares: Float64Array[], weights: Float64Array): Int32Array[] {
  const setOf = new Int32Array(weights.length);
  for (const [set, share] of shares.entries()) {
    for (let state = 0; state < setOf.length; state++)
      if (share[state] > shares[setOf[state]][state]) setOf[state] = set;
  }
  const members = shares.map((_, set) => indicesWhere(setOf.length, (state) => setOf[state] === set));
  if (members.every((set) => set.some((state) => weights[state] > 0))) {
    return members.map((set) => set.sort((a, b) => weights[b] - weights[a] || a - b));
  }
  const problem = `The chain does not fall into ${shares.length} groups: one of them would hold none of its probability.`;
  throw new InputError("not-applicable", problem, "Ask for fewer `sets`.");
}

function coreOf(members: Int32Array, share: Float64Array): Int32Array {
  const highest = members.reduce((most, state) => Math.max(most, share[state]), 0);
  return members.filter((state) => share[state] >= CORE * highest).sort();
}

/** The stationary flow from each set to each, over the weight of the first. */
function coarseOf(chain: Chain, weights: Float64Array, sets: Int32Array[]): Dense {
  const { stay, restart } = chain;
  const count = sets.length;
  const setOf = new Int32Array(weights.length);
  for (const [set, members] of sets.entries()) for (const state of members) setOf[state] = set;
  const total = (set: number, of: (state: number) => number) => doubles.sum(Float64Array.from(sets[set], of));
  const flows = new Float64Array(count * count);
  forEachEntry(chain.moves, (from, to, value) => {
    flows[setOf[from] * count + setOf[to]] += weights[from] * value;
  });
  const arrivals = listOf(count, (set) => (restart ? total(set, (state) => restart.to[state]) : 0));
  for (let from = 0; from < count; from++) {
    const row = flows.subarray(from * count, (from + 1) * count);
    const restarts = restart ? total(from, (state) => weights[state] * restart.chance[state]) : 0;
    const weight = total(from, (state) => weights[state]);
    if (stay) row[from] += total(from, (state) => weights[state] * stay[state]);
    row.set(row.map((flow, to) => (flow + restarts * arrivals[to]) / weight));
    row[from] = stay ? Math.min(1, row[from]) : -doubles.sum(row.with(from, 0));
  }
  return dense(count, count, flows);
}
