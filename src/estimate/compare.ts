import { asChain, type Model } from "../chain/build.js";
import { type Chain, inDoubles, requireDiscrete, stepProbability, transitionMatrix } from "../chain/model.js";
import { InputError } from "../core/errors.js";
import { findState, labelOf, labelsOf } from "../core/labels.js";
import { checkKeys, wholeNumber } from "../core/options.js";
import type { Watched } from "../core/progress.js";
import { listed, quote } from "../core/words.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { entryAt, forEachInRow, rowSums } from "../linalg/matrix.js";
import { generator, type Random } from "../random/generator.js";
import { binomialTest, fisherTest } from "../stats/binomial.js";
import { tablesOf } from "../stats/contingency.js";
import { fitTest, holm, independenceTest, type Test } from "../stats/independence.js";
import { levelOf } from "../stats/intervals.js";
import { effectiveCounts } from "./posterior.js";
import { moveIntervals } from "./transition-intervals.js";

export interface CompareOptions extends Watched {
  /** Of the intervals; by default 0.95. The rest is the chance of marking any move that does not differ. */
  level?: number;
  /** Of the random tables; by default 1. */
  seed?: number;
}

export interface Change {
  from: string;
  to: string;
  first: number;
  second: number;
  /** `second - first`, with its interval. The rest is `null` if neither model has counts. */
  difference: number;
  lower: number | null;
  upper: number | null;
  /** Allowing for all the moves, by Holm's method. */
  adjustedPValue: number | null;
  differs: boolean | null;
}

export interface Comparison {
  level: number;
  /** That the two are one chain. */
  test: Test | null;
  /** Every move that either makes out of a state that both know, the clearest differences first. */
  transitions: Change[];
  notes: string[];
}

/** A move in one of the models. `count` and `total` are NaN in a model without counts. */
interface Side {
  chance: number;
  interval: readonly [number, number];
  count: number;
  total: number;
}

/**
 * Which transitions differ between two models, whose states are matched by label. Two with counts are taken as
 * independent samples, and a model without counts as exact.
 *
 * @example
 * const [before, after] = [[[180, 20], [50, 55]], [[140, 60], [48, 52]]].map((rows) => chain(rows, { normalize: true }));
 * compare(before, after).transitions.filter(({ differs }) => differs).map(({ from }) => from); // => ["0", "0"]
 *
 * @throws {InputError} if they have no state in common, or differ in order or lag.
 */
export function compare(first: Model<Scalar>, second: Model<Scalar>, options: CompareOptions = {}): Comparison {
  checkKeys("compare", options, ["level", "seed", "onProgress"]);
  const level = levelOf(options.level);
  const chains = [first, second].map((model) => inDoubles(asChain(model)));
  requireAlike(chains);
  const readers = chains.map((chain) => readerOf(chain, level));
  const labels = [...new Set(chains.flatMap(({ states }) => labelsOf(states)))];
  const shared = labels.filter((from) => readers.every(({ knows }) => knows(from)));
  if (shared.length === 0) {
    const mend = "States are matched by label, so give models with the same labels.";
    throw new InputError("not-applicable", "There is no state whose moves both models know.", mend);
  }
  const rows = shared.map((from) =>
    [...new Set(readers.flatMap(({ targets }) => targets(from)))].map((to) => ({
      from,
      to,
      sides: readers.map(({ side }) => side(from, to)),
    })),
  );
  const counted = [...chains.keys()].filter((side) => chains[side].counts);
  const moves = rows.flat();
  const pValues = counted.length > 0 ? holm(moves.map(({ sides }) => moveTest(sides, counted))) : undefined;
  const transitions = moves.map(({ from, to, sides: [a, b] }, at): Change => {
    const difference = b.chance - a.chance;
    // Newcombe (1998): each end joins the two margins that push that way.
    const margin = (up: Side, down: Side) => Math.hypot(up.interval[1] - up.chance, down.chance - down.interval[0]);
    const [lower, upper] = pValues ? [difference - margin(a, b), difference + margin(b, a)] : [null, null];
    const judged = { adjustedPValue: pValues?.[at] ?? null, differs: pValues ? pValues[at] <= 1 - level : null };
    return { from, to, first: a.chance, second: b.chance, difference, lower, upper, ...judged };
  });
  // Most adjusted p-values are 1, and among those the difference in units of its interval says most.
  const clarity = ({ difference, lower, upper }: Change) => Math.abs(difference) / ((upper ?? 1) - (lower ?? 0) || 1);
  transitions.sort((a, b) => (a.adjustedPValue ?? 0) - (b.adjustedPValue ?? 0) || clarity(b) - clarity(a));
  const random = generator(wholeNumber(options.seed ?? 1, "seed"));
  const sides = rows.map((row) => row.map((move) => move.sides));
  const lone = labels.filter((label) => readers[0].knows(label) !== readers[1].knows(label)).map(quote);
  const notes = [
    lone.length > 0 && `Only one model knows the moves out of ${listed(lone)}, so those are not compared.`,
    chains.some(({ counts }) => counts?.values.some((count) => count % 1 > 0)) &&
      "The tests round each weight and take it for that many observed moves.",
  ].filter((note) => note) as string[];
  return { level, test: counted.length > 0 ? wholeTest(sides, counted, random, options) : null, transitions, notes };
}

