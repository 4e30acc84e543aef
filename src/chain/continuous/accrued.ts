import { ROUNDOFF } from "../../core/accuracy.js";
import { doubles, largestOf } from "../../linalg/arithmetic.js";
import { countEntries, forEachInRow, sparseFromRows } from "../../linalg/matrix.js";
import { type Accuracy, accuracyOf, type StepOptions } from "../forward.js";
import type { Chain } from "../model.js";
import { passageOf } from "../passage.js";
import { arrivalByTime } from "./within.js";

/** The chance of the side exit is kept below this, so that it takes less than a rounding from the chain. */
const FAINT = 2 ** -60;

/**
 * What is earned by `time` from each state of a chain of rates, until a stop, and discounted at the rate `force`.
 * Each state gets a side exit whose rate is a faint multiple of its reward: the chance of having taken it is that
 * multiple of the reward, with the relative error of `arrivalByTime`. Gains and losses are found apart.
 */
export function accruedBy(
  chain: Chain,
  rewards: Float64Array,
  stops: Uint8Array,
  force: number,
  time: number,
  options: StepOptions,
): Accuracy & { value: Float64Array } {
  const { size } = chain.states;
  const value = new Float64Array(size);
  const [methods, total] = [new Set<string>(), { error: 0, isProved: true }];
  for (const sign of [1, -1]) {
    const earned = rewards.map((reward, state) => (stops[state] ? 0 : Math.max(0, sign * reward)));
    const most = largestOf(earned);
    if (most * time === 0 || force === Infinity) continue;
    const faint = 2 ** Math.floor(Math.log2(FAINT / most / time));
    const moves = sparseFromRows(doubles, size + 2, size + 2, countEntries(chain.moves) + 2 * size, (state, put) => {
      if (state >= size || stops[state]) return;
      forEachInRow(chain.moves, state, put);
      put(size, faint * earned[state]);
      put(size + 1, force);
    });
    const passage = passageOf({ time: "continuous", states: { size: size + 2 }, moves }, { to: size });
    const { probability, error, isProved, method } = arrivalByTime(passage, time, options);
    for (let state = 0; state < size; state++) value[state] += (sign * probability[state]) / faint;
    Object.assign(total, { error: Math.max(total.error, error + 4 * ROUNDOFF), isProved: total.isProved && isProved });
    methods.add(method);
  }
  return { value, ...accuracyOf({ ...total, method: [...methods].join("; ") || "definition" }) };
}
