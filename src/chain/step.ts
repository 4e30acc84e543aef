import { ROUNDOFF } from "../core/accuracy.js";
import { type Arena, withArena } from "../kernels/arena.js";
import { runBands } from "../kernels/bands.js";
import type { Doubles } from "../kernels/span.js";
import { doubles, largestOf } from "../linalg/arithmetic.js";
import { loadDiagonals } from "../linalg/diagonals.js";
import { transpose } from "../linalg/rearrange.js";
import type { Side } from "../linalg/solver/system.js";
import { loadProduct } from "../linalg/tiles.js";
import { bandsOver, blendInto } from "../linalg/vectors.js";
import type { Chain } from "./model.js";

/** Sets `y` to one step from `x`, which must be another vector. */
export type Step = (y: Doubles, x: Doubles) => void;

/** Up to this many states, calls of the kernels cost more than their work, and a product on the right is one call. */
const TINY = 32;

/**
 * Loads a discrete-time chain for stepping. On the left, `y = x P` moves a distribution forward; on the right,
 * `y = P x` is the mean of `x` one step ahead. `P` has its self-loops as written, and its restart.
 */
export function loadStep(arena: Arena, chain: Chain, side: Side): Step {
  const { moves, restart } = chain;
  const stay = arena.copy(chain.stay as Float64Array);
  const [matrix, left] = side === "left" && moves.rows <= TINY ? [transpose(moves), false] : [moves, side === "left"];
  const multiplyInto = loadDiagonals(arena, matrix, left) ?? loadProduct(arena, matrix, left);
  if (!restart) return (y, x) => multiplyInto(y, stay, x);

  const [chance, to] = [arena.copy(restart.chance), arena.copy(restart.to)];
  const [gather, spread] = side === "left" ? [chance, to] : [to, chance];
  return (y, x) => {
    multiplyInto(y, stay, x);
    blendInto(y, weigh(x, gather), spread, 1);
  };
}

/** Up to this many moves into a state, the worst state may stand for all. */
const FEW_MOVES = 64;

/**
 * What a step on the left adds to the error in the 1-norm, where the rows are off by `defect`: at `most`, for a vector
 * of size 1, and `after` it gave the distribution `y`. Each entry is a sum of as many terms as moves lead to it.
 */
export function loadRounding(
  arena: Arena,
  { moves }: Chain,
  defect: number,
): { most: number; after(y: Doubles): number } {
  const errorOf = (terms: number) => (terms + 6) * ROUNDOFF + defect;
  const counts = new Float64Array(moves.rows);
  if (moves.kind === "sparse") for (let move = 0; move < moves.indices.length; move++) counts[moves.indices[move]]++;
  const longest = moves.kind === "sparse" ? largestOf(counts) : moves.rows;
  const most = errorOf(longest);
  if (moves.kind === "dense" || longest <= FEW_MOVES) return { most, after: () => most };
  const terms = arena.copy(counts);
  return { most, after: (y) => errorOf(weigh(y, terms)) };
}

/** About how long a step takes, in the nanoseconds of `Bands.work`. */
export function stepWork({ moves, restart }: Chain): number {
  const call = 400;
  // Past a million states, the entries that a sparse row reads are no longer in the cache.
  const entry = moves.rows > 2 ** 20 ? 2.5 : 1.5;
  const product = moves.kind === "dense" ? 0.4 * moves.values.length + 4 * call : entry * moves.values.length + call;
  return product + 2 * moves.rows + (restart ? 3 * moves.rows + 3 * call : 0);
}

/** `x · weights`. For terms of one sign it is off by three roundings at most, however many they are. */
export function weigh(x: Doubles, weights: Doubles): number {
  return withArena((arena) => {
    const bands = bandsOver(x, 2);
    const shares = arena.doubles(bands.edges.length - 1);
    runBands("weighCarefully", bands, shares, x, weights);
    return doubles.sum(shares.view());
  });
}
