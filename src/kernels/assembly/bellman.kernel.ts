import { Doubles, Integers } from "./span";
import { Lanes, Lost } from "./twofold";

/** A decision process: the choices of each state, and the outcomes of each choice. */
@unmanaged
export class Decisions {
  choiceStarts!: Integers;
  starts!: Integers;
  indices!: Integers;
  chances!: Doubles;
}

const UNIT: f64 = 1.1102230246251565e-16;
/** An action is changed only for a gain of more than this share of the values, lest ties make it cycle. */
const MARGIN: f64 = 8 * UNIT;
/** Covers every underflow in one term, and is itself far from the slow subnormal numbers. */
const UNDERFLOW: f64 = 1e-280;

/**
 * Makes `policy` greedy for `v`, and writes each state's largest advantage `r + γ Σ p (v' - v) - (1 - γ) v`.
 * A band reports the least and the largest of those, the largest `|v|`, and how many actions it changed.
 */
export function improvePolicy(
  band: i32,
  first: i32,
  last: i32,
  process: Decisions,
  rewards: Doubles,
  discount: f64,
  v: Doubles,
  policy: Integers,
  residual: Doubles,
  reports: Doubles,
): void {
  const choiceStarts = process.choiceStarts;
  const starts = process.starts;
  const indices = process.indices;
  const chances = process.chances;
  let least = Infinity;
  let largest = -Infinity;
  let size: f64 = 0;
  let changes = 0;
  for (let state = first; state < last; state++) {
    const here = v[state];
    const kept = policy[state];
    let chosen = kept;
    let best = -Infinity;
    let current = -Infinity;
    let at = starts[choiceStarts[state]];
    const both = f64x2.splat(here);
    for (let choice = choiceStarts[state], stop = choiceStarts[state + 1]; choice < stop; choice++) {
      let sum: f64 = 0;
      const end = starts[choice + 1];
      for (; at + 4 <= end; at += 4) {
        const near = f64x2.mul(chances.lanes(at), f64x2.sub(Gather.two(v, indices, at), both));
        sum += Lanes.total(
          f64x2.add(near, f64x2.mul(chances.lanes(at + 2), f64x2.sub(Gather.two(v, indices, at + 2), both))),
        );
      }
      for (; at < end; at++) sum += chances[at] * (v[indices[at]] - here);
      const worth = rewards[choice] + discount * sum;
      if (choice === kept) current = worth;
      chosen = select<i32>(choice, chosen, worth > best);
      best = Lanes.first(f64x2.pmax(f64x2.splat(best), f64x2.splat(worth)));
    }
    if (best - current > MARGIN * (abs(here) + abs(best))) {
      policy[state] = chosen;
      changes++;
    }
    const advantage = kept < 0 ? 0 : best - (1 - discount) * here;
    residual[state] = advantage;
    if (!(advantage >= least)) least = advantage;
    if (advantage > largest) largest = advantage;
    if (abs(here) > size) size = abs(here);
  }
  reports[4 * band] = least;
  reports[4 * band + 1] = largest;
  reports[4 * band + 2] = size;
  reports[4 * band + 3] = changes;
}

class Gather {
  @inline
  static two(v: Doubles, indices: Integers, at: i32): v128 {
    return v128.load64_lane(v.address(indices[at + 1]), v128.load64_zero(v.address(indices[at])), 1);
  }
}

/** Gives `count` states of `order`, `stride` apart, each the best value that the others' newest values allow. */
export function spreadValues(
  process: Decisions,
  rewards: Doubles,
  discount: f64,
  v: Doubles,
  policy: Integers,
  order: Integers,
  count: i32,
  stride: i32,
): void {
  const starts = process.starts;
  const indices = process.indices;
  const chances = process.chances;
  for (let place = 0; place < count; place++) {
    const state = order[place * stride];
    const here = v[state];
    const kept = policy[state];
    let chosen = kept;
    let best = -Infinity;
    let current = -Infinity;
    for (let choice = process.choiceStarts[state], stop = process.choiceStarts[state + 1]; choice < stop; choice++) {
      let sum: f64 = 0;
      let leaving: f64 = 0;
      for (let at = starts[choice], end = starts[choice + 1]; at < end; at++) {
        sum += chances[at] * v[indices[at]] * <f64>(indices[at] !== state);
        leaving += chances[at] * <f64>(indices[at] !== state);
      }
      const pace = 1 - discount + discount * leaving;
      const worth = pace > 0 ? (rewards[choice] + discount * sum) / pace : -Infinity;
      if (choice === kept) current = worth;
      if (worth > best) {
        best = worth;
        chosen = choice;
      }
    }
    if (best - current > 4 * MARGIN * (abs(here) + abs(best))) policy[state] = chosen;
    if (best > -Infinity) v[state] = best;
  }
}

