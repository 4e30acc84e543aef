// Chains and plain reference arithmetic for the tests of stepping and sampling.
import { exactly, over, times, total, ZERO } from "./truth.js";

/** The discrete-time chain whose probabilities `emit` puts for each state, stored sparse. */
export function steppingChain(size, emit) {
  const [starts, stay, indices, values] = [new Int32Array(size + 1), new Float64Array(size), [], []];
  for (let state = 0; state < size; state++) {
    const row = new Map();
    emit(state, (to, chance) => row.set(to, (row.get(to) ?? 0) + chance));
    for (const [to, chance] of [...row].sort(([a], [b]) => a - b)) {
      if (to === state) stay[state] = chance;
      else indices.push(to) && values.push(chance);
    }
    starts[state + 1] = indices.length;
  }
  const entries = { starts, indices: Int32Array.from(indices), values: Float64Array.from(values) };
  return { time: "discrete", states: { size }, moves: { kind: "sparse", rows: size, columns: size, ...entries }, stay };
}

/** De Bruijn's shift on `4^digits` states: after `digits` steps it is exactly uniform. */
export const shifting = (digits) =>
  steppingChain(4 ** digits, (state, put) => {
    for (let digit = 0; digit < 4; digit++) put((4 * state + digit) % 4 ** digits, 1 / 4);
  });

/** Rows as fractions, each divided by its sum, which is the chain that bounds refer to. */
export const exactRows = (rows) =>
  rows.map((row) => row.map(exactly)).map((row) => row.map((value) => over(value, total(row))));

export function stepsOn(rows, start, steps) {
  let x = start;
  for (let step = 0; step < steps; step++) x = x.map((_, j) => total(x.map((share, i) => times(share, rows[i][j]))));
  return x;
}

export const unit = (size, state) => Array.from({ length: size }, (_, at) => (at === state ? { n: 1n, d: 1n } : ZERO));

const BITS = 1200n;

/** `rows^steps` by squaring in fixed point of 1,200 bits, where rounding stays below 1e-340. */
export function longPower(rows, steps) {
  const product = (a, b) => a.map((row) => row.map((_, j) => row.reduce((sum, v, k) => sum + v * b[k][j], 0n) >> BITS));
  let square = rows.map((row) => row.map(({ n, d }) => (n << BITS) / d));
  let result = rows.map((row, i) => row.map((_, j) => (i === j ? 1n << BITS : 0n)));
  for (let left = BigInt(steps); left > 0n; left >>= 1n, square = product(square, square)) {
    if (left & 1n) result = product(result, square);
  }
  return result.map((row) => row.map((n) => ({ n, d: 1n << BITS })));
}

/** Rates with at most 1/2 leaving each state, as probabilities. */
export function lazyRows(rates) {
  const scale = 2 * Math.max(1, ...rates.map((row) => row.reduce((a, b) => a + b)));
  return rates
    .map((row) => row.map((rate) => rate / scale))
    .map((row, i) => row.with(i, 1 - row.reduce((a, b) => a + b)));
}
