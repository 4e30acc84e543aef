import { listOf, solveSmall } from "./eigen/small.js";

// Functions of a square matrix of a few dozen rows, whose entries may have either sign.

export type Square = number[][];

export function squareOf(size: number, at: (row: number, column: number) => number): Square {
  return listOf(size, (row) => listOf(size, (column) => at(row, column)));
}

export function productOf(a: Square, b: Square): Square {
  return a.map((factors) => {
    const sums = scaledRow(b[0], factors[0]);
    for (let k = 1; k < b.length; k++) if (factors[k] !== 0) addRowInto(sums, factors[k], b[k]);
    return sums;
  });
}

/** `scale · a + diagonal · I`. */
export function shifted(a: Square, scale: number, diagonal = 0): Square {
  return a.map((row, i) => {
    const scaled = scaledRow(row, scale);
    scaled[i] += diagonal;
    return scaled;
  });
}

/** `a + scale · b`. */
export function added(a: Square, b: Square, scale = 1): Square {
  return a.map((row, i) => addRowInto(row.slice(), scale, b[i]));
}

function scaledRow(row: number[], scale: number): number[] {
  const scaled = row.slice();
  for (let j = 0; j < row.length; j++) scaled[j] *= scale;
  return scaled;
}

function addRowInto(sums: number[], scale: number, row: number[]): number[] {
  for (let j = 0; j < row.length; j++) sums[j] += scale * row[j];
  return sums;
}

/** The entries are not finite if `a` is singular. */
export function inverseOf(a: Square): Square {
  return solveSmall(
    a.map((row, i) => [...row, ...row.map((_, j) => Number(i === j))]),
    0,
  );
}

/** The largest sum of a row's magnitudes. */
export function rowNorm(a: Square): number {
  return Math.max(...a.map((row) => row.reduce((sum, value) => sum + Math.abs(value), 0)));
}

/** Ten terms of either series below leave less than a rounding at these norms. */
const [TERMS, SMALL_EXPONENT, SMALL_LOGARITHM] = [10, 1 / 8, 1 / 4];

/** `exp(a) - I` by scaling and squaring. Leaving out the `I` keeps the digits of slow modes beside fast ones. */
export function expm1(a: Square): Square {
  const halvings = Math.max(0, Math.ceil(Math.log2(rowNorm(a) / SMALL_EXPONENT)));
  if (!Number.isFinite(halvings)) return shifted(a, Number.NaN);
  const small = shifted(a, 2 ** -halvings);
  let sum = shifted(small, 1 / TERMS, 1);
  for (let k = TERMS - 1; k > 1; k--) sum = shifted(productOf(small, sum), 1 / k, 1);
  sum = productOf(small, sum);
  for (let left = halvings; left > 0; left--) sum = added(productOf(sum, sum), sum, 2);
  return sum;
}

const [MOST_ROOTS, MOST_ROUNDS] = [40, 60];

/**
 * The principal logarithm, by inverse scaling and squaring (Kenney and Laub 1989). There is none, and nothing is
 * given, if an eigenvalue is 0 or negative.
 */
export function logarithmOf(a: Square): Square | undefined {
  let [root, roots]: [Square | undefined, number] = [a, 0];
  for (; root && rowNorm(shifted(root, 1, -1)) > SMALL_LOGARITHM; roots++)
    root = roots < MOST_ROOTS ? squareRootOf(root) : undefined;
  if (!root) return undefined;
  // log x = 2 (z + z³/3 + z⁵/5 + ...), where z = (x - 1) / (x + 1).
  const z = productOf(shifted(root, 1, -1), inverseOf(shifted(root, 1, 1)));
  const square = productOf(z, z);
  let sum = shifted(z, 0, 1 / (2 * TERMS + 1));
  for (let k = TERMS - 1; k >= 0; k--) sum = shifted(productOf(square, sum), 1, 1 / (2 * k + 1));
  return shifted(productOf(z, sum), 2 ** (roots + 1));
}

/** The iteration of Denman and Beavers (1976), in its product form. */
function squareRootOf(a: Square): Square | undefined {
  let [root, rest] = [a, a];
  for (let round = 0; round < MOST_ROUNDS; round++) {
    // The error is squared in each round, so one more from here reaches the last digit.
    const [isLast, inverse] = [rowNorm(shifted(rest, 1, -1)) <= 1e-9, inverseOf(rest)];
    root = productOf(root, shifted(inverse, 1 / 2, 1 / 2));
    if (isLast) return root;
    rest = shifted(added(rest, inverse), 1 / 4, 1 / 2);
  }
  return undefined;
}
