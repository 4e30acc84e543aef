import { type Labels, labelOf } from "../../core/labels.js";
import { checkKeys, numberBetween, wholeNumber } from "../../core/options.js";
import type { Watched } from "../../core/progress.js";
import { generator } from "../../random/generator.js";
import { holm } from "../../stats/independence.js";
import { HIGHEST_ORDER } from "../counts.js";
import { asLog, OBSERVATION_KEYS, type ObservationOptions, type Observations } from "../observations.js";
import { stepsOf } from "../steps.js";
import { chapmanKolmogorov } from "./chapman-kolmogorov.js";
import { type Difference, groupDifference } from "./difference.js";
import { type Grouping, groupingsOf } from "./groupings.js";
import { compareOrders, type OrderScore } from "./orders.js";
import { type Verdict, verdictOf } from "./verdict.js";

export interface CheckOptions extends ObservationOptions, Watched {
  /** The highest order to try; by default 3. */
  maxOrder?: number;
  /** Into how many periods to part the log; by default 4. */
  parts?: number;
  /** The chance of any false alarm; by default 0.05. */
  significance?: number;
  /** Of the random tables; by default 1. */
  seed?: number;
}

/** One way in which a first-order chain might be wrong. */
export interface Assumption extends Difference {
  kind: "order" | "chapman-kolmogorov" | Grouping["kind"];
  /** The order that is tested against the one below, or how many steps the Chapman-Kolmogorov test spans. */
  steps?: number;
  pValue: number;
  /** Allowing for all the tests, by Holm's method. */
  adjustedPValue: number;
  rejected: boolean;
  /** How large the departure is: the share of a move's surprise that it explains, beyond chance. */
  effect: number;
}

export interface Check extends Verdict {
  states: Labels;
  sequences: number;
  transitions: number;
  significance: number;
  /** The order that each method picks. */
  order: Record<"likelihoodRatio" | "aic" | "bic" | "heldOut", number>;
  /** Each order, from 1 on with its test against the one below. */
  orders: (OrderScore & Partial<Pick<Difference, "statistic" | "degrees" | "pValue">>)[];
  tests: Assumption[];
  notes: string[];
}

const STRIDES = [1, 2, 4];

/**
 * Whether one first-order chain describes the data: whether the next state depends on more than the present one, two
 * steps are two single steps, and the chances are the same in all periods and, with `by`, segments.
 *
 * @example
 * const { verdict, order } = check([..."aabb".repeat(50)]);
 * [verdict, order.bic]; // => ["not-markov", 2]
 */
export function check(data: Observations, options: CheckOptions = {}): Check {
  checkKeys("check", options, [...OBSERVATION_KEYS, "maxOrder", "parts", "significance", "seed", "onProgress"]);
  const highest = wholeNumber(options.maxOrder ?? 3, "maxOrder", 2, HIGHEST_ORDER);
  const periods = wholeNumber(options.parts ?? 4, "parts", 2, 1000);
  const significance = numberBetween(options.significance ?? 0.05, "significance", 0, 1);
  const random = generator(wholeNumber(options.seed ?? 1, "seed"));
  const log = asLog(data, options);
  const steps = stepsOf(log);
  const { states, from: strata, to: outcomes, weights, total } = steps;
  const notes = [...(data === log ? [] : (log.notes ?? [])), ...steps.notes];

  const { tests: byOrder, scores } = compareOrders(steps, highest, random, options);
  if (byOrder.slice(0, 2).some(({ degrees }) => degrees > total))
    notes.push("There are more parameters than moves, so AIC and BIC are no guide. The held-out likelihood is.");
  const byStride = STRIDES.map((stride) => chapmanKolmogorov(steps, stride, random, options));
  if (byStride.includes(null)) notes.push("There are too many states for the Chapman-Kolmogorov test.");
  const found = [
    ...byOrder.map((test, at) => ({ kind: "order", steps: at + 1, ...test })).slice(1),
    ...byStride.map((test, at) => test && { kind: "chapman-kolmogorov", steps: 2 * STRIDES[at], ...test }),
    ...groupingsOf(log, steps, periods).map(({ kind, groups, nameOf }) => {
      const named = (from: number, group: number, next: number) => ({
        after: [labelOf(states, from)],
        among: nameOf(group),
        next: labelOf(states, next),
      });
      return { kind, ...groupDifference({ strata, groups, outcomes, weights }, named, random, options) };
    }),
  ].filter((test) => test && test.pValue !== null) as Omit<Assumption, "adjustedPValue" | "rejected" | "effect">[];

  const surprise = 2 * total * Math.LN2 * scores[1].heldOut;
  const tests = holm(found.map(({ pValue }) => pValue)).map((adjustedPValue, at) => {
    const effect = Math.min(1, Math.max(0, found[at].statistic - found[at].expected) / surprise);
    return { ...found[at], adjustedPValue, rejected: adjustedPValue <= significance, effect };
  });
  const best = (key: keyof OrderScore) => scores.reduce((a, b) => (b[key] < a[key] ? b : a)).order;
  const needed = tests.findLast(({ kind, rejected }) => kind === "order" && rejected)?.steps;
  const likelihoodRatio = needed ?? Number((byOrder[0].pValue ?? 1) <= significance);
  const order = { likelihoodRatio, aic: best("aic"), bic: best("bic"), heldOut: best("heldOut") };
  const orders = scores.map((score, at) => {
    const { statistic, degrees, pValue } = byOrder[at - 1] ?? {};
    return at === 0 ? score : { ...score, statistic, degrees, pValue };
  });
  const result = { states, sequences: log.ends.length, transitions: total, significance, order, orders, tests, notes };
  return { ...verdictOf(result), ...result };
}
