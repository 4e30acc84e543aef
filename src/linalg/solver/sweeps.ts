import { progress, type Watched } from "../../core/progress.js";
import { type Arena, withArena } from "../../kernels/arena.js";
import { type Bands, rowBands, runBands } from "../../kernels/bands.js";
import type { Doubles } from "../../kernels/span.js";
import type { Resident } from "../resident.js";
import { blendInto } from "../vectors.js";

/** What a sweep saw: by how much the equations missed, in all and at most. */
export interface Tally {
  missed: number;
  largest: number;
}

/** One Gauss-Seidel sweep of `x` in place; see `assembly/sweep.kernel.ts`. */
export type Sweeper = (x: Doubles, source: Doubles, how?: { backward?: boolean; scale?: number }) => Tally;

/** More bands side by side would serve more threads, but each would read more stale values. */
const PHASES = 8;
const MOST_BANDS = 64;
/** Fewer entries than this are not worth a phase of their own. */
const LEAST_PHASE_WORK = 400_000;

export function sweeper(arena: Arena, rows: Resident, inverse: Doubles): Sweeper {
  const fresh = arena.doubles(rows.size);
  const phases = phasesOf(rows);
  const valued = Number(rows.values.length > 0);
  return (x, source, { backward = false, scale = 1 } = {}) =>
    withArena((scratch) => {
      const tallies = scratch.doubles(2 * MOST_BANDS);
      const job = scratch.record("Sweep", { rows: rows.record, valued, inverse, scale, source, x, fresh, tallies });
      const tally = { missed: 0, largest: 0 };
      for (const phase of backward ? phases.toReversed() : phases) {
        runBands("sweepBand", phase, job, Number(backward));
        const [first, last] = [phase.edges[0], phase.edges[phase.edges.length - 1]];
        blendInto(x.part(first, last), 1, fresh.part(first, last));
        for (let band = 0, view = tallies.view(); band < phase.edges.length - 1; band++) {
          tally.missed += view[2 * band];
          tally.largest = Math.max(tally.largest, view[2 * band + 1]);
        }
      }
      return tally;
    });
}

/** Runs of bands that are swept side by side, one run after another. */
function phasesOf(rows: Resident): Bands[] {
  const { edges, work } = rowBands(rows.starts.view(), 1, MOST_BANDS);
  const bands = edges.length - 1;
  const width = 2 * Math.ceil(bands / Math.max(1, Math.min(PHASES, Math.floor(work / LEAST_PHASE_WORK))) / 2);
  return Array.from({ length: Math.ceil(bands / width) }, (_, phase) => ({
    edges: Array.from(edges).slice(phase * width, (phase + 1) * width + 1),
    work: (work * width) / bands,
  }));
}

/** One over `total` where `mask` is 1, else 0. */
export function maskedInverse(arena: Arena, total: Doubles, mask: Doubles): Doubles {
  const inverse = arena.doubles(total.length);
  const [out, totals, kept] = [inverse.view(), total.view(), mask.view()];
  for (let state = 0; state < out.length; state++) if (kept[state]) out[state] = 1 / totals[state];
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
