// A Gaussian in 50 dimensions, with correlations 0.9 ** |i - j| and standard deviations from 0.1 to 10.
// Its precision happens to be tridiagonal, but is multiplied as a full matrix, as any other would be.
const [size, correlation] = [50, 0.9];
const sd = (i) => 10 ** ((2 * ((7 * i) % size)) / (size - 1) - 1);

export const precision = new Float64Array(size * size).map((_, at) => {
  const [i, j] = [Math.floor(at / size), at % size];
  const diagonal = i === 0 || i === size - 1 ? 1 : 1 + correlation ** 2;
  const entry = i === j ? diagonal : Math.abs(i - j) === 1 ? -correlation : 0;
  return entry / (1 - correlation ** 2) / (sd(i) * sd(j));
});

export const parameters = Array.from({ length: size }, (_, i) => `x[${i + 1}]`);

export function gradient(x) {
  const slopes = new Array(size);
  for (let i = 0; i < size; i++) {
    let sum = 0;
    for (let j = 0; j < size; j++) sum -= precision[i * size + j] * x[j];
    slopes[i] = sum;
  }
  return slopes;
}

export function logDensity(x) {
  const slopes = gradient(x);
  let sum = 0;
  for (let i = 0; i < size; i++) sum += slopes[i] * x[i];
  return sum / 2;
}
