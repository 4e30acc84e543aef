import type { Dense } from "../linalg/matrix.js";

/** Products take this many rows at a time, so that each entry of the vector is loaded once for all of them. */
const ROWS = 4;

/**
 * The shape that a sampler takes its target to have: the covariance `A Aᵀ`, with `A` diagonal or lower triangular.
 * Steps are drawn round, and stretched by `A`.
 */
export class Metric {
  private readonly forward?: Float64Array;
  private readonly backward?: Float64Array;
  private readonly product: Float64Array;

  /** `A = diag(scale) · factor`. */
  constructor(
    readonly scale: Float64Array,
    readonly factor?: Dense,
  ) {
    const size = scale.length;
    const rows = ROWS * Math.ceil(size / ROWS);
    this.product = new Float64Array(rows);
    if (!factor) return;
    [this.forward, this.backward] = [new Float64Array(rows * size), new Float64Array(rows * size)];
    for (let i = 0; i < size; i++) {
      for (let j = 0; j <= i; j++)
        this.forward[i * size + j] = this.backward[j * size + i] = scale[i] * factor.values[i * size + j];
    }
  }

  get kind(): "diagonal" | "dense" {
    return this.factor ? "dense" : "diagonal";
  }

  /** Adds `length · A z` to `u`. */
  advanceInto(u: Float64Array, length: number, z: Float64Array): void {
    const { forward, scale, product } = this;
    if (!forward) {
      for (let i = 0; i < u.length; i++) u[i] += length * scale[i] * z[i];
      return;
    }
    for (let row = 0; row < u.length; row += ROWS) this.multiply(forward, z, row, 0, Math.min(row + ROWS, u.length));
    for (let i = 0; i < u.length; i++) u[i] += length * product[i];
  }

  /** Adds `length` times one column of `A` to `u`. */
  alongInto(u: Float64Array, length: number, column: number): void {
    const { backward } = this;
    if (!backward) u[column] += length * this.scale[column];
    else for (let i = column; i < u.length; i++) u[i] += length * backward[column * u.length + i];
  }

  /** Sets `force = Aᵀ gradient`. */
  forceInto(force: Float64Array, gradient: Float64Array): void {
    const { backward, scale, product } = this;
    if (!backward) {
      for (let i = 0; i < force.length; i++) force[i] = scale[i] * gradient[i];
      return;
    }
    for (let row = 0; row < force.length; row += ROWS) this.multiply(backward, gradient, row, row, force.length);
    for (let i = 0; i < force.length; i++) force[i] = product[i];
  }

  private multiply(matrix: Float64Array, x: Float64Array, row: number, first: number, last: number): void {
    const size = x.length;
    let a = 0;
    let b = 0;
    let c = 0;
    let d = 0;
    for (let j = first, at = row * size + first; j < last; j++, at++) {
      const value = x[j];
      a += matrix[at] * value;
      b += matrix[at + size] * value;
      c += matrix[at + 2 * size] * value;
      d += matrix[at + 3 * size] * value;
    }
    const { product } = this;
    product[row] = a;
    product[row + 1] = b;
    product[row + 2] = c;
    product[row + 3] = d;
  }
}

export function unitMetric(size: number): Metric {
  return new Metric(new Float64Array(size).fill(1));
}
