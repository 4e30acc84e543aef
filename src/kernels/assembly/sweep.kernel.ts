import { Rows } from "./rows";
import { Doubles } from "./span";

/**
 * A Gauss-Seidel sweep: `x[i] = (source[i] + Σ w x) · inverse[i]`. Bands that run side by side write to `fresh`
 * and read each other's old values from `x`, so the result does not depend on which of them is ahead.
 */
@unmanaged
export class Sweep {
  rows!: Rows;
  /** One over each diagonal entry; 0 holds a state at 0. */
  inverse!: Doubles;
  source!: Doubles;
  x!: Doubles;
  fresh!: Doubles;
  /** For each band: the sum of the equations' misses before their updates, the largest miss, and the sum of `x`. */
  tallies!: Doubles;
}

export function sweepBand(band: i32, first: i32, last: i32, job: Sweep, backward: bool): void {
  const starts = job.rows.starts;
  const indices = job.rows.indices;
  const values = job.rows.values;
  const x = job.x;
  const fresh = job.fresh;
  const width = <u32>(last - first);
  for (let row = first; row < last; row++) fresh[row] = x[row];
  let missed: f64 = 0;
  let largest: f64 = 0;
  let mass: f64 = 0;
  for (let at = first; at < last; at++) {
    const row = backward ? first + last - 1 - at : at;
    let sum = job.source[row];
    for (let entry = starts[row], end = starts[row + 1]; entry < end; entry++) {
      const column = indices[entry];
      sum += values[entry] * select<Doubles>(fresh, x, <u32>(column - first) < width)[column];
    }
    const inverse = job.inverse[row];
    const value = sum * inverse;
    const miss = inverse === 0 ? 0 : abs(value - fresh[row]) / inverse;
    fresh[row] = value;
    missed += miss;
    if (miss > largest) largest = miss;
    mass += value;
  }
  job.tallies[3 * band] = missed;
  job.tallies[3 * band + 1] = largest;
  job.tallies[3 * band + 2] = mass;
}
