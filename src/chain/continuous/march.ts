import { type Goal, ROUNDOFF, unlessInaccurate } from "../../core/accuracy.js";
import { lazy } from "../../core/cache.js";
import type { Watched } from "../../core/progress.js";
import { withArena } from "../../kernels/arena.js";
import type { Moved, Visit } from "../forward.js";
import { limit } from "../limit.js";
import type { Chain } from "../model.js";
import { SLIGHT_WORK } from "../pace.js";
import { loadSeries, type Series, termWork } from "./series.js";
import { fastestOf } from "./time.js";
import { poissonTerms, TRIAL_TERMS } from "./ways.js";
import { FULL_DEPTH } from "./weights.js";

/** What to move where: `start` to each of the rising `times`. */
export interface Journey {
  chain: Chain;
  start: Float64Array;
  times: readonly number[];
  goal: Goal;
  watched: Watched;
  visit: Visit<number>;
}

/** In ticks. A start in one state is rough, and Chebyshev's terms grow less once a short stretch has smoothed it. */
const [SHORTEST, FIRST_STRETCH] = [4, 32];
const GROWTH = 8;
/** The long run is solved for only after a stretch that moved the distribution by less than this. */
const CALM = 1e-3;

/**
 * Moves on stretch by stretch, with products of the matrix and a vector alone, until the last time or until the chain
 * has settled. It gives up, with an infinite error, once it expects to need more than `patience` nanoseconds.
 */
export function march(journey: Journey, patience: number): Moved {
  const { chain, start, times, goal, watched, visit } = journey;
  const [rate, each] = [fastestOf(chain), termWork(chain)];
  const all = rate * times[times.length - 1];
  const entrywise = poissonTerms(chain, times) * each <= SLIGHT_WORK;
  const trial = Math.min(TRIAL_TERMS, patience / each);
  const longRun = lazy(() => unlessInaccurate(() => limit(chain, { from: start, ...watched })));
  return withArena((arena) => {
    const series = loadSeries(arena, chain, rate || 1, watched);
    series.x.view().set(start);
    const stretches = stretcher(series, goal, all, entrywise);
    let [error, done] = [4 * ROUNDOFF, 0];
    const ended = (more: number, method = stretches.method()): Moved => ({
      error: error + more,
      isProved: true,
      entrywise: entrywise && more === 0,
      method,
    });
    for (const [index, time] of times.entries()) {
      for (let left = rate * (time - (times[index - 1] ?? 0)); left > 0; ) {
        const mayLook = !entrywise && all > GROWTH ** 3 * Math.max(done, FIRST_STRETCH);
        const before = mayLook ? series.x.copy() : undefined;
        const { ticks, added, pace } = stretches.next(left, goal.aim - error, done);
        // The ticks are the rounded product of a rounded difference.
        error += (added + 4 * ROUNDOFF * ticks) * (1 + 2 * error + 2 ** -20);
        [left, done] = [left - ticks, done + ticks];
        const end = before && distance(before, series.x.view()) < CALM ? longRun() : undefined;
        // Time never moves two distributions apart, so the distance from the long run now holds for ever.
        const apart = end ? distance(end.distribution, series.x.view()) + 2 * end.errorBound : Infinity;
        const isFar = (series.steps + pace * (all - done)) * each > patience || all * series.rounding > goal.limit;
        const isHopeless = isFar && series.steps > trial;
        const isOver = isHopeless || !(error <= goal.limit);
        if (end && error + apart <= goal.limit && (isOver || apart <= Math.max(goal.aim / 10, 3 * error))) {
          for (let later = index; later < times.length; later++) visit(later, end.distribution);
          return ended(apart, `${stretches.method()} until the chain settled`);
        }
        if (isOver) return ended(Infinity);
      }
      visit(index, series.x.view());
    }
    return ended(0);
  });
}

/**
 * Picks the length of each stretch and the series for it. Chebyshev's terms grow where the chain drifts or circles;
 * the stretches then shrink, until uniformization is the cheaper.
 */
function stretcher(series: Series, goal: Goal, all: number, entrywise: boolean) {
  const used = new Set<string>();
  let [reach, ceiling, plainUntil] = [FIRST_STRETCH, Infinity, entrywise ? Infinity : 0];
  return {
    method: () => [...used].sort().join(" and ") || "definition",
    /** Covers some of the `left` ticks with some of the `spare` error. `pace` is the likely products for each later tick. */
    next(left: number, spare: number, done: number): { ticks: number; added: number; pace: number } {
      const first = series.steps;
      const cutFor = (ticks: number) => (goal.aim / 1000) * Math.max(ticks / all, 1e-6);
      while (done >= plainUntil && left >= SHORTEST) {
        const ticks = left <= 2 * reach && left < ceiling ? left : Math.min(left, reach);
        const unavoidable = Math.min(8 * series.rounding, goal.limit / all / 2) * ticks;
        const share = Math.max(ticks / (all - done), 1 / 16);
        const allowed = Math.max(0.8 * spare * share, unavoidable, 2 * series.rounding * ticks);
        const added = series.byChebyshev(ticks, cutFor(ticks), allowed);
        if (added === undefined) {
          [reach, ceiling] = [Math.max(SHORTEST, Math.ceil(ticks / 3)), ticks];
          if (ticks < FIRST_STRETCH) plainUntil = 2 * done + GROWTH * FIRST_STRETCH;
          continue;
        }
        used.add("Chebyshev's series");
        const pace = (series.steps - first) / ticks;
        if (ticks >= reach) {
          // A length that failed may do later, once the distribution has spread.
          if (added < allowed / 4) ceiling *= 1.25;
          reach = Math.max(reach, Math.floor(Math.min(GROWTH * reach, ceiling / 2)));
          if (pace > 1 && ceiling < Infinity) plainUntil = 2 * done + GROWTH * FIRST_STRETCH;
        }
        return { ticks, added, pace: ceiling < Infinity ? pace : Math.min(pace, 10 / Math.sqrt(all - done)) };
      }
      const ticks = left < SHORTEST ? left : Math.min(left, Math.ceil(plainUntil - done));
      used.add("uniformization");
      const added = series.byPoisson(ticks, entrywise ? FULL_DEPTH : -Math.log(cutFor(ticks) / 4));
      return { ticks, added, pace: Math.min(1, 10 / Math.sqrt(left < SHORTEST ? all : 1)) };
    },
  };
}

export function distance(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += Math.abs(a[at] - b[at]);
  return sum * (1 + 2 ** -20);
}
