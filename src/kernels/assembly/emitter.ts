import { Elementary, logarithm } from "./elementary";
import { Bytes, Doubles, Integers } from "./span";
import { Lanes } from "./twofold";

// Emissions fill blocks of densities for the recursions, and tally what they need of the posterior. Everything is
// a row with a lane for each state, and the tallies lie as the parameters do.

/** A row of densities for each symbol. */
const TABLE: i32 = 0;
/** A row of log-densities for each step. */
const GIVEN: i32 = 1;
/** After a row of log-weights, three rows for each column: the rates, their logarithms, and one that is unused. */
const POISSON: i32 = 2;
// Kind 3 is a diagonal Gaussian, with these three rows: the means, `1 / √(2 variance)`, and the logarithm of the peak.
/** The log-weights plus that of the peak, the means, and the lower triangle of `L⁻¹ / √2`, row after row. */
const FULL: i32 = 4;

/** As in `src/hmm/emitters/numbers.ts`. Up to this count, `x ln rate - rate - ln x!` cancels to within 1e-12. */
const LARGE_COUNT: f64 = 1000;

/** Steps that are worked on together, few enough to stay in the first-level cache. */
export const CHUNK: i32 = 64;

@unmanaged
export class Emitter {
  kind!: i32;
  size!: i32;
  stride!: i32;
  columns!: i32;
  /** The components of each state's mixture. Each has `span` parameters, and each code has a set of components. */
  components!: i32;
  span!: i32;
  /** Gives logarithms in place of densities. */
  inLogs!: bool;
  /** `codes` are 32 bits wide. */
  isWide!: bool;
  /** Each step's symbol, or for full covariances which of its columns are missing. */
  codes!: Bytes;
  values!: Doubles;
  parameters!: Doubles;
  /** The logarithm of a factor that the densities lack: for each symbol, or for counts for each step. */
  offsets!: Doubles;
  elementary!: Doubles;
}

class Seen {
  @inline
  static code(codes: Bytes, isWide: bool, step: i32): i32 {
    return isWide ? changetype<Integers>(codes)[step] : <i32>codes[step];
  }

  /** `term`, or 0 where the observation `x` is missing. */
  @inline
  static only(term: v128, x: v128): v128 {
    return v128.and(term, f64x2.eq(x, x));
  }
}

/**
 * Points `addresses` at the densities of `count` steps, each row scaled so that its largest is 1, and returns the
 * logarithm of what they were divided by. Rows that must be computed go to `rows`.
 */
export function emit(emitter: Emitter, addresses: Integers, rows: Doubles, spare: Doubles, from: i32, count: i32): f64 {
  let offset = 0.0;
  for (let done = 0; done < count; done += CHUNK) {
    const length = min(CHUNK, count - done);
    const out = rows.from(done * emitter.stride);
    if (emitter.kind === TABLE) offset += lookUpRows(emitter, addresses.from(done), from + done, length);
    else {
      if (emitter.components > 1) mixRows(emitter, out, spare, from + done, length);
      else logDensityRows(emitter, out, spare, 0, from + done, length);
      offset += scaleRows(emitter, out, addresses.from(done), length);
      for (let t = 0; emitter.kind === POISSON && t < length; t++) offset += emitter.offsets[from + done + t];
    }
  }
  return offset;
}

export function lookUpRows(emitter: Emitter, addresses: Integers, from: i32, count: i32): f64 {
  const codes = emitter.codes;
  const isWide = emitter.isWide;
  const table = emitter.parameters;
  const stride = emitter.stride;
  const offsets = emitter.offsets;
  let offset = 0.0;
  for (let t = 0; t < count; t++) {
    const code = Seen.code(codes, isWide, from + t);
    addresses[t] = <i32>table.address(code * stride);
    offset += offsets[code];
  }
  return offset;
}

class Rows {
  /** Takes each row's largest from it, and returns their sum. The first `pairs` pairs, a constant, stay in registers. */
  @inline
  static level(row: usize, addresses: Integers, stride: i32, count: i32, pairs: i32): f64 {
    const width = <usize>(8 * stride);
    const floor = f64x2.splat(-f64.MAX_VALUE);
    let offset = f64x2.splat(0);
    for (let t = 0; t < count; t++, row += width) {
      const first = v128.load(row);
      const second = pairs > 1 ? v128.load(row, 16) : first;
      const third = pairs > 2 ? v128.load(row, 32) : first;
      const fourth = pairs > 3 ? v128.load(row, 48) : first;
      let top = f64x2.pmax(floor, pairs > 1 ? f64x2.pmax(first, second) : first);
      if (pairs > 2) top = f64x2.pmax(top, f64x2.pmax(third, fourth));
      for (let at = row + 64; pairs > 3 && at < row + width; at += 16) top = f64x2.pmax(top, v128.load(at));
      top = f64x2.pmax(top, Lanes.swapped(top));
      v128.store(row, f64x2.sub(first, top));
      if (pairs > 1) v128.store(row, f64x2.sub(second, top), 16);
      if (pairs > 2) v128.store(row, f64x2.sub(third, top), 32);
      if (pairs > 3) v128.store(row, f64x2.sub(fourth, top), 48);
      for (let at = row + 64; pairs > 3 && at < row + width; at += 16) v128.store(at, f64x2.sub(v128.load(at), top));
      offset = f64x2.add(offset, top);
      addresses[t] = <i32>row;
    }
    return Lanes.first(offset);
  }

