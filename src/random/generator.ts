import { withArena } from "../kernels/arena.js";
import { engine } from "../kernels/engine.js";

/** Blocks double from the first size to the last, so that a short stream is cheap to start and a long one to run. */
const [FIRST_BLOCK, LAST_BLOCK] = [64, 2048];

/** Random numbers that depend on the seed and up to two whole keys, such as a chain's number, and on nothing else. */
export function generator(seed: number, key = 0, subkey = 0): Random {
  return new Random(seed, key, subkey);
}

export class Random {
  private readonly keys: [number, number, number];
  private block = new Float64Array(0);
  private blocks = 0;
  private used = 0;
  private spare = Number.NaN;

  constructor(...keys: [seed: number, key: number, subkey: number]) {
    this.keys = keys;
  }

  /** Strictly between 0 and 1. */
  uniform(): number {
    if (this.used === this.block.length) this.refill();
    return this.block[this.used++];
  }

  /** A whole number from 0 to `count - 1`. */
  below(count: number): number {
    return Math.floor(this.uniform() * count);
  }

  /** With mean 0 and variance 1, two at a time by the polar method. */
  normal(): number {
    const spare = this.spare;
    this.spare = Number.NaN;
    if (!Number.isNaN(spare)) return spare;
    for (;;) {
      const x = 2 * this.uniform() - 1;
      const y = 2 * this.uniform() - 1;
      const square = x * x + y * y;
      if (square >= 1) continue;
      const scale = Math.sqrt((-2 * Math.log(square)) / square);
      this.spare = y * scale;
      return x * scale;
    }
  }

  /** With mean 1. */
  exponential(): number {
    return -Math.log(this.uniform());
  }

  /** With scale 1 (Marsaglia and Tsang 2000). A shape far below 1 may give 0. */
  gamma(shape: number): number {
    if (shape < 1) return shape > 0 ? this.gamma(shape + 1) * this.uniform() ** (1 / shape) : 0;
    const d = shape - 1 / 3;
    const c = 1 / Math.sqrt(9 * d);
    for (;;) {
      const x = this.normal();
      const root = 1 + c * x;
      if (root <= 0) continue;
      const v = root * root * root;
      const u = this.uniform();
      if (u < 1 - 0.0331 * x * x * x * x || Math.log(u) < (x * x) / 2 + d * (1 - v + Math.log(v))) return d * v;
    }
  }

  /** A large mean is cut down by the time of a late arrival, which is a gamma variate (Ahrens and Dieter 1974). */
  poisson(mean: number): number {
    if (mean < 20) {
      let count = 0;
      for (let left = Math.exp(mean) * this.uniform(); left > 1; left *= this.uniform()) count++;
      return count;
    }
    const arrivals = Math.floor(0.875 * mean);
    const time = this.gamma(arrivals);
    return time < mean ? arrivals + this.poisson(mean - time) : this.binomial(arrivals - 1, mean / time);
  }

  /** Many trials are halved by their median, which is a beta variate (Knuth, vol. 2, 3.4.1). */
  binomial(trials: number, chance: number): number {
    if (trials < 20) {
      let count = 0;
      for (let trial = 0; trial < trials; trial++) if (this.uniform() < chance) count++;
      return count;
    }
    const rank = Math.floor(trials / 2) + 1;
    const lower = this.gamma(rank);
    const median = lower / (lower + this.gamma(trials + 1 - rank));
    if (median >= chance) return this.binomial(rank - 1, chance / median);
    return rank + this.binomial(trials - rank, (chance - median) / (1 - median));
  }

  /** An index from `first` up to `last`, in proportion to its weight. One of weight 0 is never drawn. */
  pick(weights: ArrayLike<number>, first = 0, last = weights.length): number {
    let total = 0;
    for (let at = first; at < last; at++) total += weights[at];
    let left = total * this.uniform();
    let chosen = first;
    for (let at = first; at < last && left >= 0; at++) {
      if (weights[at] > 0) chosen = at;
      left -= weights[at];
    }
    return chosen;
  }

  /** Puts `items` in a random order, in place. */
  shuffle<Items extends { length: number; [index: number]: unknown }>(items: Items): Items {
    for (let at = items.length - 1; at > 0; at--) {
      const other = this.below(at + 1);
      [items[at], items[other]] = [items[other], items[at]];
    }
    return items;
  }

  private refill(): void {
    if (this.block.length < LAST_BLOCK) this.block = new Float64Array(Math.max(FIRST_BLOCK, 2 * this.block.length));
    withArena((arena) => {
      const out = arena.doubles(this.block.length);
      engine().kernels.fillUniform(out, out.length, arena.doubles(4), ...this.keys, this.blocks++);
      this.block.set(out.view());
    });
    this.used = 0;
  }
}
