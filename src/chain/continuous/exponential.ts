import type { Goal } from "../../core/accuracy.js";
import type { Watched } from "../../core/progress.js";
import { type Arena, withArena } from "../../kernels/arena.js";
import { type Dense, forEachInRow } from "../../linalg/matrix.js";
import type { Table } from "../../linalg/product.js";
import type { Moved } from "../forward.js";
import { type Chain, MOST_DENSE_ENTRIES } from "../model.js";
import { AIM_WORK, MOST_WORK, PROOF_WORK } from "../pace.js";
import { type Precision, powerError, raiseTable, SINGLE, TWOFOLD } from "../precision.js";
import { fastestOf } from "./time.js";
import { FULL_DEPTH, mostTicks } from "./weights.js";

// exp(Qt) as a table: a short time by a series without a negative term, and then squaring. The cost grows with the
// logarithm of the rates, and every entry is right relative to its own size.

/** The time is cut into `parts`, a power of two, and the series for one part has `terms` beyond the first. */
export interface Squaring extends Moved {
  precision: Precision;
  /** Of the clock. It is a power of two, so that dividing by it is exact. */
  rate: number;
  parts: number;
  terms: number;
  /** In nanoseconds. */
  work: number;
}

/** The factorials up to this are exact doubles. */
const MOST_TERMS = 18;

/**
 * The cheapest way to square that meets the goal; nothing if the chain is too large.
 * `rows` is how many vectors are carried along, each to a time of its own.
 */
export function squaringFor(
  chain: Chain,
  time: number,
  goal: Goal,
  rows = 0,
  mayEstimate = false,
): Squaring | undefined {
  const [single, twofold] = [SINGLE, TWOFOLD].map((precision) => planIn(precision, chain, time, goal, rows));
  if (chain.states.size ** 2 > MOST_DENSE_ENTRIES || single.work > MOST_WORK) return undefined;
  if (single.isProved && single.error <= goal.aim) return single;
  if (mayEstimate) return planIn(SINGLE, chain, time, { ...goal, limit: goal.aim }, rows);
  return twofold.work <= (single.isProved ? AIM_WORK : PROOF_WORK) ? twofold : single;
}

function planIn(precision: Precision, chain: Chain, time: number, goal: Goal, rows = 0): Squaring {
  const { size } = chain.states;
  const rate = 2 ** Math.ceil(Math.log2(fastestOf(chain) * (1 + 2 ** -40) || 1));
  const ticks = Math.max(1, mostTicks(rate * time, FULL_DEPTH));
  // The chance that more than `terms` of all the ticks fall into one given part.
  const crowding = (parts: number, terms: number) => (ticks / parts) ** (terms + 1) / factorial(terms + 1);
  let [parts, terms] = [2 ** Math.ceil(Math.log2(ticks)), 1];
  while (crowding(parts, MOST_TERMS) > precision.error(size)) parts *= 2;
  while (crowding(parts, terms) > precision.error(size)) terms++;
  const products = terms + Math.log2(parts) * (1 + rows / size);
  // Several times need parts whose length is a power of two, which may be twice as many.
  const proved = powerError(precision, size, (rows > 1 ? 6 : 3) * parts);
  const isProved = proved <= goal.limit;
  // Rescaled rows keep the error of one squaring from doubling in the next, so in practice the errors only add up.
  const error = isProved ? proved : powerError(precision, size, products);
  const method = `a short series and ${precision.method}`;
  const work = products * precision.work(size);
  return { precision, rate, parts, terms, work, error, isProved, entrywise: rows <= 1, method };
}

/** `exp(Q time)`, or with `start` the one row `start · exp(Q time)`. */
export function exponential(chain: Chain, time: number, plan: Squaring, watched: Watched, start?: Float64Array): Dense {
  return inParts(chain, time / plan.parts, [plan.parts], plan, watched, start);
}

/** A row of `start · exp(Q length)^count` for each of `counts`. */
export function inParts(
  chain: Chain,
  length: number,
  counts: readonly number[],
  plan: Squaring,
  watched: Watched,
  start?: Float64Array,
): Dense {
  return withArena((arena) =>
    raiseTable(arena, plan.precision, loadPart(arena, chain, length, plan), start, counts, watched),
  );
}

/** `Σ θ^k U^k / k!` by Horner's rule, times the last factorial so that no coefficient is rounded, and then rescaled. */
function loadPart(arena: Arena, chain: Chain, length: number, { precision, rate, terms }: Squaring): Table {
  const { size } = chain.states;
  const part = precision.empty(arena, size, size);
  withArena((scratch) => {
    const [tick, other] = [loadTick(scratch, precision, chain, rate), precision.empty(scratch, size, size)];
    let [sum, next] = terms % 2 === 1 ? [part, other] : [other, part];
    sum.values.view().set(tick.values.view());
    precision.shiftInto(sum, rate * length, terms);
    for (let power = terms - 2; power >= 0; power--) {
      precision.multiplyInto(next, tick, sum);
      precision.shiftInto(next, rate * length, factorial(terms) / factorial(power));
      [sum, next] = [next, sum];
    }
  });
  precision.shiftInto(
    part,
    1 /
      part.values
        .view()
        .subarray(0, size)
        .reduce((a, b) => a + b),
    0,
  );
  precision.rescale(part);
  return part;
}

/** `U = I + Q / rate`. Its diagonal is a compensated sum, and in doubled precision keeps what that sum lost. */
function loadTick(arena: Arena, precision: Precision, { moves }: Chain, rate: number): Table {
  const table = precision.empty(arena, moves.rows, moves.rows);
  const view = table.values.view();
  for (let row = 0, first = 0; row < moves.rows; row++, first += table.stride) {
    let [rest, lost] = [1, 0];
    forEachInRow(moves, row, (column, value) => {
      const chance = value / rate;
      view[first + column] = chance;
      // Dekker's FastTwoSum, as the rest is never below what is taken from it.
      lost += rest - (rest - chance) - chance;
      rest -= chance;
    });
    view[first + row] = rest + lost;
    if (precision === TWOFOLD) view[first + table.stride / 2 + row] = lost - (view[first + row] - rest);
  }
  return table;
}

function factorial(count: number): number {
  return count < 2 ? 1 : count * factorial(count - 1);
}
