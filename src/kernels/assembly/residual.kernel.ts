import { Rows } from "./rows";
import { Doubles, Integers } from "./span";
import { Thread } from "./thread";
import { fetchTile, Tile, Tiles } from "./tiles";
import { addToTwofold, joinLanes, Lanes, Lost, ROUNDOFF, TINY, twofoldSum } from "./twofold";

/**
 * The residual `source + W (x + low) - total · (x + low)` in doubled precision, and in `slack` a bound on its
 * error. `low` is what the rounding of `x` dropped, so it is at most a roundoff of `x`. See docs/accuracy.md.
 */
@unmanaged
export class Residual {
  /** Where the moves out of each state start. */
  moveStarts!: Integers;
  /** The sum of each state's moves, and what its rounding dropped. */
  total!: Doubles;
  totalLow!: Doubles;
  source!: Doubles;
  x!: Doubles;
  low!: Doubles;
  /** False while `low` is all zeros, which halves the scattered reads. */
  refined!: bool;
  /** On the left, while not `refined`: products are rounded, and a roundoff of each joins the slack. */
  rough!: bool;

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

/**
 * For a sparse matrix. Each thread keeps four `tallies` an equation: the sum, its loss, the magnitudes and the count.
 * If `rough`, it keeps the first two: no term is negative, and there are no more terms than states.
 */
export function residualByTiles(
  _band: i32,
  first: i32,
  last: i32,
  job: Residual,
  tiles: Tiles,
  left: bool,
  tallies: Doubles,
): void {
  const own = tallies.from((4 * Thread.index) << tiles.shift);
  for (let band = first; band < last; band++) {
    const start = band << tiles.shift;
    for (let other = 0; other < tiles.bands; other++)
      tally(own, job, tiles, Tile.between(tiles, band, other, left), left, other << tiles.shift);
    tally(own, job, tiles, Tile.triangle(tiles, band, left, true), left, start);
    tally(own, job, tiles, Tile.triangle(tiles, band, left, false), left, start);
    for (let at = 0, width = Tile.width(tiles, band); at < width; at++) {
      const place = own.from(job.rough ? 2 * at : 4 * at);
      if (job.rough) settle(job, start + at, place.lanes(0), place[0], tiles.size);
      else {
        settle(job, start + at, place.lanes(0), place[2], <i32>place[3]);
        place.setLanes(2, f64x2.splat(0));
      }
      place.setLanes(0, f64x2.splat(0));
    }
  }
}

function tally(tallies: Doubles, job: Residual, tiles: Tiles, tile: Integers, left: bool, start: i32): void {
  const targets = Tile.targets(tiles, left);
  const sources = Tile.sources(tiles, left);
  const x = job.x.from(start);
  const low = job.low.from(start);
  const refined = job.refined;
  const values = tiles.values;
  const one = f64x2.splat(1);
  fetchTile(tiles, tile);
  if (job.rough) {
    for (let at = tile[0], end = tile[1]; at < end; at++) {
      const own = tallies.from(2 * targets[2 * at]);
      const term = values[at] * x[sources[2 * at]];
      const before = own[0];
      const sum = before + term;
      const taken = sum - before;
      own[0] = sum;
      own[1] += before - (sum - taken) + (term - taken);
    }
    return;
  }
  for (let at = tile[0], end = tile[1]; at < end; at++) {
    const own = tallies.from(4 * targets[2 * at]);
    const weight = v128.load64_splat(values.address(at));
    const value = v128.load64_splat(x.address(sources[2 * at]));
    const term = f64x2.mul(weight, value);
    const before = v128.load64_splat(own.address(0));
    let lost = f64x2.add(Lost.inSum(before, term, f64x2.add(before, term)), Lost.inProduct(weight, value, term));
    if (refined) lost = f64x2.add(lost, f64x2.mul(weight, v128.load64_splat(low.address(sources[2 * at]))));
    own.setLanes(0, f64x2.add(own.lanes(0), f64x2.shuffle(term, lost, 0, 2)));
    own.setLanes(2, f64x2.add(own.lanes(2), f64x2.shuffle(f64x2.abs(term), one, 0, 2)));
  }
}

/** For the right side of a dense matrix. */
export function residualByRows(_band: i32, first: i32, last: i32, job: Residual, matrix: Doubles, size: i32): void {
  const x = job.x;
  const low = job.low;
  for (let row = first; row < last; row++) {
    const values = matrix.from(row * size);
    let sum = f64x2.splat(0);
    let lost = sum;
    let magnitude = sum;
    for (let column = 0; column < size; column += 2) {
      // With an odd size, the last pair takes 0 from the padding of the vectors.
      const weight = column + 1 < size ? values.lanes(column) : v128.load64_zero(values.address(column));
      const value = x.lanes(column);
      const term = f64x2.mul(weight, value);
      const next = f64x2.add(sum, term);
      const dropped = f64x2.add(Lost.inSum(sum, term, next), Lost.inProduct(weight, value, term));
      lost = f64x2.add(lost, f64x2.add(dropped, f64x2.mul(weight, low.lanes(column))));
      magnitude = f64x2.add(magnitude, f64x2.abs(term));
      sum = next;
    }
    settle(job, row, joinLanes(sum, lost), Lanes.total(magnitude), size);
  }
}

/**
 * For the left side of a dense matrix, where `x` is not negative: what a band of rows sends to each column. A band has
 * `2 (size + 1)` tallies: for each pair of columns, two sums and then their losses.
 */
export function sumDownColumns(
  band: i32,
  first: i32,
  last: i32,
  job: Residual,
  matrix: Doubles,
  size: i32,
  tallies: Doubles,
): void {
  const own = tallies.from(band * 2 * (size + 1));
  const half = (last - first + 1) >> 1;
  for (let row = first; row < first + half; row++)
    addTwoRows(own, job, matrix, size, row, row + half < last ? row + half : row);
}

/** A row that is paired with itself counts once. */
function addTwoRows(tallies: Doubles, job: Residual, matrix: Doubles, size: i32, one: i32, other: i32): void {
  const rough = job.rough;
  const ones = matrix.from(one * size);
  const others = matrix.from(other * size);
  const ofOne = f64x2.splat(job.x[one]);
  const ofOther = f64x2.splat(other === one ? 0 : job.x[other]);
  const lowOfOne = f64x2.splat(job.low[one]);
  const lowOfOther = f64x2.splat(other === one ? 0 : job.low[other]);
  // With an odd number of columns, the last pair ends in the next row, or in the padding that every array has.
  for (let column = 0; column < size; column += 2) {
    const a = ones.lanes(column);
    const b = others.lanes(column);
    const sum = tallies.lanes(2 * column);
    const former = f64x2.mul(a, ofOne);
    const latter = f64x2.mul(b, ofOther);
    const middle = f64x2.add(sum, former);
    const next = f64x2.add(middle, latter);
    let lost = f64x2.add(Lost.inSum(sum, former, middle), Lost.inSum(middle, latter, next));
    if (!rough) {
      lost = f64x2.add(lost, f64x2.add(Lost.inProduct(a, ofOne, former), Lost.inProduct(b, ofOther, latter)));
      lost = f64x2.add(lost, f64x2.add(f64x2.mul(a, lowOfOne), f64x2.mul(b, lowOfOther)));
    }
    tallies.setLanes(2 * column + 2, f64x2.add(tallies.lanes(2 * column + 2), lost));
    tallies.setLanes(2 * column, next);
  }
}

/** Joins the `tallies` of all `bands`. Each band counts as one more term. */
export function residualByColumns(
  _band: i32,
  first: i32,
  last: i32,
  job: Residual,
  size: i32,
  tallies: Doubles,
  bands: i32,
): void {
  for (let column = first; column < last; column++) {
    let sum = f64x2.splat(0);
    for (let band = 0; band < bands; band++) {
      const own = tallies.from(band * 2 * (size + 1) + 2 * column - (column & 1));
      sum = addToTwofold(f64x2.add(sum, Lanes.of(0, own[2])), own[0]);
    }
    settle(job, column, sum, Lanes.first(sum), size + bands);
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
  const inProducts = job.rough ? ROUNDOFF * Lanes.total(inflow) : 0;
  job.slack[state] =
    2 * ROUNDOFF * abs(residual) + inProducts + 4 * relative * relative * magnitude + operations * TINY;
}
