import { incompleteBeta, incompleteGamma, LOG_TWO_PI, logBetaTerm, logPoissonTerm, type Tails } from "./special.js";

/** The chance that a standard normal variable is at most `x`. */
export function normalCdf(x: number): number {
  const tail = incompleteGamma(0.5, (x * x) / 2).upper / 2;
  return x < 0 ? tail : 1 - tail;
}

export function normalQuantile(p: number): number {
  if (p > 0.5) return -normalQuantile(1 - p);
  if (p <= 0 || p === 0.5) return p <= 0 ? -Infinity : 0;
  // A first value good to 5e-4 (Abramowitz and Stegun 26.2.23), and Halley's method, which triples the digits.
  const t = Math.sqrt(-2 * Math.log(p));
  let x = (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308))) - t;
  for (let round = 0; round < 2; round++) {
    const step = (normalCdf(x) - p) / Math.exp(-(x * x + LOG_TWO_PI) / 2);
    x -= step / (1 + (x * step) / 2);
  }
  return x;
}

/** The chance that a chi-square variable exceeds `x`: a test's p-value. With no degrees of freedom it is 1. */
export function chiSquareTail(x: number, degrees: number): number {
  return degrees > 0 ? incompleteGamma(degrees / 2, x / 2).upper : 1;
}

/** With scale 1. */
export function gammaQuantile(p: number, shape: number): number {
  if (p <= 0 || shape === 0 || p >= 1) return p <= 0 || shape === 0 ? 0 : Infinity;
  const at = (t: number) => ({
    ...incompleteGamma(shape, Math.exp(t)),
    density: shape * Math.exp(logPoissonTerm(shape, Math.exp(t))),
  });
  return Math.exp(invert(p, Math.log(shape), at));
}

/** A shape of 0 puts all the mass at that end. */
export function betaQuantile(p: number, a: number, b: number): number {
  if (a === 0 || b === 0) return a === 0 ? 0 : 1;
  if (p <= 0 || p >= 1) return p <= 0 ? 0 : 1;
  const share = (t: number) => 1 / (1 + Math.exp(-t));
  const at = (t: number) => {
    // The smaller of x and 1 - x keeps its digits.
    const { lower, upper } = t < 0 ? incompleteBeta(a, b, share(t)) : incompleteBeta(b, a, share(-t));
    const density = Math.exp(logBetaTerm(a, b, share(t), share(-t)));
    return t < 0 ? { lower, upper, density } : { lower: upper, upper: lower, density };
  };
  return share(invert(p, Math.log(a / b), at));
}

/** The chances of at most `count` events, and of more. */
export function poissonTails(count: number, mean: number): Tails {
  if (count < 0) return { lower: 0, upper: 1 };
  const { lower, upper } = incompleteGamma(Math.floor(count) + 1, mean);
  return { lower: upper, upper: lower };
}

/**
 * Where a distribution on the line reaches `p`, by Newton's method on the logarithm of the nearer tail. That is concave
 * for the logarithm of a gamma variable and the logit of a beta one, so only a step into underflow needs halving.
 */
function invert(p: number, start: number, at: (t: number) => Tails & { density: number }): number {
  const [side, sign, goal] = p < 0.5 ? (["lower", 1, p] as const) : (["upper", -1, 1 - p] as const);
  let [t, sound] = [start, start];
  for (let round = 0; round < 200; round++) {
    const here = at(t);
    const step = (sign * Math.log(goal / here[side]) * here[side]) / here.density;
    if (!Number.isFinite(step)) t = (t + sound) / 2;
    else if (Math.abs(step) <= 1e-12 * Math.max(1, Math.abs(t))) return t + step;
    else [sound, t] = [t, t + step];
  }
  return t;
}
