import { ROUNDOFF, TINY } from "../../core/accuracy.js";
import type { Watched } from "../../core/progress.js";
import { withArena } from "../../kernels/arena.js";
import { expectWork, runBands } from "../../kernels/bands.js";
import type { Doubles } from "../../kernels/span.js";
import { doubles } from "../arithmetic.js";
import type { Sparse } from "../matrix.js";
import { loadTiles, multiplyTiledInto } from "../tiles.js";
import { bandsOver, blendInto, divideEachInto, innerProducts, multiplyEachInto, rangeOf } from "../vectors.js";
import { sweeper, sweepUntilDone } from "./sweeps.js";
import type { Solution } from "./system.js";

/** Enough for a damping of 0.99 on a graph that mixes slowly. Beyond that the general solver is faster. */
const MOST_SWEEPS = 1500;
/** The rest of the aim is left for rounding, and for a total that is not quite 1. */
const SHARE_OF_AIM = 0.9;
/** Roundings of an equation beside those of its sum: in the share, the jump and the two products. */
const ROUNDINGS = 10;
const MOST_STRETCH = 50;
const WIDEST_SHARE = 1e100;

/**
 * The solution of `x = θ jump + damping · x P`, scaled to sum to 1, where `P` is `links` with each row divided by its
 * sum. That is PageRank, whatever `θ`. The sweeps work on `x` times the share that a unit of weight carries, so the
 * weights are never rescaled, and where each row's are equal they are not even read.
 * `undefined` if sweeps cannot prove `aim` in time.
 */
export function dampedBalance(
  links: Sparse,
  jump: Float64Array,
  damping: number,
  aim: number,
  options: Watched,
): Solution | undefined {
  const size = links.rows;
  expectWork(20 * links.values.length);
  return withArena((arena) => {
    const valued = !hasEvenRows(links);
    const [shares, jumping, y] = [arena.doubles(size), arena.doubles(size), arena.doubles(size)];
    const tiles = loadTiles(arena, links, valued ? { sums: { total: shares, totalLow: jumping } } : { valued });
    runBands("weighLinks", bandsOver(shares, 4), tiles.rowStarts, Number(valued), damping, shares, jumping);
    // With weights so extreme, a product could leave the range of doubles.
    const { smallest, largest } = rangeOf(shares);
    if (!(largest < WIDEST_SHARE && smallest > 1 / WIDEST_SHARE)) return undefined;
    const source = arena.copy(jump);

    multiplyEachInto(y, source, shares);
    const sweep = sweeper(arena, tiles, shares);
    const inner = (a: Doubles, b: Doubles) => innerProducts(a, { values: b, length: size }, 1)[0];

    const history: number[] = [];
    const stretchNow = stretcher();
    const step = () => {
      const stretch = stretchNow(history);
      // Feeding back what jumped keeps the total near 1, which spares the sweeps their slowest mode.
      const { missed } = sweep(y, "left", source, { scale: inner(y, jumping), stretch });
      history.push(missed);

      const excess = (2 * damping * missed) / (1 - damping) / (aim * SHARE_OF_AIM);
      // The bound holds only after a plain sweep.
      return stretch === 1 ? excess : Math.max(excess, 2);
    };
    if (!sweepUntilDone(step, MOST_SWEEPS, options)) return undefined;

    // The arrays of the iteration are free now. Each equation is rounded once for each link into its state.
    const [ones, roundings] = [source, jumping];
    runBands("fillOnes", bandsOver(ones), ones);
    divideEachInto(y, y, shares);
    multiplyTiledInto(roundings, { ...tiles, record: tiles.pattern }, true, ones, ones);
    const mass = doubles.sum(y.view());
    const rounding = ROUNDOFF * (inner(y, roundings) + ROUNDINGS * mass) + links.values.length * TINY * WIDEST_SHARE;
    const errorBound =
      ((2 * (damping * history[history.length - 1] + rounding)) / ((1 - damping) * mass)) * (1 + 2 ** -20) +
      ROUNDINGS * ROUNDOFF;
    blendInto(y, 1 / mass, y);
    return errorBound <= aim ? { x: y.copy(), errorBound, method: "Gauss-Seidel sweeps", entrywise: false } : undefined;
  });
}

/**
 * On a graph with communities, the slowest errors shrink by a steady factor and keep their sign. One sweep stretched
 * by the sum of that series all but cancels them (Aitken's extrapolation). It stops for good once it does not pay.
 */
function stretcher(): (misses: readonly number[]) => number {
  let last = { count: 0, rate: 0 };
  let pays = true;
  return (misses) => {
    const count = misses.length;
    if (!pays || count < last.count + 4) return 1;
    const [before, rate] = [misses[count - 2] / misses[count - 3], misses[count - 1] / misses[count - 2]];
    if (!(rate > 0.4 && rate < 1 && Math.abs(rate - before) < 0.3 * (1 - rate))) return 1;
    pays =
      last.count === 0 ||
      misses[count - 1] < misses[last.count - 1] * Math.max(last.rate, rate) ** (count - last.count);
    last = { count, rate };
    return pays ? Math.min(1 / (1 - rate), MOST_STRETCH) : 1;
  };
}

function hasEvenRows({ starts, values }: Sparse): boolean {
  for (let entry = 1, row = 0; entry < values.length; entry++) {
    if (values[entry] === values[entry - 1]) continue;
    while (starts[row] < entry) row++;
    if (starts[row] > entry) return false;
  }
  return true;
}
