import { Doubles } from "./span";

/** The band's share of `x · weights`, summed with compensation: it is off by two roundings, however long it is. */
export function weighCarefully(band: i32, first: i32, last: i32, shares: Doubles, x: Doubles, weights: Doubles): void {
  shares[band] = carefulSum(x.from(first), weights.from(first), last - first, true);
}

/** Divides each row of a table by its sum, and drops the entries below `least`. */
export function rescaleRows(_band: i32, first: i32, last: i32, values: Doubles, stride: i32, least: f64): void {
  for (let row = first; row < last; row++) {
    const entries = values.from(row * stride);
    const sum = carefulSum(entries, entries, stride, false);
    for (let at = 0; at < stride; at++) entries[at] = entries[at] < least ? 0 : entries[at] / sum;
  }
}

/** Knuth's TwoSum keeps what each addition loses. */
function carefulSum(x: Doubles, weights: Doubles, length: i32, weighted: bool): f64 {
  let sum: f64 = 0;
  let lost: f64 = 0;
  for (let at = 0; at < length; at++) {
    const term = weighted ? x[at] * weights[at] : x[at];
    const next = sum + term;
    const taken = next - sum;
    lost += sum - (next - taken) + (term - taken);
    sum = next;
  }
  return sum + lost;
}
