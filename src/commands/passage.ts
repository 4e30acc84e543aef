import { type Passage, passage } from "../chain/passage-times.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { amount, matrix, note, section } from "../report/blocks.js";
import { exactChainFile } from "./chain-input.js";
import { matrixOutput } from "./chain-output.js";
import { command } from "./command.js";
import { solveOptions } from "./option.js";
import { accuracy } from "./sections.js";

export default command({
  summary: "the mean first passage times between all pairs of states",
  examples: ["passage examples/weather.csv"],
  inputs: { model: exactChainFile },
  options: { ...solveOptions },
  run: ({ model }, options) => passage(model, options),
  figures: ["meanTime", "kemeny"],
  describe: (result, _inputs, _options, draw) => [
    section("Mean time from each row's state to each column's", [
      matrix(result.states, result.states, result.meanTime, "amount"),
      draw?.heatmapFigure(
        { rows: result.states, matrix: result.meanTime },
        { title: "Mean first passage times" },
        "mean",
      ),
    ]),
    result.kemeny !== null &&
      note(
        "Kemeny's constant, the mean time from any start to a state drawn from the stationary distribution, is ",
        amount(result.kemeny),
        ".",
      ),
    accuracy(result, "of each time"),
  ],
  output: matrixOutput("the times", ({ meanTime, states }: Passage<Scalar>) => ({
    matrix: meanTime,
    rows: states,
  })),
});
