import { copyInto, Doubles, Integers, readThrough } from "./span";
import { addNewTile, bandAt, Sweep, writeTally } from "./sweep";
import { Thread } from "./thread";
import { addSquareTile, addTileProduct, fetchTile, Tile } from "./tiles";
import { endTurn, takeTurn } from "./turns";
import { Lanes } from "./twofold";

/** Sweeps one band. It takes the tiles of old values first, and the newest last, so it seldom has to wait for them. */
export function sweepBand(part: i32, _first: i32, _last: i32, job: Sweep): void {
  const tiles = job.tiles;
  const isInTurn = job.fresh === job.x;
  const turn = isInTurn ? takeTurn(job.turns) : part;
  const band = bandAt(job, turn);
  const sums = job.sums.from(Thread.index << tiles.shift);
  const olds = job.keeps ? job.kept.from(band << tiles.shift) : sums;
  if (!job.resumes) startSums(olds, job, band);
  for (let step = 0, steps = !isInTurn ? tiles.bands : job.resumes ? 1 : tiles.bands - turn; step < steps; step++)
    addSquareTile<f64>(olds, tiles, band, bandAt(job, (turn + step) % tiles.bands), job.left, job.x);
  if (job.keeps) copyInto<f64>(sums, olds, Tile.width(tiles, band));

  const earlier = isInTurn ? turn : 0;
  for (let other = 0; other < earlier - 1; other++) addNewTile<f64>(sums, job, band, other, job.x);
  fetchBand(job, band);
  if (earlier > 0) addNewTile<f64>(sums, job, band, earlier - 1, job.x);
  substituteTriangle(sums, job, band);
  updateBand(sums, job, band);
  if (isInTurn) endTurn(job.turns, turn);
  if (job.keeps) keepNewParts(olds, sums, job, band);
}

function startSums(olds: Doubles, job: Sweep, band: i32): void {
  const tiles = job.tiles;
  const start = band << tiles.shift;
  const source = job.source.from(start);
  const scale = job.scale;
  for (let at = 0, width = Tile.width(tiles, band); at < width; at += 2) olds.setLanes(at, scaled(source, at, scale));
  const ahead = Tile.triangle(tiles, band, job.left, job.backward);
  fetchTile(tiles, ahead);
  addTileProduct<f64>(olds, tiles, ahead, job.left, job.x.from(start));
}

function keepNewParts(olds: Doubles, sums: Doubles, job: Sweep, band: i32): void {
  const source = job.source.from(band << job.tiles.shift);
  const scale = job.scale;
  for (let at = 0, width = Tile.width(job.tiles, band); at < width; at += 2)
    olds.setLanes(at, f64x2.add(f64x2.sub(sums.lanes(at), olds.lanes(at)), scaled(source, at, scale)));
}

function scaled(source: Doubles, at: i32, scale: f64): v128 {
  return scale === 0 ? f64x2.splat(0) : f64x2.mul(f64x2.splat(scale), source.lanes(at));
}

/** Fetches what the end of a turn needs, before the next turn has to wait for it. */
function fetchBand(job: Sweep, band: i32): void {
  const tiles = job.tiles;
  const width = Tile.width(tiles, band);
  const x = job.x.from(band << tiles.shift);
  const fresh = job.fresh.from(band << tiles.shift);
  // Other cores hold these lines. One store to each, in a tight loop, lets many be taken back at once.
  for (let at = 0; at < width; at += 8) fresh[at] = x[at];
  readThrough(job.inverse.address(band << tiles.shift), 8 * width);
  fetchTile(tiles, Tile.triangle(tiles, band, job.left, !job.backward));
}

/** Passes new values on within the band. Taken in the sweep's direction, a state's sum is complete before it is read. */
function substituteTriangle(sums: Doubles, job: Sweep, band: i32): void {
  const tiles = job.tiles;
  const tile = Tile.triangle(tiles, band, job.left, !job.backward);
  const targets = Tile.targets(tiles, job.left);
  const sources = Tile.sources(tiles, job.left);
  const inverse = job.inverse.from(band << tiles.shift);
  const values = tiles.values;
  const valued = tiles.valued;
  const step = job.backward ? -1 : 1;
  for (let at = step > 0 ? tile[0] : tile[1] - 1, end = step > 0 ? tile[1] : tile[0] - 1; at !== end; at += step) {
    const from = sources[2 * at];
    const value = sums[from] * inverse[from];
    sums[targets[2 * at]] += valued ? values[at] * value : value;
  }
}

function updateBand(sums: Doubles, job: Sweep, band: i32): void {
  const start = band << job.tiles.shift;
  const x = job.x.from(start);
  const fresh = job.fresh.from(start);
  const inverse = job.inverse.from(start);
  const further = job.stretch - 1;
  const zero = f64x2.splat(0);
  const width = Tile.width(job.tiles, band);
  let missed = zero;
  let short = zero;
  let flow = zero;
  for (let at = 0; at < width; at += 2) {
    const factor = at + 1 < width ? inverse.lanes(at) : v128.load64_zero(inverse.address(at));
    let value = f64x2.mul(sums.lanes(at), factor);
    const change = f64x2.sub(value, x.lanes(at));
    const isFree = f64x2.ne(factor, zero);
    const miss = v128.and(f64x2.div(change, factor), isFree);
    flow = f64x2.add(flow, v128.and(sums.lanes(at), isFree));
    if (further !== 0) value = f64x2.pmax(zero, f64x2.add(value, f64x2.mul(f64x2.splat(further), change)));
    if (at + 1 < width) fresh.setLanes(at, value);
    else fresh[at] = Lanes.first(value);
    missed = f64x2.add(missed, f64x2.abs(miss));
    short = f64x2.pmax(short, miss);
  }
  writeTally(job, band, missed, short, flow);
}

/**
 * For PageRank: the share of each state's score that a unit of its weight carries, and how much jumps for each unit
 * that is carried. If `valued`, `shares` holds the sums of the weights; else every weight is 1.
 * A share that is not above 0 is made infinite, which the caller sees.
 */
export function weighLinks(
  _band: i32,
  first: i32,
  last: i32,
  starts: Integers,
  valued: bool,
  damping: f64,
  shares: Doubles,
  jumping: Doubles,
): void {
  for (let state = first; state < last; state++) {
    const count = starts[state + 1] - starts[state];
    const share = damping / (valued ? shares[state] : <f64>count);
    shares[state] = count === 0 ? 1 : share > 0 ? share : Infinity;
    jumping[state] = count === 0 ? 1 : (1 - damping) / share;
  }
}
