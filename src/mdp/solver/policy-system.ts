import { widened } from "../../chain/entry-list.js";
import { tidy } from "../../chain/tidy.js";
import { ROUNDOFF } from "../../core/accuracy.js";
import type { Sparse } from "../../linalg/matrix.js";
import { componentsOf } from "../../linalg/pattern.js";
import { compact } from "../../linalg/rearrange.js";
import type { Effort, Proof, Side, Solver, System } from "../../linalg/solver/system.js";
import { type Process, sizeOf } from "../model.js";

/**
 * The discounted moves of a policy that gives each choice a `share`, as a system for the shared solver. Discounting is
 * a leak to one more state, which comes last. With no discount, the policy must be sure to end.
 */
export function policySystem(process: Process, shares: ArrayLike<number>, discount: number): System {
  const { choiceStarts, outcomes } = process;
  const size = sizeOf(process);
  let capacity = size;
  for (let choice = 0; choice < shares.length; choice++)
    if (shares[choice] > 0) capacity += outcomes.starts[choice + 1] - outcomes.starts[choice];
  const [starts, indices, values] = [new Int32Array(size + 2), new Int32Array(capacity), new Float64Array(capacity)];
  const outside = new Uint8Array(size + 1).fill(1);
  let filled = 0;
  for (let state = 0; state < size; state++) {
    for (let choice = choiceStarts[state]; choice < choiceStarts[state + 1]; choice++) {
      if (!(shares[choice] > 0)) continue;
      outside[state] = 0;
      for (let at = outcomes.starts[choice]; at < outcomes.starts[choice + 1]; at++) {
        if (outcomes.indices[at] === state) continue;
        indices[filled] = outcomes.indices[at];
        values[filled++] = discount * shares[choice] * outcomes.values[at];
      }
    }
    indices[filled] = size;
    values[filled++] = outside[state] ? 0 : 1 - discount;
    starts[state + 1] = starts[state + 2] = filled;
  }
  const entries: Sparse = { kind: "sparse", rows: size + 1, columns: size + 1, starts, indices, values };
  const moves = compact(tidy(entries));
  return { moves, blocks: componentsOf(moves, outside) };
}

/**
 * Solves for a vector of any sign, by solving for its gains and its losses. On the right the bound is absolute, and
 * `gross` is the largest value that the magnitudes would give.
 */
export function solveSigned(solver: Solver, side: Side, given: Float64Array, effort: Effort = "least") {
  const x = new Float64Array(given.length);
  const found: Proof & { gross: number } = { errorBound: 0, method: "", gross: 0 };
  for (const sign of [1, -1]) {
    const part = widened(given, given.length + 1);
    let isEmpty = true;
    for (let state = 0; state < given.length; state++) {
      part[state] = Math.max(0, sign * given[state]);
      isEmpty &&= part[state] === 0;
    }
    if (isEmpty) continue;
    const solution = solver[side](part, effort);
    let largest = 0;
    for (let state = 0; state < x.length; state++) {
      x[state] += sign * solution.x[state];
      largest = Math.max(largest, solution.x[state]);
    }
    found.gross += largest;
    found.errorBound += (solution.errorBound + 2 * ROUNDOFF) * largest;
    found.method = solution.method;
  }
  return { x, ...found };
}
