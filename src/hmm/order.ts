import { asMixture, type Categorical, type Emission, fromMixture, isNumeric, stateMoments } from "./emission.js";
import type { Parameters } from "./model.js";

/**
 * Puts the states in an order that does not depend on the start: by the mean of the first column, or by the mean
 * position of their symbols. So too the components of each mixture.
 */
export function inStableOrder({ initial, moves, emission }: Parameters): Parameters {
  const keys = isNumeric(emission)
    ? stateMoments(emission).map(({ mean }) => mean[0])
    : (emission as Categorical).probabilities.map((row) => row.reduce((sum, chance, at) => sum + chance * at, 0));
  const order = ranking(keys);
  const places = ranking(order);
  const [from, to] = [moves.from, moves.to].map((states) => states.map((state) => places[state]));
  return {
    initial: Float64Array.from(order, (state) => initial[state]),
    moves: { ...moves, from, to },
    emission: reordered(emission, order),
  };
}

function reordered(emission: Emission, order: number[]): Emission {
  if (emission.kind === "categorical")
    return { ...emission, probabilities: order.map((state) => emission.probabilities[state]) };
  if (!isNumeric(emission)) return emission;
  const { weights, means, variances, covariances } = asMixture(emission);
  const sorted = <T>(items: T[][]) =>
    order.map((state) => ranking(means[state].map(([mean]) => mean)).map((part) => items[state][part]));
  const spread = covariances ? { covariances: sorted(covariances) } : { variances: sorted(variances as number[][][]) };
  return fromMixture({ kind: "mixture", weights: sorted(weights), means: sorted(means), ...spread }, emission.kind);
}

function ranking(keys: number[]): number[] {
  return [...keys.keys()].sort((a, b) => keys[a] - keys[b]);
}
