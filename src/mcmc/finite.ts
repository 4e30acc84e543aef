import { asChain, type Model } from "../chain/build.js";
import { type Chain, chainOfMatrix, fieldOf, requireDiscrete, transitionMatrix } from "../chain/model.js";
import { type PerState, perState } from "../chain/start.js";
import { InputError } from "../core/errors.js";
import { labelOf, subset } from "../core/labels.js";
import { checkKeys, oneOf } from "../core/options.js";
import { quote } from "../core/words.js";
import { dot, type Scalar, type Vector, vectorOf } from "../linalg/arithmetic.js";
import { entryAt, forEachInRow } from "../linalg/matrix.js";
import { collect, placesOf } from "../linalg/rearrange.js";

export const RULES = ["metropolis", "barker"] as const;

export interface MetropolisChainOptions {
  /** With `r` the Hastings ratio, a move is accepted with the chance `min(1, r)`, or by Barker's rule `r / (1 + r)`. */
  rule?: (typeof RULES)[number];
}

export interface MetropolisChain<N extends Scalar = number> {
  /** An ordinary chain, on the states of positive weight. */
  chain: Chain<N>;
  /** The weights of its states, scaled to sum to 1. */
  target: Vector<N>;
  /** The share of proposals that are accepted, under the target. One to stay counts as accepted. */
  acceptance: N;
}

/**
 * The chain that Metropolis-Hastings makes of a proposal, for a target with these weights. It is exact if the proposal is.
 * Ask `mixing` for its gap and its burn-in, and `classify` whether it can reach every state.
 *
 * @example
 * const { chain, acceptance } = metropolisChain([[0, 1], [1, 0]], [3, 1]);
 * toRows(transitionMatrix(chain)); // => [[2 / 3, 1 / 3], [1, 0]]
 * acceptance; // => 0.5
 *
 * @throws {InputError} if a weight is negative, or all are 0.
 */
export function metropolisChain<N extends Scalar = number>(
  proposal: Model<N>,
  weights: PerState,
  options: MetropolisChainOptions = {},
): MetropolisChain<N> {
  checkKeys("metropolisChain", options, ["rule"]);
  const rule = oneOf(options.rule ?? "metropolis", "rule", RULES);
  const given = asChain(proposal);
  requireDiscrete(given, "A proposal");
  const field = fieldOf(given);
  const { add, subtract, multiply, divide, sign, one, zero } = field;
  const weight = perState(field, given.states, weights, "weights", true);
  const negative = weight.findIndex((value) => sign(value as N) < 0);
  if (negative >= 0) {
    const problem = `The state ${quote(labelOf(given.states, negative))} has a negative weight.`;
    throw new InputError("bad-number", problem, "Give weights in proportion to the target, not their logarithms.");
  }
  const kept = Int32Array.from(weight.keys()).filter((state) => sign(weight[state]) > 0);
  if (kept.length === 0) throw new InputError("bad-sum", "Every weight is 0.", "Give some state a positive weight.");

  const [size, places, chances] = [kept.length, placesOf(weight.length, kept), transitionMatrix(given)];
  /** The shares of a proposal that are accepted and rejected. Only a ratio below 1 is formed, which cannot overflow. */
  const shares = (from: number, to: number, forth: N): [N, N] => {
    const back = entryAt(chances, to, from);
    if (places[to] < 0 || sign(back) === 0) return [zero, one];
    const ratioOf = (a: number, b: number, p: N, q: N) => multiply(divide(weight[a], weight[b]), divide(p, q));
    const ratio = ratioOf(to, from, back, forth);
    const isUphill = sign(subtract(ratio, one)) >= 0;
    if (rule === "metropolis") return isUphill ? [one, zero] : [ratio, subtract(one, ratio)];
    const odds = isUphill ? ratioOf(from, to, forth, back) : ratio;
    const [less, more] = [divide(odds, add(one, odds)), divide(one, add(one, odds))];
    return isUphill ? [more, less] : [less, more];
  };
  const accepted = field.zeros(size);
  const matrix = collect(chances.values, size, size, (put) => {
    for (const [row, from] of kept.entries()) {
      accepted[row] = zero;
      forEachInRow(chances, from, (to, chance) => {
        const [taken, refused]: [N, N] = to === from ? [one, zero] : shares(from, to, chance);
        if (sign(taken) > 0) put(row, places[to], multiply(chance, taken));
        if (sign(refused) > 0) put(row, row, multiply(chance, refused));
        accepted[row] = add(accepted[row], multiply(chance, taken));
      });
    }
  });
  const total = field.sum(weight);
  const target = vectorOf(field, size, (row) => divide(weight[kept[row]], total));
  const states = size === weight.length ? given.states : subset(given.states, kept);
  return { chain: chainOfMatrix(matrix, states, "discrete"), target, acceptance: dot(target, accepted) };
}