/**
 * Replaces each reward, which is `rewards + lows`, by its advantage `r + γ (v + Σ p (v' - v)) - v` in twice the
 * precision, two outcomes at a time, and adds a proved bound on the error to `slack`.
 */
export function shapeRewards(
  _band: i32,
  first: i32,
  last: i32,
  process: Decisions,
  rewards: Doubles,
  discount: f64,
  v: Doubles,
  lows: Doubles,
  slack: Doubles,
): void {
  const starts = process.starts;
  const indices = process.indices;
  const chances = process.chances;
  const factor = f64x2.splat(discount);
  for (let state = first; state < last; state++) {
    const here = f64x2.splat(v[state]);
    const minus = f64x2.neg(here);
    const kept = f64x2.mul(factor, here);
    const leak = f64x2.add(kept, minus);
    const leakLost = f64x2.add(Lost.inProduct(factor, here, kept), Lost.inSum(kept, minus, leak));
    for (let choice = process.choiceStarts[state], stop = process.choiceStarts[state + 1]; choice < stop; choice++) {
      let sum = f64x2.splat(0);
      let lost = f64x2.splat(0);
      let gross = f64x2.splat(0);
      const end = starts[choice + 1];
      for (let at = starts[choice]; at < end; at += 2) {
        const isPair = at + 1 < end;
        const chance = isPair ? chances.lanes(at) : v128.load64_zero(chances.address(at));
        const next = Lanes.of(v[indices[at]], v[indices[at + <i32>isPair]]);
        const step = f64x2.add(next, minus);
        const term = f64x2.mul(chance, step);
        const total = f64x2.add(sum, term);
        const dropped = f64x2.add(Lost.inProduct(chance, step, term), f64x2.mul(chance, Lost.inSum(next, minus, step)));
        lost = f64x2.add(lost, f64x2.add(dropped, Lost.inSum(sum, term, total)));
        gross = f64x2.add(gross, f64x2.abs(term));
        sum = total;
      }
      const joined = f64x2.add(sum, Lanes.swapped(sum));
      lost = f64x2.add(f64x2.add(lost, Lanes.swapped(lost)), Lost.inSum(sum, Lanes.swapped(sum), joined));
      const ahead = f64x2.mul(factor, joined);
      const reward = f64x2.splat(rewards[choice]);
      const net = f64x2.add(reward, leak);
      const advantage = f64x2.add(net, ahead);
      lost = f64x2.add(f64x2.mul(factor, lost), Lost.inProduct(factor, joined, ahead));
      lost = f64x2.add(lost, f64x2.add(Lost.inSum(reward, leak, net), Lost.inSum(net, ahead, advantage)));
      lost = f64x2.add(lost, f64x2.add(leakLost, f64x2.splat(lows[choice])));
      const rounded = f64x2.add(advantage, lost);
      const terms = <f64>(end - starts[choice] + 8);
      const magnitude = Lanes.total(gross) + abs(rewards[choice]) + 2 * abs(v[state]);
      rewards[choice] = Lanes.first(rounded);
      lows[choice] = Lanes.first(Lost.inSum(advantage, lost, rounded));
      slack[choice] += 4 * terms * terms * UNIT * UNIT * magnitude + terms * UNDERFLOW;
    }
  }
}

/** Writes, for each state, the most that any of its shaped rewards can be, and the least that the policy's can. */
export function bracketRewards(
  _band: i32,
  first: i32,
  last: i32,
  process: Decisions,
  shaped: Doubles,
  slack: Doubles,
  policy: Integers,
  lower: Doubles,
  upper: Doubles,
): void {
  for (let state = first; state < last; state++) {
    const kept = policy[state];
    let most = kept < 0 ? 0 : -Infinity;
    for (let choice = process.choiceStarts[state], stop = process.choiceStarts[state + 1]; choice < stop; choice++)
      most = max(most, shaped[choice] + (slack[choice] + 2 * UNIT * abs(shaped[choice])));
    upper[state] = most;
    lower[state] = kept < 0 ? 0 : shaped[kept] - (slack[kept] + 2 * UNIT * abs(shaped[kept]));
  }
}
