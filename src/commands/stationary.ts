import { stationary } from "../chain/stationary.js";
import { rowOf } from "../linalg/matrix.js";
import { shares, table } from "../report/blocks.js";
import { exactChainFile } from "./chain-input.js";
import { command } from "./command.js";
import { solveOptions } from "./option.js";
import { accuracy } from "./sections.js";

export default command({
  summary: "the distributions that a step leaves unchanged",
  examples: ["stationary examples/weather.csv"],
  inputs: { model: exactChainFile },
  options: { ...solveOptions },
  run: ({ model }, options) => stationary(model, options),
  describe: (result) => [
    table(result.states, { probability: shares(rowOf(result.distributions, 0)) }),
    accuracy(result, "in all"),
  ],
});
