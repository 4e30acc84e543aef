// Cross-validation: each fifth of the ids is predicted from the counts of the rest.
import { limitOf } from "../stats/contingency.js";
import { pairCodes, type Steps } from "./steps.js";

export const FOLDS = 5;

/** The moves of one fold, by their place among all, and how many times each is in it. */
export interface Fold {
  steps: Int32Array;
  weights: Float64Array;
}

/** Units are dealt round the folds, and so are the copies of one that was seen many times. */
export function heldIn(fold: number, copies: number, unit: number): number {
  return Math.floor((copies + ((unit + fold) % FOLDS)) / FOLDS);
}

export function foldsOf({ weights, units }: Steps): Fold[] {
  const [steps, held] = [new Int32Array(units.length), new Float64Array(units.length)];
  return Array.from({ length: FOLDS }, (_, fold) => {
    let count = 0;
    for (let step = 0; step < units.length; step++) {
      held[count] = heldIn(fold, weights[step], units[step]);
      if (held[count] > 0) steps[count++] = step;
    }
    return { steps: steps.slice(0, count), weights: held.slice(0, count) };
  });
}

/**
 * Visits each move of each fold that has a context, with what the other folds hold: its `count`, the `total` out of
 * its context, and how many `kinds` of move those are.
 */
export function forEachHeldOut(
  { to }: Steps,
  folds: readonly Fold[],
  contexts: Int32Array,
  visit: (fold: number, at: number, count: number, total: number, kinds: number) => void,
): void {
  const cells = pairCodes(contexts, to);
  const counts = new Float64Array(limitOf(cells));
  const totals = new Float64Array(limitOf(contexts));
  const kinds = new Int32Array(totals.length);
  const add = ({ steps, weights }: Fold, sign: number) => {
    for (let at = 0; at < steps.length; at++) {
      const cell = cells[steps[at]];
      if (cell < 0) continue;
      const context = contexts[steps[at]];
      if (counts[cell] === 0) kinds[context]++;
      counts[cell] += sign * weights[at];
      totals[context] += sign * weights[at];
      if (counts[cell] === 0) kinds[context]--;
    }
  };
  for (const fold of folds) add(fold, 1);
  for (const [index, fold] of folds.entries()) {
    const { steps } = fold;
    add(fold, -1);
    for (let at = 0; at < steps.length; at++) {
      const context = contexts[steps[at]];
      if (context >= 0) visit(index, at, counts[cells[steps[at]]], totals[context], kinds[context]);
    }
    add(fold, 1);
  }
}
