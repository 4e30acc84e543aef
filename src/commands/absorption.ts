import { type Absorption, absorption, type Fundamental, fundamentalMatrix } from "../chain/absorption.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { jointProof } from "../linalg/solver/system.js";
import { matrix, section } from "../report/blocks.js";
import { absorptionBlocks } from "./absorption-report.js";
import { exactChainFile } from "./chain-input.js";
import { matrixOutput } from "./chain-output.js";
import { command } from "./command.js";
import { flag, solveOptions } from "./option.js";
import { accuracy } from "./sections.js";

type Absorbed = Absorption<Scalar> & Partial<Fundamental<Scalar>>;

export default command({
  summary: "where transient states end up, when, and the fundamental matrix",
  examples: ["absorption examples/gamblers-ruin.csv", "absorption examples/gamblers-ruin.csv --visits --exact"],
  inputs: { model: exactChainFile },
  options: { visits: flag("add the fundamental matrix: the mean time spent in each transient state"), ...solveOptions },
  run({ model }, { visits, ...options }) {
    const fundamental = visits ? fundamentalMatrix(model, options) : undefined;
    const result = absorption(model, options);
    return { ...result, visits: fundamental?.visits, ...jointProof([result, fundamental ?? result], true) };
  },
  figures: ["probabilities", "meanTime", "visits"],
  describe: (result, { model }, _, draw) => [
    draw?.overview(model),
    ...absorptionBlocks(result),
    draw?.hittingFigure(result, model.time),
    result.ends.size > 1 &&
      draw?.heatmapFigure(
        { rows: result.states, columns: result.ends, matrix: result.probabilities },
        { title: "Chance of each end", x: "ends in" },
      ),
    section("Mean time in each column's state, from each row's", [
      result.visits && matrix(result.states, result.states, result.visits, "amount"),
    ]),
    accuracy(result, "of each value"),
  ],
  output: matrixOutput(
    "the probabilities, or with --visits that matrix,",
    ({ states, ends, probabilities, visits }: Absorbed) =>
      visits ? { matrix: visits, rows: states } : { matrix: probabilities, rows: states, columns: ends },
  ),
});
