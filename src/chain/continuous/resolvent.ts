import { cached } from "../../core/cache.js";
import type { Watched } from "../../core/progress.js";
import { type Arena, withArena } from "../../kernels/arena.js";
import { doubles } from "../../linalg/arithmetic.js";
import { countEntries, forEachInRow, sparseFromRows } from "../../linalg/matrix.js";
import { load } from "../../linalg/solver/attempts.js";
import { elimination } from "../../linalg/solver/elimination.js";
import { loadOperator } from "../../linalg/solver/operator.js";
import { type Plan, planElimination } from "../../linalg/solver/plan.js";
import { withSolver } from "../../linalg/solver/solve.js";
import type { Side, Solver, System } from "../../linalg/solver/system.js";
import type { Chain } from "../model.js";
import { structureOf } from "../structure.js";

/** One side of a chain's `exp(Qt)`, on which vectors are moved. */
export interface Course {
  chain: Chain;
  side: Side;
  watched: Watched;
  /** On the right: each entry is held, and its error measured, as a multiple of this. */
  scale?: Float64Array;
}

/** `σ (σ - Q)⁻¹`: where the chain is after an exponential time of rate `σ`. `error` is relative, and 0 for elimination. */
export interface Resolvent {
  apply(x: Float64Array): Float64Array;
  error: number;
}

/** Solves for a vector of any signs, over the states and their copies. */
type Solve = (given: Float64Array) => { x: Float64Array; error: number };

/** Factors serve dozens of solves, so they may cost this many multiply-adds for each move, up to some ten seconds. */
const [WORK_A_MOVE, MOST_FACTOR_WORK] = [2e5, 1e11];

export function withResolvent<T>(
  { chain, side, watched, scale }: Course,
  rate: number,
  work: (resolvent: Resolvent) => T,
): T {
  const { size } = chain.states;
  const [system, plan] = [leaking(chain, rate), planOf(chain)];
  const [enters, ends] = side === "left" ? [0, size] : [size, 0];
  const lend = (solve: Solve) => {
    const resolvent: Resolvent = {
      error: 0,
      apply(x) {
        const given = new Float64Array(2 * size);
        given.set(scale ? x.map((value, at) => value * scale[at]) : x, enters);
        const solved = solve(given);
        const y = solved.x.slice(ends, ends + size);
        resolvent.error = Math.max(resolvent.error, solved.error);
        return scale ? y.map((value, at) => value / scale[at]) : y;
      },
    };
    return work(resolvent);
  };
  return withArena((arena) =>
    plan && 16 * plan.length <= arena.available()
      ? lend(byFactors(arena, system, plan, side, watched))
      : withSolver(system, watched, (solver) => lend(bySigns(solver, side))),
  );
}

/** Each state leaks at `rate` into a copy of itself, so that the resolvent is one of the solver's systems. */
function leaking(chain: Chain, rate: number): System {
  const { size } = chain.states;
  const moves = sparseFromRows(doubles, 2 * size, 2 * size, countEntries(chain.moves) + size, (state, put) => {
    if (state >= size) return;
    forEachInRow(chain.moves, state, put);
    put(size + state, rate);
  });
  return { moves, blocks: structureOf(chain).classes };
}

/** Whether the chain's resolvents come from elimination, so that each use of one is cheap. */
export function isFactored(chain: Chain): boolean {
  return planOf(chain) !== undefined;
}

/** One order of elimination serves every rate. */
const planOf = cached((chain: Chain) =>
  planElimination(leaking(chain, 1), Math.min(MOST_FACTOR_WORK, WORK_A_MOVE * chain.moves.values.length), false),
);

/** The factors are right to their last digits whatever the rates, and what underflows in them is too small to count. */
function byFactors(arena: Arena, system: System, plan: Plan, side: Side, watched: Watched): Solve {
  const { solveInto } = elimination(
    arena,
    load(arena, system, loadOperator(arena, system.moves)),
    plan,
    false,
    watched,
  );
  const vector = arena.doubles(system.moves.rows);
  return (given) => {
    vector.view().set(given);
    solveInto(vector, side);
    return { x: vector.copy(), error: 0 };
  };
}

/** The general solver takes no negative entry, and on the left a flow of 1 in all. */
function bySigns(solver: Solver, side: Side): Solve {
  return (given) => {
    const found = { x: new Float64Array(given.length), error: 0 };
    for (const sign of [1, -1]) {
      const part = given.map((value) => Math.max(0, sign * value));
      const total = doubles.sum(part);
      if (total === 0) continue;
      const { x, errorBound } = solver[side](
        part.map((value) => value / total),
        "most",
      );
      for (let at = 0; at < x.length; at++) found.x[at] += sign * total * x[at];
      found.error = Math.max(found.error, errorBound);
    }
    return found;
  };
}
