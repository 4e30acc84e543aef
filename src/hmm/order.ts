import type { Parameters } from "./baum-welch.js";
import { asMixture, type Emission, fromMixture, isNumeric } from "./emission.js";

/** Each state's mean and variance in each column. */
export function stateMoments(emission: Parameters["emission"] & { kind: "gaussian" | "mixture" | "poisson" }) {
  const { weights, means, variances, covariances } = asMixture(emission);
  return weights.map((shares, state) => {
    const average = (term: (part: number, column: number) => number) =>
      means[state][0].map((_, column) => shares.reduce((sum, share, part) => sum + share * term(part, column), 0));
    const mean = average((part, column) => means[state][part][column]);
    const own = (part: number, column: number) =>
      covariances?.[state][part][column][column] ?? (variances as number[][][])[state][part][column];
    return { mean, variance: average((part, column) => own(part, column) + (means[state][part][column] - mean[column]) ** 2) };
  });
}

/**
 * Puts the states in an order that does not depend on the start: by the mean of the first column, or by the mean
 * position of their symbols. So too the components of each mixture.
 */
export function inStableOrder({ initial, moves, emission }: Parameters): Parameters {
  const keys = isNumeric(emission)
    ? stateMoments(emission).map(({ mean }) => mean[0])
    : (emission as Emission & { kind: "categorical" }).probabilities.map((row) => row.reduce((sum, chance, at) => sum + chance * at, 0));
  const order = ranking(keys);
  const places = ranking(order);
  const [from, to] = [moves.from, moves.to].map((states) => states.map((state) => places[state]));
  return { initial: Float64Array.from(order, (state) => initial[state]), moves: { ...moves, from, to }, emission: reordered(emission, order) };
}

function reordered(emission: Emission, order: number[]): Emission {
  if (emission.kind === "categorical") return { ...emission, probabilities: order.map((state) => emission.probabilities[state]) };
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
