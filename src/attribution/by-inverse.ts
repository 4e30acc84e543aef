// With the fundamental matrix N, the mean reward ahead of each state is h = N b. The part of it that comes after a touch
// of one channel equals h on that channel's entry states E, and has no source elsewhere. So it is N α, where α lies on E
// and solves the small system N_EE α = h_E. Likewise the flow f that first enters E solves f N_EE = N_start,E.
import { ROUNDOFF } from "../core/accuracy.js";
import { indicesWhere } from "../core/labels.js";
import { factorInto, solveFactoredInto } from "../linalg/lu.js";
import type { Dense } from "../linalg/matrix.js";
import { submatrix } from "../linalg/rearrange.js";
import { invert } from "../linalg/solver/tables.js";
import { START } from "./contexts.js";
import { doorsOf, type Method, type Problem, type Solved } from "./problem.js";

/** All channels from one factorisation. */
export function byInverse(problem: Problem): Method | undefined {
  const { moves, rewards, options } = problem;
  const size = moves.rows - 1;
  const inside = indicesWhere(size, () => true);
  const found = invert(moves, inside, options);
  if (!found) return undefined;
  const { inverse, errorBound, method } = found;
  const { values } = inverse;

  /** `N` times a vector that has these amounts on these states. */
  function spread(states: Int32Array, amounts: Float64Array): Solved {
    const x = new Float64Array(size + 1);
    for (let row = 0; row < size; row++) {
      let sum = 0;
      for (let at = 0; at < states.length; at++) sum += values[row * size + states[at]] * amounts[at];
      x[row] = sum;
    }
    return { x, errorBound: errorBound + (states.length + 1) * ROUNDOFF, method };
  }

  const ahead = rewards.map((reward) => spread(inside, reward));
  const passing = values.subarray(START * size, (START + 1) * size);
  function lossOf(channel: number) {
    const doors = doorsOf(problem, ahead, channel);
    if (doors.length === 0) return undefined;
    const block = submatrix(inverse, doors) as Dense;
    factorInto(block);
    const source = (wanted: Float64Array, side: "right" | "left") => {
      const small = Float64Array.from(doors, (door) => wanted[door]);
      solveFactoredInto(small, block, side);
      return small.map((amount, at) => (wanted[doors[at]] > 0 ? Math.max(0, amount) : 0));
    };
    const parts = ahead.map(({ x: whole }) => {
      const part = spread(doors, source(whole, "right"));
      // Whatever α is, N α is off nowhere by a larger share than on E: the maximum principle.
      const missAt = (door: number) => (part.x[door] === whole[door] ? 0 : Math.abs(part.x[door] / whole[door] - 1));
      const miss = doors.reduce((most, door) => Math.max(most, missAt(door)), 0);
      return { ...part, errorBound: miss + 2 * part.errorBound + ROUNDOFF };
    });
    const times = () => {
      const before = new Float64Array(size + 1);
      before.set(passing);
      for (const [at, flow] of source(passing, "left").entries()) {
        for (let state = 0; state < size; state++) before[state] -= flow * values[doors[at] * size + state];
      }
      return before;
    };
    return { parts, times };
  }
  return { ahead, lossOf };
}
