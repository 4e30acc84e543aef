/** `Σ a[i] · b[i]` over the length of `a`, in four sums at a time, as each addition would wait for the last. */
export function innerProduct(a: Float64Array, b: Float64Array): number {
  let first = 0;
  let second = 0;
  let third = 0;
  let fourth = 0;
  let i = 0;
  for (; i < (a.length & 3); i++) first += a[i] * b[i];
  for (; i < a.length; i += 4) {
    first += a[i] * b[i];
    second += a[i + 1] * b[i + 1];
    third += a[i + 2] * b[i + 2];
    fourth += a[i + 3] * b[i + 3];
  }
  return first + second + third + fourth;
}
