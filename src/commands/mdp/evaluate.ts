import { evaluate } from "../../mdp/evaluate.js";
import { amounts, note, shares, table, texts } from "../../report/blocks.js";
import { command } from "../command.js";
import { accuracy } from "../sections.js";
import { criterionFrom, criterionOptions, policyInput, processFile } from "./input.js";
import { measureOf } from "./report.js";

export default command({
  summary: "what a given policy is worth, and its loss against the best",
  examples: [
    "mdp evaluate examples/machine.csv new=run used=run worn=run --average",
    "mdp evaluate examples/frozenlake-4x4.csv uniform --to 15",
  ],
  inputs: { model: processFile(), policy: policyInput },
  options: criterionOptions,
  run: ({ model, policy }, options) =>
    evaluate(model, policy.decisions, { ...criterionFrom(options), schedule: policy.schedule }),
  describe(result, { model }, options, draw) {
    const { states, value, best, bestPolicy, errorBound } = result;
    const style = result.criterion === "probability" ? shares : amounts;
    const loss = result.loss?.map((each) => (each > errorBound ? each : 0));
    const columns = {
      policy: style(value),
      best: best && style(best),
      loss: loss && style(loss),
      "best action": bestPolicy && texts(bestPolicy),
    };
    return [
      note(`The ${measureOf(model.costs, options)}, from each state:`),
      draw?.barsFigure(
        states,
        value,
        { title: "Value of the policy", x: "value", key: "the best" },
        { levels: best ?? undefined },
      ),
      table(states, columns, { rankBy: loss && "loss" }),
      loss?.every((each) => each === 0) && note("No policy is better."),
      accuracy(result, "in any of these"),
    ];
  },
});
