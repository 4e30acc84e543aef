import { type Evolution, evolve, type TimedEvolution } from "../chain/evolve.js";
import type { Start } from "../chain/start.js";
import { separatorFor } from "../io/source.js";
import { writeRecords } from "../io/write-csv.js";
import type { Scalar, Vector } from "../linalg/arithmetic.js";
import { type Dense, dense } from "../linalg/matrix.js";
import { matrix, section, shares, table } from "../report/blocks.js";
import { type Sheet, sheetOf } from "../report/parts.js";
import { exactChainFile } from "./chain-input.js";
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
  output: {
    help: "write a row for each listed step or time, with any intervals, to a .csv or .tsv file",
    write(result, file) {
      const { corner: head, ...parts } = tableOf(result);
      const sheet = sheetOf({ kind: "matrix", head, ...parts, style: "share", ends: endsOf(result) }) as Sheet;
      return writeRecords(sheet.names, sheet.rows(), separatorFor(file));
    },
  },
});

export default withSchedules(
  plain,
  "evolve",
  "evolve examples/seasons.csv --after cycle --from dry --steps 8 --every 1",
);

type Ends<Value> = { lower: Value; upper: Value };
type Intervals = { distribution: Ends<Float64Array> } & Partial<
  Record<"byStep" | "byTime", { probabilities: Ends<Dense> }>
>;

/** The lower and the upper ends of the matrix of `tableOf`, if there are intervals. */
function endsOf(result: object): Dense[] | undefined {
  const { intervals } = result as { intervals?: Intervals };
  if (!intervals) return undefined;
  const { distribution: last, byStep, byTime } = intervals;
  const listed = (byStep ?? byTime)?.probabilities;
  return (["lower", "upper"] as const).map((end) => listed?.[end] ?? dense(1, last[end].length, last[end]));
}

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
