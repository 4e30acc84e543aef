import { chainOfMatrix } from "../chain/model.js";
import { structureOf } from "../chain/structure.js";
import { demand, goalOf } from "../core/accuracy.js";
import { InputError } from "../core/errors.js";
import { indicesWhere, type Labels, labelOf } from "../core/labels.js";
import { quote } from "../core/words.js";
import { entryAt, forEachEntry, type Matrix, rescaled, type Sparse } from "../linalg/matrix.js";
import { collect, compact } from "../linalg/rearrange.js";
import { withSolver } from "../linalg/solver/solve.js";

const MOST_STEPS = 200;

/**
 * Weights whose rows, each divided by its sum, are the likeliest chain in detailed balance. At the maximum, entry `ij`
 * is `(c_ij + c_ji) / (1 + exp(u_j - u_i))` and each row keeps its sum (Prinz et al. 2011). That makes `u` the minimum
 * of a convex function whose Hessian is a Laplacian, so Newton's method needs a few solves where the usual fixed-point
 * iteration crawls. A step whose longest difference along a move is `d` is cut to `log(1 + d)`, which always descends
 * (Bach 2010).
 */
export function balanced(counts: Sparse, states: Labels): Sparse {
  const { size } = states;
  const inside = unpinned(counts, states);
  const pairs = collect<number>(counts.values, size, size, (put) =>
    forEachEntry(counts, (from, to, count) => {
      put(from, to, count);
      put(to, from, count);
    }),
  );
  const u = new Float64Array(size);
  const share = (from: number, to: number) => 1 / (1 + Math.exp(u[to] - u[from]));
  const goal = goalOf(undefined);
  let longest = inside.length > 0 ? Infinity : 0;
  for (let round = 0; round < MOST_STEPS && longest > goal.aim; round++) {
    const shortfall = new Float64Array(size);
    forEachEntry(pairs, (from, to) => {
      shortfall[from] += entryAt(counts, from, to) * share(to, from) - entryAt(counts, to, from) * share(from, to);
    });
    const curvature = (from: number, to: number, both: number) => both * share(from, to) * share(to, from);
    const step = solved(chainOfMatrix(rescaled(pairs, curvature), states, "continuous").moves, inside, shortfall);
    const before = longest;
    longest = 0;
    forEachEntry(pairs, (from, to) => {
      longest = Math.max(longest, step[from] - step[to]);
    });
    const damping = longest > 0 ? Math.log1p(longest) / longest : 0;
    for (let state = 0; state < size; state++) u[state] += damping * step[state];
    // Only rounding stops the steps from shrinking this late.
    if (longest <= goal.limit && longest > before / 2) break;
  }
  demand(goal, longest, "The reversible estimate did not settle.");
  return rescaled(pairs, (from, to, both) => both * share(from, to)) as Sparse;
}

/** All states but one of each class, which fixes the constant in `u`. Each move must have a way back. */
function unpinned(counts: Sparse, states: Labels): Int32Array {
  const { starts, members, componentOf } = structureOf(chainOfMatrix(counts, states, "continuous")).classes;
  forEachEntry(counts, (from, to) => {
    if (componentOf[from] === componentOf[to]) return;
    const [here, there] = [from, to].map((state) => quote(labelOf(states, state)));
    const problem = `A move from ${here} to ${there} was seen and no way back, so no reversible chain fits best.`;
    const mend = "Leave out `reversible`, or leave out the states that are only entered or only left, with `missing`.";
    throw new InputError("not-applicable", problem, mend);
  });
  return indicesWhere(states.size, (state) => members[starts[componentOf[state]]] !== state);
}

/** The solver takes no negative entries, so the two signs go through it apart. */
function solved(moves: Matrix, inside: Int32Array, given: Float64Array): Float64Array {
  const blocks = { starts: Int32Array.of(0, inside.length), members: inside };
  return withSolver({ moves: compact(moves), blocks }, {}, (solver) => {
    const [gains, losses] = [1, -1].map((sign) => {
      const part = new Float64Array(given.length);
      for (const state of inside) part[state] = Math.max(0, sign * given[state]);
      return part.some(Boolean) ? solver.right(part).x : part;
    });
    return gains.map((gain, state) => gain - losses[state]);
  });
}
