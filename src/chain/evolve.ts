import { InputError } from "../core/errors.js";
import { type Labels, resolve, type Selection } from "../core/labels.js";
import { checkKeys, wholeNumber } from "../core/options.js";
import { counted, grouped } from "../core/words.js";
import { type Scalar, type Vector, vectorOf } from "../linalg/arithmetic.js";
import { type Dense, dense } from "../linalg/matrix.js";
import { asChain, type Model } from "./build.js";
import { type Accuracy, accuracyOf, forward, STEP_KEYS, type StepOptions } from "./forward.js";
import { fieldOf, MOST_DENSE_ENTRIES } from "./model.js";
import { stepsOf } from "./pace.js";
import { type Start, startOf } from "./start.js";

export interface EvolveOptions extends StepOptions {
  from: Start;
  /** Up to 1e15. */
  steps: number;
  /** Adds a table of step 0, of every multiple of this, and of the last step. */
  every?: number;
  /** Adds a table of these steps, and of the last. */
  at?: readonly number[];
  /** The states or named sets that are the table's columns. The default is every state. */
  show?: Selection;
}

export interface Evolution<N extends Scalar = number> extends Accuracy {
  states: Labels;
  steps: number;
  distribution: Vector<N>;
  /** With `every`, `at` or `show`: a row of `probabilities` for each of `steps`. */
  byStep?: { steps: number[]; columns: Labels; probabilities: Dense<N> };
}

const MOST_ROWS = 1_000_001;

/**
 * The distribution after a number of steps, from a state or a distribution. The error is the sum of the absolute
 * errors, for the last step and for each row of the table.
 *
 * @example
 * evolve([[0.5, 0.5], [0, 1]], { from: 0, steps: 3 }).distribution; // => [0.125, 0.875]
 *
 * @throws {AccuracyError} if the chain is too large to square, and neither settles nor can be stepped that far.
 */
export function evolve<N extends Scalar = number>(model: Model<N>, options: EvolveOptions): Evolution<N> {
  checkKeys("evolve", options, ["from", "steps", "every", "at", "show", ...STEP_KEYS]);
  const chain = asChain(model);
  const { states } = chain;
  const field = fieldOf(chain);
  const steps = stepsOf(chain, options.steps);
  const start = startOf(chain, options.from);
  const times = timesOf(steps, options);
  const names = options.show === undefined ? undefined : [options.show].flat().map(String);
  const shown = names?.map((name) => resolve(states, name, "show"));
  const columns = names ? { size: names.length, names } : states;
  const hasTable = [options.every, options.at, options.show].some((option) => option !== undefined);
  if (hasTable && times.length * columns.size > MOST_DENSE_ENTRIES) {
    const problem = `A table of ${counted(times.length, "step")} by ${counted(columns.size, "state")} is above the limit of 25 million entries.`;
    throw new InputError("too-large", problem, "List fewer steps, or pick states or named sets with `show`.");
  }

  const probabilities = dense(times.length, columns.size, field.zeros(hasTable ? times.length * columns.size : 0));
  let distribution = start;
  const moved = forward(chain, start, times, options, (row, x) => {
    if (row === times.length - 1) distribution = x.slice() as Vector<N>;
    for (let column = 0; hasTable && column < columns.size; column++) {
      const set = shown?.[column];
      const total = set ? field.sum(vectorOf(field, set.length, (at) => x[set[at]])) : x[column];
      probabilities.values[row * columns.size + column] = total;
    }
  });
  const table = hasTable && { byStep: { steps: times, columns, probabilities } };
  return { states, steps, distribution, ...table, ...accuracyOf(moved) };
}

function timesOf(steps: number, { every, at = [] }: EvolveOptions): number[] {
  const times = [...[at].flat().map((step) => wholeNumber(step, "at", 0, steps)), steps];
  if (every !== undefined) {
    if (steps / wholeNumber(every, "every", 1) >= MOST_ROWS) {
      const problem = `The table would have more than ${grouped(MOST_ROWS)} rows.`;
      throw new InputError("too-large", problem, "Make `every` larger.");
    }
    for (let step = 0; step < steps; step += every) times.push(step);
  }
  return [...new Set(times)].sort((a, b) => a - b);
}
