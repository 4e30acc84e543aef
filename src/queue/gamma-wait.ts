import { demand } from "../core/accuracy.js";
import { incompleteGamma } from "../stats/special.js";

type Complex = readonly [re: number, im: number];

/** Among those who wait, the chances are given to this many decimal places, and the inversion aims at one more. */
const PLACES = 8;
const GOAL = { aim: 10 ** -(PLACES + 1), limit: 1e-6 };
/** Aliasing costs `exp(-shift)`, and rounding grows as `exp(shift / 2)`. Using two shows both. */
const SHIFTS = [22, 24];
const [FIRST_TERMS, MOST_TERMS, AVERAGED] = [24, 200_000, 14];

/**
 * The chance of waiting longer than `time`, in units of the mean service, at one server whose service times are gamma.
 * It inverts the Pollaczek-Khinchine transform by the Euler method (Abate and Whitt 1995). The first term of its
 * geometric series, which has a kink if service takes a fixed time, is added in closed form.
 */
export function gammaWaitExceeds(load: number, idle: number, variation: number, time: number): number {
  if (time === 0 || load === 0) return load;
  const variance = variation ** 2;
  const rest = (s: Complex): number => {
    const [re, im] = divide(oneMinusService(s, variance), s);
    const x = [load * re, load * im] as const;
    const series = divide([x[0] ** 2 - x[1] ** 2, 2 * x[0] * x[1]], [1 - x[0], -x[1]]);
    return divide([load ** 2 - idle * series[0], -idle * series[1]], s)[0] / load;
  };
  let [value, error] = [0, Infinity];
  for (let terms = FIRST_TERMS; terms <= MOST_TERMS && error > GOAL.aim; terms *= 2) {
    value = inverse(rest, time, SHIFTS[1], 2 * terms);
    const change = Math.abs(value - inverse(rest, time, SHIFTS[1], terms));
    error = Math.max(change, Math.abs(value - inverse(rest, time, SHIFTS[0], 2 * terms)));
    // More terms do nothing against rounding.
    if (change < error / 4) break;
  }
  demand(GOAL, error, "The load is too near to 1 to find the distribution of the wait.");
  const chance = idle * excessService(time, variance) + value;
  return load * Math.min(1, Math.max(0, Number(chance.toFixed(PLACES))));
}

/** The function whose Laplace transform has this real part, at `time`. */
function inverse(transform: (s: Complex) => number, time: number, shift: number, terms: number): number {
  const term = (k: number) => (k % 2 ? -1 : 1) * transform([shift / (2 * time), (k * Math.PI) / time]);
  let sum = term(0) / 2;
  for (let k = 1; k < terms; k++) sum += term(k);
  let average = 0;
  for (let k = 0, weight = 2 ** -AVERAGED; k <= AVERAGED; weight *= (AVERAGED - k) / ++k) {
    sum += term(terms + k);
    average += weight * sum;
  }
  return (Math.exp(shift / 2) / time) * average;
}

/** `1 - (1 + variance·s)^(-1 / variance)`, without cancelling for a small `s`. */
function oneMinusService([re, im]: Complex, variance: number): Complex {
  const [a, b] = [variance * re, variance * im];
  const [decay, turn] =
    variance < 1e-30 ? [re, im] : [Math.log1p(a * (2 + a) + b * b) / (2 * variance), Math.atan2(b, 1 + a) / variance];
  return [2 * Math.sin(turn / 2) ** 2 - Math.expm1(-decay) * Math.cos(turn), Math.exp(-decay) * Math.sin(turn)];
}

/** The mean of what a service runs past `time`. */
function excessService(time: number, variance: number): number {
  if (variance < 1e-12) return Math.max(0, 1 - time);
  const shape = 1 / variance;
  return incompleteGamma(shape + 1, shape * time).upper - time * incompleteGamma(shape, shape * time).upper;
}

function divide([a, b]: Complex, [c, d]: Complex): Complex {
  const square = c * c + d * d;
  return [(a * c + b * d) / square, (b * c - a * d) / square];
}
