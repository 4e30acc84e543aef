import { labelsOf } from "../../core/labels.js";
import type { Watched } from "../../core/progress.js";
import type { Random } from "../../random/generator.js";
import { dealingWork, dealTable, forEachCell, type Table, tablesOf, type VisitCell } from "../../stats/contingency.js";
import { byChance, degreesOf, sumOf } from "../../stats/independence.js";
import { earlierStates, type Steps } from "../steps.js";
import { type Difference, deviance, type Example } from "./difference.js";

/** The two-step table is held whole, and its prediction takes a product of two matrices. */
const [MOST_STATES, MOST_PRODUCTS] = [2500, 3e8];

/**
 * Tests that moves over `2 · stride` steps are two moves over `stride` steps in a row. Every `stride`th state of a
 * chain is a chain too, so what came before a state and what follows it are independent, and dealing one to the other
 * at random gives the statistic's law. It is `undefined` with nothing to test, and `null` past the limits of size.
 */
export function chapmanKolmogorov(
  steps: Steps,
  stride: number,
  random: Random,
  watched: Watched,
): Difference | null | undefined {
  const { states, histories, to: outcomes, weights } = steps;
  const { size } = states;
  const groups = earlierStates(steps, 2 * stride);
  for (let step = 0; stride > 1 && step < groups.length; step++) if (histories[step] % stride > 0) groups[step] = -1;
  const tables = tablesOf({ strata: earlierStates(steps, stride), groups, outcomes, weights });
  if (sumOf(tables, degreesOf) === 0) return undefined;
  if (size > MOST_STATES || sumOf(tables, (table) => table.groups.length * table.outcomes.length) > MOST_PRODUCTS)
    return null;

  const predicted = new Float64Array(size * size);
  const leaving = new Float64Array(size);
  for (const { groups, outcomes, rowTotals, columnTotals, total } of tables) {
    for (const [row, from] of groups.entries()) {
      leaving[from] += rowTotals[row];
      for (let column = 0; column < outcomes.length; column++) {
        predicted[from * size + outcomes[column]] += (rowTotals[row] * columnTotals[column]) / total;
      }
    }
  }
  const seen = new Float64Array(size * size);
  const statisticOf = (cellsOf: (table: Table, visit: VisitCell) => void, look?: (cell: number) => void) => {
    const filled: number[] = [];
    let current: Table;
    const add: VisitCell = (row, column, count) => {
      const cell = current.groups[row] * size + current.outcomes[column];
      if (seen[cell] === 0) filled.push(cell);
      seen[cell] += count;
    };
    for (current of tables) cellsOf(current, add);
    let sum = 0;
    for (const cell of filled) {
      sum += seen[cell] * Math.log(seen[cell] / predicted[cell]);
      look?.(cell);
      seen[cell] = 0;
    }
    return Math.max(0, 2 * sum);
  };

  let [widest, example]: [number, Example?] = [0];
  const statistic = statisticOf(forEachCell, (cell) => {
    if (deviance(seen[cell], predicted[cell]) <= widest) return;
    widest = deviance(seen[cell], predicted[cell]);
    const [from, next] = labelsOf(states, [Math.floor(cell / size), cell % size]);
    const count = leaving[Math.floor(cell / size)];
    example = { after: [from], next, observed: seen[cell] / count, expected: predicted[cell] / count, count };
  });
  const replicate = () => statisticOf((table, visit) => dealTable(table, random, visit));
  return { degrees: null, ...byChance(statistic, replicate, 2 * sumOf(tables, dealingWork), watched), example };
}