  /** Adds `pairs` pairs, a constant, of each row to those of its symbol. */
  @inline
  static tally(emitter: Emitter, tallies: usize, row: usize, from: i32, count: i32, pairs: i32): void {
    const width = <usize>(8 * emitter.stride);
    const codes = emitter.codes;
    const isWide = emitter.isWide;
    for (let t = from; t < from + count; t++, row += width) {
      const own = tallies + Seen.code(codes, isWide, t) * width;
      v128.store(own, f64x2.add(v128.load(own), v128.load(row)));
      if (pairs > 1) v128.store(own, f64x2.add(v128.load(own, 16), v128.load(row, 16)), 16);
      if (pairs > 2) v128.store(own, f64x2.add(v128.load(own, 32), v128.load(row, 32)), 32);
      if (pairs > 3) v128.store(own, f64x2.add(v128.load(own, 48), v128.load(row, 48)), 48);
    }
  }
}

export function scaleRows(emitter: Emitter, rows: Doubles, addresses: Integers, count: i32): f64 {
  const stride = emitter.stride;
  const row = rows.address(0);
  let offset: f64;
  if (stride === 2) offset = Rows.level(row, addresses, 2, count, 1);
  else if (stride === 4) offset = Rows.level(row, addresses, 4, count, 2);
  else if (stride === 6) offset = Rows.level(row, addresses, 6, count, 3);
  else offset = Rows.level(row, addresses, stride, count, 4);
  if (!emitter.inLogs) Elementary.raise(rows, count * stride, emitter.elementary);
  return offset;
}

/** The log-densities of one component, with its weight. */
export function logDensityRows(emitter: Emitter, out: Doubles, spare: Doubles, part: i32, from: i32, count: i32): void {
  const kind = emitter.kind;
  const stride = emitter.stride;
  const columns = emitter.columns;
  if (kind === GIVEN) {
    const size = emitter.size;
    for (let t = 0; t < count; t++) {
      out[t * stride + stride - 1] = -Infinity;
      for (let state = 0; state < size; state++) out[t * stride + state] = emitter.values[(from + t) * size + state];
    }
  } else if (kind === FULL)
    for (let t = 0; t < count; t++) fullRow(emitter, out.from(t * stride), spare, part, from + t);
  else if (kind === POISSON) countRows(emitter, out, from, count);
  else {
    const weights = emitter.parameters.from(part * emitter.span);
    for (let column = 0; column < columns; column++) {
      const own = weights.from((1 + 3 * column) * stride);
      const values = emitter.values.from(from * columns + column);
      // The first column adds to the weights, and each other to what is there.
      const before = column === 0 ? weights : out;
      const step = column === 0 ? 0 : stride;
      for (let k = 0; k < stride; k += 2) {
        const first = own.lanes(k);
        const second = own.lanes(stride + k);
        const third = own.lanes(2 * stride + k);
        let value = values;
        let sum = before.from(k);
        let to = out.from(k);
        for (const end = to.address(count * stride); to.address(0) < end; to = to.from(stride)) {
          const x = v128.load64_splat(value.address(0));
          const z = f64x2.mul(f64x2.sub(x, first), second);
          to.setLanes(0, f64x2.add(sum.lanes(0), Seen.only(f64x2.sub(third, f64x2.mul(z, z)), x)));
          value = value.from(columns);
          sum = sum.from(step);
        }
      }
    }
  }
}

