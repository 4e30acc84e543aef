import type { Random } from "../random/generator.js";
import type { Context } from "./smoothing.js";

/**
 * The weights `p^power` after one context. A token that never followed it weighs a fixed share of its weight after the
 * next shorter context, so only the excess of those that did is listed, and no draw passes over the whole vocabulary.
 */
interface Table {
  /** The running sum of the excesses. All weights are relative to the largest, so no power underflows. */
  cumulative: Float64Array;
  /** The excesses and the shorter context's share together. */
  total: number;
  likeliest: number;
  highest: number;
}

/** Tables are dropped when they hold this many weights, some 100 MB. */
const MOST_KEPT = 2 ** 23;
const TABLE_OVERHEAD = 32;

/** Draws the next token of a context, in proportion to `p^(1 / temperature)`. The unknown token is never drawn. */
export class Drawer {
  private readonly context: Context;
  private readonly power: number;
  /** Without smoothing, a draw keeps to what followed the longest known context. */
  private readonly smoothed: boolean;
  private readonly tables = new Map<number, Table>();
  private kept = 0;

  constructor(context: Context, temperature: number, smoothed: boolean) {
    this.context = context;
    this.power = 1 / temperature;
    this.smoothed = smoothed;
  }

  draw(random: Random): number {
    const { model, nodes, depth } = this.context;
    if (this.power === Infinity) return this.table(depth - 1).likeliest;
    for (let length = depth - 1; ; length--) {
      const { cumulative, total } = this.table(length);
      const point = random.uniform() * total;
      let [low, high] = [0, cumulative.length - 1];
      if (point > cumulative[high]) continue;
      while (low < high) {
        const middle = (low + high) >>> 1;
        if (cumulative[middle] < point) low = middle + 1;
        else high = middle;
      }
      const { tokens, starts } = model.levels[length];
      return tokens[starts[nodes[length]] + low];
    }
  }

  private table(length: number): Table {
    const key = this.context.nodes[length] * this.context.model.levels.length + length;
    let table = this.tables.get(key);
    if (table) return table;
    table = this.tabulate(length);
    this.kept += table.cumulative.length + TABLE_OVERHEAD;
    if (this.kept > MOST_KEPT) {
      this.tables.clear();
      this.kept = 0;
    }
    this.tables.set(key, table);
    return table;
  }

  private tabulate(length: number): Table {
    const { context, power, smoothed } = this;
    const { tokens, counts, starts } = context.model.levels[length];
    const first = starts[context.nodes[length]];
    const cumulative = new Float64Array(starts[context.nodes[length] + 1] - first);
    // Every known token follows the empty context, so that one passes nothing on.
    const shorter = smoothed && length > 0 ? this.table(length - 1) : undefined;
    const passed = context.passed(length);
    let [likeliest, highest] = shorter ? [shorter.likeliest, passed * shorter.highest] : [0, 0];
    for (let at = 0; at < cumulative.length; at++) {
      cumulative[at] = smoothed ? context.probability(tokens[first + at], length + 1) : counts[first + at];
      if (cumulative[at] > highest) [likeliest, highest] = [tokens[first + at], cumulative[at]];
    }
    const weight = (probability: number) => (power === 1 ? probability / highest : (probability / highest) ** power);
    let total = 0;
    for (let at = 0; at < cumulative.length; at++) {
      const inherited = shorter ? weight(passed * context.probability(tokens[first + at], length)) : 0;
      total += Math.max(0, weight(cumulative[at]) - inherited);
      cumulative[at] = total;
    }
    if (shorter) total += weight(passed * shorter.highest) * shorter.total;
    return { cumulative, total, likeliest, highest };
  }
}
