import { type Scalar, toDoubles, type Vector, vectorOf } from "../linalg/arithmetic.js";
import { forEachInRow } from "../linalg/matrix.js";
import type { Solver } from "../linalg/solver/system.js";
import { fieldOf } from "./model.js";
import { networkOf } from "./network.js";
import { isSure, onTheWay, type Passage } from "./passage.js";

/** Below this share of the squared mean, `E[T²] - E[T]²` has lost too many digits. */
const LEAST_SHARE = 1 / 100;

/** The variance of the time to the target, in the form that `finiteMeans` gives. */
export function finiteVariances<N extends Scalar>(passage: Passage<N>, solver: Solver<N>, means: Vector<N>): Vector<N> {
  const { chain } = passage;
  const field = fieldOf(chain);
  const { add, subtract, multiply } = field;
  const step = chain.time === "discrete" ? field.one : field.zero;
  const seconds = solver.right(
    onTheWay(passage, (state) => subtract(add(means[state], means[state]), step)),
    "least",
  ).x;
  const variances = vectorOf(field, means.length, (state) =>
    subtract(seconds[state], multiply(means[state], means[state])),
  );
  if (variances instanceof Float64Array) {
    mendInto(
      variances,
      passage as Passage<Scalar> as Passage<number>,
      solver as Solver<Scalar> as Solver,
      toDoubles(means),
    );
  }
  return variances;
}

function mendInto(variances: Float64Array, passage: Passage<number>, solver: Solver, means: Float64Array): void {
  let direct: Float64Array | undefined;
  for (let state = 0; state < means.length; state++) {
    if (variances[state] < LEAST_SHARE * means[state] ** 2) {
      direct ??= solver.right(spreadOfSteps(passage, means), "least").x;
      variances[state] = direct[state];
    }
    // A variance past the range of doubles is not infinite, and is left undefined.
    if (variances[state] === Infinity) variances[state] = Number.NaN;
  }
}

/** The variance that one step adds: `Σ p (t_next - t + 1)²`, or for rates `Σ q (t_next - t)²`. It has no cancelling sum. */
function spreadOfSteps({ chain, marks, target }: Passage<number>, means: Float64Array): Float64Array {
  const network = networkOf(chain);
  return means.map((mean, state) => {
    if (!isSure(marks[state]) || target[state]) return 0;
    const takesAStep = chain.stay !== undefined && state < chain.states.size;
    let spread = takesAStep ? chain.stay[state] : 0;
    forEachInRow(network, state, (next, weight) => {
      spread += weight * (means[next] - mean + Number(takesAStep)) ** 2;
    });
    return spread;
  });
}
