import { type Power, power } from "../chain/power.js";
import { counted } from "../core/words.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { matrix, section } from "../report/blocks.js";
import { exactChainFile } from "./chain-input.js";
import { matrixOutput } from "./chain-output.js";
import { command } from "./command.js";
import { solveOptions } from "./option.js";
import { stepAccuracy, stepsOption } from "./step-report.js";

export default command({
  summary: "the transition matrix of a number of steps",
  examples: ["power examples/weather.csv --steps 7", "power examples/weather.csv --steps 2 --exact"],
  inputs: { model: exactChainFile },
  options: { steps: stepsOption, tolerance: solveOptions.tolerance },
  run: ({ model }, options) => power(model, { ...options, steps: options.steps as number }),
  describe: (result, _inputs, _options, draw) => [
    section(`From each row's state to each column's, in ${counted(result.steps, "step")}`, [
      matrix(result.states, result.states, result.matrix),
      draw?.powerFigure(result),
    ]),
    stepAccuracy(result, "of each entry"),
  ],
  output: matrixOutput("the matrix", (result: Power<Scalar>) => ({ matrix: result.matrix, rows: result.states })),
});
