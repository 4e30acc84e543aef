// How surprising each move of a log is to a model.
import { asChain, type Model } from "../chain/build.js";
import { inDoubles } from "../chain/model.js";
import { InputError } from "../core/errors.js";
import { findState, labelsOf } from "../core/labels.js";
import { listed, quote } from "../core/words.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { entryIndex } from "../linalg/matrix.js";
import type { Log } from "./log.js";
import { type Expectations, memoryOf } from "./memory.js";

/** Minus the natural logarithm of a move's chance, and the mean and the variance that the model gives that. */
export interface Surprise {
  value: number;
  mean: number;
  variance: number;
  isUnseen: boolean;
}

/**
 * `at(place)` is the surprise of the move into `log.values[place]`, which needs `reach` events before it. The object
 * is reused. With counts and no damping, a move that was never seen is given its share of one more observation.
 */
export function surprises(model: Model<Scalar>, log: Log, damping: number) {
  const memory = memoryOf(inDoubles(asChain(model)), "A score");
  const { states, order, lag } = memory;
  const codes = Int32Array.from(labelsOf(log.states), (label) => findState(states, label));
  const unknown = labelsOf(log.states).filter((_, state) => codes[state] < 0);
  if (unknown.length === codes.length) {
    const mend = `Its states are ${listed(labelsOf(states).map(quote), 8)}.`;
    throw new InputError("unknown-state", `The model knows none of ${listed(unknown.map(quote))}.`, mend);
  }
  const uniform = 1 / states.size;
  const floor = (1 - damping) * uniform;
  const tables: ReturnType<typeof tableOf>[] = [];
  const run = new Int32Array(order);
  const surprise: Surprise = { value: 0, mean: 0, variance: 0, isUnseen: false };
  const at = (place: number): Surprise => {
    for (let back = order; back > 0; back--) run[order - back] = codes[log.values[place - back * lag]];
    const recalled = memory.recall(run);
    // After a state that the model lacks, it can only guess.
    if (!recalled)
      return Object.assign(surprise, {
        value: -Math.log(uniform),
        mean: -Math.log(uniform),
        variance: 0,
        isUnseen: true,
      });
    const { expectations, row } = recalled;
    const length = expectations.contexts.order;
    tables[length] ??= tableOf(expectations, damping, floor);
    const table = tables[length];
    const entry = entryIndex(expectations.chances, row, codes[log.values[place]]);
    surprise.isUnseen = entry < 0;
    surprise.value = entry < 0 ? table.unseen[row] : table.values[entry];
    surprise.mean = table.means[row];
    surprise.variance = table.variances[row];
    return surprise;
  };
  return { at, lag, reach: order * lag, unknown };
}

function tableOf({ chances, totals }: Expectations, damping: number, floor: number) {
  const { rows, columns, starts } = chances;
  const values = chances.values.map((chance) => -Math.log(damping * chance + floor));
  const [unseen, means, variances] = [0, 1, 2].map(() => new Float64Array(rows));
  for (let row = 0; row < rows; row++) {
    const spare = totals ? 1 / (columns * (totals[row] + 1)) : 0;
    unseen[row] = -Math.log(floor || spare);
    const rest = floor * (columns - (starts[row + 1] - starts[row]));
    const expectation = (term: (value: number) => number) => {
      let sum = rest > 0 ? rest * term(unseen[row]) : 0;
      for (let at = starts[row]; at < starts[row + 1]; at++) sum += Math.exp(-values[at]) * term(values[at]);
      return sum;
    };
    means[row] = expectation((value) => value);
    variances[row] = expectation((value) => (value - means[row]) ** 2);
  }
  return { values, unseen, means, variances };
}
