// exp(Qt) in whole numbers of 1,400 bits, by the plain Taylor series and squaring: slow, and right to every digit.
import { sparseChain } from "./shapes.js";

const BITS = 1400n;
const ONE = 1n << BITS;

function fixed(value) {
  let shift = 0n;
  for (; !Number.isInteger(value); value *= 2) shift++;
  return (BigInt(value) << BITS) >> shift;
}

function toDouble(value) {
  const shift = Math.max(0, value.toString(2).length - 100);
  const power = shift - Number(BITS);
  return value <= 0n ? 0 : Number(value >> BigInt(shift)) * 2 ** Math.ceil(power / 2) * 2 ** Math.floor(power / 2);
}

const product = (a, b) => a.map((row) => row.map((_, j) => row.reduce((sum, x, k) => sum + x * b[k][j], 0n) >> BITS));

function exponentialOf(scaled) {
  const norm = scaled.flat().reduce((sum, value) => sum + (value < 0n ? -value : value), 0n);
  const halvings = BigInt((norm >> BITS).toString(2).length + 30);
  const small = scaled.map((row) => row.map((value) => value >> halvings));
  let sum = small.map((row, i) => row.map((_, j) => (i === j ? ONE : 0n)));
  for (let k = 40n; k > 0n; k--)
    sum = product(small, sum).map((row, i) => row.map((value, j) => value / k + (i === j ? ONE : 0n)));
  for (let left = halvings; left > 0n; left--) sum = product(sum, sum);
  return sum;
}

function generatorTimes(rates, time) {
  return rates.map((row, i) => {
    const moves = row.map((rate, j) => (i === j ? 0n : (fixed(rate) * fixed(time)) >> BITS));
    moves[i] = -moves.reduce((a, b) => a + b);
    return moves;
  });
}

/** The diagonal of `rates` is ignored. */
export function trueExponential(rates, time) {
  return exponentialOf(generatorTimes(rates, time)).map((row) => row.map(toDouble));
}

/** `∫ exp((Q - force) s) rewards ds` up to `time`, for rewards of 0 or more, from Van Loan's block matrix. */
export function trueReward(rates, rewards, time, force = 0) {
  const scaled = (value) => (fixed(value) * fixed(time)) >> BITS;
  const rows = generatorTimes(rates, time).map((row, i) => [
    ...row.map((value, j) => (i === j ? value - scaled(force) : value)),
    scaled(rewards[i]),
  ]);
  return exponentialOf([...rows, rows[0].map(() => 0n)])
    .slice(0, -1)
    .map((row) => toDouble(row.at(-1)));
}

/** Independent small chains side by side, as one. The first one's state changes fastest. */
export function sideBySide(parts) {
  const size = parts.reduce((count, part) => count * part.length, 1);
  return sparseChain(size, (put) => {
    for (let state = 0; state < size; state++) {
      let stride = 1;
      for (const part of parts) {
        const own = Math.floor(state / stride) % part.length;
        for (const [to, rate] of part[own].entries()) put(state, state + (to - own) * stride, rate);
        stride *= part.length;
      }
    }
  });
}

/** The distribution of `sideBySide(parts)` from its state 0. */
export function trueSideBySide(parts, time) {
  return parts.reduce(
    (joint, part) => trueExponential(part, time)[0].flatMap((share) => joint.map((other) => other * share)),
    [1],
  );
}

export const apart = (a, b) => a.reduce((sum, value, at) => sum + Math.abs(value - b[at]), 0);

/** The largest relative error, values under 1e-290 aside. */
export const worstRatio = (actual, truth) =>
  truth.reduce((most, value, at) => Math.max(most, Math.abs(actual[at] - value) / Math.max(value, 1e-290)), 0);

/** The rates of a walk on a line. */
export const walk = (size, up, down) =>
  Array.from({ length: size }, (_, i) => Array.from({ length: size }, (_, j) => [down, 0, up][j - i + 1] ?? 0));
