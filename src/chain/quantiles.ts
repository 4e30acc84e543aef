import { progress, type Watched } from "../core/progress.js";
import { withArena } from "../kernels/arena.js";
import { doubles } from "../linalg/arithmetic.js";
import { dense } from "../linalg/matrix.js";
import type { Table } from "../linalg/product.js";
import { BLOCK, type Decay, geometricSum } from "./arrivals.js";
import type { Chain } from "./model.js";
import { type Precision, SINGLE, TWOFOLD } from "./precision.js";
import { type Stops, stoppedMatrix } from "./within.js";

// Quantiles of a passage time that lie too far off to step to.

/** The powers that reach 1e12 steps. */
const USUAL_RUNGS = 40;
/** In nanoseconds. These allow some 330 states in doubled precision, and 1,400 in all. */
const [TWOFOLD_WORK, SINGLE_WORK] = [2e9, 1.5e10];
const MOST_LADDER_BYTES = 2 ** 30;
/** 2^1023 steps is the last power that a double holds. */
const MOST_RUNGS = 1024;
/** How far apart the two ends of a tail's bracket may be, relative to the quantile. */
const TAIL_TOLERANCE = 1e-6;

/** Whether all the powers take no more than a second or two. */
export function isWorthSquaring(size: number): boolean {
  return USUAL_RUNGS * SINGLE.work(size) <= TWOFOLD_WORK;
}

/** How to hold the powers `P^1, P^2, P^4, ...` all at once; nothing if the chain is too large. */
export function ladderFor(size: number): { precision: Precision; work: number } | undefined {
  const precision = USUAL_RUNGS * TWOFOLD.work(size) <= TWOFOLD_WORK ? TWOFOLD : SINGLE;
  const work = USUAL_RUNGS * precision.work(size);
  return work <= SINGLE_WORK ? { precision, work } : undefined;
}

/** Squares until every level is passed, then finds each binary digit of each quantile, from the highest down. */
export function quantilesBySquaring(
  chain: Chain,
  stops: Stops,
  start: Float64Array,
  levels: readonly number[],
  watched: Watched,
): (number | null)[] {
  const { size } = chain.states;
  const precision = ladderFor(size)?.precision;
  if (!precision || levels.length === 0) return levels.map(() => null);
  return withArena((arena) => {
    const origin = precision.load(arena, dense(1, size, start));
    const [here, there] = [precision.empty(arena, 1, size), precision.empty(arena, 1, size)];
    const arrivedAfter = (from: Table, power: Table) => {
      precision.composeInto(there, from, power);
      return doubles.sum(there.values.view().filter((_, state) => state < size && stops.target[state]));
    };
    const powers = [precision.load(arena, stoppedMatrix(chain, stops))];
    const most = Math.min(MOST_RUNGS, MOST_LADDER_BYTES / (8 * powers[0].values.length));
    let reached = arrivedAfter(origin, powers[0]);
    while (reached < Math.max(...levels) && powers.length < most) {
      progress(watched, "squaring", powers.length);
      const [top, square] = [powers[powers.length - 1], precision.empty(arena, size, size)];
      precision.composeInto(square, top, top);
      powers.push(square);
      reached = arrivedAfter(origin, square);
    }
    return levels.map((level) => {
      if (reached < level) return null;
      let short = 0;
      here.values.view().set(origin.values.view());
      for (let digit = powers.length - 2; digit >= 0; digit--) {
        if (arrivedAfter(here, powers[digit]) >= level) continue;
        here.values.view().set(there.values.view());
        short += 2 ** digit;
      }
      return short + 1;
    });
  });
}

/**
 * The step by which `lacking` more has arrived than by `step`, if later blocks repeat the `recent` chances at the
 * rate of `decay`. It is `null` while the slowest and the fastest rate disagree.
 */
export function quantileOfTail(step: number, recent: number[], decay: Decay, lacking: number): number | null {
  const block = doubles.sum(recent);
  const [latest, middle, earliest] = [decay.low, (decay.low + decay.high) / 2, decay.high].map((ratio) => {
    const blocks = Math.floor(Math.log1p((lacking * (ratio - 1)) / (block * ratio)) / Math.log(ratio));
    let [arrived, more] = [block * geometricSum(ratio, blocks), 0];
    while (more < BLOCK && arrived < lacking) arrived += recent[more++] * ratio ** (blocks + 1);
    return step + blocks * BLOCK + more;
  });
  const allowed = decay.isSharp ? 1 + TAIL_TOLERANCE * middle : 0;
  return decay.low > 0 && latest - earliest <= allowed ? middle : null;
}
