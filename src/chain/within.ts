import { demand, type Goal, goalOf, ROUNDOFF, SMALLEST_BOUNDED } from "../core/accuracy.js";
import { progress } from "../core/progress.js";
import type { Fraction } from "../exact/fraction.js";
import { withArena } from "../kernels/arena.js";
import { doubles, rationals, type Scalar, type Vector, vectorOf } from "../linalg/arithmetic.js";
import { forEachInRow, type Matrix, sparseFromRows } from "../linalg/matrix.js";
import type { Proof, SolveOptions } from "../linalg/solver/system.js";
import { blendInto } from "../linalg/vectors.js";
import { BLOCK, geometricSum, loadArrivals, SCALE } from "./arrivals.js";
import { BY_FRACTIONS, exactSteps } from "./exact-steps.js";
import { type Chain, fieldOf, transitionMatrix } from "./model.js";
import { type Pace, paceFor, persistence, stepsOf } from "./pace.js";
import { type Precision, powerError, raise } from "./precision.js";

/** The masks may run on past the chain's states, as those over its network do. */
export interface Stops {
  target: Uint8Array;
  avoid: Uint8Array;
}

export interface Within<N extends Scalar = number> extends Proof {
  probability: Vector<N>;
}

/**
 * From each state, the probability of reaching the target in at most `within` steps, before any state to avoid.
 * `errorBound` is on the relative error of each, values under 1e-290 aside.
 */
export function arrivalWithin<N extends Scalar>(
  chain: Chain<N>,
  stops: Stops,
  within: number,
  options: SolveOptions = {},
): Within<N> {
  const steps = stepsOf(chain, within, "within");
  const goal = goalOf(options.tolerance);
  if (fieldOf(chain).exact) {
    const matrix = stoppedMatrix(chain as Chain<Scalar> as Chain<Fraction>, stops);
    const arrived = vectorOf(rationals, matrix.rows, (state) => rationals.from(stops.target[state]));
    const [probability] = exactSteps(matrix, "right", arrived, [steps], options);
    return { probability: probability as Vector<Scalar> as Vector<N>, ...BY_FRACTIONS };
  }
  const plain = chain as Chain<Scalar> as Chain;
  const pace = paceFor(plain, steps, goal, { mustProve: true });
  let found = pace.patience > 0 || steps === 0 ? byStepping(plain, stops, steps, pace, goal, options) : undefined;
  if (pace.precision && !(found && found.errorBound <= goal.limit)) {
    found = bySquaring(plain, stops, steps, pace.precision, options);
  }
  const { probability, errorBound, method } = found as Within;
  const cause = "The chain is too large to square, and stepping it that far would take too long or round too much.";
  demand(goal, errorBound, cause, probability);
  return {
    probability: probability.map((chance) => Math.min(chance, 1)) as Vector<Scalar> as Vector<N>,
    errorBound,
    method,
  };
}

/** The transition matrix of the chain that stays wherever it stops. */
export function stoppedMatrix<N extends Scalar>(chain: Chain<N>, { target, avoid }: Stops): Matrix<N> {
  const [field, matrix] = [fieldOf(chain), transitionMatrix(chain)];
  return sparseFromRows(field, matrix.rows, matrix.rows, matrix.values.length + matrix.rows, (state, put) =>
    target[state] || avoid[state] ? put(state, field.one) : forEachInRow(matrix, state, put),
  );
}

function bySquaring(chain: Chain, stops: Stops, steps: number, precision: Precision, options: SolveOptions): Within {
  const { size } = chain.states;
  const { values } = raise(precision, stoppedMatrix(chain, stops), undefined, [steps], options);
  for (let at = 0; at < values.length; at++) if (!stops.target[at % size]) values[at] = 0;
  const probability = vectorOf(doubles, size, (state) => doubles.sum(values, state * size, (state + 1) * size));
  return { probability, errorBound: powerError(precision, size, steps) + 2 * ROUNDOFF, method: precision.method };
}

/** Steps until the end, or until the blocks decay so evenly that the rest can be summed as a geometric series. */
function byStepping(chain: Chain, stops: Stops, steps: number, pace: Pace, goal: Goal, options: SolveOptions): Within {
  const goesOn = persistence(chain, pace, goal);
  return withArena((arena) => {
    const arrivals = loadArrivals(arena, chain, stops.target, stops.avoid);
    const total = arena.doubles(chain.states.size);
    for (let step = 0; ; step++) {
      progress(options, "stepping", step, steps);
      arrivals.next();
      if ((steps - step) % BLOCK > 0) continue;
      blendInto(total, 1, arrivals.block, 1);
      const { low, high, isSharp } = arrivals.endBlock();
      const [least, most] = [low, high].map((ratio) => geometricSum(ratio, (steps - step) / BLOCK));
      const [sums, block] = [total.view(), arrivals.block.view()];
      let doubt = most < Infinity ? 0 : Infinity;
      for (let state = 0; most < Infinity && state < sums.length; state++) {
        const lower = Math.max(sums[state] + least * block[state], SMALLEST_BOUNDED * SCALE);
        doubt = Math.max(doubt, (((most - least) / 2) * block[state]) / lower);
      }
      const rounding = Math.expm1(step * arrivals.error + (step < steps ? 40 : 2) * ROUNDOFF);
      const errorBound = rounding + doubt * (1 + rounding);
      const isStuck = isSharp && (errorBound <= goal.limit || pace.patience < steps);
      const isDone = step === steps || doubt <= goal.aim / 1000 || isStuck || rounding > goal.limit;
      if (!isDone && goesOn(step, doubt)) continue;
      const probability = sums.map((sum, state) => (sum + ((least + most) / 2) * block[state]) / SCALE);
      return { probability, errorBound, method: step < steps ? "stepping, with a geometric tail" : "stepping" };
    }
  });
}
