/** The two sides of a distribution at a point. Each is right relative to its own size. */
export interface Tails {
  lower: number;
  upper: number;
}

export const LOG_TWO_PI = Math.log(2 * Math.PI);

/** From here on, six terms of Stirling's series are exact in doubles. */
const STIRLING_FROM = 12;
const STIRLING = [1 / 12, -1 / 360, 1 / 1260, -1 / 1680, 1 / 1188, -691 / 360360];

/** `ln Γ(x)` for `x > 0`. */
export function logGamma(x: number): number {
  if (x === 1 || x === 2) return 0;
  let [shifted, product] = [x, 1];
  while (shifted < STIRLING_FROM) product *= shifted++;
  return (shifted - 0.5) * Math.log(shifted) - shifted + LOG_TWO_PI / 2 + stirlingError(shifted) - Math.log(product);
}

/** `ln(xᵃ e⁻ˣ / Γ(a + 1))`, without the cancellation of its three large terms (Loader 2000). */
export function logPoissonTerm(a: number, x: number): number {
  if (a === 0 || x === Infinity) return -x;
  if (a < STIRLING_FROM) return a * Math.log(x) - x - logGamma(a + 1);
  return -stirlingError(a) - deviance(a, x) - (LOG_TWO_PI + Math.log(a)) / 2;
}

/** `ln(xᵃ yᵇ / B(a, b))` for `y = 1 - x`, as a ratio of Poisson terms. */
export function logBetaTerm(a: number, b: number, x: number, y = 1 - x): number {
  const n = a + b;
  return logPoissonTerm(a, n * x) + logPoissonTerm(b, n * y) - logPoissonTerm(n, n) + Math.log((a * b) / n);
}

/** The regularised incomplete gamma functions `P(a, x)` and `Q(a, x)` (DLMF 8.7.1 and 8.9.2). */
export function incompleteGamma(a: number, x: number): Tails {
  if (x <= 0 || x === Infinity) return x <= 0 ? { lower: 0, upper: 1 } : { lower: 1, upper: 0 };
  const scale = Math.exp(logPoissonTerm(a, x));
  if (x < a + 1) {
    let sum = 1;
    for (let k = 1, term = 1; term > sum * 2 ** -60; k++) {
      term *= x / (a + k);
      sum += term;
    }
    const lower = Math.min(1, scale * sum);
    return { lower, upper: 1 - lower };
  }
  const upper =
    (a * scale) /
    continuedFraction(
      x + 1 - a,
      (k) => k * (a - k),
      (k) => x + 2 * k + 1 - a,
    );
  return { lower: 1 - upper, upper };
}

/** The regularised incomplete beta function `I_x(a, b)` and its complement (DLMF 8.17.22). */
export function incompleteBeta(a: number, b: number, x: number): Tails {
  if (x <= 0 || x >= 1) return x <= 0 ? { lower: 0, upper: 1 } : { lower: 1, upper: 0 };
  const isLower = x < (a + 1) / (a + b + 2);
  const [p, q, z] = isLower ? [a, b, x] : [b, a, 1 - x];
  const numerator = (k: number) => {
    const m = k >> 1;
    return (z * (k % 2 === 0 ? m * (q - m) : -(p + m) * (p + q + m))) / ((p + k - 1) * (p + k));
  };
  const side = Math.min(1, Math.exp(logBetaTerm(a, b, x)) / (p * continuedFraction(1, numerator, () => 1)));
  return isLower ? { lower: side, upper: 1 - side } : { lower: 1 - side, upper: side };
}

/** `b₀ + a₁/(b₁ + a₂/(b₂ + …))` by Lentz's method. */
function continuedFraction(first: number, a: (k: number) => number, b: (k: number) => number): number {
  let [value, c, d] = [first, first, 0];
  // The beta function's terms come in pairs, and either of them alone may be near 0.
  for (let k = 1, calm = 0; calm < 2; k++) {
    const [numerator, denominator] = [a(k), b(k)];
    d = 1 / (denominator + numerator * d || 1e-300);
    c = denominator + numerator / c || 1e-300;
    value *= c * d;
    calm = Math.abs(c * d - 1) > 2 ** -51 && k < 1e8 && !Number.isNaN(numerator) ? 0 : calm + 1;
  }
  return value;
}

function stirlingError(x: number): number {
  const square = 1 / (x * x);
  return STIRLING.reduceRight((sum, coefficient) => sum * square + coefficient, 0) / x;
}

/** `a ln(a/x) + x - a`, by a series where that would cancel. */
function deviance(a: number, x: number): number {
  const v = (a - x) / (a + x);
  if (!(Math.abs(v) < 0.1)) return a * Math.log(a / x) + x - a;
  let sum = (a - x) * v;
  for (let k = 3, term = 2 * a * v; k < 20; k += 2) {
    term *= v * v;
    sum += term / k;
  }
  return sum;
}
