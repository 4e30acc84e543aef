import { labelsOf } from "../../core/labels.js";
import type { smooth } from "../../hmm/infer.js";
import { rowOf } from "../../linalg/matrix.js";
import { amount, facts } from "../../report/blocks.js";
import { command } from "../command.js";
import { sizeOf } from "./findings.js";
import { hmmFile, seenFile } from "./input.js";
import { stepLabels, writeSteps } from "./steps.js";

/** `filter` and `smooth`, which differ only in what they know at each step. */
export function posteriorCommand(name: string, summary: string, infer: typeof smooth) {
  return command({
    summary,
    examples: [
      `hmm ${name} examples/casino.json examples/throws.csv`,
      `hmm ${name} examples/casino.json examples/throws.csv -o posterior.csv`,
    ],
    inputs: { model: hmmFile, observations: seenFile },
    options: {},
    run: ({ model, observations }) => ({ ...infer(model, observations), ids: observations.ids }),
    describe(result, { observations }, { mostShown }, draw) {
      const { rows, head } = stepLabels(observations, mostShown);
      return [
        facts({ "Log-likelihood": [amount(result.logLikelihood), `, of ${sizeOf(observations)}`] }),
        draw?.regimesFigure(observations, result),
        { kind: "matrix", head, rows, columns: result.states, matrix: result.posterior, style: "share" },
      ];
    },
    output: {
      help: "write each step's probabilities to a .csv or .tsv file",
      write: ({ states, posterior }, file, { observations }) =>
        writeSteps(file, observations, labelsOf(states), (step) => rowOf(posterior, step)),
      brief: ({ states, logLikelihood }) => ({ states, logLikelihood }),
    },
  });
}
