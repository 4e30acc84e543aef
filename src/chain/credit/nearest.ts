import { progress, type Watched } from "../../core/progress.js";
import { added, expm1, type Square, shifted, squareOf } from "../../linalg/functions.js";

// From a matrix logarithm with negative rates to a valid generator. `allowed` is 1 for each move that may have a rate.

export const REPAIRS = ["nearest", "projection", "weighted", "diagonal"] as const;
export type Repair = (typeof REPAIRS)[number];

/** Negative rates become 0, and the diagonal takes up the difference (Israel, Rosenthal and Wei 2001). */
export function byDiagonal(logarithm: Square, allowed: Square): Square {
  return balanced(squareOf(allowed.length, (i, j) => allowed[i][j] * Math.max(0, logarithm[i][j])));
}

/** The same, but every entry of the row takes up its share, by its size. */
export function byWeights(logarithm: Square, allowed: Square): Square {
  const kept = byDiagonal(logarithm, allowed);
  return kept.map((row, i) => {
    const [moving, leaving] = [-row[i], Math.max(0, -logarithm[i][i])];
    return moving > 0 ? row.map((rate) => (rate * 2 * leaving) / (moving + leaving)) : row;
  });
}

/** The generator that is nearest to `matrix`, row by row (Kreinin and Sidelnikova 2001): all entries shift alike, down to 0. */
export function byProjection(matrix: Square, allowed: Square): Square {
  const shifts = matrix.map((row, i) => {
    let [sum, count] = [row[i], 1];
    for (const rate of row.filter((_, j) => allowed[i][j]).sort((a, b) => b - a)) {
      if (rate <= sum / count) break;
      [sum, count] = [sum + rate, count + 1];
    }
    return sum / count;
  });
  return byDiagonal(
    squareOf(matrix.length, (i, j) => matrix[i][j] - shifts[i]),
    allowed,
  );
}

/** `exp(generator) - target`. */
export function missOf(generator: Square, target: Square): Square {
  return added(expm1(generator), shifted(target, -1, 1));
}

export function dotOf(a: Square, b: Square): number {
  return a.reduce((sum, row, i) => row.reduce((more, value, j) => more + value * b[i][j], sum), 0);
}

/** Multiply-adds for a search, some ten seconds, and about those of one round for each cube of the size. */
const [SEARCH_WORK, ROUND_WORK, MOST_ROUNDS] = [1e10, 100, 2000];
/** A search ends when a round moves the rates by less than this share of the miss, or by rounding. */
const [STILL, ROUNDING] = [1e-7, 1e-15];

/**
 * From `first`, downhill to a generator whose exponential is nearest to `target` in the sum of squares, by projected
 * gradients with the steps of Barzilai and Borwein (1988). `isSettled` is false if the work ran out on the way.
 */
export function bySearch(
  first: Square,
  target: Square,
  allowed: Square,
  watched: Watched,
): { generator: Square; isSettled: boolean } {
  let [generator, miss, step] = [first, missOf(first, target), 1];
  let slope = gradientOf(generator, miss);
  const rounds = Math.min(MOST_ROUNDS, SEARCH_WORK / (ROUND_WORK * target.length ** 3));
  for (let round = 0; round < rounds; round++) {
    progress(watched, "searching", round);
    const next = byProjection(added(generator, slope, -step), allowed);
    const [move, nextMiss, cost] = [added(next, generator, -1), missOf(next, target), dotOf(miss, miss)];
    const moved = dotOf(move, move);
    if (Math.sqrt(moved) <= STILL * Math.sqrt(cost) + ROUNDING) return { generator, isSettled: true };
    if (!(dotOf(nextMiss, nextMiss) < cost)) {
      step /= 4;
      continue;
    }
    const nextSlope = gradientOf(next, nextMiss);
    const curve = dotOf(move, added(nextSlope, slope, -1));
    [generator, miss, slope, step] = [next, nextMiss, nextSlope, curve > 0 ? moved / curve : 2 * step];
  }
  return { generator, isSettled: false };
}

/** The derivative of the exponential at `Qᵀ` in the direction `R` is the corner of `exp [Qᵀ R; 0 Qᵀ]` (Mathias 1996). */
function gradientOf(generator: Square, miss: Square): Square {
  const size = generator.length;
  const blocks = squareOf(2 * size, (i, j) =>
    i < size === j < size ? generator[j % size][i % size] : i < size ? miss[i][j - size] : 0,
  );
  return expm1(blocks)
    .slice(0, size)
    .map((row) => row.slice(size));
}

/** Sets each diagonal entry, which must be 0, to minus the rest of its row. */
function balanced(rates: Square): Square {
  for (const [i, row] of rates.entries()) row[i] = -row.reduce((a, b) => a + b);
  return rates;
}
