import { requireSize } from "../chain/draft.js";
import { type Chain, chainOfMatrix, fieldOf, transitionMatrix } from "../chain/model.js";
import { labelled } from "../chain/names.js";
import { cached } from "../core/cache.js";
import { labelsOf } from "../core/labels.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { countEntries, forEachInRow, sparseFromRows } from "../linalg/matrix.js";
import { asSchedule, type Changing, periodAt, type Schedule, spanOf } from "./model.js";

/**
 * The same process as one chain that never changes, whose states are pairs such as `wet @ winter`. Every analysis takes
 * it: the long run of a cycle, say. Each state and each period is a named set. A schedule that ends stands still there.
 *
 * @example
 * const seasons = schedule([[[0, 1], [0, 1]], [[1, 0], [0.5, 0.5]]], { periods: ["fall", "spring"], after: "cycle" });
 * labelsOf(flatten(seasons).states); // => ["0 @ fall", "1 @ fall", "0 @ spring", "1 @ spring"]
 * stationary(flatten(seasons)).distribution; // => [0.25, 0.25, 0, 0.5]
 */
export function flatten<N extends Scalar = number>(model: Changing<N>): Chain<N> {
  const plan = asSchedule(model);
  const { size } = plan.states;
  const chain = layered(plan);
  const labels = labelsOf(plan.states);
  const [names, sets] = [[] as string[], new Map<string, number[]>()];
  const starts = [0];
  for (const length of plan.lengths) starts.push((starts.at(-1) as number) + length);
  const join = (set: string, state: number) => sets.get(set)?.push(state) ?? sets.set(set, [state]);
  for (let layer = 0; layer < chain.states.size / size; layer++) {
    const period = periodAt(plan, layer);
    const place =
      (plan.after === "cycle" ? (layer + plan.offset) % spanOf(plan) : layer + plan.offset) - starts[period];
    const name = place < plan.lengths[period] ? plan.periods[period] : "the end";
    const moment = plan.lengths[period] > 1 && place < plan.lengths[period] ? `${name} +${place}` : name;
    for (const label of labels) {
      join(label, names.length);
      join(`@${name}`, names.length);
      names.push(`${label} @ ${moment}`);
    }
  }
  return {
    ...chain,
    states: { ...labelled(names), sets: new Map([...sets].map(([name, set]) => [name, Int32Array.from(set)])) },
  };
}

/** A layer of numbered states for each step, as far as `steps` need or until the schedule repeats or ends. */
export function layered<N extends Scalar>(plan: Schedule<N>, steps = Infinity): Chain<N> {
  const { states, chains, after, offset } = plan;
  const { size } = states;
  const field = fieldOf(chains[0]);
  const whole = after === "cycle" ? spanOf(plan) : spanOf(plan) - offset + Number(after === "end");
  const layers = Math.min(whole, steps + 1);
  requireSize(layers * size);
  const matrixOf = cached((chain: Chain<N>) => transitionMatrix(chain));
  const entriesOf = cached((chain: Chain<N>) => countEntries(matrixOf(chain)));
  const layerChains = Array.from({ length: layers }, (_, layer) => chains[periodAt(plan, layer)]);
  const entries = layerChains.reduce((sum, chain) => sum + entriesOf(chain), 0);
  requireSize(layers * size, entries, field.exact);
  const matrix = sparseFromRows(field, layers * size, layers * size, entries, (row, put) => {
    const layer = Math.floor(row / size);
    const isLast = layer === layers - 1;
    if (isLast && (after === "end" || layers < whole)) return put(row, field.one);
    const next = !isLast ? layer + 1 : after === "cycle" ? 0 : layer;
    forEachInRow(matrixOf(layerChains[layer]), row % size, (to, chance) => put(next * size + to, chance));
  });
  return chainOfMatrix(matrix, { size: layers * size }, "discrete");
}

/** These states in every layer of a `layered` chain. */
export function inEveryLayer({ states }: Chain<Scalar>, size: number, chosen: ArrayLike<number>): number[] {
  return Array.from({ length: states.size / size }, (_, layer) =>
    Array.from(chosen, (state) => layer * size + state),
  ).flat();
}
