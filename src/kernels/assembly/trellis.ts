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
 * A matrix in blocks of 2 rows by 8 columns; past 8 states, without those that are all 0. In a block's odd columns the
 * two rows are exchanged, so that a pair of states multiplies it as it is and swapped. Rows are padded to an even
 * `stride`; the padding column repeats its neighbour, so that it sets off no alarm, and its density is 0.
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

  @inline
  static nothing<Ring>(): v128 {
    return f64x2.splat(isFloat<Ring>() ? 0 : -Infinity);
  }

  /** An entry of a row times its density. A coded one counts as 0. */
  @inline
  static weighed<Ring>(entries: v128, densities: v128): v128 {
    const zero = f64x2.splat(0);
    return isFloat<Ring>() ? f64x2.mul(entries, f64x2.pmax(densities, zero)) : f64x2.add(entries, densities);
  }

  @inline
  static read<Ring>(row: Doubles, state: i32): v128 {
    return isFloat<Ring>() ? f64x2.pmax(row.lanes(state), f64x2.splat(0)) : row.lanes(state);
  }

  /** What two states add to two columns of a block. */
  @inline
  static term<Ring>(both: v128, straight: v128, crossed: v128): v128 {
    return Step.plus<Ring>(Step.times<Ring>(both, straight), Step.times<Ring>(Lanes.swapped(both), crossed));
  }

  /** A pair of columns, from all the states of a matrix of one strip. */
  @inline
  static column<Ring>(at: usize, first: v128, second: v128, third: v128, fourth: v128, pairs: i32): v128 {
    let sum = Step.term<Ring>(first, v128.load(at), v128.load(at, 64));
    if (pairs > 1) sum = Step.plus<Ring>(sum, Step.term<Ring>(second, v128.load(at, 128), v128.load(at, 192)));
    if (pairs < 3) return sum;
    let rest = Step.term<Ring>(third, v128.load(at, 256), v128.load(at, 320));
    if (pairs > 3) rest = Step.plus<Ring>(rest, Step.term<Ring>(fourth, v128.load(at, 384), v128.load(at, 448)));
    return Step.plus<Ring>(sum, rest);
  }

  @inline
  static least(first: v128, second: v128, third: v128, fourth: v128, pairs: i32): v128 {
    const least = pairs > 1 ? f64x2.pmin(first, second) : first;
    return pairs > 2 ? f64x2.pmin(least, pairs > 3 ? f64x2.pmin(third, fourth) : third) : least;
  }

  /** `run` for up to 8 states. The row stays in registers, as a trip through memory would double a step's time. */
  @inline
  static runNarrow<Ring>(table: usize, row: Doubles, densities: Integers, way: i32, count: i32, pairs: i32): i32 {
    const low = f64x2.splat(LOW);
    let sum0 = Step.read<Ring>(row, 0);
    let sum1 = pairs > 1 ? Step.read<Ring>(row, 2) : low;
    let sum2 = pairs > 2 ? Step.read<Ring>(row, 4) : low;
    let sum3 = pairs > 3 ? Step.read<Ring>(row, 6) : low;
    let out = row.address(0);
    let taken = 0;
    do {
      const density = <usize>densities[way * taken++];
      const first = Step.weighed<Ring>(sum0, v128.load(density));
      const second = pairs > 1 ? Step.weighed<Ring>(sum1, v128.load(density, 16)) : low;
      const third = pairs > 2 ? Step.weighed<Ring>(sum2, v128.load(density, 32)) : low;
      const fourth = pairs > 3 ? Step.weighed<Ring>(sum3, v128.load(density, 48)) : low;
      out += way * 16 * pairs;
      sum0 = Step.column<Ring>(table, first, second, third, fourth, pairs);
      v128.store(out, sum0);
      if (pairs > 1) {
        sum1 = Step.column<Ring>(table + 16, first, second, third, fourth, pairs);
        v128.store(out, sum1, 16);
      }
      if (pairs > 2) {
        sum2 = Step.column<Ring>(table + 32, first, second, third, fourth, pairs);
        v128.store(out, sum2, 32);
      }
      if (pairs > 3) {
        sum3 = Step.column<Ring>(table + 48, first, second, third, fourth, pairs);
        v128.store(out, sum3, 48);
      }
      if (isFloat<Ring>() && i64x2.bitmask(f64x2.lt(Step.least(sum0, sum1, sum2, sum3, pairs), low)) !== 0) break;
    } while (taken < count);
    return taken;
  }

  /** Writes `pairs` pairs of a strip, a constant, so that its sums stay in registers. Returns the least of them. */
  @inline
  static strip<Ring>(out: usize, weighed: Doubles, source: usize, end: usize, block: usize, pairs: i32): v128 {
    let sum0 = Step.nothing<Ring>();
    let sum1 = sum0;
    let sum2 = sum0;
    let sum3 = sum0;
    do {
      const both = weighed.lanes(load<i32>(source));
      sum0 = Step.plus<Ring>(sum0, Step.term<Ring>(both, v128.load(block), v128.load(block, 64)));
      if (pairs > 1) sum1 = Step.plus<Ring>(sum1, Step.term<Ring>(both, v128.load(block, 16), v128.load(block, 80)));
      if (pairs > 2) sum2 = Step.plus<Ring>(sum2, Step.term<Ring>(both, v128.load(block, 32), v128.load(block, 96)));
      if (pairs > 3) sum3 = Step.plus<Ring>(sum3, Step.term<Ring>(both, v128.load(block, 48), v128.load(block, 112)));
      block += 128;
      source += 4;
    } while (source < end);
    v128.store(out, sum0);
    if (pairs > 1) v128.store(out, sum1, 16);
    if (pairs > 2) v128.store(out, sum2, 32);
    if (pairs > 3) v128.store(out, sum3, 48);
    return Step.least(sum0, sum1, sum2, sum3, pairs);
  }

  /**
   * Takes `count` steps, or fewer if a row needs tending, and returns their number. The last strip has `pairs` pairs.
   * The row after the last one written is used as scratch.
   */
  @inline
  static run<Ring>(moves: MoveBlocks, row: Doubles, densities: Integers, way: i32, count: i32, pairs: i32): i32 {
    const table = (isFloat<Ring>() ? moves.values : moves.logs).address(0);
    const stride = moves.stride;
    if (stride <= 8) return Step.runNarrow<Ring>(table, row, densities, way, count, pairs);
    const sources = moves.sources;
    const starts = moves.starts;
    const last = (stride - 1) >> 3;
    let taken = 0;
    do {
      const density = changetype<Doubles>(densities[way * taken++]);
      const weighed = row.from(2 * way * stride);
      for (let state = 0; state < stride; state += 2) {
        weighed.setLanes(state, Step.weighed<Ring>(Step.read<Ring>(row, state), density.lanes(state)));
      }
      row = row.from(way * stride);
      let least = f64x2.splat(1);
      let block = 0;
      for (let strip = 0; strip < last; strip++) {
        const end = starts[strip + 1];
        const own = Step.strip<Ring>(
          row.address(8 * strip),
          weighed,
          sources.address(block),
          sources.address(end),
          table + (block << 7),
          4,
        );
        least = f64x2.pmin(least, own);
        block = end;
      }
      const end = sources.address(starts[last + 1]);
      const own = Step.strip<Ring>(
        row.address(8 * last),
        weighed,
        sources.address(block),
        end,
        table + (block << 7),
        pairs,
      );
      if (isFloat<Ring>() && i64x2.bitmask(f64x2.lt(f64x2.pmin(least, own), f64x2.splat(LOW))) !== 0) break;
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
    return 8 * (source ^ (state & 1)) + (state & 7);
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
