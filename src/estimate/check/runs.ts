import { indicesWhere } from "../../core/labels.js";
import { FOLDS, type Fold, foldsOf, heldIn } from "../held-out.js";
import type { Steps } from "../steps.js";

/**
 * The steps and their folds. A long log of few states repeats itself, and then the steps that are alike for `depth`
 * states back become one, which tests and likelihoods up to that order cannot tell from the log.
 */
export function distinctRuns(steps: Steps, depth: number): { steps: Steps; folds: Fold[] } {
  const { states, values, places, histories, weights, units } = steps;
  const base = states.size + 1;
  const count = base ** (depth + 1);
  if (count > places.length) return { steps, folds: foldsOf(steps) };
  const examples = new Int32Array(count).fill(-1);
  const held = new Float64Array(FOLDS * count);
  for (let step = places.length - 1; step >= 0; step--) {
    let run = 0;
    for (let at = places[step] - Math.min(depth, histories[step]); at <= places[step]; at++)
      run = run * base + values[at] + 1;
    examples[run] = step;
    if (weights[step] === 1) held[FOLDS * run + FOLDS - 1 - (units[step] % FOLDS)]++;
    else for (let fold = 0; fold < FOLDS; fold++) held[FOLDS * run + fold] += heldIn(fold, weights[step], units[step]);
  }
  const runs = indicesWhere(count, (run) => examples[run] >= 0);
  const picked = (column: Int32Array) => runs.map((run) => column[examples[run]]);
  const totals = Float64Array.from(runs, (run) =>
    held.subarray(FOLDS * run, FOLDS * (run + 1)).reduce((a, b) => a + b),
  );
  const folds = Array.from({ length: FOLDS }, (_, fold) => {
    const inFold = indicesWhere(runs.length, (at) => held[FOLDS * runs[at] + fold] > 0);
    return { steps: inFold, weights: Float64Array.from(inFold, (at) => held[FOLDS * runs[at] + fold]) };
  });
  const [from, to] = [steps.from, steps.to].map(picked);
  return {
    steps: {
      ...steps,
      places: picked(places),
      histories: picked(histories),
      units: picked(units),
      from,
      to,
      weights: totals,
    },
    folds,
  };
}
