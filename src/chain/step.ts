import { type Arena, withArena } from "../kernels/arena.js";
import { runBands } from "../kernels/bands.js";
import type { Doubles } from "../kernels/span.js";
import { doubles } from "../linalg/arithmetic.js";
import type { Side } from "../linalg/solver/system.js";
import { loadProduct } from "../linalg/tiles.js";
import { bandsOver, blendInto } from "../linalg/vectors.js";
import type { Chain } from "./model.js";

/** Sets `y` to one step from `x`, which must be another vector. */
export type Step = (y: Doubles, x: Doubles) => void;

/**
 * Loads a discrete-time chain for stepping. On the left, `y = x P` moves a distribution forward; on the right,
 * `y = P x` is the mean of `x` one step ahead. `P` has its self-loops as written, and its restart.
 */
export function loadStep(arena: Arena, chain: Chain, side: Side): Step {
  const { moves, restart } = chain;
  const stay = arena.copy(chain.stay as Float64Array);
  const multiplyInto = loadProduct(arena, moves, side === "left");
  if (!restart) return (y, x) => multiplyInto(y, stay, x);

  const [chance, to] = [arena.copy(restart.chance), arena.copy(restart.to)];
  const [gather, spread] = side === "left" ? [chance, to] : [to, chance];
  return (y, x) => {
    multiplyInto(y, stay, x);
    blendInto(y, weigh(x, gather), spread, 1);
  };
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
