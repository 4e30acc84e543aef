import { type Dense, dense } from "./matrix.js";

/** The lower triangular `L` with `L Lᵀ = matrix`, or undefined if that is not positive definite. Reads the lower half. */
export function cholesky({ rows: size, values }: Dense): Dense | undefined {
  const lower = new Float64Array(size * size);
  for (let i = 0; i < size; i++) {
    for (let j = 0; j <= i; j++) {
      let rest = values[i * size + j];
      for (let k = 0; k < j; k++) rest -= lower[i * size + k] * lower[j * size + k];
      // A pivot within rounding of 0 would pass a singular matrix.
      if (j === i && !(rest > size * Number.EPSILON * values[i * size + i])) return undefined;
      lower[i * size + j] = j === i ? Math.sqrt(rest) : rest / lower[j * size + j];
    }
  }
  return dense(size, size, lower);
}

/** Overwrites `x` with `L⁻¹ x`. */
export function solveLowerInto(x: Float64Array, { rows: size, values }: Dense): void {
  for (let i = 0; i < size; i++) {
    let rest = x[i];
    for (let k = 0; k < i; k++) rest -= values[i * size + k] * x[k];
    x[i] = rest / values[i * size + i];
  }
}

/** Overwrites `x` with `L⁻ᵀ x`. */
export function solveTransposedInto(x: Float64Array, { rows: size, values }: Dense): void {
  for (let i = size - 1; i >= 0; i--) {
    const solved = x[i] / values[i * size + i];
    x[i] = solved;
    for (let k = 0; k < i; k++) x[k] -= values[i * size + k] * solved;
  }
}

/** The inverse of `L Lᵀ`. */
export function inverseFrom(lower: Dense): Dense {
  const size = lower.rows;
  const inverse = new Float64Array(size * size);
  for (let i = 0; i < size; i++) {
    const row = inverse.subarray(i * size, (i + 1) * size);
    row[i] = 1;
    solveLowerInto(row, lower);
    solveTransposedInto(row, lower);
  }
  return dense(size, size, inverse);
}

/** The logarithm of the determinant of `L Lᵀ`. */
export function logDeterminantFrom({ rows: size, values }: Dense): number {
  let sum = 0;
  for (let i = 0; i < size; i++) sum += 2 * Math.log(values[i * size + i]);
  return sum;
}