/** But for `offsets`: `x ln rate - rate`, or for a large count that less its value where the rate is `x`. */
export function countRows(emitter: Emitter, out: Doubles, from: i32, count: i32): void {
  const stride = emitter.stride;
  const columns = emitter.columns;
  const weights = emitter.parameters;
  for (let t = from; t < from + count; t++, out = out.from(stride)) {
    for (let k = 0; k < stride; k += 2) out.setLanes(k, weights.lanes(k));
    for (let column = 0; column < columns; column++) {
      const x = emitter.values[t * columns + column];
      const rates = weights.from((1 + 3 * column) * stride);
      if (x > LARGE_COUNT) {
        for (let state = 0; state < emitter.size; state++) out[state] -= deviance(x, rates[state]);
      } else if (x >= 0) {
        for (let k = 0; k < stride; k += 2) {
          const gain = x > 0 ? f64x2.mul(f64x2.splat(x), rates.lanes(stride + k)) : f64x2.splat(0);
          out.setLanes(k, f64x2.add(out.lanes(k), f64x2.sub(gain, rates.lanes(k))));
        }
      }
    }
  }
}

/** `x ln(x / rate) + rate - x`, by a series where that would cancel (Loader 2000), as in `src/stats/special.ts`. */
function deviance(x: f64, rate: f64): f64 {
  if (rate === 0) return Infinity;
  const v = (x - rate) / (x + rate);
  if (abs(v) >= 0.1) return x * (logarithm(x) - logarithm(rate)) + rate - x;
  const z = v * v;
  const rest = 1.0 / 9 + z * (1.0 / 11 + z * (1.0 / 13 + z * (1.0 / 15 + z / 17)));
  return v * (x - rate + 2 * x * z * (1.0 / 3 + z * (1.0 / 5 + z * (1.0 / 7 + z * rest))));
}

/** Where a component's parameters and tallies start, for the columns that are seen at this step. */
function fullPlace(emitter: Emitter, part: i32, step: i32): i32 {
  return (Seen.code(emitter.codes, emitter.isWide, step) * emitter.components + part) * emitter.span;
}

/** `x - mean` for two states, with 0 for what is missing. */
function deviate(emitter: Emitter, out: Doubles, means: Doubles, step: i32): void {
  for (let column = 0; column < emitter.columns; column++) {
    const x = v128.load64_splat(emitter.values.address(step * emitter.columns + column));
    out.setLanes(2 * column, Seen.only(f64x2.sub(x, means.lanes(column * emitter.stride)), x));
  }
}

function fullRow(emitter: Emitter, out: Doubles, deviations: Doubles, part: i32, step: i32): void {
  const stride = emitter.stride;
  const columns = emitter.columns;
  const own = emitter.parameters.from(fullPlace(emitter, part, step));
  for (let k = 0; k < stride; k += 2) {
    deviate(emitter, deviations, own.from(stride + k), step);
    let sum = own.lanes(k);
    let entry = own.from((1 + columns) * stride + k);
    for (let i = 0; i < columns; i++) {
      let z = f64x2.splat(0);
      for (let j = 0; j <= i; j++, entry = entry.from(stride)) {
        z = f64x2.add(z, f64x2.mul(entry.lanes(0), deviations.lanes(2 * j)));
      }
      sum = f64x2.sub(sum, f64x2.mul(z, z));
    }
    // Deviations so large that they overflow leave NaN.
    out.setLanes(k, f64x2.pmax(f64x2.splat(-Infinity), sum));
  }
}

function sharesOf(emitter: Emitter, spare: Doubles, part: i32): Doubles {
  return spare.from(2 * emitter.columns + part * CHUNK * emitter.stride);
}

/** Writes the mixtures' log-densities to `out`, if there is one, and leaves each component's share in `spare`. */
export function mixRows(emitter: Emitter, out: Doubles, spare: Doubles, from: i32, count: i32): void {
  const parts = emitter.components;
  const apart = CHUNK * emitter.stride;
  const shares = sharesOf(emitter, spare, 0);
  for (let part = 0; part < parts; part++) logDensityRows(emitter, shares.from(part * apart), spare, part, from, count);
  for (let at = 0; at < count * emitter.stride; at += 2) {
    const end = at + parts * apart;
    let top = f64x2.splat(-f64.MAX_VALUE);
    let sum = f64x2.splat(0);
    for (let own = at; own < end; own += apart) top = f64x2.pmax(top, shares.lanes(own));
    for (let own = at; own < end; own += apart) {
      shares.setLanes(own, Elementary.exp(f64x2.sub(shares.lanes(own), top), emitter.elementary));
      sum = f64x2.add(sum, shares.lanes(own));
    }
    if (out.address(0) !== 0) {
      out[at] = Lanes.first(sum) > 0 ? Lanes.first(top) + logarithm(Lanes.first(sum)) : -Infinity;
      out[at + 1] = Lanes.second(sum) > 0 ? Lanes.second(top) + logarithm(Lanes.second(sum)) : -Infinity;
    } else {
      const inverse = f64x2.div(f64x2.splat(1), f64x2.pmax(sum, f64x2.splat(1)));
      for (let own = at; own < end; own += apart) shares.setLanes(own, f64x2.mul(shares.lanes(own), inverse));
    }
  }
}

