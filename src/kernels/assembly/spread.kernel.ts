import { Doubles, readAbreast, Shorts } from "./span";
import { addNewTile, bandAt, Sweep, writeTally } from "./sweep";
import { Thread } from "./thread";
import { fetchTile, Tile } from "./tiles";
import { endTurn, takeTurn } from "./turns";

/**
 * Half a sweep that passes on only `news`: the leading 16 bits of each value's change. Tiles then read a quarter of the
 * bytes of `x`, and cores exchange no more. `kept` holds what the states ahead have been told in all, or 0 unless it
 * `resumes`, so the bits that were dropped go with the next news (error feedback: Seide et al. 2014).
 * If `isGuess`, each state tells its value as it stands, and keeps only what it is sent.
 */
export function spreadBand(_part: i32, _first: i32, _last: i32, job: Sweep, news: Shorts, isGuess: bool): void {
  const turn = takeTurn(job.turns);
  const band = bandAt(job, turn);
  const sums = job.sums.from(Thread.index << job.tiles.shift);
  clear(sums, Tile.width(job.tiles, band));
  for (let other = 0; other < turn - 1; other++) addNewTile<u16>(sums, job, band, other, news);
  fetchBand(job, band, news);
  if (turn > 0) addNewTile<u16>(sums, job, band, turn - 1, news);
  spreadWithin(sums, job, band, isGuess);
  announce(sums, job, band, news, isGuess);
  endTurn(job.turns, turn);
}

function clear(values: Doubles, count: i32): void {
  for (let at = 0; at < count; at += 2) values.setLanes(at, f64x2.splat(0));
}

/** Fetches what the end of a turn needs, before the next turn has to wait for it. */
function fetchBand(job: Sweep, band: i32, news: Shorts): void {
  const tiles = job.tiles;
  const width = Tile.width(tiles, band);
  const start = band << tiles.shift;
  for (let at = 0; at < width; at += 32) news[start + at] = 0;
  if (!job.resumes) clear(job.kept.from(start), width);
  readAbreast(job.inverse.address(start), job.x.address(start), job.kept.address(start), 8 * width);
  fetchTile(tiles, Tile.triangle(tiles, band, job.left, !job.backward));
}

/** Taken in the sweep's direction, a state's sum is complete before it is read. */
function spreadWithin(sums: Doubles, job: Sweep, band: i32, isGuess: bool): void {
  const tiles = job.tiles;
  const tile = Tile.triangle(tiles, band, job.left, !job.backward);
  const targets = Tile.targets(tiles, job.left);
  const sources = Tile.sources(tiles, job.left);
  const inverse = job.inverse.from(band << tiles.shift);
  const x = job.x.from(band << tiles.shift);
  const told = job.kept.from(band << tiles.shift);
  const values = tiles.values;
  const rounding = roundingOf(job);
  const step = job.backward ? -1 : 1;
  for (let at = step > 0 ? tile[0] : tile[1] - 1, end = step > 0 ? tile[1] : tile[0] - 1; at !== end; at += step) {
    const from = sources[2 * at];
    const change = isGuess ? x[from] : x[from] + sums[from] * inverse[from] - told[from];
    sums[targets[2 * at]] += values[at] * reinterpret<f64>((reinterpret<i64>(change) + rounding) & LEADING);
  }
}

/** With an odd width, the last pair ends in the padding that every array has. */
function announce(sums: Doubles, job: Sweep, band: i32, allNews: Shorts, isGuess: bool): void {
  const start = band << job.tiles.shift;
  const x = job.x.from(start);
  const told = job.kept.from(start);
  const news = allNews.from(start);
  const inverse = job.inverse.from(start);
  const rounding = i64x2.splat(roundingOf(job));
  const leading = i64x2.splat(LEADING);
  const guessing = i64x2.splat(isGuess ? -1 : 0);
  let missed = f64x2.splat(0);
  let short = missed;
  for (let at = 0, width = Tile.width(job.tiles, band); at < width; at += 2) {
    const miss = sums.lanes(at);
    const gain = f64x2.mul(miss, inverse.lanes(at));
    const value = f64x2.add(x.lanes(at), v128.andnot(gain, guessing));
    const before = told.lanes(at);
    const change = v128.and(i64x2.add(f64x2.sub(value, before), rounding), leading);
    x.setLanes(at, v128.bitselect(gain, value, guessing));
    told.setLanes(at, f64x2.add(before, change));
    v128.store16_lane(news.address(at), change, 3);
    v128.store16_lane(news.address(at), change, 7, 2);
    missed = f64x2.add(missed, f64x2.abs(miss));
    short = f64x2.pmax(short, miss);
  }
  writeTally(job, band, missed, short, f64x2.splat(0));
}

const LEADING: i64 = (<i64>-1) << 48;

/** To the nearest; but on the right toward 0, as overstating a test vector's one huge dip would leave others far short. */
function roundingOf(job: Sweep): i64 {
  return job.left ? (<i64>1) << 47 : 0;
}
