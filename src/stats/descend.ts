/** Gives the function's value at `x`, and writes its gradient there. Outside its domain, give `Infinity`. */
export type Objective = (x: Float64Array, gradient: Float64Array) => number;

export interface Descent {
  x: Float64Array;
  value: number;
  iterations: number;
  converged: boolean;
}

interface DescentOptions {
  /** It stops when ten iterations together lower the value by less than this. */
  tolerance: number;
  mostIterations: number;
  onIteration?(iteration: number): void;
}

const [MEMORY, WINDOW, MOST_TRIALS] = [20, 10, 40];
/** A step must give this share of the fall that the slope promises (Armijo). */
const SUFFICIENT = 1e-4;

/** A local minimum of a smooth function, by limited-memory BFGS (Nocedal 1980) with backtracking. */
export function descend(objective: Objective, start: Float64Array, options: DescentOptions): Descent {
  let [x, gradient] = [start, new Float64Array(start.length)];
  const values = [objective(x, gradient)];
  const pairs: Pair[] = [];
  for (let iterations = 0; ; iterations++) {
    options.onIteration?.(iterations);
    const value = values[iterations];
    const converged = values[iterations - WINDOW] - value < options.tolerance;
    if (converged || iterations === options.mostIterations) return { x, value, iterations, converged };
    const direction = directionFrom(gradient, pairs);
    const [slope, after] = [dot(direction, gradient), new Float64Array(x.length)];
    for (let trial = 0, length = 1; ; trial++, length /= 3) {
      // What is left to gain is lost in rounding.
      if (trial === MOST_TRIALS || !(-slope * length > 1e-15 * Math.abs(value)))
        return { x, value, iterations, converged: Math.abs(slope) < options.tolerance };
      const step = direction.map((each) => length * each);
      const next = x.map((each, at) => each + step[at]);
      const reached = objective(next, after);
      if (!(reached <= value + SUFFICIENT * length * slope)) continue;
      const change = after.map((each, at) => each - gradient[at]);
      const curvature = dot(step, change);
      if (curvature > 0 && pairs.push({ step, change, curvature }) > MEMORY) pairs.shift();
      [x, gradient] = [next, after];
      values.push(reached);
      break;
    }
  }
}

interface Pair {
  step: Float64Array;
  change: Float64Array;
  curvature: number;
}

/** The two-loop recursion. With nothing remembered, a step of at most length 1 down the gradient. */
function directionFrom(gradient: Float64Array, pairs: Pair[]): Float64Array {
  const direction = gradient.map((each) => -each);
  const add = (factor: number, vector: Float64Array) => {
    for (let at = 0; at < vector.length; at++) direction[at] += factor * vector[at];
    return factor;
  };
  const weights = pairs
    .toReversed()
    .map(({ step, change, curvature }) => add(-dot(step, direction) / curvature, change));
  const last = pairs.at(-1);
  const scale = last
    ? last.curvature / dot(last.change, last.change)
    : Math.min(1, 1 / Math.sqrt(dot(gradient, gradient)));
  for (let at = 0; at < direction.length; at++) direction[at] *= scale;
  for (const { step, change, curvature } of pairs)
    add(-(weights.pop() as number) - dot(change, direction) / curvature, step);
  return direction;
}

function dot(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += a[at] * b[at];
  return sum;
}
