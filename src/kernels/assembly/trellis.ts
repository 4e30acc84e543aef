import { Elementary, exponential, logarithm } from "./elementary";
import { Doubles, Integers } from "./span";
import { Lanes } from "./twofold";

// The one recursion of hidden Markov models, `next = (row ∘ density) · M`. With the transition matrix it is the
// forward pass, with its transpose the backward pass, and in logarithms with `max` for the sum it is Viterbi's.
//
// Scaling each row does not keep a state that falls 1e-308 behind the others. So an entry of a row or of a density
// that is too small for a double is *coded*: it holds its logarithm, which shows by being negative. The fast step
// takes such entries for 0, and `tend` computes again, in logarithms, each result small enough for that to matter.

/**
 * A matrix in blocks of 2 rows by 8 columns, without those that are all 0. Rows are padded to an even `stride`; the
 * padding column repeats its neighbour, so that it sets off no alarm, and its density is 0.
 */
@unmanaged
export class MoveBlocks {
  size!: i32;
  stride!: i32;
  /** The blocks of each strip of 8 columns, of which there is at least one. */
  starts!: Integers;
  /** The first row of each block. */
  sources!: Integers;
  values!: Doubles;
  logs!: Doubles;
  elementary!: Doubles;
}

/** A row with an entry below this is looked at. */
const LOW: f64 = reinterpret<f64>((<i64>(1023 - 64)) << 52);
/** A row whose largest entry is below this is then scaled up. */
const SUNKEN: f64 = 1.0 / 1024;
/** What the fast step drops is below 2^-960, which is nothing beside this. */
const SOUND: f64 = reinterpret<f64>((<i64>(1023 - 880)) << 52);
/** V8 optimises a function only between calls. */
const LONGEST_RUN: i32 = 512;

/** Sums of products where `Ring` is `f64`, and maxima of sums where it is `i32`. */
class Step {
  @inline
  static times<Ring>(a: v128, b: v128): v128 {
    return isFloat<Ring>() ? f64x2.mul(a, b) : f64x2.add(a, b);
  }

  @inline
  static plus<Ring>(a: v128, b: v128): v128 {
    return isFloat<Ring>() ? f64x2.add(a, b) : f64x2.pmax(a, b);
  }

  /** What two states add to two columns of a block. */
  @inline
  static term<Ring>(upper: v128, lower: v128, columns: usize, offset: usize): v128 {
    const first = Step.times<Ring>(upper, v128.load(columns + offset));
    return Step.plus<Ring>(first, Step.times<Ring>(lower, v128.load(columns + offset, 64)));
  }

  /** Writes `pairs` pairs of a strip, a constant, so that its sums stay in registers. Returns the least of them. */
  @inline
  static strip<Ring>(
    out: Doubles,
    row: Doubles,
    density: Doubles,
    source: usize,
    end: usize,
    block: usize,
    nothing: v128,
    pairs: i32,
  ): v128 {
    let sum0 = nothing;
    let sum1 = nothing;
    let sum2 = nothing;
    let sum3 = nothing;
    do {
      const state = load<i32>(source);
      const both = isFloat<Ring>()
        ? f64x2.mul(f64x2.pmax(row.lanes(state), nothing), f64x2.pmax(density.lanes(state), nothing))
        : f64x2.add(row.lanes(state), density.lanes(state));
      const upper = f64x2.shuffle(both, both, 0, 0);
      const lower = f64x2.shuffle(both, both, 1, 1);
      sum0 = Step.plus<Ring>(sum0, Step.term<Ring>(upper, lower, block, 0));
      if (pairs > 1) sum1 = Step.plus<Ring>(sum1, Step.term<Ring>(upper, lower, block, 16));
      if (pairs > 2) sum2 = Step.plus<Ring>(sum2, Step.term<Ring>(upper, lower, block, 32));
      if (pairs > 3) sum3 = Step.plus<Ring>(sum3, Step.term<Ring>(upper, lower, block, 48));
      block += 128;
      source += 4;
    } while (source < end);
    out.setLanes(0, sum0);
    if (pairs > 1) out.setLanes(2, sum1);
    if (pairs > 2) out.setLanes(4, sum2);
    if (pairs > 3) out.setLanes(6, sum3);
    const least = pairs > 1 ? f64x2.pmin(sum0, sum1) : sum0;
    return pairs > 2 ? f64x2.pmin(least, pairs > 3 ? f64x2.pmin(sum2, sum3) : sum2) : least;
  }

