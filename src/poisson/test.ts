import { InputError } from "../core/errors.js";
import { checkKeys, wholeNumber } from "../core/options.js";
import { counted } from "../core/words.js";
import { doubles } from "../linalg/arithmetic.js";
import { generator, type Random } from "../random/generator.js";
import { holm } from "../stats/independence.js";
import { levelOf } from "../stats/intervals.js";
import { quantile } from "../stats/summary.js";
import { countDispersion, dispersion, durbin, type Finding, serialCorrelation, uniformity } from "./statistics.js";
import {
  type CountData,
  checkCounts,
  periodsOf,
  type Watching,
  WINDOW_KEYS,
  type WindowOptions,
  windowOf,
} from "./window.js";

export interface TestOptions extends WindowOptions {
  /** A true Poisson process passes at least this often (default: 0.95). */
  level?: number;
  /** For spreading rounded times. The default is fixed, so that a verdict repeats. */
  seed?: number;
}

export interface Check extends Finding {
  /**
   * `trend`: arrivals fall evenly over the window. `gaps`: they are exponential. `independence`: one gap says nothing of
   * the next. `dispersion`: counts have a variance equal to their mean.
   */
  name: "trend" | "gaps" | "independence" | "dispersion";
  /** By Holm's method, allowing for the other checks. */
  adjustedPValue: number;
}

export interface PoissonTest {
  /** No check failed. That is no proof: few arrivals can hide much. */
  looksPoisson: boolean;
  /** Of all the checks together. */
  pValue: number;
  level: number;
  events: number;
  checks: Check[];
  /** For times: the step that they are rounded to, or 0. */
  resolution?: number;
  /** Quantiles of the gaps, in units of the mean gap, against those that a Poisson process has. */
  gaps?: { expected: number[]; observed: number[] };
  notes: string[];
}

const FEWEST = 10;
const PLOTTED = 50;

/**
 * Whether arrivals look like a Poisson process of constant rate, or with `every` of a rate that is constant within each
 * period. Rounded times are first spread at random over their step, which makes a rounded Poisson process an exact one
 * (Kim and Whitt 2014). Counts are checked for their dispersion alone.
 *
 * @example
 * test(Array.from({ length: 60 }, (_, bus) => 10 * bus)).looksPoisson; // => false
 * test(simulate({ rate: 5, time: 100, seed: 1 }).paths[0].times.map(Math.floor)).looksPoisson; // => true
 *
 * @throws {InputError} if there are fewer than 10 events.
 */
export function test(data: ArrayLike<number> | CountData, options: TestOptions = {}): PoissonTest {
  const isCounts = typeof data === "object" && data !== null && "counts" in data;
  checkKeys("test", options, [...(isCounts ? [] : WINDOW_KEYS), "level", "seed"]);
  // The key keeps the spreading apart from arrivals that were simulated with the same seed.
  const [level, random] = [levelOf(options.level), generator(wholeNumber(options.seed ?? 0, "seed"), 0, 2)];
  const { findings, ...rest } = isCounts ? ofCounts(data, random) : ofTimes(windowOf(data, options), options, random);
  const found = Object.entries(findings).filter(([, finding]) => finding) as [Check["name"], Finding][];
  const adjusted = holm(found.map(([, { pValue }]) => pValue));
  const checks = found.map(([name, finding], at) => ({ name, ...finding, adjustedPValue: adjusted[at] }));
  const pValue = Math.min(...adjusted);
  return { looksPoisson: pValue > 1 - level, pValue, level, checks, ...rest };
}

function ofCounts(data: CountData, random: Random) {
  const { counts, exposures } = checkCounts(data);
  const events = doubles.sum(counts);
  requireEnough(events);
  if (counts.length < 2) throw new InputError("bad-shape", "One count has no scatter to test.", "Give several.");
  return { findings: { dispersion: countDispersion(counts, exposures, random) }, events, notes: [] };
}

function ofTimes(watch: Watching, options: WindowOptions, random: Random) {
  const { times, resolution, notes } = watch;
  requireEnough(times.length);
  const [places, gaps] = [new Float64Array(times.length), new Float64Array(times.length)];
  const groups: Float64Array[] = [];
  for (const { start, end, first, last } of periodsOf(watch, options)) {
    const spread = (time: number) => Math.max(0, time - start) + random.uniform() * Math.min(resolution, end - time);
    const group = times
      .subarray(first, last)
      .map((time) => Math.min(1 - 2 ** -53, spread(time) / (end - start)))
      .sort();
    // Given their number, the arrivals are uniform, and these are then independent exponentials (Brown and others 2005).
    for (let at = 0; at < group.length; at++)
      gaps[first + at] = (group.length - at) * (Math.log1p(-(group[at - 1] ?? 0)) - Math.log1p(-group[at]));
    places.set(group, first);
    if (group.length > 1) groups.push(group);
  }
  const sorted = gaps.toSorted();
  const findings = {
    trend: uniformity(places.sort()),
    gaps: uniformity(durbin(sorted)),
    independence: serialCorrelation(gaps.map((gap) => Math.exp(-gap))),
    dispersion: dispersion(groups),
  };
  const count = Math.min(PLOTTED, times.length);
  const levels = Array.from({ length: count }, (_, at) => (at + 0.5) / count);
  const plot = { expected: levels.map((p) => -Math.log1p(-p)), observed: levels.map((p) => quantile(sorted, p)) };
  return { findings, events: times.length, resolution, gaps: plot, notes };
}

function requireEnough(events: number): void {
  if (events >= FEWEST) return;
  throw new InputError(
    "bad-shape",
    `The window holds ${counted(events, "event")}, too few to test.`,
    `Give ${FEWEST} or more.`,
  );
}
