import { type Evolution, evolve } from "../chain/evolve.js";
import type { Start } from "../chain/start.js";
import { counted } from "../core/words.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { dense } from "../linalg/matrix.js";
import { matrix, section, shares, table } from "../report/blocks.js";
import { exactChainFile } from "./chain-input.js";
import { matrixOutput } from "./chain-output.js";
import { command } from "./command.js";
import { fromOption, list, number, numberList, solveOptions, startFrom } from "./option.js";
import { setSection, setShares } from "./sections.js";
import { stepAccuracy, stepsOption } from "./step-report.js";

export default command({
  summary: "the distribution after a number of steps",
  examples: [
    "evolve examples/weather.csv --from sunny --steps 3",
    "evolve examples/weather.csv --from sunny=1/2 --from rainy=1/2 --steps 4 --every 1 --exact",
    "evolve examples/gamblers-ruin.csv --from 2 --steps 1e12",
  ],
  inputs: { model: exactChainFile },
  options: {
    from: fromOption,
    steps: stepsOption,
    every: number("also list every Kth step", "K"),
    at: numberList("also list this step", "N"),
    show: list("a state or named set to list by step (default: every state)", "STATE"),
    tolerance: solveOptions.tolerance,
  },
  run({ model }, options) {
    const from = startFrom(model.states, options.from) as Start;
    const result = evolve(model, { ...options, from, steps: options.steps as number });
    return { ...result, sets: setShares(model.states, result.distribution) };
  },
  describe(result, { model }, { from, show }, draw) {
    const { rows, columns, matrix: values } = tableOf(result);
    return [
      result.byStep && result.byStep.steps.length > 2
        ? draw?.evolutionFigure(result.byStep)
        : draw?.extra("evolution", model, { from: startFrom(model.states, from), steps: result.steps, show }),
      result.byStep && section("By step", [matrix(rows, columns, values)]),
      section(`After ${counted(result.steps, "step")}`, [
        draw?.barsFigure(result.states, result.distribution, { title: "Distribution", x: "probability" }),
        table(result.states, { probability: shares(result.distribution) }, { rankBy: "probability" }),
      ]),
      setSection(result.sets),
      stepAccuracy(result, "in all"),
    ];
  },
  output: matrixOutput("a row for each listed step", tableOf),
});

function tableOf({ byStep, states, steps, distribution }: Evolution<Scalar>) {
  const names = (byStep?.steps ?? [steps]).map(String);
  const values = byStep?.probabilities ?? dense(1, states.size, distribution);
  return { rows: { size: names.length, names }, columns: byStep?.columns ?? states, matrix: values, corner: "step" };
}
