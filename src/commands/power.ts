import { type Power, power, type TimedPower } from "../chain/power.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { matrix, section } from "../report/blocks.js";
import { exactChainFile } from "./chain-input.js";
import { matrixOutput } from "./chain-output.js";
import { command } from "./command.js";
import { solveOptions } from "./option.js";
import { spanWords, stepAccuracy, stepsOption, timeOption } from "./step-report.js";

export default command({
  summary: "the transition matrix of a number of steps, or of a length of time",
  examples: [
    "power examples/weather.csv --steps 7",
    "power examples/weather.csv --steps 2 --exact",
    "power examples/two-pumps.csv --time 8",
  ],
  inputs: { model: exactChainFile },
  options: { steps: stepsOption, time: timeOption, tolerance: solveOptions.tolerance },
  run: ({ model }, options) => power(model, options),
  figures: ["matrix"],
  describe: (result, _inputs, _options, draw) => [
    section(`From each row's state to each column's, in ${spanWords(result)}`, [
      matrix(result.states, result.states, result.matrix),
      draw?.powerFigure(result),
    ]),
    stepAccuracy(result, "of each entry"),
  ],
  output: matrixOutput("the matrix", (result: Power<Scalar> | TimedPower) => ({
    matrix: result.matrix,
    rows: result.states,
  })),
});
