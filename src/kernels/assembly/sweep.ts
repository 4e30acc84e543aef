import { Doubles, Integers, Span } from "./span";
import { addSquareTile, Tiles } from "./tiles";
import { awaitTurn } from "./turns";
import { Lanes } from "./twofold";

/**
 * A Gauss-Seidel sweep: `x[i] = (scale · source[i] + Σ w x) · inverse[i]`. Each sum has an old part, from the source
 * and the states ahead, and a new part, from those behind. The new part of one sweep is the old part of a sweep in the
 * other direction, which then needs only half the matrix (Conrad and Wallach 1977).
 */
@unmanaged
export class Sweep {
  tiles!: Tiles;
  left!: bool;
  backward!: bool;
  /** Where the order of the bands starts. It goes round from there. */
  firstBand!: i32;
  /** One over each diagonal entry; 0 holds a state at 0. */
  inverse!: Doubles;
  scale!: f64;
  /** Each value moves this many times as far as the plain sweep would take it; then none may be negative. */
  stretch!: f64;
  source!: Doubles;
  x!: Doubles;
  /** Where the new values go. If that is not `x`, bands read only each other's old values, and never wait. */
  fresh!: Doubles;
  /** Whether `kept` is to be left with the old parts for the way back, and whether it holds those for this sweep. */
  keeps!: bool;
  resumes!: bool;
  kept!: Doubles;
  turns!: Integers;
  /** A band's worth for each thread. */
  sums!: Doubles;
  /** For each band: by how much its equations missed before their updates, the most that one fell short, and their sums. */
  tallies!: Doubles;
}

export function bandAt(job: Sweep, turn: i32): i32 {
  return (job.firstBand + (job.backward ? job.tiles.bands - 1 - turn : turn)) % job.tiles.bands;
}

/** Adds what the band of an earlier `turn` sends, once it is over. */
export function addNewTile<T>(sums: Doubles, job: Sweep, band: i32, turn: i32, x: Span<T>): void {
  awaitTurn(job.turns, turn);
  addSquareTile<T>(sums, job.tiles, band, bandAt(job, turn), job.left, x);
}

export function writeTally(job: Sweep, band: i32, missed: v128, short: v128, flow: v128): void {
  job.tallies[3 * band] = Lanes.total(missed);
  job.tallies[3 * band + 1] = Lanes.largest(short);
  job.tallies[3 * band + 2] = Lanes.total(flow);
}
