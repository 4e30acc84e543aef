// Chains in discrete time whose eigenvalues are known, and plain matrix arithmetic to check them by.
import assert from "node:assert/strict";
import fc from "fast-check";
import { sparseChain } from "./shapes.js";

export const list = (length, at) => Array.from({ length }, (_, index) => at(index));
export const sum = (values) => values.reduce((a, b) => a + b, 0);

/** The chain that leaves each state along the `[to, weight]` pairs that `moves` gives. */
export function walk(size, moves, kind = "weight") {
  const stay = new Float64Array(size);
  const model = sparseChain(size, (put) => {
    for (let from = 0; from < size; from++) {
      const row = moves(from);
      const total = kind === "rate" ? 1 : sum(row.map(([, weight]) => weight));
      for (const [to, weight] of row) {
        if (to === from) stay[from] += weight / total;
        else put(from, to, weight / total);
      }
    }
  });
  return kind === "rate" ? model : { ...model, time: "discrete", stay };
}

/** A walk round a ring by the `[step, probability]` pairs. Its eigenvalues are their discrete Fourier transform. */
export function ring(size, steps) {
  const wave = (k, part) =>
    sum(steps.map(([step, chance]) => chance * part((2 * Math.PI * ((k * step) % size)) / size)));
  return {
    model: walk(size, (state) => steps.map(([step, chance]) => [(state + step + size) % size, chance])),
    eigenvalues: list(size, (k) => [wave(k, Math.cos), wave(k, Math.sin)]),
  };
}

/** A walk on a square that stays put where it would step off. With rates of 1, in continuous time. */
export function square(side, kind = "weight") {
  const clamp = (at) => Math.max(0, Math.min(side - 1, at));
  const moves = (state) => {
    const [x, y] = [state % side, Math.floor(state / side)];
    return [-1, 1].flatMap((step) => [
      [clamp(x + step) + side * y, 1],
      [x + side * clamp(y + step), 1],
    ]);
  };
  const both = (k) => Math.cos((Math.PI * (k % side)) / side) + Math.cos((Math.PI * Math.floor(k / side)) / side);
  const eigenvalues = list(side * side, (k) => [kind === "rate" ? 2 * both(k) - 4 : both(k) / 2, 0]);
  return { model: walk(side * side, moves, kind), eigenvalues };
}

/** Each eigenvalue found is one of the true ones, each used once, and they are the leading ones, in order. */
export function assertLeading(result, truth, { most = 1e-9, rank = ([re, im]) => Math.hypot(re, im) } = {}) {
  // The closed forms are themselves rounded.
  const allowed = result.errorEstimate + 2e-15;
  assert.ok(result.errorEstimate <= most, `the estimate ${result.errorEstimate} is too loose`);
  const sorted = truth.toSorted((a, b) => rank(b) - rank(a));
  const unused = [...sorted];
  for (const [at, found] of result.eigenvalues.entries()) {
    const scale = Math.max(1, Math.hypot(...found));
    const match = unused.findIndex(([re, im]) => Math.hypot(re - found[0], im - found[1]) <= allowed * scale);
    assert.ok(match >= 0, `${found} is no eigenvalue`);
    unused.splice(match, 1);
    assert.ok(Math.abs(rank(found) - rank(sorted[at])) <= allowed * scale, `${found} stands in place of ${sorted[at]}`);
  }
}

export const product = (a, b) =>
  a.map((row) => b[0].map((_, column) => sum(row.map((entry, k) => entry * b[k][column]))));
export const identity = (size) => list(size, (row) => list(size, (column) => Number(row === column)));

/** Rows of small whole weights, each divided by its sum. `zeros` in 4 of the weights are 0, and `ringed` joins all states. */
export function stochasticRows(least, most, { zeros = 2, ringed = false } = {}) {
  const weight = fc.oneof(
    { weight: zeros, arbitrary: fc.constant(0) },
    { weight: 4 - zeros, arbitrary: fc.integer({ min: 1, max: 99 }) },
  );
  const table = (size) =>
    fc.array(fc.array(weight, { minLength: size, maxLength: size }), { minLength: size, maxLength: size });
  return fc
    .integer({ min: least, max: most })
    .chain(table)
    .map((rows) =>
      rows.map((row, state) => {
        const weights =
          ringed || sum(row) === 0 ? row.map((each, to) => each + Number(to === (state + 1) % row.length)) : row;
        return weights.map((each) => each / sum(weights));
      }),
    );
}
