import { demand, goalOf, ROUNDOFF } from "../core/accuracy.js";
import { numberFrom, wholeNumber } from "../core/options.js";
import { progress } from "../core/progress.js";
import { listed } from "../core/words.js";
import type { Fraction } from "../exact/fraction.js";
import { withArena } from "../kernels/arena.js";
import type { Doubles } from "../kernels/span.js";
import { rationals, type Scalar, toDoubles, toNumber, type Vector, vectorOf } from "../linalg/arithmetic.js";
import { forEachInRow } from "../linalg/matrix.js";
import { componentsOf } from "../linalg/pattern.js";
import type { Proof, SolveOptions } from "../linalg/solver/system.js";
import { BLOCK, loadArrivals, SCALE } from "./arrivals.js";
import { BY_FRACTIONS, exactSteps } from "./exact-steps.js";
import type { Accuracy } from "./forward.js";
import { type Chain, fieldOf, inDoubles, stepProbability } from "./model.js";
import { networkOf } from "./network.js";
import { MOST_WORK, SLIGHT_WORK, trialSteps } from "./pace.js";
import { isWorthSquaring, ladderFor, quantileOfTail, quantilesBySquaring } from "./quantiles.js";
import { stepWork, weigh } from "./step.js";
import { type Stops, stoppedMatrix } from "./within.js";

export { arrivalWithin, type Stops, type Within } from "./within.js";

export interface LawOptions extends SolveOptions {
  /** The last step or time to list. By default, the one by which 99.9% of the arrivals have come, but at most 1,000 steps. */
  horizon?: number;
  /** The default is 0.25, 0.5, 0.75, 0.9 and 0.99. */
  quantiles?: readonly number[];
}

/** The error is the relative one of each entry of `probability` and `cumulative`; for rates, the absolute one of `cumulative`. */
export interface PassageLaw<N extends Scalar = number> extends Accuracy {
  /** For a chain of rates: round times from 0 to the horizon, which stand in place of the steps. */
  times?: number[];
  /** The chance of first arriving at exactly step 0, 1, and so on to the horizon; for rates, since the time before. */
  probability: Vector<N>;
  cumulative: Vector<N>;
  /** For a chain of rates: the slope of `cumulative`. */
  density?: Float64Array;
  /** The chance of arriving after the horizon. */
  later: N;
  never: N;
  /** The least number of `steps`, or for rates the `time`, within which the chance of arriving is `level`; `null` if it is out of reach. */
  quantiles: { level: number; steps?: number | null; time?: number | null }[];
  notes: string[];
}

const LEVELS = [0.25, 0.5, 0.75, 0.9, 0.99];
export const USUAL_SHARE = 0.999;
const [USUAL_HORIZON, USUAL_EXACT_HORIZON, LONGEST_HORIZON] = [1000, 30, 1_000_000];
/** A quantile within this many steps, or nanoseconds of stepping, is stepped to and not estimated. */
const [LEAST_ESTIMATED, NEAR_WORK] = [2000, 5e8];
/** A level this near to a chance is taken to be that chance, so that 0.9 + 0.09 reaches 0.99. */
const TIE = 16 * ROUNDOFF;
/** The same for the chance of ever arriving, which comes from a solve. */
export const EVER_TIE = 1e-9;

export function levelsOf({ quantiles = LEVELS }: LawOptions): number[] {
  return [quantiles].flat().map((level) => numberFrom(level, "quantiles", 0, 1));
}

/**
 * The distribution of the number of steps from `start` to the target. `ever` is the chance of arriving at all.
 * `estimate` gives quantiles that are too far to step to.
 */
export function passageLaw<N extends Scalar>(
  chain: Chain<N>,
  stops: Stops,
  start: Vector<N>,
  ever: N,
  options: LawOptions = {},
  estimate?: (levels: number[]) => Map<number, number>,
): PassageLaw<N> {
  const [field, plain, shares, chance] = [fieldOf(chain), inDoubles(chain), toDoubles(start), toNumber(ever)];
  const longest = Math.min(LONGEST_HORIZON, Math.floor(MOST_WORK / stepWork(plain)));
  if (options.horizon !== undefined) wholeNumber(options.horizon, "horizon", 0, longest);
  const last = lastArrival(plain, stops, shares);
  const quantiles = levelsOf(options).map((level) => {
    const isAll = level === 1 || (chance < 1 && Math.abs(level - chance) <= EVER_TIE * chance);
    if (level === 0 || level > chance * (1 + EVER_TIE)) return { level, steps: level === 0 ? 0 : Infinity };
    return { level, steps: isAll ? last : null };
  });

  const usual = Math.min(field.exact ? USUAL_EXACT_HORIZON : USUAL_HORIZON, trialSteps(plain), Math.max(last, 0));
  const isListed = (step: number, before: number) =>
    options.horizon === undefined ? step <= usual && before <= USUAL_SHARE * chance : step <= options.horizon;
  const estimated: string[] = [];
  const leap = (open: PassageLaw["quantiles"]) => {
    const times = estimate?.(open.map(({ level }) => level));
    for (const quantile of open) {
      const time = times?.get(quantile.level) ?? 0;
      if (time < Math.max(LEAST_ESTIMATED, NEAR_WORK / stepWork(plain))) continue;
      quantile.steps = Math.ceil(time);
      estimated.push(String(quantile.level));
    }
  };
  const stepped = byStepping(plain, stops, shares, { isListed, leap }, quantiles, options);
  const horizon = stepped.probability.length - 1;
  const { probability, cumulative, errorBound, method } = (field.exact
    ? inFractions(chain as Chain<Scalar> as Chain<Fraction>, stops, start as Fraction[], horizon, options)
    : stepped) as Listed<Scalar> as Listed<N>;
  demand(goalOf(options.tolerance), errorBound, "Rounding builds up over so long a `horizon`.");

  const open = quantiles.filter(({ steps }) => steps === null);
  const levels = open.map(({ level }) => level);
  for (const [at, steps] of quantilesBySquaring(plain, stops, shares, levels, options).entries())
    open[at].steps = steps;
  const missing = open.filter(({ steps }) => steps === null).map(({ level }) => String(level));
  const later = field.subtract(ever, cumulative[horizon]);
  return {
    probability,
    cumulative,
    later: horizon >= last || field.sign(later) < 0 ? field.zero : later,
    never: field.subtract(field.one, ever),
    quantiles,
    errorBound,
    method,
    notes: [
      ...(estimated.length > 0
        ? [
            `The quantiles for ${listed(estimated)} are too far to step to. They are estimates, to a part in a million or one cycle of the chain.`,
          ]
        : []),
      ...(missing.length > 0
        ? [
            `No quantile is given for ${listed(missing)}: it is too far to step to, and the chain is too large to square.`,
          ]
        : []),
    ],
  };
}

