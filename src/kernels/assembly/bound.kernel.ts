import { Doubles, Integers } from "./span";
import { ROUNDOFF, TINY } from "./twofold";

// The sums in the bounds of `solver/certify.ts`. Each band writes its `FIGURES` results in `found`.

const FIGURES: i32 = 5;

/**
 * Over `states[first, last)`, or unless `listed` the states of those numbers: the sum of `x`; and of the flows `x · total`
 * the sum, the least, the largest, and the first state that has that.
 */
export function weighFlows(
  band: i32,
  first: i32,
  last: i32,
  found: Doubles,
  listed: bool,
  states: Integers,
  x: Doubles,
  total: Doubles,
): void {
  let mass: f64 = 0;
  let sum: f64 = 0;
  let least = Infinity;
  let most: f64 = -1;
  let busiest = listed ? states[first] : first;
  for (let at = first; at < last; at++) {
    const state = listed ? states[at] : at;
    const flow = x[state] * total[state];
    mass += x[state];
    sum += flow;
    if (!(flow >= least)) least = min(least, flow);
    if (!(flow > most)) continue;
    most = flow;
    busiest = state;
  }
  write(found, band, mass, sum, least, most, busiest);
}

/** Over the same: the most that residuals above 0, and those below, add up to when weighed by `test - base`; and the sum of `x`. */
export function weighResiduals(
  band: i32,
  first: i32,
  last: i32,
  found: Doubles,
  listed: bool,
  states: Integers,
  residual: Doubles,
  slack: Doubles,
  test: Doubles,
  base: f64,
  x: Doubles,
): void {
  let above: f64 = 0;
  let below: f64 = 0;
  let mass: f64 = 0;
  for (let at = first; at < last; at++) {
    const state = listed ? states[at] : at;
    const time = test[state] - base + 2 * ROUNDOFF * (abs(test[state]) + abs(base));
    const size = abs(residual[state]);
    above += ((size + residual[state]) / 2 + slack[state]) * time;
    below += ((size - residual[state]) / 2 + slack[state]) * time;
    mass += x[state];
  }
  write(found, band, above, below, mass);
}

/** The largest share of `wanted` by which `total · test - ahead` may fall short, where no entry of `test` is above `size`. */
export function findShortfall(
  band: i32,
  first: i32,
  last: i32,
  found: Doubles,
  wanted: Doubles,
  test: Doubles,
  ahead: Doubles,
  total: Doubles,
  moveStarts: Integers,
  size: f64,
): void {
  let shortfall: f64 = 0;
  for (let state = first; state < last; state++) {
    if (!(wanted[state] > 0)) continue;
    const operations = <f64>(moveStarts[state + 1] - moveStarts[state] + 5);
    const slack = operations * (2 * ROUNDOFF * total[state] * size + TINY);
    const share = 1 - (total[state] * test[state] - ahead[state] - slack) / wanted[state];
    if (!(share <= shortfall)) shortfall = max(shortfall, share);
  }
  write(found, band, shortfall);
}

function write(found: Doubles, band: i32, a: f64, b: f64 = 0, c: f64 = 0, d: f64 = 0, e: f64 = 0): void {
  const own = found.from(FIGURES * band);
  own[0] = a;
  own[1] = b;
  own[2] = c;
  own[3] = d;
  own[4] = e;
}
