import { stepCount } from "../../core/observations.js";
import { score } from "../../hmm/infer.js";
import { amount, amounts, facts, note, table } from "../../report/blocks.js";
import { command } from "../command.js";
import { sizeOf } from "./findings.js";
import { hmmFile, seenFile } from "./input.js";

export default command({
  summary: "the log-likelihood of observations",
  examples: ["hmm score examples/casino.json examples/throws.csv"],
  inputs: { model: hmmFile, observations: seenFile },
  options: {},
  run: ({ model, observations }) => ({ ...score(model, observations), ids: observations.ids }),
  describe: ({ logLikelihood, logLikelihoods, ids }, { observations }) => [
    facts({
      "Log-likelihood": [amount(logLikelihood), `, of ${sizeOf(observations)}`],
      "Per step": amount(logLikelihood / stepCount(observations)),
    }),
    logLikelihood === -Infinity && note("The model cannot produce this. hmm decode names the first impossible step."),
    logLikelihoods.length > 1 &&
      table({ size: logLikelihoods.length, names: ids }, { "log-likelihood": amounts(logLikelihoods) }, { head: "id" }),
  ],
});
