import { CHANGES, type Observed, type ObservedAs } from "../core/observations.js";
import { type ObservationOptions, readObservations } from "../io/observations.js";
import type { Input } from "./command.js";
import { choice, list, picked, text } from "./option.js";
import { tableOptions } from "./table-input.js";

const options = {
  column: list("an observed column, by name or position", "COLUMN"),
  id: text("the column that tells sequences apart", "COLUMN"),
  index: text("a column that names each step, such as a year", "COLUMN"),
  missing: list("a spelling of a missing value, beside the empty cell", "TEXT"),
  ...tableOptions,
};

const allOptions = {
  ...options,
  labels: choice("for symbols that differ only in case, width or a final full stop", ["keep", "merge"]),
  changes: choice("take each number's change since the step before; log gives returns (default: as the model did)", [
    ...CHANGES,
    "none",
  ]),
};

/** How to read observations may depend on the inputs before them, such as a model, and on the options. */
type Expecting<Kind> = (
  earlier: Record<string, unknown>,
  given: Record<string, unknown>,
) => Pick<ObservationOptions<Kind>, "as" | "known">;

/** Sequences of numbers or of symbols. */
export function observationFile<Kind extends Observed["kind"]>(expecting: Expecting<Kind>): Input<ObservedAs<Kind>> {
  return {
    help: "a table with a row for each step, a FASTA file, or - for standard input",
    options: allOptions,
    async read([argument], given, open, earlier) {
      const reading = { ...picked(given, allOptions), ...expecting(earlier, given) };
      const { observations, notes } = await readObservations(await open(argument), reading);
      return { value: observations, notes };
    },
  };
}

/** Sequences of numbers. `requireWidth` holds them to a model's number of columns. */
export const numberSeriesFile = {
  ...observationFile(() => ({ as: "numbers" })),
  help: "a table with a row for each step, or - for standard input",
  options,
};