function requireAlike(chains: Chain[]): void {
  for (const chain of chains) requireDiscrete(chain, "A comparison");
  for (const key of ["order", "lag"] as const) {
    const [a, b] = chains.map(({ estimator }) => estimator?.[key]);
    if (a === undefined || b === undefined || a === b) continue;
    throw new InputError("not-applicable", `The models are of ${key} ${a} and ${b}.`, `Fit both with one \`${key}\`.`);
  }
}

function readerOf(chain: Chain, level: number) {
  const { states } = chain;
  const matrix = transitionMatrix(chain);
  const effective = chain.counts && effectiveCounts(chain);
  const counts = effective && { ...effective, values: effective.values.map(Math.round) };
  const totals = counts && rowSums(counts);
  const intervals = counts && moveIntervals(chain, level);
  return {
    knows: (label: string) => findState(states, label) >= 0 && totals?.[findState(states, label)] !== 0,
    targets(label: string): string[] {
      const found: string[] = [];
      forEachInRow(matrix, findState(states, label), (to) => found.push(labelOf(states, to)));
      return found;
    },
    side(fromLabel: string, toLabel: string): Side {
      const [from, to] = [findState(states, fromLabel), findState(states, toLabel)];
      const chance = to < 0 ? 0 : stepProbability(chain, from, to);
      if (!counts || !totals || !intervals)
        return { chance, interval: [chance, chance], count: Number.NaN, total: Number.NaN };
      const interval = to < 0 ? intervals.ofCount(from, 0) : intervals.ofMove(from, to);
      return { chance, interval, count: to < 0 ? 0 : entryAt(counts, from, to), total: totals[from] };
    },
  };
}

function moveTest(sides: Side[], counted: number[]): number {
  const [seen, other] = [sides[counted[0]], sides[1 - counted[0]]];
  return counted.length === 2
    ? fisherTest(seen.count, seen.total, other.count, other.total)
    : binomialTest(seen.count, seen.total, other.chance);
}

function wholeTest(rows: Side[][][], counted: number[], random: Random, watched: Watched): Test {
  if (counted.length === 1) {
    const samples = rows.map((row) => ({
      counts: row.map((sides) => sides[counted[0]].count),
      chances: row.map((sides) => sides[1 - counted[0]].chance),
    }));
    return fitTest(samples, random, watched);
  }
  const cells = rows.flatMap((row, from) =>
    row.flatMap((sides, to) => sides.flatMap(({ count }, side) => (count > 0 ? [[from, side, to, count]] : []))),
  );
  const [strata, groups, outcomes] = [0, 1, 2].map((part) => Int32Array.from(cells, (cell) => cell[part]));
  const weights = Float64Array.from(cells, (cell) => cell[3]);
  return independenceTest(tablesOf({ strata, groups, outcomes, weights }), random, watched);
}
