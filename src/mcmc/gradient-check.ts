import { InputError } from "../core/errors.js";
import { quote } from "../core/words.js";
import { describeState } from "./target.js";
import type { Walk } from "./walk.js";

/** A derivative may be off by this share, beyond the uncertainty of the differences. */
const TOLERANCE = 1e-4;
/** The rounding of a log density, as a share of its size, allowing for a long sum. */
const ROUNDING = 1e-14;

/** Refuses a gradient that disagrees with central differences of the log density, where the walk stands. */
export function checkGradient(walk: Walk, indices: readonly number[]): void {
  const { state, problem } = walk;
  const gradient = Array.from(walk.gradientAt(state.slice()));
  const noise = ROUNDING * Math.max(1, Math.abs(walk.logDensity));
  const point = state.slice();
  const moved = (at: number, value: number) => {
    point.set(state);
    point[at] = value;
    return walk.evaluate(point);
  };
  for (const at of indices) {
    const [x, claimed] = [state[at], gradient[at]];
    const room = Math.min(Math.max(1, Math.abs(x)), x - problem.lower[at], problem.upper[at] - x);
    const slope = (h: number) => (moved(at, x + h) - moved(at, x - h)) / (x + h - (x - h));
    if (Math.abs(slope(1e-5 * room) - claimed) < TOLERANCE * Math.abs(claimed)) continue;

    // Long steps suffer from curvature and short ones from rounding. The best is the one nearest to its neighbour.
    let [best, doubt, last] = [Number.NaN, Infinity, Number.NaN];
    for (let h = 1e-2 * room; h > 1e-13 * room; h /= 10) {
      const next = slope(h);
      const error = Math.abs(next - last) + noise / h;
      if (error < doubt) [best, doubt] = [next, error];
      last = next;
    }
    const isOff = Math.abs(best - claimed) > 10 * doubt + TOLERANCE * Math.abs(best);
    if (Number.isFinite(claimed) && !isOff) continue;
    const [said, found] = [claimed, best].map((value) => (Number.isFinite(value) ? +value.toPrecision(6) : value));
    throw new InputError(
      "bad-number",
      `The gradient is wrong for ${quote(problem.names[at])} (index ${at}): it gives ${said}, but logDensity has the slope ${found}, at ${describeState(problem, state)}.`,
      "Mend that derivative, or leave the gradient out.",
    );
  }
}
