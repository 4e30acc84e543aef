import type { Random } from "../random/generator.js";
import type { Field } from "./model.js";

/**
 * Draws each site in turn, given its neighbors (Geman and Geman 1984). At temperature 0 it takes the best label, and
 * keeps its own in a tie (Besag 1986). Each chance is added to `chances`, which has a row for each site.
 * Returns the change in energy.
 */
export function sweepInto(
  labels: Uint8Array,
  field: Field,
  temperature: number,
  random?: Random,
  chances?: Float64Array,
): number {
  const { starts, indices, values, rows: size } = field.bonds;
  const { costs } = field;
  const count = field.labels.size;
  const [energies, weights] = [new Float64Array(count), new Float64Array(count)];
  let change = 0;
  for (let site = 0; site < size; site++) {
    for (let label = 0; label < count; label++) energies[label] = costs[label * size + site];
    for (let at = starts[site]; at < starts[site + 1]; at++) energies[labels[indices[at]]] -= values[at];
    let chosen = labels[site];
    for (let label = 0; label < count; label++) if (energies[label] < energies[chosen]) chosen = label;
    if (random) {
      let total = 0;
      for (let label = 0; label < count; label++) {
        weights[label] = label === chosen ? 1 : Math.exp((energies[chosen] - energies[label]) / temperature);
        total += weights[label];
      }
      if (chances) for (let label = 0; label < count; label++) chances[site * count + label] += weights[label] / total;
      chosen = random.pick(weights);
    }
    change += energies[chosen] - energies[labels[site]];
    labels[site] = chosen;
  }
  return change;
}

/** Each site's `wanted` label if that is allowed there, and otherwise its cheapest. */
export function allowedLabeling(
  { sites: { size }, labels, costs }: Field,
  wanted?: (site: number) => number,
): Uint8Array {
  return new Uint8Array(size).map((_, site) => {
    let best = wanted?.(site) ?? 0;
    if (wanted && costs[best * size + site] < Infinity) return best;
    for (let label = 0; label < labels.size; label++)
      if (costs[label * size + site] < costs[best * size + site]) best = label;
    return best;
  });
}
