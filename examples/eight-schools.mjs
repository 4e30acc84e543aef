// The effect of coaching in eight schools (Rubin 1981), with its standard error in each.
const effect = [28, 8, -3, 7, -1, 1, 18, 12];
const error = [15, 10, 16, 11, 9, 11, 10, 18];

// School j's true effect is mu + tau * z[j], with z[j] ~ normal(0, 1), mu ~ normal(0, 5) and tau ~ half-Cauchy(0, 5).
export const parameters = ["mu", "tau", ...effect.map((_, j) => `z[${j + 1}]`)];
export const bounds = { tau: [0, Infinity] };

export function logDensity(x) {
  const mu = x[0];
  const tau = x[1];
  let sum = -((mu / 5) ** 2) / 2 - Math.log1p((tau / 5) ** 2);
  for (let j = 0; j < 8; j++) {
    const z = x[2 + j];
    const miss = (effect[j] - mu - tau * z) / error[j];
    sum -= (z * z + miss * miss) / 2;
  }
  return sum;
}

export function gradient(x) {
  const mu = x[0];
  const tau = x[1];
  const slopes = [-mu / 25, (-2 * tau) / (25 + tau * tau)];
  for (let j = 0; j < 8; j++) {
    const z = x[2 + j];
    const pull = (effect[j] - mu - tau * z) / (error[j] * error[j]);
    slopes[0] += pull;
    slopes[1] += pull * z;
    slopes.push(pull * tau - z);
  }
  return slopes;
}

export const derived = (x) => ({ theta: effect.map((_, j) => x[0] + x[1] * x[2 + j]) });
