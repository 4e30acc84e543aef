// A straight line through ten points, with flat priors on a, b and log sigma.
const hours = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10];
const marks = [52, 55, 61, 60, 68, 71, 70, 79, 83, 84];

export const parameters = ["a", "b", "sigma"];
export const bounds = { sigma: [0, Infinity] };

export function logDensity([a, b, sigma]) {
  let sum = -Math.log(sigma);
  for (const [i, x] of hours.entries()) sum -= Math.log(sigma) + ((marks[i] - a - b * x) / sigma) ** 2 / 2;
  return sum;
}

export const derived = ([a, b]) => ({ steep: b > 4, at12: a + 12 * b });
