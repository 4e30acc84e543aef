import { labelOf, labelsOf } from "../../core/labels.js";
import type { Watched } from "../../core/progress.js";
import type { Random } from "../../random/generator.js";
import type { Test } from "../../stats/independence.js";
import { type Fold, forEachHeldOut } from "../held-out.js";
import { earlierStates, pairCodes, type Steps } from "../steps.js";
import { type Difference, groupDifference } from "./difference.js";
import { distinctRuns } from "./runs.js";

/** How well one order does. For each figure, less is better. */
export interface OrderScore {
  order: number;
  /** Above those of the best order. */
  aic: number;
  bic: number;
  /** The mean surprise of a held-out move, in bits. */
  heldOut: number;
}

/**
 * Tests each order up to `highest` against the one below, on the moves that have that long a past (Anderson and
 * Goodman 1957). AIC and BIC add up those statistics, as in Tong (1975) and Katz (1981). It stops where no sequence
 * is long enough.
 */
export function compareOrders(all: Steps, highest: number, random: Random, watched: Watched) {
  const { steps, folds } = distinctRuns(all, highest);
  const { states, values, places, to: outcomes, weights, total } = steps;
  const heldOut = heldOutSurprise(steps, folds);
  let contexts: Int32Array = new Int32Array(places.length);
  const scores: OrderScore[] = [{ order: 0, aic: 0, bic: 0, heldOut: heldOut(contexts) }];
  const tests: (Difference & Test)[] = [];
  for (let order = 1; order <= highest; order++) {
    const groups = earlierStates(steps, order);
    if (!groups.some((state) => state >= 0)) break;
    const strata = contexts;
    const named = (stratum: number, group: number, next: number) => {
      const place = places[strata.indexOf(stratum)];
      const after = labelsOf(states, [group, ...values.subarray(place - order + 1, place)]);
      return { after, next: labelOf(states, next) };
    };
    const test = groupDifference({ strata, groups, outcomes, weights }, named, random, watched);
    contexts = pairCodes(strata, groups);
    const { aic, bic } = scores[order - 1];
    tests.push(test);
    scores.push({
      order,
      aic: aic - test.statistic + 2 * test.degrees,
      bic: bic - test.statistic + Math.log(total) * test.degrees,
      heldOut: heldOut(contexts),
    });
  }
  const [aic, bic] = (["aic", "bic"] as const).map((key) => Math.min(...scores.map((score) => score[key])));
  return { tests, scores: scores.map((score) => ({ ...score, aic: score.aic - aic, bic: score.bic - bic })) };
}

/**
 * To be called with the contexts of each order in turn. Each order's counts are smoothed toward the chances of the
 * order below (Witten and Bell 1991), so that a move never seen has a finite surprise.
 */
function heldOutSurprise(steps: Steps, folds: Fold[]): (contexts: Int32Array) => number {
  const chances = folds.map(({ weights }) => new Float64Array(weights.length).fill(1 / steps.states.size));
  return (contexts) => {
    forEachHeldOut(steps, folds, contexts, (fold, at, count, total, kinds) => {
      if (total > 0) chances[fold][at] = (count + kinds * chances[fold][at]) / (total + kinds);
    });
    let sum = 0;
    for (const [fold, { weights }] of folds.entries()) {
      for (let at = 0; at < weights.length; at++) sum -= weights[at] * Math.log2(chances[fold][at]);
    }
    return sum / steps.total;
  };
}
