import { ROUNDOFF, TINY } from "../../core/accuracy.js";
import type { Watched } from "../../core/progress.js";
import { withArena } from "../../kernels/arena.js";
import { doubles } from "../arithmetic.js";
import type { Sparse } from "../matrix.js";
import { loadMatrix, transposeResident } from "../resident.js";
import { divideEachInto, innerProducts } from "../vectors.js";
import { sweeper, sweepUntilDone } from "./sweeps.js";
import type { Solution } from "./system.js";

/** Enough for a damping of 0.99 on a graph that mixes slowly. Beyond that the general solver is faster. */
const MOST_SWEEPS = 1500;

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
  return withArena((arena) => {
    const valued = !hasEvenRows(links);
    const incoming = transposeResident(arena, loadMatrix(arena, links, valued));
    const [carried, y, source] = [arena.doubles(size), arena.doubles(size), arena.copy(jump)];
    // For a unit of each entry of `y`: how much of `x` it is, how much of that jumps, and how often it is rounded.
    const weights = { values: arena.doubles(3 * size), length: size };
    const [shares, start, view, inStarts] = [carried.view(), y.view(), weights.values.view(), incoming.starts.view()];
    for (let state = 0; state < size; state++) {
      const [first, last] = [links.starts[state], links.starts[state + 1]];
      shares[state] = first === last ? 1 : damping / (valued ? doubles.sum(links.values, first, last) : last - first);
      start[state] = jump[state] * shares[state];
      view[state] = 1 / shares[state];
      view[size + state] = (first === last ? 1 : 1 - damping) * view[state];
      view[2 * size + state] = (inStarts[state + 1] - inStarts[state] + ROUNDINGS) * view[state];
    }
    if (shares.some((share) => !(share > 1e-100 && share < 1e100))) return undefined;

    const sweep = sweeper(arena, incoming, carried);
    let [, jumped] = innerProducts(y, weights, 2);
    let errorBound = Infinity;
    const step = () => {
      // Feeding back what jumped keeps the total steady, which spares the sweeps their slowest mode.
      const { missed } = sweep(y, source, { scale: jumped });
      const [mass, next, rounded] = innerProducts(y, weights, 3);
      jumped = next;
      const residual = damping * missed + ROUNDOFF * rounded + links.values.length * TINY * 1e100;
      errorBound = ((2 * residual) / ((1 - damping) * mass)) * (1 + 2 ** -20) + ROUNDINGS * ROUNDOFF;
      return errorBound / aim;
    };
    if (!sweepUntilDone(step, MOST_SWEEPS, options)) return undefined;
    divideEachInto(y, y, carried);
    const x = y.copy();
    const mass = doubles.sum(x);
    for (let state = 0; state < size; state++) x[state] /= mass;
    return { x, errorBound, method: "Gauss-Seidel sweeps", entrywise: false };
  });
}

/** Roundings of an equation beside those of its sum: in the share, the jump and the two products. */
const ROUNDINGS = 10;

function hasEvenRows({ rows, starts, values }: Sparse): boolean {
  for (let row = 0; row < rows; row++) {
    for (let entry = starts[row] + 1, end = starts[row + 1]; entry < end; entry++)
      if (values[entry] !== values[entry - 1]) return false;
  }
  return true;
}
