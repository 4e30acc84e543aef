import { Rows } from "./rows";
import { Doubles } from "./span";

/**
 * A Gauss-Seidel sweep: `x[i] = (scale · source[i] + Σ w x) · inverse[i]`. Bands that run side by side write to
 * `fresh` and read each other's old values from `x`, so the result does not depend on which of them is ahead.
 */
@unmanaged
export class Sweep {
  rows!: Rows;
  /** False if every entry is 1, and none is stored. */
  valued!: bool;
  /** One over each diagonal entry; 0 holds a state at 0. */
  inverse!: Doubles;
  scale!: f64;
  source!: Doubles;
  x!: Doubles;
  fresh!: Doubles;
  /** For each band: by how much its equations missed before their updates, in all and at most. */
  tallies!: Doubles;
}

export function sweepBand(band: i32, first: i32, last: i32, job: Sweep, backward: bool): void {
  const starts = job.rows.starts;
  const indices = job.rows.indices;
  const values = job.rows.values;
  const valued = job.valued;
  const inverses = job.inverse;
  const scale = job.scale;
  const source = job.source;
  const x = job.x;
  const fresh = job.fresh;
  const width = <u32>(last - first);
  for (let row = first; row < last; row++) fresh[row] = x[row];
  let missed: f64 = 0;
  let largest: f64 = 0;
  for (let at = first; at < last; at++) {
    const row = backward ? first + last - 1 - at : at;
    const end = starts[row + 1];
    let sum = scale * source[row];
    if (valued) {
      for (let entry = starts[row]; entry < end; entry++) {
        const column = indices[entry];
        sum += values[entry] * select<Doubles>(fresh, x, <u32>(column - first) < width)[column];
      }
    } else {
      for (let entry = starts[row]; entry < end; entry++) {
        const column = indices[entry];
        sum += select<Doubles>(fresh, x, <u32>(column - first) < width)[column];
      }
    }
    const inverse = inverses[row];
    const value = sum * inverse;
    const miss = inverse === 0 ? 0 : abs(value - fresh[row]) / inverse;
    fresh[row] = value;
    missed += miss;
    if (miss > largest) largest = miss;
  }
  job.tallies[2 * band] = missed;
  job.tallies[2 * band + 1] = largest;
}