  /** Takes `count` steps, or fewer if a row needs tending. Returns their number. The last strip has `pairs` pairs. */
  @inline
  static run<Ring>(moves: MoveBlocks, row: Doubles, densities: Integers, way: i32, count: i32, pairs: i32): i32 {
    const nothing = f64x2.splat(isFloat<Ring>() ? 0 : -Infinity);
    const table = (isFloat<Ring>() ? moves.values : moves.logs).address(0);
    const sources = moves.sources;
    const starts = moves.starts;
    const last = (moves.stride - 1) >> 3;
    const step = way * moves.stride;
    let taken = 0;
    do {
      const density = changetype<Doubles>(densities[way * taken++]);
      const next = row.from(step);
      let block = starts[last];
      let end = sources.address(starts[last + 1]);
      let out = next.from(8 * last);
      let least = Step.strip<Ring>(
        out,
        row,
        density,
        sources.address(block),
        end,
        table + (block << 7),
        nothing,
        pairs,
      );
      for (let strip = last - 1; strip >= 0; strip--) {
        end = sources.address(block);
        block = starts[strip];
        out = out.from(-8);
        const own = Step.strip<Ring>(out, row, density, sources.address(block), end, table + (block << 7), nothing, 4);
        least = f64x2.pmin(least, own);
      }
      row = next;
      if (isFloat<Ring>() && i64x2.bitmask(f64x2.lt(least, f64x2.splat(LOW))) !== 0) break;
    } while (taken < count);
    return taken;
  }

  @inline
  static runAny<Ring>(moves: MoveBlocks, row: Doubles, densities: Integers, way: i32, count: i32): i32 {
    const rest = moves.stride & 7;
    if (rest === 2) return Step.run<Ring>(moves, row, densities, way, count, 1);
    if (rest === 4) return Step.run<Ring>(moves, row, densities, way, count, 2);
    if (rest === 6) return Step.run<Ring>(moves, row, densities, way, count, 3);
    return Step.run<Ring>(moves, row, densities, way, count, 4);
  }
}

export function stepSums(moves: MoveBlocks, row: Doubles, densities: Integers, way: i32, count: i32): i32 {
  return Step.runAny<f64>(moves, row, densities, way, count);
}

export function stepMaxima(moves: MoveBlocks, row: Doubles, densities: Integers, count: i32): i32 {
  return Step.runAny<i32>(moves, row, densities, 1, count);
}

/**
 * Fills the `count` rows after (`way` 1) or before (`way` -1) row 0 of `rows`. `densities` holds the address of each
 * row's densities, and `shrinks` gets the factor that undoes each row's scaling, where that is not 1. Returns the
 * logarithm of the product of these. Once a row is all 0, so are the rest.
 */
export function sweepSums(
  moves: MoveBlocks,
  rows: Doubles,
  densities: Integers,
  shrinks: Doubles,
  way: i32,
  count: i32,
): f64 {
  const stride = moves.stride;
  let shrunk = 0.0;
  for (let at = 0; at !== way * count; ) {
    at += way * stepSums(moves, rows.from(at * stride), densities.from(at), way, min(count - way * at, LONGEST_RUN));
    const density = changetype<Doubles>(densities[at - way]);
    shrunk += tend(moves, rows.from(at * stride), rows.from((at - way) * stride), density, shrinks.from(at));
  }
  return shrunk;
}

export function sweepMaxima(moves: MoveBlocks, rows: Doubles, densities: Integers, count: i32): void {
  for (let at = 0; at < count; ) {
    at += stepMaxima(moves, rows.from(at * moves.stride), densities.from(at), min(count - at, LONGEST_RUN));
  }
}

