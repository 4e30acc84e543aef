import { Doubles, fetchEntries, Integers, readThrough, Shorts, Span } from "./span";
import { Lanes } from "./twofold";

/**
 * A sparse matrix in square tiles of `2^shift` states a side. A product then reads and writes two short stretches
 * of its vectors at a time, which stay in the cache, and serves either side with no transpose.
 * Each band of rows has a tile for each band of columns, then the two strict triangles of its own tile, which keeps
 * only the diagonal. Within a tile, entries go row by row.
 */
@unmanaged
export class Tiles {
  size!: i32;
  shift!: i32;
  bands!: i32;
  /** False if every entry is 1, and none is stored. */
  valued!: bool;
  /** For each band: where its tiles start, and where the last one ends. */
  starts!: Integers;
  /** Each entry's row and column within its tile. */
  places!: Shorts;
  values!: Doubles;
}

export class Tile {
  /** The tile that brings the values of band `other` to the equations of `band`, as its start and its end. */
  @inline
  static between(tiles: Tiles, band: i32, other: i32, left: bool): Integers {
    return tiles.starts.from((left ? other : band) * (tiles.bands + 3) + (left ? band : other));
  }

  /** The triangle in which equations read the states before their own, or else those after. */
  @inline
  static triangle(tiles: Tiles, band: i32, left: bool, earlier: bool): Integers {
    return tiles.starts.from(band * (tiles.bands + 3) + tiles.bands + <i32>(left === earlier));
  }

  /** At twice an entry's number, the state whose equation it is in. */
  @inline
  static targets(tiles: Tiles, left: bool): Shorts {
    return tiles.places.from(<i32>left);
  }

  /** At twice an entry's number, the state whose value it multiplies. */
  @inline
  static sources(tiles: Tiles, left: bool): Shorts {
    return tiles.places.from(<i32>!left);
  }

  @inline
  static width(tiles: Tiles, band: i32): i32 {
    return min(1 << tiles.shift, tiles.size - (band << tiles.shift));
  }
}

/** A vector of `u16` holds the leading 16 bits of doubles. */
class Source {
  @inline
  static at<T>(x: Span<T>, at: i32): f64 {
    return isFloat<T>() ? <f64>x[at] : reinterpret<f64>((<u64>x[at]) << 48);
  }

  @inline
  static pair<T>(x: Span<T>, first: i32, second: i32): v128 {
    if (isFloat<T>()) return Lanes.of(<f64>x[first], <f64>x[second]);
    return v128.load16_lane(x.address(second), v128.load16_lane(x.address(first), i64x2.splat(0), 3), 7);
  }
}

/** `sums += tile · x`, where both vectors start at their bands. */
export function addTileProduct<T>(sums: Doubles, tiles: Tiles, tile: Integers, left: bool, x: Span<T>): void {
  const targets = Tile.targets(tiles, left);
  const sources = Tile.sources(tiles, left);
  const values = tiles.values;
  const valued = tiles.valued;
  const end = tile[1];
  let at = tile[0];
  // Reading four sources before any sum is written lets their cache misses overlap.
  for (; at + 4 <= end; at += 4) {
    const from = sources.address(2 * at);
    const to = targets.address(2 * at);
    let former = Source.pair<T>(x, load<u16>(from), load<u16>(from, 4));
    let latter = Source.pair<T>(x, load<u16>(from, 8), load<u16>(from, 12));
    if (valued) {
      former = f64x2.mul(former, values.lanes(at));
      latter = f64x2.mul(latter, v128.load(values.address(at), 16));
    }
    addTo(sums, load<u16>(to), Lanes.first(former));
    addTo(sums, load<u16>(to, 4), Lanes.second(former));
    addTo(sums, load<u16>(to, 8), Lanes.first(latter));
    addTo(sums, load<u16>(to, 12), Lanes.second(latter));
  }
  for (; at < end; at++) addTo(sums, targets[2 * at], (valued ? values[at] : 1) * Source.at<T>(x, sources[2 * at]));
}

function addTo(sums: Doubles, at: i32, term: f64): void {
  const address = sums.address(at);
  store<f64>(address, load<f64>(address) + term);
}

/** Adds to the sums of `band` what a square tile brings from the band `other` of `x`. */
export function addSquareTile<T>(sums: Doubles, tiles: Tiles, band: i32, other: i32, left: bool, x: Span<T>): void {
  const tile = Tile.between(tiles, band, other, left);
  const sources = x.from(other << tiles.shift);
  const width = Tile.width(tiles, other);
  // On the right a tile reads its sources in no order.
  if (!left && tile[1] - tile[0] > width >> 5) readThrough(sources.address(0), sizeof<T>() * width);
  fetchTile(tiles, tile);
  addTileProduct<T>(sums, tiles, tile, left, sources);
}

export function fetchTile(tiles: Tiles, tile: Integers): void {
  fetchEntries(tiles.places.address(2 * tile[0]), tiles.valued ? tiles.values.address(tile[0]) : 0, tile[1] - tile[0]);
}
