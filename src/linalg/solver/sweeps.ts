import { progress, type Watched } from "../../core/progress.js";
import { type Arena, withArena } from "../../kernels/arena.js";
import { runBands, threadCount } from "../../kernels/bands.js";
import type { Doubles, Shorts } from "../../kernels/span.js";
import { shareWithinBands, type Tiled } from "../tiles.js";
import { blendInto, divideEachInto } from "../vectors.js";
import type { Side } from "./system.js";

/** What a sweep saw: by how much the equations missed in all, and the most that one fell short. */
export interface Tally {
  missed: number;
  short: number;
  /** The equations' sums, added up. `spreading` knows only their changes, and leaves this 0. */
  flow: number;
}

/** One Gauss-Seidel sweep of `x` in place, for `scale` times `source`; see `assembly/sweep.kernel.ts`. */
export type Sweeper = (x: Doubles, side: Side, source: Doubles | undefined, how?: Manner) => Tally;

interface Manner {
  backward?: boolean;
  /** The order goes round from this state's band. */
  first?: number;
  scale?: number;
  stretch?: number;
  /** Is left with the source plus what the states behind send, which a sweep in the other direction needs. */
  kept?: Doubles;
  /** Whether `kept` holds that already. Where `x` is 0, it is just the source. */
  resumes?: boolean;
  /** See `spreading`. */
  spread?: { news: Shorts; isGuess: boolean };
}

/**
 * With more than the share `mostly` of the moves within their bands, waiting for other bands' new values costs more than
 * it saves. At 1 bands always take turns, so that one sweep can carry a value across the whole chain.
 */
export function sweeper(arena: Arena, tiles: Tiled, inverse: Doubles, mostly = 0.7): Sweeper {
  const atOnce = tiles.size > tiles.side && shareWithinBands(tiles) > mostly;
  const [sums, tallies] = [
    arena.doubles(threadCount() * tiles.side),
    arena.doubles(3 * (tiles.bands.edges.length - 1)),
  ];
  const apart = atOnce ? arena.doubles(tiles.size) : undefined;
  return (x, side, source, manner = {}) =>
    withArena((scratch) => {
      const { backward = false, first = 0, scale = 1, stretch = 1, kept, resumes = false, spread } = manner;
      const order = {
        backward: Number(backward),
        firstBand: Math.floor(first / tiles.side),
        turns: scratch.integers(32),
      };
      const how = {
        left: Number(side === "left"),
        scale: source ? scale : 0,
        stretch,
        keeps: Number(kept !== undefined),
        resumes: Number(resumes),
      };
      const vectors = { source: source ?? x, inverse, x, fresh: apart ?? x, kept: kept ?? x, sums, tallies };
      const job = scratch.record("Sweep", { tiles: tiles.record, ...order, ...how, ...vectors });
      if (spread) runBands("spreadBand", tiles.bands, job, spread.news, Number(spread.isGuess));
      else runBands("sweepBand", tiles.bands, job);
      if (apart) blendInto(x, 1, apart);
      const tally = { missed: 0, short: 0, flow: 0 };
      for (let at = 0, view = tallies.view(); at < view.length; at += 3) {
        tally.missed += view[at];
        tally.short = Math.max(tally.short, view[at + 1]);
        tally.flow += view[at + 2];
      }
      return tally;
    });
}

/** Sweeps up and down in turn. All but the first cost half a pass over the matrix, and so does that with `resumes`. */
export function toAndFro(
  sweep: Sweeper,
  x: Doubles,
  side: Side,
  source: Doubles | undefined,
  how: Manner & { kept: Doubles },
): () => Tally {
  let count = 0;
  return () => sweep(x, side, source, { ...how, resumes: count > 0 || how.resumes, backward: count++ % 2 === 1 });
}

/** Moves within a band cost `spreading` more than they do `toAndFro`, so it pays only up to this share of them. */
const FEW = 0.1;

export const spreadsFaster = (tiles: Tiled): boolean => shareWithinBands(tiles) < FEW;

/**
 * The steps of `toAndFro` by another way; see `assembly/spread.kernel.ts`. At first `x` holds the source over the
 * diagonal; or there is no source, `x` is a guess, and the first call only makes it known. A value is the sum of its
 * changes, so it is right only to a roundoff of the largest that it has been. `told` is two vectors of scratch.
 */
export function spreading(
  arena: Arena,
  sweep: Sweeper,
  x: Doubles,
  side: Side,
  { told, first = 0, fromGuess = false }: { told: Doubles[]; first?: number; fromGuess?: boolean },
): () => Tally {
  const news = arena.array(Uint16Array, x.length);
  let count = 0;
  return () => {
    const spread = { news, isGuess: fromGuess && count === 0 };
    const [kept, resumes, backward] = [told[count % 2], count > 1, count % 2 === 1];
    count++;
    return sweep(x, side, undefined, { first, spread, kept, resumes, backward });
  };
}

/** One over `total` where `mask` is 1, else 0. */
export function maskedInverse(arena: Arena, total: Doubles, mask: Doubles): Doubles {
  const inverse = arena.doubles(total.length);
  divideEachInto(inverse, mask, total);
  return inverse;
}

/** The first few sweeps tell little of the rate of the later ones. */
const FIRST_SWEEPS = 12;

/**
 * Repeats a sweep, which returns how many times too large the error still is, until that is 1 or less.
 * Gives up, with false, as soon as the recent rate shows that this would take more than `most` sweeps.
 */
export function sweepUntilDone(sweep: () => number, most: number, options: Watched): boolean {
  const history: number[] = [];
  for (let count = 0; ; count++) {
    progress(options, "sweeping", count);
    const excess = sweep();
    history.push(excess);
    if (excess <= 1) return true;
    if (count < FIRST_SWEEPS) continue;
    const span = 2 * (count >> 2);
    const rate = (excess / history[count - span]) ** (1 / span);
    if (!(excess * rate ** (most - count) <= 1)) return false;
  }
}