/** Adds up to `CHUNK` rows of the posterior to the tallies: of symbols, or of 1, `x - mean` and its square. */
export function tallyRows(
  emitter: Emitter,
  tallies: Doubles,
  posterior: Doubles,
  spare: Doubles,
  from: i32,
  count: i32,
): void {
  const kind = emitter.kind;
  const stride = emitter.stride;
  if (kind === GIVEN) return;
  if (kind === TABLE) {
    let k = 0;
    for (; k + 8 <= stride; k += 8) Rows.tally(emitter, tallies.address(k), posterior.address(k), from, count, 4);
    if (stride - k === 6) Rows.tally(emitter, tallies.address(k), posterior.address(k), from, count, 3);
    else if (stride - k === 4) Rows.tally(emitter, tallies.address(k), posterior.address(k), from, count, 2);
    else if (stride - k === 2) Rows.tally(emitter, tallies.address(k), posterior.address(k), from, count, 1);
    return;
  }
  if (emitter.components > 1) mixRows(emitter, changetype<Doubles>(0), spare, from, count);
  for (let part = 0; part < emitter.components; part++) {
    const weights = emitter.components > 1 ? sharesOf(emitter, spare, part) : posterior;
    for (let k = 0; emitter.components > 1 && k < stride; k += 2) {
      let mass = f64x2.splat(0);
      for (let at = k; at < count * stride; at += stride) {
        weights.setLanes(at, f64x2.mul(weights.lanes(at), posterior.lanes(at)));
        mass = f64x2.add(mass, weights.lanes(at));
      }
      const place = part * emitter.span + k;
      if (kind !== FULL) tallies.setLanes(place, f64x2.add(tallies.lanes(place), mass));
    }
    if (kind !== FULL) tallyColumns(emitter, tallies, weights, part, from, count);
    else
      for (let t = 0; t < count; t++) tallyProducts(emitter, tallies, weights.from(t * stride), spare, part, from + t);
  }
}

/** Each column has a weight of its own, since it alone may be missing. */
export function tallyColumns(emitter: Emitter, all: Doubles, weights: Doubles, part: i32, from: i32, count: i32): void {
  const stride = emitter.stride;
  const columns = emitter.columns;
  for (let column = 0; column < columns; column++) {
    const place = part * emitter.span + (1 + 3 * column) * stride;
    for (let k = 0; k < stride; k += 2) {
      const mean = emitter.parameters.lanes(place + k);
      const tallies = all.from(place + k);
      let mass = f64x2.splat(0);
      let sum = f64x2.splat(0);
      let squares = f64x2.splat(0);
      let value = emitter.values.from(from * columns + column);
      let row = weights.from(k);
      for (const end = row.address(count * stride); row.address(0) < end; row = row.from(stride)) {
        const x = v128.load64_splat(value.address(0));
        const deviation = Seen.only(f64x2.sub(x, mean), x);
        const weighted = f64x2.mul(row.lanes(0), deviation);
        mass = f64x2.add(mass, Seen.only(row.lanes(0), x));
        sum = f64x2.add(sum, weighted);
        squares = f64x2.add(squares, f64x2.mul(weighted, deviation));
        value = value.from(columns);
      }
      tallies.setLanes(0, f64x2.add(tallies.lanes(0), mass));
      tallies.setLanes(stride, f64x2.add(tallies.lanes(stride), sum));
      tallies.setLanes(2 * stride, f64x2.add(tallies.lanes(2 * stride), squares));
    }
  }
}

function tallyProducts(emitter: Emitter, all: Doubles, row: Doubles, deviations: Doubles, part: i32, step: i32): void {
  const stride = emitter.stride;
  const columns = emitter.columns;
  const place = fullPlace(emitter, part, step);
  for (let k = 0; k < stride; k += 2) {
    deviate(emitter, deviations, emitter.parameters.from(place + stride + k), step);
    const tallies = all.from(place + k);
    tallies.setLanes(0, f64x2.add(tallies.lanes(0), row.lanes(k)));
    let entry = tallies.from((1 + columns) * stride);
    for (let i = 0; i < columns; i++) {
      const weighted = f64x2.mul(row.lanes(k), deviations.lanes(2 * i));
      tallies.setLanes((1 + i) * stride, f64x2.add(tallies.lanes((1 + i) * stride), weighted));
      for (let j = 0; j <= i; j++, entry = entry.from(stride)) {
        entry.setLanes(0, f64x2.add(entry.lanes(0), f64x2.mul(weighted, deviations.lanes(2 * j))));
      }
    }
  }
}