/** Mends the entries of `next` that may have underflowed, and scales it up if it has sunk. */
export function tend(moves: MoveBlocks, next: Doubles, row: Doubles, density: Doubles, shrink: Doubles): f64 {
  const size = moves.size;
  let highest = next.lanes(0);
  let lowest = highest;
  for (let state = 2; state < size; state += 2) {
    highest = f64x2.pmax(highest, next.lanes(state));
    lowest = f64x2.pmin(lowest, next.lanes(state));
  }
  const top = Lanes.largest(highest);
  const isSound = i64x2.all_true(f64x2.ge(lowest, f64x2.splat(SOUND)));
  if (isSound) {
    if (top >= SUNKEN) return 0;
    const exponent = reinterpret<i64>(top) >> 52;
    const factor = f64x2.splat(reinterpret<f64>((2046 - exponent) << 52));
    for (let state = 0; state < size; state += 2) next.setLanes(state, f64x2.mul(next.lanes(state), factor));
    shrink[0] = reinterpret<f64>(exponent << 52);
    return <f64>(<i32>exponent - 1023) * Math.LN2;
  }
  let shift = top >= SUNKEN ? 0 : -Infinity;
  for (let state = 0; state < size; state++) {
    if (next[state] < SOUND) next[state] = logInflow(moves, row, density, state);
    if (top < SUNKEN) shift = max(shift, logOf(next[state]));
  }
  if (shift === -Infinity) return shift;
  for (let state = 0; state < size; state++) {
    if (shift === 0 && next[state] > 0) continue;
    next[state] = Lanes.first(Elementary.expOrSame(f64x2.splat(logOf(next[state]) - shift), moves.elementary));
  }
  if (shift < 0) shrink[0] = exponential(shift, moves.elementary);
  return shift;
}

/** The logarithm of an entry that may be coded. */
export function logOf(entry: f64): f64 {
  return entry > 0 ? logarithm(entry) : entry < 0 ? entry : -Infinity;
}

export class Moves {
  /** Where the move to `state` from the `source`-th source lies, counting two sources for each block. */
  @inline
  static place(source: i32, state: i32): i32 {
    return 8 * source + (state & 7);
  }

  @inline
  static origin(moves: MoveBlocks, source: i32): i32 {
    return moves.sources[source >> 1] + (source & 1);
  }
}

/** The logarithm of what one move carries to `state`. */
export function logFlow(moves: MoveBlocks, row: Doubles, density: Doubles, source: i32, state: i32): f64 {
  const origin = Moves.origin(moves, source);
  const move = moves.logs[Moves.place(source, state)];
  if (move === -Infinity || density[origin] === 0) return -Infinity;
  return move + logOf(row[origin]) + logOf(density[origin]);
}

/** One entry of the step, in logarithms throughout. */
export function logInflow(moves: MoveBlocks, row: Doubles, density: Doubles, state: i32): f64 {
  let top = -Infinity;
  let sum = 1.0;
  for (let source = 2 * moves.starts[state >> 3]; source < 2 * moves.starts[(state >> 3) + 1]; source++) {
    if (moves.values[Moves.place(source, state)] === 0) continue;
    const flow = logFlow(moves, row, density, source, state);
    if (flow === -Infinity) continue;
    const ratio = top === -Infinity ? 0 : exponential(-abs(flow - top), moves.elementary);
    sum = flow > top ? sum * ratio + 1 : sum + ratio;
    top = max(top, flow);
  }
  return sum === 1 ? top : top + logarithm(sum);
}

/** The state before `state` on the likeliest path to it, found again from the scores. Staying wins a tie. */
export function predecessor(moves: MoveBlocks, row: Doubles, density: Doubles, state: i32): i32 {
  const score = row[moves.stride + state];
  const last = 2 * moves.starts[(state >> 3) + 1] - 1;
  let source = 2 * moves.starts[state >> 3];
  for (; source < last; source++) {
    const origin = Moves.origin(moves, source);
    if (row[origin] + density[origin] + moves.logs[Moves.place(source, state)] === score) break;
  }
  return Moves.origin(moves, source);
}
