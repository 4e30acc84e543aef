import { arithmeticOf, type Scalar, type Vector } from "./arithmetic.js";
import { forEachInRow, type Matrix } from "./matrix.js";
import { transpose } from "./rearrange.js";

/** Sums that differ by less than this share are equal but for the rounding of their terms. */
const ROUNDING = 1e-12;

/** Two states of one group whose moves into another group, or with `into` at -1 out of their own, differ. */
export interface Split<N extends Scalar> {
  states: [number, number];
  into: number;
  weights: [N, N];
}

/**
 * The coarsest refinement of a partition in which the states of a group have equal total moves into each other group.
 * Each new group but the largest is used to split the rest, which takes `O(m log n)` (Derisavi, Hermanns and Sanders
 * 2003). `groupOf` is refined in place; the first split, which shows that the partition was not such, is returned.
 */
export function refineGroupsInto<N extends Scalar>(
  groupOf: Int32Array,
  groups: number,
  moves: Matrix<N>,
): Split<N> | undefined {
  const field = arithmeticOf(moves.values);
  const incoming = transpose(moves);
  const members = Array.from({ length: groups }, () => new Set<number>());
  for (const [state, group] of groupOf.entries()) members[group].add(state);
  const weights = field.zeros(moves.rows);
  const waiting = new Set<number>();
  let first: Split<N> | undefined;

  const split = (group: number, touched: number[], splitter: number) => {
    const parts = equalRuns(touched, weights);
    const untouched = members[group].size - touched.length;
    if (parts.length + Math.sign(untouched) < 2) return;
    if (!first) {
      const other =
        untouched > 0 ? ([...members[group]].find((state) => field.sign(weights[state]) === 0) as number) : parts[1][0];
      first = {
        states: [parts[0][0], other],
        into: splitter === group ? -1 : splitter,
        weights: [weights[parts[0][0]], weights[other]],
      };
    }
    const numbers = [group];
    for (const part of untouched > 0 ? parts : parts.slice(1)) {
      for (const state of part) {
        members[group].delete(state);
        groupOf[state] = members.length;
      }
      numbers.push(members.push(new Set(part)) - 1);
    }
    const largest = waiting.has(group) ? group : numbers.reduce((a, b) => (members[b].size > members[a].size ? b : a));
    for (const number of numbers) if (number !== largest) waiting.add(number);
  };

  // Skipping the largest part is sound in exact sums, but a tiny move into it can hide in the rounding of the rest.
  // So every group is used again until a whole round splits nothing.
  for (let before = 0; before < members.length; ) {
    before = members.length;
    for (const group of members.keys()) waiting.add(group);
    for (const splitter of waiting) {
      waiting.delete(splitter);
      const touched = new Map<number, number[]>();
      const add = (state: number, weight: N) => {
        if (field.sign(weights[state]) === 0)
          touched.get(groupOf[state])?.push(state) ?? touched.set(groupOf[state], [state]);
        weights[state] = field.add(weights[state], weight);
      };
      for (const state of members[splitter]) {
        forEachInRow(incoming, state, (from, weight) => groupOf[from] !== splitter && add(from, weight));
        forEachInRow(moves, state, (to, weight) => groupOf[to] !== splitter && add(state, weight));
      }
      for (const [group, states] of touched) split(group, states, splitter);
      for (const states of touched.values()) for (const state of states) weights[state] = field.zero;
    }
  }
  return first;
}

function equalRuns<N extends Scalar>(states: number[], weights: Vector<N>): number[][] {
  const { sign, subtract, toNumber, exact } = arithmeticOf(weights);
  const runs: number[][] = [];
  for (const state of states.sort((a, b) => sign(subtract(weights[a], weights[b])))) {
    const run = runs.at(-1);
    const excess = run && subtract(weights[state], weights[run[0]]);
    const isEqual =
      excess !== undefined && (exact ? sign(excess) === 0 : toNumber(excess) <= ROUNDING * toNumber(weights[state]));
    if (isEqual) run?.push(state);
    else runs.push([state]);
  }
  return runs;
}
