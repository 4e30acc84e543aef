import { groupCount, type Partition } from "../../graph/graph.js";
import { type Arena, withArena } from "../../kernels/arena.js";
import { type Bands, evenBands, runBands } from "../../kernels/bands.js";
import type { Doubles, Integers } from "../../kernels/span.js";

/** As in `assembly/bound.kernel.ts`. */
const FIGURES = 5;

/** The figures that one of those kernels finds, for each band. */
export function figuresOf(bands: Bands, run: (bands: Bands, found: Doubles) => void): Float64Array[] {
  return withArena((arena) => {
    const found = arena.unfilled(FIGURES * (bands.edges.length - 1));
    run(bands, found);
    const all = found.copy();
    return Array.from({ length: all.length / FIGURES }, (_, band) => all.subarray(FIGURES * band));
  });
}

export const sumOf = (figures: Float64Array[], which: number) => figures.reduce((sum, each) => sum + each[which], 0);

/** Classes as those kernels take them. One that has all the states needs no list. */
export interface Roll {
  list: [listed: number, members: Integers];
  bandsOf(group: number): Bands;
}

export function rollOf(arena: Arena, classes: Partition, size: number): Roll {
  const { starts, members } = classes;
  const isWhole = groupCount(classes) === 1 && members.length === size;
  return {
    list: isWhole ? [0, arena.integers(0)] : [1, arena.copy(members)],
    bandsOf: (group) => evenBands(starts[group], starts[group + 1], 4),
  };
}

/** The sum of a class's values, and the flows out of its states: in all, the least, and the most, from the `busiest`. */
export function flowsOf(x: Doubles, total: Doubles, { list, bandsOf }: Roll, group: number) {
  const figures = figuresOf(bandsOf(group), (bands, found) => runBands("weighFlows", bands, found, ...list, x, total));
  const [, , , most, busiest] = figures.reduce((best, each) => (each[3] > best[3] ? each : best));
  const least = Math.min(...figures.map((each) => each[2]));
  return { mass: sumOf(figures, 0), flow: sumOf(figures, 1), least, most, busiest };
}
