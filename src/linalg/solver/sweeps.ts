import { progress, type Watched } from "../../core/progress.js";
import { type Arena, withArena } from "../../kernels/arena.js";
import { evenBands, runBands } from "../../kernels/bands.js";
import type { Doubles } from "../../kernels/span.js";
import type { Tiled } from "../tiles.js";
import { divideEachInto } from "../vectors.js";
import type { Side } from "./system.js";

/** What a sweep saw: by how much the equations missed, in all and at most. */
export interface Tally {
  missed: number;
  largest: number;
}

/** One Gauss-Seidel sweep of `x` in place, for `scale` times `source`; see `assembly/sweep.kernel.ts`. */
export type Sweeper = (
  x: Doubles,
  side: Side,
  source: Doubles | undefined,
  how?: { backward?: boolean; scale?: number; stretch?: number },
) => Tally;

/** With fewer, more bands would run side by side and serve more threads, but each would read more stale values. */
const PHASES = 8;

export function sweeper(arena: Arena, tiles: Tiled, inverse: Doubles, phaseCount = PHASES): Sweeper {
  const count = tiles.bands.edges.length - 1;
  const width = 2 * Math.ceil(count / phaseCount / 2);
  const phases = Array.from({ length: Math.ceil(count / width) }, (_, phase) => ({
    edges: Array.from(tiles.bands.edges).slice(phase * width, (phase + 1) * width + 1),
    work: (tiles.bands.work * width) / count,
  }));
  const [fresh, tallies] = [arena.doubles(width * tiles.side), arena.doubles(2 * width)];
  return (x, side, source, { backward = false, scale = 1, stretch = 1 } = {}) =>
    withArena((scratch) => {
      const how = {
        left: Number(side === "left"),
        backward: Number(backward),
        scale: source ? scale : 0,
        source: source ?? x,
      };
      const job = scratch.record("Sweep", { tiles: tiles.record, ...how, stretch, inverse, x, fresh, tallies });
      const tally = { missed: 0, largest: 0 };
      for (const phase of backward ? phases.toReversed() : phases) {
        runBands("sweepBand", phase, job);
        const swept = x.part(phase.edges[0] * tiles.side, Math.min((phase.edges[0] + width) * tiles.side, tiles.size));
        runBands("blend", evenBands(0, swept.length, 2, tiles.side), swept, 1, fresh, 0);
        for (let slot = 0, view = tallies.view(); slot < phase.edges.length - 1; slot++) {
          tally.missed += view[2 * slot];
          tally.largest = Math.max(tally.largest, view[2 * slot + 1]);
        }
      }
      return tally;
    });
}

/** One over `total` where `mask` is 1, else 0. */
export function maskedInverse(arena: Arena, total: Doubles, mask: Doubles): Doubles {
  const inverse = arena.doubles(total.length);
  divideEachInto(inverse, mask, total);
  return inverse;
}

/** The first few sweeps tell little of the rate of the later ones. */
const FIRST_SWEEPS = 6;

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
    const span = count >> 1;
    const rate = (excess / history[count - span]) ** (1 / span);
    if (!(excess * rate ** (most - count) <= 1)) return false;
  }
}
