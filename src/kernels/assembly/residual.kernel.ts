import { columnsOf, Rows } from "./rows";
import { Doubles, Integers } from "./span";
import { addToTwofold, joinLanes, Lanes, Lost, twofoldSum } from "./twofold";

const ROUNDOFF: f64 = reinterpret<f64>((<i64>(1023 - 53)) << 52);
const TINY: f64 = reinterpret<f64>((<i64>1) << 52);

/**
 * The residual `source + W (x + low) - total · (x + low)` in doubled precision, and in `slack` a bound on its
 * error. `low` is what the rounding of `x` dropped, so it is at most a roundoff of `x`. See docs/accuracy.md.
 */
@unmanaged
export class Residual {
  /** The rows of `W`: a chain's moves, or their transpose. */
  rows!: Rows;
  /** Where the moves out of each state start. */
  moveStarts!: Integers;
  /** The sum of each state's moves, and what its rounding dropped. */
  total!: Doubles;
  totalLow!: Doubles;
  source!: Doubles;
  x!: Doubles;
  low!: Doubles;
  residual!: Doubles;
  slack!: Doubles;
}

export function sumRows(_band: i32, first: i32, last: i32, rows: Rows, total: Doubles, totalLow: Doubles): void {
  for (let row = first; row < last; row++) {
    const parts = twofoldSum(rows.values.from(rows.starts[row]), rows.starts[row + 1] - rows.starts[row]);
    const sum = addToTwofold(Lanes.of(Lanes.first(parts), 0), Lanes.second(parts));
    total[row] = Lanes.first(sum);
    totalLow[row] = Lanes.second(sum);
  }
}

/** `withLow` is false while `low` is all zeros, which halves the scattered reads. */
export function residualByRows(_band: i32, first: i32, last: i32, job: Residual, withLow: bool): void {
  const rows = job.rows;
  const values = rows.values;
  const x = job.x;
  const low = job.low;
  for (let row = first; row < last; row++) {
    const columns = columnsOf(rows, row);
    const end = rows.starts[row + 1];
    let sum = f64x2.splat(0);
    let lost = sum;
    let size = sum;
    for (let entry = rows.starts[row]; entry < end; entry += 2) {
      const paired = entry + 1 < end;
      const a = columns[entry];
      const b = columns[entry + <i32>paired];
      const weight = paired ? values.lanes(entry) : v128.load64_zero(values.address(entry));
      const value = Lanes.of(x[a], x[b]);
      const term = f64x2.mul(weight, value);
      const next = f64x2.add(sum, term);
      lost = f64x2.add(lost, f64x2.add(Lost.inSum(sum, term, next), Lost.inProduct(weight, value, term)));
      if (withLow) lost = f64x2.add(lost, f64x2.mul(weight, Lanes.of(low[a], low[b])));
      size = f64x2.add(size, f64x2.abs(term));
      sum = next;
    }
    settle(job, row, joinLanes(sum, lost), Lanes.total(size), end - rows.starts[row]);
  }
}

/** The same for the transpose of a dense matrix, read where it lies. `first` is even, and `x` is not negative. */
export function residualByColumns(_band: i32, first: i32, last: i32, job: Residual): void {
  const size = job.rows.size;
  const sums = job.residual;
  const losts = job.slack;
  for (let column = first; column < last; column++) sums[column] = losts[column] = 0;
  for (let row = 0; row < size; row++) {
    const values = job.rows.values.from(row * size);
    const value = f64x2.splat(job.x[row]);
    const low = f64x2.splat(job.low[row]);
    // With an odd number of columns, the last pair ends in the padding that every array has.
    for (let column = first; column < last; column += 2) {
      const weight = values.lanes(column);
      const sum = sums.lanes(column);
      const term = f64x2.mul(weight, value);
      const next = f64x2.add(sum, term);
      const lost = f64x2.add(Lost.inSum(sum, term, next), Lost.inProduct(weight, value, term));
      losts.setLanes(column, f64x2.add(f64x2.add(losts.lanes(column), lost), f64x2.mul(weight, low)));
      sums.setLanes(column, next);
    }
  }
  for (let column = first; column < last; column++) {
    settle(job, column, Lanes.of(sums[column], losts[column]), sums[column], size);
  }
}

/** Adds `change` to `x + low`, and keeps `low` within a roundoff of `x`. With `floor` at 0, nothing stays negative. */
export function addTwofold(
  _band: i32,
  first: i32,
  last: i32,
  x: Doubles,
  low: Doubles,
  change: Doubles,
  floor: f64,
): void {
  for (let at = first; at < last; at++) {
    const sum = addToTwofold(Lanes.of(x[at], 0), low[at] + change[at]);
    const kept = Lanes.first(sum) >= floor;
    x[at] = kept ? Lanes.first(sum) : floor;
    low[at] = kept ? Lanes.second(sum) : 0;
  }
}

/** Finishes one equation from its `inflow`, a twofold sum of `terms` products whose magnitudes add up to `size`. */
function settle(job: Residual, state: i32, inflow: v128, size: f64, terms: i32): void {
  const x = job.x[state];
  const total = job.total[state];
  const outflow = x * total;
  const dropped = Lanes.first(Lost.inProduct(f64x2.splat(x), f64x2.splat(total), f64x2.splat(outflow)));
  const sum = addToTwofold(addToTwofold(inflow, -outflow), job.source[state]);
  const residual =
    Lanes.first(sum) + (Lanes.second(sum) - (dropped + x * job.totalLow[state] + job.low[state] * total));
  const operations = <f64>(terms + job.moveStarts[state + 1] - job.moveStarts[state] + 5);
  const relative = operations * ROUNDOFF;
  const magnitude = size + abs(outflow) + abs(job.source[state]);
  job.residual[state] = residual;
  job.slack[state] = 2 * ROUNDOFF * abs(residual) + 4 * relative * relative * magnitude + operations * TINY;
}
