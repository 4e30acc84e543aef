import { withArena } from "../../kernels/arena.js";
import { type Budget, spend } from "../../linalg/eigen/budget.js";
import { estimatesOf } from "../../linalg/eigen/condition.js";
import { denseWork } from "../../linalg/eigen/dense.js";
import type { Dominant } from "../../linalg/eigen/dominant.js";
import { schur, schurVectors, sortSchur } from "../../linalg/eigen/schur.js";
import { generatorOf, type Part, unscaled } from "./part.js";
import { inverseOf, usualShift } from "./resolvent.js";
import { LARGEST_WHOLE_CLASS, search, type Ways } from "./search.js";
import { rightmostBySteps } from "./stepping.js";

/**
 * The `count` slowest eigenvalues of a closed part's `P - I`, perhaps with some more, and Schur vectors for them.
 * The part is not symmetrised, which would cost the vectors their digits at rare states.
 */
export function slowSpaceOf(part: Part, count: number, budget: Budget): Dominant | undefined {
  const scaling = unscaled(part);
  const wholeWork = part.size <= LARGEST_WHOLE_CLASS ? 2 * denseWork(part.size, false) : Infinity;
  const wanted = { count, tolerance: 1e-13, withVectors: true };
  const ways: Ways<Dominant> = {
    bySteps: (share) => rightmostBySteps(part, scaling, wanted, share),
    invert: () => inverseOf(part, scaling, budget),
    byInverse: (inverse) => inverse.slowest(usualShift(part), wanted),
  };
  const found = search(part, count, ways, budget, wholeWork / 2);
  if (found || !spend(budget, wholeWork)) return found;
  return withArena((arena) => {
    const form = schur(arena, generatorOf(part, scaling), true, budget);
    sortSchur(form, count + 1, ({ re }) => re);
    return { values: estimatesOf(form, 0, budget), vectors: schurVectors(form, count) };
  });
}
