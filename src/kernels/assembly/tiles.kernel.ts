import { sumRows } from "./residual.kernel";
import { Rows } from "./rows";
import { copyInto, Doubles, Integers, Shorts } from "./span";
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
  spareOwners!: Shorts;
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
  const owners = job.spareOwners.from(spare);
  const places = job.sparePlaces.from(spare);
  const values = job.spareValues.from(spare);
  // Each tile's end first holds its count, then its next free place.
  const ends = tiles.starts.from(band * (tiles.bands + 3) + 1);
  for (let row = start; row < end; row += RUN) {
    const last = min(row + RUN, end);
    const entry = rowStarts[row];
    locate(tiles, rowStarts, row, last, owners, places);
    countOwners(owners, entry, rowStarts[last], ends);
    if (tiles.valued) copyInto<f64>(values.from(entry), tiles.values.from(entry), rowStarts[last] - entry);
    if (job.sums) sumRows(band, row, last, job.rows, job.total, job.totalLow);
  }
  ends[-1] = rowStarts[start];
  for (let tile = 0, place = ends[-1]; tile < tiles.bands + 2; tile++) {
    const count = ends[tile];
    ends[tile] = place;
    place += count;
  }
  putBack(tiles, rowStarts[start], rowStarts[end], ends, owners, places, values);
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

/** Works out the tile and the place of each entry of some rows, four at a time. That may write three too many. */
function locate(tiles: Tiles, starts: Integers, first: i32, last: i32, owners: Shorts, places: Integers): void {
  const columns = changetype<Integers>(tiles.places);
  const shift = tiles.shift;
  const mask = i32x4.splat((1 << shift) - 1);
  const lower = i32x4.splat(tiles.bands);
  const band = i32x4.splat(first >> shift);
  for (let state = first; state < last; state++) {
    const row = i32x4.splat(state);
    const within = v128.and(row, mask);
    for (let at = starts[state], end = starts[state + 1]; at < end; at += 4) {
      const column = columns.lanes(at);
      const square = i32x4.shr_u(column, shift);
      const isInTriangle = v128.andnot(i32x4.eq(square, band), i32x4.eq(column, row));
      const tile = v128.bitselect(i32x4.sub(lower, i32x4.gt_s(column, row)), square, isInTriangle);
      v128.store64_lane(owners.address(at), i16x8.narrow_i32x4_u(tile, tile), 0);
      places.setLanes(at, v128.or(within, i32x4.shl(v128.and(column, mask), 16)));
    }
  }
}

function countOwners(owners: Shorts, first: i32, last: i32, counts: Integers): void {
  for (let at = first; at < last; at++) counts[owners[at]] += 1;
}

function putBack(
  tiles: Tiles,
  first: i32,
  last: i32,
  ends: Integers,
  owners: Shorts,
  givenPlaces: Integers,
  givenValues: Doubles,
): void {
  const places = changetype<Integers>(tiles.places);
  const values = tiles.values;
  const valued = tiles.valued;
  for (let at = first; at < last; at++) {
    const end = ends.from(owners[at]);
    const place = end[0];
    end[0] = place + 1;
    places[place] = givenPlaces[at];
    if (valued) values[place] = givenValues[at];
  }
}
