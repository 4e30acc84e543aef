import { type Goal, ROUNDOFF, unlessInaccurate } from "../core/accuracy.js";
import { lazy } from "../core/cache.js";
import type { Watched } from "../core/progress.js";
import { groupAt, groupCount, type Partition, partitionBy } from "../graph/graph.js";
import { doubles, vectorOf } from "../linalg/arithmetic.js";
import { withSolver } from "../linalg/solver/solve.js";
import type { Chain } from "./model.js";
import { overNetwork, overStates } from "./network.js";
import { rowDefect } from "./pace.js";
import { sharesWithinClasses } from "./stationary.js";
import { cyclesOf, structureOf, transientSystem } from "./structure.js";

/** What stands in for every later step of a distribution. Its error in the 1-norm is at most `distance + doubt`. */
export interface Settled {
  /** The part that more steps would shrink. */
  distance: number;
  /** The part that comes from solving for the limit. */
  doubt: number;
  after(steps: number): Float64Array;
  method: string;
}

/** No solve is asked for more than this. */
const FINEST = 1e-14;

/**
 * Gives the limit cycle that is next to a distribution: each cyclic class of each closed class keeps its mass, spread
 * as the stationary distribution has it, and a step hands that mass to the next. A step never moves two distributions
 * apart in the 1-norm, so the distance now holds for ever.
 */
export function settler(chain: Chain, goal: Goal, watched: Watched): (x: Float64Array) => Settled | undefined {
  const { classes, later, longest } = cyclicClasses(chain);
  const groups = groupCount(classes);
  const massesOf = (x: Float64Array) => {
    const sorted = vectorOf(doubles, classes.members.length, (at) => x[classes.members[at]]);
    return vectorOf(doubles, groups, (group) => doubles.sum(sorted, classes.starts[group], classes.starts[group + 1]));
  };
  const shapes = lazy(() => {
    const solve = (tolerance?: number) => unlessInaccurate(() => sharesWithinClasses(chain, { ...watched, tolerance }));
    const shares = solve(Math.max(FINEST, goal.aim / (8 * Math.max(1, longest)))) ?? solve();
    return shares && { ...shares, masses: massesOf(shares.x) };
  });
  return (x) => {
    const shares = shapes();
    if (!shares) return undefined;
    const masses = massesOf(x);
    const after = (steps: number) => {
      const spread = new Float64Array(x.length);
      for (let group = 0; group < groups; group++) {
        const next = later(group, steps);
        const scale = masses[group] / shares.masses[next];
        for (let at = classes.starts[next]; at < classes.starts[next + 1]; at++) {
          spread[classes.members[at]] = scale * shares.x[classes.members[at]];
        }
      }
      return spread;
    };
    // A cyclic class has 1/period of its class's mass, and its shape is used twice: to measure, and to answer.
    const doubt = 4 * longest * (shares.errorBound + 2 * rowDefect(chain)) + 12 * ROUNDOFF;
    const distance = doubles.sum(after(0).map((share, state) => Math.abs(share - x[state])));
    return { distance, doubt, after, method: "stepping until the chain settled" };
  };
}

/**
 * Where `x` is after `steps` or more, if every closed class is one state, without taking any. By Markov's inequality,
 * each stretch of `e` times the longest mean time leaves at most `1/e` of what was still on its way.
 */
export function absorbed(chain: Chain, x: Float64Array, steps: number, watched: Watched): Settled | undefined {
  const { closed } = structureOf(chain);
  if (closed.members.length > groupCount(closed)) return undefined;
  const system = transientSystem(chain);
  const onItsWay = new Float64Array(system.moves.rows);
  for (const state of system.blocks.members) onItsWay[state] = 1;
  const solved = unlessInaccurate(() =>
    withSolver(system, watched, (solver) => [solver.right(onItsWay), solver.left(overNetwork(chain, x))]),
  );
  if (!solved) return undefined;
  const [times, ends] = solved;
  const longest = times.x.reduce((a, b) => Math.max(a, b)) * (1 + times.errorBound + 2 * rowDefect(chain));
  return {
    distance: 2 * Math.exp(-Math.floor(steps / Math.ceil(Math.E * longest))),
    doubt: ends.errorBound,
    after: () => overStates(chain, ends.x).map((share, state) => (onItsWay[state] ? 0 : share)),
    method: `absorption, solved by ${ends.method}`,
  };
}

/** `longest` is the longest period among the closed classes that are more than a bare cycle. */
function cyclicClasses(chain: Chain): {
  classes: Partition;
  later(group: number, steps: number): number;
  longest: number;
} {
  const { closed, classes } = structureOf(chain);
  const { period, phase } = cyclesOf(chain);
  const groupOf = new Int32Array(chain.states.size).fill(-1);
  const [firsts, periods]: number[][] = [[], []];
  let longest = 0;
  for (let each = 0; each < groupCount(closed); each++) {
    const members = groupAt(closed, each);
    const [first, length] = [firsts.length, period[classes.componentOf[members[0]]]];
    for (const state of members) if (state < groupOf.length) groupOf[state] = first + phase[state];
    for (let at = first; at < first + length; at++) [firsts[at], periods[at]] = [first, length];
    if (members.length > length) longest = Math.max(longest, length);
  }
  const later = (group: number, steps: number) => firsts[group] + ((group - firsts[group] + steps) % periods[group]);
  return { classes: partitionBy(groupOf, firsts.length), later, longest };
}
