import { type Goal, goalOf, ROUNDOFF, SMALLEST_BOUNDED } from "../../core/accuracy.js";
import { cached, lazy } from "../../core/cache.js";
import { progress, type Watched } from "../../core/progress.js";
import { withArena } from "../../kernels/arena.js";
import { doubles, vectorOf } from "../../linalg/arithmetic.js";
import { countEntries, forEachInRow, sparseFromRows } from "../../linalg/matrix.js";
import { compact } from "../../linalg/rearrange.js";
import { blendInto } from "../../linalg/vectors.js";
import { geometricSum, loadArrivals, SCALE } from "../arrivals.js";
import type { Moved, StepOptions } from "../forward.js";
import type { Chain } from "../model.js";
import { mayHit, type Passage } from "../passage.js";
import { exponential, type Squaring } from "./exponential.js";
import { IMPLICIT, stepImplicitly } from "./implicit.js";
import { withResolvent } from "./resolvent.js";
import { termWork } from "./series.js";
import { fastestOf, uniformized } from "./time.js";
import { firstWay, TRIAL_TERMS } from "./ways.js";
import { FULL_DEPTH, mostTicks, poissonWeights } from "./weights.js";

/** The error is relative, in each probability above 1e-290. */
type Arrived = Moved & { probability: Float64Array };

/** The chain that stays wherever the passage ends. */
export const stoppedChain = cached(({ chain, target, avoid }: Passage<number>): Chain => {
  const { moves, states } = chain;
  const kept = sparseFromRows(doubles, moves.rows, moves.rows, countEntries(moves), (state, put) => {
    if (!target[state] && !avoid[state]) forEachInRow(moves, state, put);
  });
  return { time: "continuous", states, moves: compact(kept) };
});

/** From each state of a chain of rates, the probability of reaching the target by `time`, before any state to avoid. */
export function arrivalByTime(passage: Passage<number>, time: number, { tolerance, onProgress }: StepOptions): Arrived {
  const [chain, goal, watched] = [stoppedChain(passage), goalOf(tolerance), { onProgress }];
  const found = firstWay<Arrived>(chain, [time], goal, {
    series: (patience) => byTicks(passage, time, goal, patience, watched),
    squaring: (plan) => bySquaring(passage, time, plan, watched),
    implicit: () => byImplicitSteps(passage, time, goal, watched),
  });
  const probability = found.probability.map((chance, state) => (passage.target[state] ? 1 : Math.min(1, chance)));
  return { ...found, probability };
}

function bySquaring(passage: Passage<number>, time: number, plan: Squaring, watched: Watched): Arrived {
  const { values, rows: size } = exponential(stoppedChain(passage), time, plan, watched);
  for (let at = 0; at < values.length; at++) if (!passage.target[at % size]) values[at] = 0;
  const probability = vectorOf(doubles, size, (state) => doubles.sum(values, state * size, (state + 1) * size));
  return { ...plan, error: plan.error + 2 * ROUNDOFF, probability };
}

/** A clock this much faster than it need be gives every state a self-loop, so that no period hides an even decay. */
const LAZINESS = 17 / 16;
const LOOK_EVERY = 32;
/** With this many ticks, fewer than a quarter of them have no chance worth counting. */
const LONG_TICKS = 1e4;

/**
 * The sum over `k` of the chance of first arriving at tick `k`, times that of `k` ticks or more. No term is negative.
 * It ends where the ticks run out, or once the arrivals decay so evenly that the rest is a geometric series.
 */
