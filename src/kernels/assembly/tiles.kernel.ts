import { sumRows } from "./residual.kernel";
import { Rows } from "./rows";
import { copyInto, Doubles, Integers } from "./span";
import { Thread } from "./thread";
import { addSquareTile, addTileProduct, Tile, Tiles } from "./tiles";
import { awaitTurn, endTurn, takeTurn } from "./turns";

/** Rows in one call of an inner function, which is optimised only between calls. */
const RUN: i32 = 1024;

/** Compressed rows that are to become tiles in place: `places` holds the columns until then. */
@unmanaged
export class Cut {
  tiles!: Tiles;
  rows!: Rows;
  /** A band's turn is over once its rows have arrived. */
  arrivals!: Integers;
  /** Whether `total` and `totalLow` are wanted; see `sumRows`. */
  sums!: bool;
  total!: Doubles;
  totalLow!: Doubles;
  /** Each thread has this many spare entries. */
  room!: i32;
  sparePlaces!: Integers;
  spareValues!: Doubles;
}

export function announceRows(job: Cut, band: i32): void {
  endTurn(job.arrivals, band);
}

/** Cuts the first band that no thread has taken. */
export function cutTiles(_part: i32, _first: i32, _last: i32, job: Cut): void {
  const band = takeTurn(job.arrivals);
  awaitTurn(job.arrivals, band);
  const tiles = job.tiles;
  const rowStarts = job.rows.starts;
  const start = band << tiles.shift;
  const end = start + Tile.width(tiles, band);
  const spare = Thread.index * job.room - rowStarts[start];
  const columns = job.sparePlaces.from(spare);
  const values = job.spareValues.from(spare);
  // Each tile's end first holds its count, then its next free place.
  const ends = tiles.starts.from(band * (tiles.bands + 3) + 1);
  for (let row = start; row < end; row += RUN) {
    setAside(tiles, rowStarts, row, min(row + RUN, end), ends, columns, values);
    if (job.sums) sumRows(band, row, min(row + RUN, end), job.rows, job.total, job.totalLow);
  }
  ends[-1] = rowStarts[start];
  for (let tile = 0, place = ends[-1]; tile < tiles.bands + 2; tile++) {
    const count = ends[tile];
    ends[tile] = place;
    place += count;
  }
  for (let row = start; row < end; row += RUN)
    putBack(tiles, rowStarts, row, min(row + RUN, end), ends, columns, values);
}

/** `y = W x + diagonal · x`, or on the left `x W + diagonal · x`. */
export function multiplyTiles(
  _band: i32,
  first: i32,
  last: i32,
  y: Doubles,
  tiles: Tiles,
  left: bool,
  diagonal: Doubles,
  x: Doubles,
): void {
  for (let band = first; band < last; band++) {
    const start = band << tiles.shift;
    for (let at = start, end = start + Tile.width(tiles, band); at < end; at++) y[at] = diagonal[at] * x[at];
    for (let other = 0; other < tiles.bands; other++) addSquareTile<f64>(y.from(start), tiles, band, other, left, x);
    addTileProduct<f64>(y.from(start), tiles, Tile.triangle(tiles, band, left, true), left, x.from(start));
    addTileProduct<f64>(y.from(start), tiles, Tile.triangle(tiles, band, left, false), left, x.from(start));
  }
}

/** Copies the entries of some rows, and counts those of each tile. */
function setAside(
  tiles: Tiles,
  starts: Integers,
  first: i32,
  last: i32,
  counts: Integers,
  columns: Integers,
  values: Doubles,
): void {
  const count = starts[last] - starts[first];
  copyInto<i32>(columns.from(starts[first]), changetype<Integers>(tiles.places).from(starts[first]), count);
  if (tiles.valued) copyInto<f64>(values.from(starts[first]), tiles.values.from(starts[first]), count);
  const shift = tiles.shift;
  const bands = tiles.bands;
  for (let row = first; row < last; row++) {
    for (let at = starts[row], end = starts[row + 1]; at < end; at++)
      counts[tileOf(row, columns[at], shift, bands)] += 1;
  }
}

function putBack(
  tiles: Tiles,
  starts: Integers,
  first: i32,
  last: i32,
  ends: Integers,
  columns: Integers,
  given: Doubles,
): void {
  const places = changetype<Integers>(tiles.places);
  const values = tiles.values;
  const valued = tiles.valued;
  const shift = tiles.shift;
  const bands = tiles.bands;
  const mask = (1 << shift) - 1;
  for (let row = first; row < last; row++) {
    for (let at = starts[row], end = starts[row + 1]; at < end; at++) {
      const column = columns[at];
      const tile = tileOf(row, column, shift, bands);
      const place = ends[tile];
      ends[tile] = place + 1;
      places[place] = (row & mask) | ((column & mask) << 16);
      if (valued) values[place] = given[at];
    }
  }
}

function tileOf(row: i32, column: i32, shift: i32, bands: i32): i32 {
  const isInTriangle = <u32>((column ^ row) - 1) < <u32>((1 << shift) - 1);
  return select<i32>(bands + <i32>(column > row), column >> shift, isInTriangle);
}
