import { groupCount } from "../../graph/graph.js";
import type { Arena } from "../../kernels/arena.js";
import type { Matrix } from "../matrix.js";
import { byAggregation, bySweeps, byThinning, type Region } from "./cycles.js";
import { elimination, type Loaded } from "./elimination.js";
import { iteration } from "./iteration.js";
import type { Method } from "./method.js";
import type { Operator } from "./operator.js";
import { lengthAt, type Plan, planElimination } from "./plan.js";
import type { SolveOptions } from "./system.js";

/** Even as one dense table, a block this small is eliminated in some 25 ms, and keeps every digit. */
export const LARGEST_PLAIN = 1000;
/** A slow iteration costs about this many multiply-adds of elimination for each move. */
const ITERATION_WORK = 8000;
/** Multiply-adds that take some 0.1 s. */
const SLIGHT_WORK = 1e9;
/** Up to this many moves, even the slower way to order the states takes only a few tenths of a second. */
export const FEW_MOVES = 200_000;
/** In extended range, this many take some 0.3 s. */
const SLIGHT_WIDE_WORK = 1e8;
/** More multiply-adds than any factors that fit the memory need. */
const ALL_WORK = 1e13;
/** A chain that takes this many moves to cross cannot settle within a few dozen sweeps. */
const LONG_WAY = 64;

export interface Choice extends SolveOptions {
  /** An elimination of more multiply-adds than this is left undone, without an error. */
  mostWork?: number;
}

/**
 * The methods for a system, from the one likely to be cheapest to the last resort. Each is built only when those
 * before it have failed.
 */
export function* methodsFor(
  arena: Arena,
  system: Loaded,
  operator: Operator,

  options: Choice,
): Generator<Method | undefined> {
  const { moves, blocks } = system;
  const least = options.method === "iterate" ? 1 : LARGEST_PLAIN;
  const isIterated = (block: number) => lengthAt(blocks, block) > least;
  let iterates = false;
  for (let block = 0; block < groupCount(blocks); block++)
    iterates ||= isIterated(block) && options.method !== "eliminate";
  const iterate = (precondition: (region: Region) => ReturnType<typeof byThinning>, patience: number) =>
    iteration(arena, system, operator, { ...options, isIterated, precondition, patience });
  const isDense = (region: Region) => region.operator.matrix.kind === "dense";
  const mayEliminate = options.method !== "iterate" || !iterates;

  let plan: Plan | undefined;
  if (iterates) {
    if (!isLong(moves)) {
      yield iterate((region) => (isDense(region) ? byThinning(arena, region, options) : bySweeps(arena, region)), 1e-3);
    }
    if (mayEliminate)
      plan = planElimination(
        system,
        moves.kind === "dense" ? ALL_WORK : ITERATION_WORK * moves.values.length + SLIGHT_WORK,
        moves.values.length <= FEW_MOVES,
      );
    if (plan && 8 * plan.length > arena.available()) plan = undefined;
    if (!plan)
      yield iterate(
        (region) => (isDense(region) ? byThinning(arena, region, options) : byAggregation(arena, region, options)),
        0.9,
      );
  }
  if (!mayEliminate) return;
  plan ??= planElimination(system, options.mostWork ?? ALL_WORK, true);
  // After an iteration, the bound that it reached says more than a refusal would.
  if ((iterates || options.mostWork) && !(plan && 8 * plan.length <= arena.available())) return;
  arena.require(plan ? 0 : 8 * Math.cbrt(3 * ALL_WORK) ** 2, "Eliminating this model");
  const plain = elimination(arena, system, plan as Plan, false, options);
  const underflowed = plain.direct?.relativeError === Infinity;
  // Factors that underflowed are still good enough for the check, which on a large system is far cheaper.
  if (!underflowed || (plan as Plan).work > SLIGHT_WIDE_WORK) yield plain;
  if (underflowed && 16 * (plan as Plan).length <= arena.available())
    yield elimination(arena, system, plan as Plan, true, options);
}

/** Whether every move is so short, in the numbering of the states, that crossing the chain takes many. */
export function isLong(moves: Matrix): boolean {
  if (moves.kind === "dense") return false;
  const { starts, indices, rows } = moves;
  for (let state = 0; state < rows; state++) {
    if (starts[state] === starts[state + 1]) continue;
    if (Math.max(state - indices[starts[state]], indices[starts[state + 1] - 1] - state) * LONG_WAY > rows)
      return false;
  }
  return true;
}
