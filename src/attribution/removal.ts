// With the fundamental matrix N, the mean reward ahead of each state is h = N b. The part of it that comes after a touch
// of one channel equals h on that channel's entry states E, and has no source elsewhere. So it is N α, where α lies on E
// and solves the small system N_EE α = h_E. Likewise the flow f that first enters E solves f N_EE = N_start,E.
import { demand, goalOf, ROUNDOFF } from "../core/accuracy.js";
import { maskOf } from "../core/labels.js";
import { progress } from "../core/progress.js";
import { groupAt, groupCount } from "../graph/graph.js";
import { factorInto, solveFactoredInto } from "../linalg/lu.js";
import { dense, type Matrix } from "../linalg/matrix.js";
import { componentsOf } from "../linalg/pattern.js";
import { withSolver } from "../linalg/solver/solve.js";
import { jointProof, type Proof, type Solution, type SolveOptions, type Solver } from "../linalg/solver/system.js";
import { type Contexts, endingIn, movesOf, START } from "./contexts.js";
import type { Journeys } from "./journeys.js";

/** The chain in which reaching one channel ends the journey. */
export interface Removed {
  channel: number;
  /** From each state, the chance of converting. */
  converts: Float64Array;
  /** For each state from which one can convert, the mean visits over the count of moves out of it. */
  times: Float64Array;
}

export interface Removal extends Proof {
  /** For conversions, and then for their value if there is one: the share of it that each channel's removal loses. */
  effects: Float64Array[];
}

/** One factorisation costs a substitution for each state. Past these, a solve for each channel is cheaper. */
const [FEW_STATES, STATES_A_CHANNEL] = [1000, 10];

/** What the removal of a channel loses from each state on, for each reward. */
interface Loss {
  parts: Solution[];
  times(): Float64Array;
}

/** `inspect` sees each channel that lies on a way to conversion. */
export function removalEffects(
  contexts: Contexts,
  journeys: Journeys,
  options: SolveOptions,
  inspect?: (removed: Removed) => void,
): Removal {
  const { size, entries } = contexts;
  const channels = groupCount(entries);
  const moves = movesOf(contexts, journeys);
  const rewards = [journeys.conversions, ...(journeys.worth ? [journeys.worth] : [])];
  const method = options.method ?? (size <= FEW_STATES ? "eliminate" : "auto");
  const isShared = method !== "iterate" && size <= Math.max(FEW_STATES, STATES_A_CHANNEL * channels);
  return withSolver(without(moves, []), { ...options, method }, (solver) => {
    const ahead = rewards.map((amounts) => solver.right(endingIn(contexts, amounts)));
    const passing = solver.left(unit(size, START)).x;
    const effects = rewards.map(() => new Float64Array(channels));
    const proofs: Proof[] = [];
    for (let channel = 0; channel < channels; channel++) {
      progress(options, "removing channels", channel, channels);
      const doors = groupAt(entries, channel).filter((state) => ahead[0].x[state] > 0);
      if (doors.length === 0) continue;
      const take = ({ parts, times }: Loss) => {
        for (const [reward, { x, errorBound, method }] of parts.entries()) {
          const whole = ahead[reward];
          effects[reward][channel] = x[START] > 0 ? Math.min(1, x[START] / whole.x[START]) : 0;
          // The error of `ahead` enters twice: on the entry states, and in the ratio.
          proofs.push({ errorBound: (errorBound + 2 * whole.errorBound + ROUNDOFF) * (1 + 2 ** -16), method });
        }
        inspect?.({ channel, converts: ahead[0].x.map((chance, state) => chance - parts[0].x[state]), times: times() });
      };
      if (isShared) take(fromFactors(solver, doors, ahead, passing));
      else withSolver(without(moves, doors), options, (own) => take(fromOwnSystem(own, doors, ahead)));
    }
    const proof = jointProof(proofs, true);
    demand(goalOf(options.tolerance), proof.errorBound, "Journeys circle too long among the channels.");
    return { effects, ...proof };
  });
}

function fromFactors(solver: Solver, doors: Int32Array, ahead: Solution[], passing: Float64Array): Loss {
  const [size, count] = [passing.length, doors.length];
  const block = dense(count, count, new Float64Array(count * count));
  for (const [column, door] of doors.entries()) {
    const { x } = solver.right(unit(size, door), "least");
    for (let row = 0; row < count; row++) block.values[row * count + column] = x[doors[row]];
  }
  factorInto(block);
  const source = (wanted: Float64Array, side: "right" | "left") => {
    const small = Float64Array.from(doors, (door) => wanted[door]);
    solveFactoredInto(small, block, side);
    const given = new Float64Array(size);
    for (const [at, door] of doors.entries()) if (wanted[door] > 0) given[door] = Math.max(0, small[at]);
    return given;
  };
  const parts = ahead.map(({ x: whole }) => {
    const { x, errorBound, ...rest } = solver.right(source(whole, "right"));
    // Whatever α is, N α is off nowhere by a larger share than on E: the maximum principle.
    const miss = doors.reduce((most, door) => Math.max(most, x[door] && Math.abs(x[door] / whole[door] - 1)), 0);
    const isMissed = doors.some((door) => x[door] === 0 && whole[door] > 0);
    return { ...rest, x, errorBound: isMissed ? Infinity : miss + 2 * errorBound + ROUNDOFF };
  });
  return { parts, times: () => solver.left(source(passing, "left")).x.map((after, state) => passing[state] - after) };
}

function fromOwnSystem(solver: Solver, doors: Int32Array, ahead: Solution[]): Loss {
  const size = ahead[0].x.length;
  const isDoor = maskOf(size, doors);
  return {
    parts: ahead.map(({ x }) => solver.right(x.map((value, state) => isDoor[state] * value))),
    times: () => solver.left(unit(size, START), "least").x.map((time, state) => (isDoor[state] ? 0 : time)),
  };
}

/** The system in which the end and the `stops` are outside. */
function without(moves: Matrix, stops: ArrayLike<number>) {
  const outside = maskOf(moves.rows, stops).fill(1, -1);
  return { moves, blocks: componentsOf(moves, outside) };
}

function unit(size: number, state: number): Float64Array {
  return new Float64Array(size).fill(1, state, state + 1);
}
