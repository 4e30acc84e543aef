import { smooth } from "../../kalman/filter.js";
import { command } from "../command.js";
import { describeEstimates, estimatesOutput, linearFile, seriesFile } from "./parts.js";

export default command({
  summary: "the state at each step, given all the observations",
  examples: ["kalman smooth examples/cart.json examples/cart.csv"],
  inputs: { model: linearFile, observations: seriesFile },
  options: {},
  run: ({ model, observations }, options) => smooth(model, observations, options),
  describe: describeEstimates,
  output: estimatesOutput,
});
