import { labelsOf } from "../../core/labels.js";
import type { Observed } from "../../core/observations.js";
import { type Forecast, forecast } from "../../hmm/forecast.js";
import type { Hmm } from "../../hmm/model.js";
import type { Dense } from "../../linalg/matrix.js";
import { amounts, type Column, section, shares, table } from "../../report/blocks.js";
import { command } from "../command.js";
import { number } from "../option.js";
import { hmmFile, seenFile } from "./input.js";
import { stepLabels, writeSteps } from "./steps.js";

const MOST_COLUMNS = 12;

export default command({
  summary: "the hidden state and the observation at the next steps",
  examples: ["hmm forecast examples/casino.json examples/throws.csv --steps 5"],
  inputs: { model: hmmFile, observations: seenFile },
  options: { steps: number("how many steps ahead (default: 1)", "N") },
  run: ({ model, observations }, { steps }) => ({ ...forecast(model, observations, { steps }), ids: observations.ids }),
  describe(result, { model, observations }, { mostShown }, draw) {
    const { rows, head } = stepLabels(ahead(result, observations), mostShown);
    const [hidden, shown] = columnsOf(result, model).map(
      (columns) =>
        columns.length > 0 && table(rows, columns.slice(0, Math.max(mostShown ?? 0, MOST_COLUMNS)), { head }),
    );
    const steps = Array.from({ length: result.steps }, (_, at) => at + 1);
    const words = { title: "The hidden state ahead", x: "steps ahead", y: "probability" };
    return [
      observations.ends.length === 1 &&
        steps.length > 1 &&
        draw?.seriesFigure(steps, result.states, result.distributions, words),
      section("Hidden state", [hidden]),
      section("Observation", [shown]),
    ];
  },
  output: {
    help: "write the forecast to a .csv or .tsv file",
    write(result, file, { model, observations }) {
      const columns = columnsOf(result, model).flat();
      const cells = (row: number) => columns.map(([, { values }]) => values[row] as number);
      return writeSteps(
        file,
        ahead(result, observations),
        columns.map(([name]) => name),
        cells,
      );
    },
  },
});

function ahead({ steps, distributions }: Forecast, { ends, ids }: Observed) {
  const values = Array.from({ length: distributions.rows }, (_, row) => String((row % steps) + 1));
  return { ids, ends: ends.map((_, sequence) => (sequence + 1) * steps), index: { name: "ahead", values } };
}

/** Of the hidden state, and of the observation. */
function columnsOf({ states, distributions, symbols, probabilities, means, sd }: Forecast, model: Hmm) {
  const split = (matrix: Dense | undefined, name: (at: number) => string, style: typeof shares) =>
    Array.from({ length: matrix?.columns ?? 0 }, (_, at): [string, Column] => {
      const { rows, columns, values } = matrix as Dense;
      return [name(at), style(Float64Array.from({ length: rows }, (_, row) => values[row * columns + at]))];
    });
  const named = (word: string) => (at: number) =>
    means?.columns === 1 ? word : `${word} ${model.columns?.[at] ?? at + 1}`;
  const labels = labelsOf(states);
  return [
    split(distributions, (at) => labels[at], shares),
    [
      ...split(probabilities, (at) => symbols?.names?.[at] as string, shares),
      ...split(means, named(model.changes ? "mean change" : "mean"), amounts),
      ...split(sd, named("sd"), amounts),
    ],
  ];
}
