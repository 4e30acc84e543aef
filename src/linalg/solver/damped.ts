import { ROUNDOFF, TINY } from "../../core/accuracy.js";
import type { Watched } from "../../core/progress.js";
import { withArena } from "../../kernels/arena.js";
import { expectWork, runBands } from "../../kernels/bands.js";
import type { Doubles } from "../../kernels/span.js";
import { doubles } from "../arithmetic.js";
import type { Sparse } from "../matrix.js";
import { loadTiles, multiplyTiledInto } from "../tiles.js";
import {
  bandsOver,
  blendInto,
  divideEachInto,
  dropNegativesInto,
  innerProducts,
  multiplyEachInto,
  normOf,
  rangeOf,
} from "../vectors.js";
import { type Cycle, gmresInto } from "./gmres.js";
import { type Sweeper, sweeper, sweepUntilDone } from "./sweeps.js";
import type { Solution } from "./system.js";

/** GMRES takes some 40 steps, each as long as two or three sweeps, so it comes in only where they would need more than this. */
const QUICK_SWEEPS = 150;
const PATIENCE = 0.3;
/** With no room for this many more vectors, plain sweeps go on alone. */
const GMRES_VECTORS = 16;
/** See `sweeper`. Taking turns does not halve the cost of these sweeps, so it pays only where links are scattered. */
const MOSTLY = 0.2;
/** Enough for a damping of 0.99 on a graph that mixes slowly. Beyond that the general solver is faster. */
const MOST_SWEEPS = 1500;
/** The rest of the aim is left for rounding. */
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
    const sweep = sweeper(arena, tiles, shares, MOSTLY);
    const inner = (a: Doubles, b: Doubles) => innerProducts(a, { values: b, length: size }, 1)[0];

    const allowed = (aim * SHARE_OF_AIM * (1 - damping)) / (2 * damping);
    const history: number[] = [];
    const step = (scale: number, stretch = 1) => {
      const { missed, flow } = sweep(y, "left", source, { scale, stretch });
      history.push(missed);
      // The bound holds only after a plain sweep.
      return Math.max(missed / flow / allowed, stretch === 1 ? 0 : 2);
    };
    const stretchNow = stretcher();
    // Feeding back what jumped leaves the total free, which spares the sweeps their slowest mode.
    if (!sweepUntilDone(() => step(inner(y, jumping), stretchNow(history)), QUICK_SWEEPS, options)) {
      const scale = inner(y, jumping);
      if (arena.available() > GMRES_VECTORS * 8 * size)
        correctInto(y, { sweep, source, scale, shares }, allowed, options);
      if (!sweepUntilDone(() => step(scale), MOST_SWEEPS, options)) return undefined;
    }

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
 * Closed groups of pages, and dead ends at the end of long chains of links, leave sweeps a few slow errors. GMRES takes
 * those out, until a sweep would miss by the share `allowed` of the total at most. If it stalls, `y` still gains what it found.
 */
function correctInto(
  y: Doubles,
  { sweep, source, scale, shares }: { sweep: Sweeper; source: Doubles; scale: number; shares: Doubles },
  allowed: number,
  options: Watched,
): void {
  withArena((arena) => {
    const [change, misses] = [arena.doubles(y.length), arena.doubles(y.length)];
    blendInto(change, 1, y);
    const { flow } = sweep(change, "left", source, { scale });
    blendInto(change, -1, y, 1);
    divideEachInto(misses, change, shares);
    const cycle: Cycle = (x, given, fromZero) => {
      if (!fromZero) sweep(x, "left", undefined);
      blendInto(x, 1, given, 1);
    };
    // A sum of magnitudes is at most the root of their number times their Euclidean length.
    const reduction = (allowed * flow) / (Math.sqrt(y.length) * normOf(misses));
    gmresInto(change, cycle, { ...options, reduction, patience: PATIENCE, sizes: shares });
    blendInto(y, 1, change, 1);
    dropNegativesInto(y);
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
