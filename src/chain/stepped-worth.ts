import { ROUNDOFF } from "../core/accuracy.js";
import { progress, type Watched } from "../core/progress.js";
import { withArena } from "../kernels/arena.js";
import { largestOf, smallestOf } from "../linalg/arithmetic.js";
import { blendInto } from "../linalg/vectors.js";
import { fastestOf, uniformized } from "./continuous/time.js";
import type { Chain } from "./model.js";
import { rightRounding } from "./pace.js";
import { loadStep } from "./step.js";

/** Past this many steps a solve is the cheaper, and every so many tell whether they will suffice. */
const [MOST_STEPS, LOOK] = [240, 12];

/**
 * For a chain that mixes fast, what each start gains of `earned` over the others: `Σ Pᵗ earned`, up to a constant, with
 * its absolute error. What is left of that sum differs between starts by at most the spread of its last term times
 * twice the longest mean time to `anchor`, which is `t / p` at most if `t` steps lead there from everywhere with chance `p`.
 */
export function steppedWorth(
  given: Chain,
  earned: Float64Array,
  anchor: number,
  watched: Watched,
): { worth: Float64Array; doubt: Float64Array } | undefined {
  const rate = given.time === "discrete" ? 1 : 1.25 * fastestOf(given);
  const chain = given.time === "discrete" ? given : uniformized(given, rate);
  const rounding = rightRounding(chain) + 4 * ROUNDOFF;
  return withArena((arena) => {
    const stepInto = loadStep(arena, chain, "right");
    let [x, y, sum] = [0, 1, 2].map(() => arena.doubles(earned.length));
    /** Steps until the entries of `x` differ by no more than the share `enough` of the largest. */
    const level = (enough: (steps: number) => number) => {
      for (let steps = 1, before = Infinity; steps <= MOST_STEPS; steps++) {
        progress(watched, "stepping", steps);
        blendInto(sum, 1, x, steps > 1 ? 1 : 0);
        stepInto(y, x);
        [x, y] = [y, x];
        const [least, most] = [smallestOf(x.view()), largestOf(x.view())];
        if (most - least <= enough(steps) * most) return { steps, least, most };
        if (steps % LOOK > 0) continue;
        if (!(most - least < before / 4)) break;
        before = most - least;
      }
      return undefined;
    };
    x.view()[anchor] = 1;
    const reach = level(() => 1 / 2);
    if (!reach?.least) return undefined;
    x.view().set(earned);
    const end = level((steps) => steps * rounding);
    if (!end) return undefined;
    const relative = end.steps * rounding;
    const rest = (6 * relative * end.most * reach.steps) / reach.least;
    const worth = sum.copy().map((total) => total / rate);
    return { worth, doubt: worth.map((each) => relative * each + rest / rate) };
  });
}
