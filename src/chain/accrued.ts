import { demand, goalOf, ROUNDOFF } from "../core/accuracy.js";
import { largestOf, type Scalar, toDoubles, toNumber, type Vector, vectorOf } from "../linalg/arithmetic.js";
import { countEntries, forEachInRow, sparseFromRows } from "../linalg/matrix.js";
import { jointProof } from "../linalg/solver/system.js";
import { type Accuracy, accuracyOf, type StepOptions } from "./forward.js";
import { withinOf } from "./hit.js";
import { type Chain, fieldOf } from "./model.js";
import { passageOf } from "./passage.js";

/** What is earned, and what ends or lessens it. */
export interface Earning<N extends Scalar> {
  rewards: Vector<N>;
  /** 1 for each state at which earning ends. */
  stops: Uint8Array;
  /** What a reward one step, or one unit of time, later is worth. */
  discount: N;
}

/** The chance of the side exit is kept below this, so that it takes less than a rounding from the chain. */
const FAINT = 2 ** -60;

/**
 * What is earned from each state in the first `span` steps or units of time. Each state gets a side exit whose weight
 * is a faint multiple of its reward: the chance of having taken it is that multiple of what was earned, with the
 * relative error of `hit`. Gains and losses are found apart, so that nothing is subtracted on the way.
 */
export function accrued<N extends Scalar>(
  chain: Chain<N>,
  earning: Earning<N>,
  span: number,
  options: StepOptions,
): Accuracy & { value: Vector<N> } {
  const field = fieldOf(chain);
  const { rewards, stops, discount } = earning;
  const value = field.zeros(rewards.length);
  const isWorthless = chain.time === "continuous" && field.sign(discount) === 0;
  const parts = [1, -1].flatMap((sign) => {
    const earned = vectorOf(field, value.length, (state) =>
      !stops[state] && field.sign(rewards[state]) === sign
        ? field.multiply(field.from(sign), rewards[state])
        : field.zero,
    );
    const most = largestOf(toDoubles(earned));
    if (most === 0 || span === 0 || isWorthless) return [];
    // Fractions lose nothing to rows that sum to more than 1.
    const faint = field.exact ? field.one : field.from(2 ** Math.floor(Math.log2(FAINT / most / span)));
    const exits = vectorOf(field, value.length, (state) => field.multiply(faint, earned[state]));
    const found = withinOf(passageOf(withExits(chain, earning, exits), { to: value.length }), span, options);
    for (let state = 0; state < value.length; state++)
      value[state] = field.add(
        value[state],
        field.divide(field.multiply(field.from(sign), found.probability[state]), faint),
      );
    return found;
  });
  const { errorBound, method } = jointProof(parts, true);
  // A discount is rounded into every step, or into a rate, for as long as anything above 1e-290 is left.
  const lifetimes =
    toNumber(discount) === 1 ? 0 : chain.time === "discrete" ? Math.min(span, 700 / (1 - toNumber(discount))) : 700;
  const error = field.exact ? 0 : errorBound + (4 + 2 * lifetimes) * ROUNDOFF;
  demand(goalOf(options.tolerance), error, "The reward could not be proved accurate enough.", value);
  return { value, ...accuracyOf({ error, isProved: parts.every(({ isProved = true }) => isProved), method }) };
}

/** After the chain's states come the side exit, and the state to which discounting leaks. */
function withExits<N extends Scalar>(chain: Chain<N>, { stops, discount }: Earning<N>, exits: Vector<N>): Chain<N> {
  const field = fieldOf(chain);
  const { time, stay, restart } = chain;
  const size = exits.length;
  const [kept, leak]: N[] =
    time === "discrete"
      ? [discount, field.subtract(field.one, discount)]
      : [field.one, field.from(-Math.log(toNumber(discount)))];
  const isEnd = (state: number) => state >= size || stops[state] === 1;
  const moves = sparseFromRows(field, size + 2, size + 2, countEntries(chain.moves) + 2 * size, (state, put) => {
    if (isEnd(state)) return;
    forEachInRow(chain.moves, state, (next, weight) => put(next, field.multiply(kept, weight)));
    put(size, exits[state]);
    put(size + 1, leak);
  });
  const lessened = (values: Vector<N>, atEnd: N) =>
    vectorOf(field, size + 2, (state) => (isEnd(state) ? atEnd : field.multiply(kept, values[state])));
  const to = restart && vectorOf(field, size + 2, (state) => restart.to[state] ?? field.zero);
  return {
    time,
    states: { size: size + 2 },
    moves,
    ...(stay && { stay: lessened(stay, field.one) }),
    ...(restart && to && { restart: { chance: lessened(restart.chance, field.zero), to } }),
  };
}