function byTicks(passage: Passage<number>, time: number, goal: Goal, patience: number, watched: Watched): Arrived {
  const { target, avoid, marks } = passage;
  const chain = stoppedChain(passage);
  const rate = LAZINESS * fastestOf(chain);
  const [ticks, each] = [rate * time, termWork(chain)];
  const latest = mostTicks(ticks, FULL_DEPTH);
  const earliest = 2 * ticks - latest;
  const weights = lazy(() => tailWeights(ticks));
  const reachedBy = (tick: number) => (tick <= earliest ? 1 : weights().at(tick));
  return withArena((arena) => {
    const arrivals = loadArrivals(arena, uniformized(chain, rate || 1), target, avoid);
    const total = arena.doubles(chain.states.size);
    const slack = arrivals.error + 8 * ROUNDOFF;
    const canProve = ticks * slack <= goal.limit;
    const lastTick = canProve && ticks * each <= patience ? Infinity : canProve ? patience / each / 2 : TRIAL_TERMS;
    const ended = (probability: Float64Array, error: number, method = "uniformization"): Arrived => {
      return {
        probability: probability.map((chance) => chance / SCALE),
        error,
        isProved: true,
        entrywise: true,
        method,
      };
    };
    for (let tick = 0, before: Float64Array = new Float64Array(); ; tick++) {
      progress(watched, "summing the series", tick, latest);
      const chances = arrivals.next();
      blendInto(total, reachedBy(tick), chances, 1);
      const mayDecay = ticks >= LONG_TICKS && tick <= ticks / 4;
      if (mayDecay && (tick + 1) % LOOK_EVERY === 0) before = chances.copy();
      if (tick % LOOK_EVERY > 0) continue;
      const [sums, now] = [total.view(), chances.view()];
      const rounding = Math.expm1(
        tick * slack + (tick > earliest ? weights().rounding + ticks * 4 * ROUNDOFF : 0) + 8 * ROUNDOFF,
      );
      if (tick >= ticks) {
        const least = sums.reduce((low, sum, state) => (mayHit(marks[state]) ? Math.min(low, sum / SCALE) : low), 1);
        const left = reachedBy(tick + 1) / Math.max(least, SMALLEST_BOUNDED);
        if (left <= ROUNDOFF || (left <= goal.aim / 1000 && tick * each > 1e6)) return ended(sums, rounding + left);
      } else if (mayDecay && tick > 0) {
        const { low, high, isSharp } = decayOf(now, before, slack);
        const [least, most] = [low, high].map((ratio) => geometricTail(ratio, tick, ticks));
        let doubt = most < Infinity ? 0 : Infinity;
        for (let state = 0; most < Infinity && state < sums.length; state++) {
          const lower = Math.max(sums[state] + least * now[state], SMALLEST_BOUNDED * SCALE);
          doubt = Math.max(doubt, (((most - least) / 2) * now[state]) / lower);
        }
        if (doubt <= goal.aim / 1000 || isSharp) {
          const probability = sums.map((sum, state) => sum + ((least + most) / 2) * now[state]);
          return ended(
            probability,
            rounding + doubt * (1 + rounding) + 40 * ROUNDOFF,
            "uniformization, with a geometric tail",
          );
        }
      }
      if (tick > lastTick) return ended(sums, Infinity);
    }
  });
}

/** The Poisson chance of each count or more. */
function tailWeights(mean: number): { at(count: number): number; rounding: number } {
  const { first, weights, rounding } = poissonWeights(mean, FULL_DEPTH);
  for (let at = weights.length - 2; at >= 0; at--) weights[at] += weights[at + 1];
  return { at: (count) => (count <= first ? 1 : (weights[count - first] ?? 0)), rounding: 2 * rounding };
}

/** The least and the largest ratio of the entries, widened by rounding, as for the blocks of `Decay`. */
function decayOf(now: Float64Array, before: Float64Array, slack: number) {
  let [low, high] = [Infinity, 0];
  for (let state = 0; state < now.length; state++) {
    if (now[state] === 0 && before[state] === 0) continue;
    low = Math.min(low, now[state] / before[state]);
    high = Math.max(high, now[state] / before[state]);
  }
  // The sum of `geometricTail` needs a ratio that is 0, or a half at least.
  const isSharp = high - low <= slack && low > 0.5;
  return { low: low > 0.5 && low <= high ? low - slack : 0, high: Math.max(0.5, high + slack), isSharp };
}

/** The mean of `ratio + ratio² + ...` with `N - tick` terms, where the Poisson count `N` is surely above `tick`. */
function geometricTail(ratio: number, tick: number, ticks: number): number {
  if (ratio === 0 || ratio === Infinity) return ratio;
  return geometricSum(ratio, (ratio === 1 ? ticks : (ticks * (ratio - 1)) / Math.log(ratio)) - tick);
}

/** The chance of arriving within two exponential times whose mean is half the time sets each state's scale. */
const STAGES = 2;

function byImplicitSteps(passage: Passage<number>, time: number, goal: Goal, watched: Watched): Arrived {
  const chain = stoppedChain(passage);
  const course = { chain, side: "right" as const, watched };
  const arrived = Float64Array.from(passage.target);
  const rough = withResolvent(course, STAGES / time, ({ apply }) => apply(apply(arrived)));
  const scale = rough.map((chance) => Math.max(chance, SMALLEST_BOUNDED));
  let probability = arrived;
  const error = stepImplicitly({ ...course, scale }, arrived, [time], goal.aim / 30, (_, x) => {
    probability = x.map((share, state) => (mayHit(passage.marks[state]) ? share * scale[state] : 0));
  });
  // An error that is a multiple of the scale grows by at most this factor over the time.
  const worst = rough.reduce(
    (most, chance, state) => Math.max(most, chance / Math.max(probability[state], SMALLEST_BOUNDED)),
    1,
  );
  return { probability, error: Math.exp(STAGES) * error * worst, isProved: false, entrywise: true, method: IMPLICIT };
}
