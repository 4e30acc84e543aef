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

/** With fewer entries than this for each state of its side, a tile uses under half of the lines that it spans. */
const THIN = 1 / 8;

/** Whether most entries lead to earlier states. A backward sweep on the left then reads more fresh values. */
export function leadsBackward({ starts, bands }: Tiled): boolean {
  const count = bands.edges.length - 1;
  let surplus = 0;
  for (let band = 0; band < count; band++) {
    const own = starts.view().subarray(band * (count + 3));
    const sizeOf = (first: number, last: number) => own[last] - own[first];
    surplus += sizeOf(0, band) + sizeOf(count, count + 1) - sizeOf(band + 1, count) - sizeOf(count + 1, count + 2);
  }
  return surplus > 0;
}

/** If it `isAlone`, all its sweeps are on the left of one vector, which nothing else changes. */
export function sweeper(arena: Arena, tiles: Tiled, inverse: Doubles, isAlone = false): Sweeper {
  const count = tiles.bands.edges.length - 1;
  const width = 2 * Math.ceil(count / PHASES / 2);
  const phases = Array.from({ length: Math.ceil(count / width) }, (_, phase) => ({
    edges: Array.from(tiles.bands.edges).slice(phase * width, (phase + 1) * width + 1),
    work: (tiles.bands.work * width) / count,
  }));
  const [fresh, tallies] = [arena.doubles(width * tiles.side), arena.doubles(2 * width)];
  const places = new Int32Array(count + 1);
  for (let band = 0, view = tiles.starts.view(); band < count; band++) {
    places[band + 1] = places[band] + view[band * (count + 3) + count] - view[band * (count + 3)];
  }
  const relayed =
    isAlone && count > PHASES && places[count] < THIN * tiles.size * count && places[count] < tiles.bands.work / 2;
  const relay = {
    relayed: Number(relayed),
    relay: arena.doubles(relayed ? places[count] : 0),
    relayStarts: arena.copy(places),
  };
  let isFirst = true;
  return (x, side, source, { backward = false, scale = 1, stretch = 1 } = {}) =>
    withArena((scratch) => {
      const how = {
        left: Number(side === "left"),
        backward: Number(backward),
        scale: source ? scale : 0,
        source: source ?? x,
      };
      const job = scratch.record("Sweep", {
        tiles: tiles.record,
        ...how,
        ...relay,
        stretch,
        inverse,
        x,
        fresh,
        tallies,
      });
      if (relayed && isFirst) runBands("relayBands", tiles.bands, job);
      isFirst = false;
      const tally = { missed: 0, largest: 0 };
      for (const phase of backward ? phases.toReversed() : phases) {
        runBands("sweepBand", phase, job);
        const swept = x.part(phase.edges[0] * tiles.side, Math.min((phase.edges[0] + width) * tiles.side, tiles.size));
        runBands("blend", evenBands(0, swept.length, 2, tiles.side), swept, 1, fresh, 0);
        if (relayed) runBands("relayBands", phase, job);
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
