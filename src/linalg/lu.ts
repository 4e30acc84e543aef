import type { Dense } from "./matrix.js";

/** Overwrites a square matrix with `L` below the diagonal and `U` from it on. No rows are swapped, which suits an M-matrix or its inverse. */
export function factorInto({ rows: size, values }: Dense): void {
  for (let k = 0; k < size; k++) {
    for (let i = k + 1; i < size; i++) {
      const multiple = values[i * size + k] / values[k * size + k];
      values[i * size + k] = multiple;
      if (multiple !== 0) for (let j = k + 1; j < size; j++) values[i * size + j] -= multiple * values[k * size + j];
    }
  }
}

/** Overwrites `x` with `A⁻¹ x` from the right, or `x A⁻¹` from the left, given the factors of `A`. */
export function solveFactoredInto(x: Float64Array, { rows: size, values }: Dense, side: "right" | "left"): void {
  const [down, across] = side === "right" ? [size, 1] : [1, size];
  for (let i = 0; i < size; i++) {
    for (let k = 0; k < i; k++) x[i] -= values[i * down + k * across] * x[k];
    if (side === "left") x[i] /= values[i * (size + 1)];
  }
  for (let i = size - 1; i >= 0; i--) {
    for (let k = i + 1; k < size; k++) x[i] -= values[i * down + k * across] * x[k];
    if (side === "right") x[i] /= values[i * (size + 1)];
  }
}
