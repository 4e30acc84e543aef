import { InputError } from "../core/errors.js";
import { labelsOf } from "../core/labels.js";
import { listed, quote } from "../core/words.js";
import type { Cohort } from "./cohort.js";

/** For each outcome of the first cohort, discounted. */
export interface Comparison {
  /** Of the other cohort. */
  total: Float64Array;
  /** The first cohort's, less the other's. */
  difference: Float64Array;
  /** The first outcome's difference over this one's: the incremental cost-effectiveness ratio. NaN where there is none. */
  ratio: Float64Array;
}

/** A difference this small beside the totals is their rounding. */
const NOISE = 1e-10;

/**
 * Sets one strategy against another, such as a treatment against usual care.
 *
 * @example
 * const follow = (risk, cost) => cohort({ a: { a: 1 - risk, b: risk }, b: { b: 1 } }, { from: "a", steps: 2, outcomes: { cost: { states: { a: cost } }, years: { states: { a: 1 } } } });
 * compareCohorts(follow(0.25, 100), follow(0.5, 50)).ratio[1]; // => 400
 */
export function compareCohorts(first: Cohort, other: Cohort): Comparison {
  const [names, others] = [labelsOf(first.outcomes), labelsOf(other.outcomes)];
  const places = names.map((name) => others.indexOf(name));
  if (names.length === 0 || places.includes(-1)) {
    const problem = `One strategy has the outcomes ${listed(names.map(quote))}, and the other ${listed(others.map(quote))}.`;
    throw new InputError("bad-label", problem, "Give both the same ones.");
  }
  const total = Float64Array.from(places, (place) => other.total[place]);
  const difference = total.map((value, at) =>
    Math.abs(first.total[at] - value) > NOISE * Math.abs(value) ? first.total[at] - value : 0,
  );
  return {
    total,
    difference,
    ratio: difference.map((each, at) => (at > 0 && each !== 0 ? difference[0] / each : Number.NaN)),
  };
}