type Listed<N extends Scalar> = Pick<PassageLaw<N>, "probability" | "cumulative"> & Proof;

/** Lists the first steps, and fills in the quantiles that it passes or that an evenly decaying tail gives. `leap` may fill in more. */
function byStepping(
  chain: Chain,
  stops: Stops,
  start: Float64Array,
  { isListed, leap }: { isListed(step: number, before: number): boolean; leap(open: PassageLaw["quantiles"]): void },
  quantiles: PassageLaw["quantiles"],
  options: SolveOptions,
): Listed<number> {
  const ladder = ladderFor(chain.states.size);
  const patience = Math.min(trialSteps(chain), ladder ? USUAL_HORIZON + ladder.work / stepWork(chain) : Infinity);
  const leapAt = isWorthSquaring(chain.states.size)
    ? -1
    : Math.max(4 * BLOCK, Math.floor(SLIGHT_WORK / stepWork(chain)));
  const only = start.every((share) => share === 0 || share === 1) ? start.indexOf(1) : -1;
  return withArena((arena) => {
    const arrivals = loadArrivals(arena, chain, stops.target, stops.avoid);
    const weights = arena.copy(start);
    const fromStart = (chances: Doubles) => (only >= 0 ? chances.view()[only] : weigh(chances, weights));
    const [probability, cumulative, recent]: number[][] = [[], [], []];
    let [total, open] = [0, quantiles.filter(({ steps }) => steps === null)];
    for (let step = 0; isListed(step, total) || (open.length > 0 && step < patience); step++) {
      progress(options, "stepping", step);
      const chance = fromStart(arrivals.next()) / SCALE;
      if (isListed(step, total)) [probability[step], cumulative[step]] = [chance, Math.min(1, total + chance)];
      total += chance;
      recent[step % BLOCK] = chance;
      const decay = (step + 1) % BLOCK === 0 && !ladder && arrivals.endBlock();
      for (const quantile of open) {
        if (quantile.steps !== null) continue;
        if (total >= quantile.level * (1 - TIE)) quantile.steps = step;
        else if (decay) quantile.steps = quantileOfTail(step, recent, decay, quantile.level - total);
      }
      open = open.filter(({ steps }) => steps === null);
      if (step === leapAt && open.length > 0) leap(open);
    }
    return {
      probability: Float64Array.from(probability),
      cumulative: Float64Array.from(cumulative),
      errorBound: Math.expm1((probability.length - 1) * arrivals.error + 8 * ROUNDOFF),
      method: "stepping",
    };
  });
}

function inFractions(
  chain: Chain<Fraction>,
  stops: Stops,
  start: Fraction[],
  horizon: number,
  options: SolveOptions,
): Listed<Fraction> {
  const times = Array.from({ length: horizon + 1 }, (_, step) => step);
  const cumulative = Array.from(exactSteps(stoppedMatrix(chain, stops), "left", start, times, options), (shares) =>
    rationals.sum(shares.filter((_, state) => stops.target[state])),
  );
  const probability = vectorOf(rationals, horizon + 1, (step) =>
    rationals.subtract(cumulative[step], cumulative[step - 1] ?? rationals.zero),
  );
  return { probability, cumulative, ...BY_FRACTIONS };
}

/** The last step at which the chain can arrive, from the graph: infinite past a cycle, and negative if it never can. */
function lastArrival(chain: Chain, { target, avoid }: Stops, start: Float64Array): number {
  const network = networkOf(chain);
  const stopped = new Uint8Array(network.rows).map((_, state) => target[state] | avoid[state]);
  const { starts, members } = componentsOf(network, stopped);
  const last = new Float64Array(network.rows).map((_, state) => (target[state] ? 0 : -Infinity));
  for (let group = 0; group + 1 < starts.length; group++) {
    const first = members[starts[group]];
    const hasCycle =
      starts[group + 1] - starts[group] > 1 || (first < start.length && stepProbability(chain, first, first) > 0);
    let most = -Infinity;
    for (let at = starts[group]; at < starts[group + 1] && !(hasCycle && most >= 0); at++) {
      forEachInRow(network, members[at], (next) => {
        most = Math.max(most, last[next] + (first < start.length ? 1 : 0));
      });
    }
    for (let at = starts[group]; at < starts[group + 1]; at++)
      last[members[at]] = hasCycle && most >= 0 ? Infinity : most;
  }
  return start.reduce((most, share, state) => (share > 0 ? Math.max(most, last[state]) : most), -Infinity);
}
