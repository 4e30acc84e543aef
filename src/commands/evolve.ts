import { type Evolution, evolve, type TimedEvolution } from "../chain/evolve.js";
import type { Start } from "../chain/start.js";
import type { Scalar, Vector } from "../linalg/arithmetic.js";
import { dense } from "../linalg/matrix.js";
import { matrix, section, shares, table } from "../report/blocks.js";
import { exactChainFile } from "./chain-input.js";
import { matrixOutput } from "./chain-output.js";
import { command } from "./command.js";
import { fromOption, list, number, numberList, solveOptions, startFrom } from "./option.js";
import { withSchedules } from "./schedule/hook.js";
import { setSection, setShares } from "./sections.js";
import { withUnits } from "./span-option.js";
import { spanWords, stepAccuracy, stepsOption, timeOption } from "./step-report.js";

const plain = command({
  summary: "the distribution after a number of steps, or a length of time",
  examples: [
    "evolve examples/weather.csv --from sunny --steps 3",
    "evolve examples/weather.csv --from sunny=1/2 --from rainy=1/2 --steps 4 --every 1 --exact",
    "evolve examples/gamblers-ruin.csv --from 2 --steps 1e12",
    "evolve examples/two-pumps.csv --from both --time 0.5 --time 2 --time 24",
  ],
  inputs: { model: exactChainFile },
  options: {
    from: fromOption,
    steps: stepsOption,
    time: withUnits(numberList(timeOption.help, "T")),
    every: withUnits(number("also list every Kth step, or every multiple of this time", "K")),
    at: withUnits(numberList("also list this step or time", "N")),
    show: list("a state or named set to list by step or time (default: every state)", "STATE"),
    tolerance: solveOptions.tolerance,
  },
  run({ model }, options) {
    const from = startFrom(model.states, options.from) as Start;
    const result = evolve(model, { ...options, from });
    return { ...result, sets: setShares<Scalar>(model.states, result.distribution as Vector<Scalar>) };
  },
  figures: ["distribution", "byStep.probabilities", "byTime.probabilities", "sets"],
  describe(result, { model }, { from, show }, draw) {
    const { rows, columns, matrix: values, corner, listed, span } = tableOf(result);
    return [
      listed && rows.size > 2
        ? draw?.evolutionFigure(listed)
        : draw?.extra("evolution", model, { from: startFrom(model.states, from), ...span, show }),
      listed && section(`By ${corner}`, [matrix(rows, columns, values)]),
      section(`After ${spanWords(span)}`, [
        draw?.barsFigure(result.states, result.distribution, { title: "Distribution", x: "probability" }),
        table(result.states, { probability: shares(result.distribution) }, { rankBy: "probability" }),
      ]),
      setSection(result.sets),
      stepAccuracy(result, "in all"),
    ];
  },
  output: matrixOutput("a row for each listed step or time", tableOf),
});

export default withSchedules(
  plain,
  "evolve",
  "evolve examples/seasons.csv --after cycle --from dry --steps 8 --every 1",
);

function tableOf(result: Partial<Evolution<Scalar>> & Partial<Omit<TimedEvolution, "distribution">>) {
  const { byStep, byTime, steps, time, states, distribution } = result as Required<typeof result>;
  const listed = (byStep ?? byTime) as typeof byStep | typeof byTime | undefined;
  const names = (byStep?.steps ?? byTime?.times ?? [steps ?? time]).map(String);
  return {
    rows: { size: names.length, names },
    columns: listed?.columns ?? states,
    matrix: listed?.probabilities ?? dense(1, states.size, distribution),
    corner: steps === undefined ? "time" : "step",
    listed,
    span: { steps, time },
  };
}
