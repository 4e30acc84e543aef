import { reward } from "../chain/reward.js";
import { select } from "../core/labels.js";
import { listed } from "../core/words.js";
import { toNumber } from "../linalg/arithmetic.js";
import { amount, amounts, note } from "../report/blocks.js";
import { exactChainFile } from "./chain-input.js";
import { command } from "./command.js";
import { exactNumber, flag, list, number, solveOptions } from "./option.js";
import { startsTable } from "./sections.js";
import { withUnits } from "./span-option.js";
import { spanWords, stepAccuracy } from "./step-report.js";
import { valuesInput } from "./values-input.js";

const rewardsInput = valuesInput(
  "rewards",
  "STATE=VALUE for each state or label that earns something, or a table of states and values",
);

export default command({
  summary: "expected rewards: until a target or a time, discounted, or per step",
  examples: [
    "reward examples/weather.csv sunny=120 rainy=-30 --average",
    "reward examples/weather.csv sunny=120 --discount 0.95",
    "reward examples/weather.csv sunny=1 --to rainy --exact",
    "reward examples/two-pumps.csv both=1 one=1 --within 24 --average",
  ],
  inputs: { model: exactChainFile, rewards: rewardsInput },
  options: {
    to: list("stop on reaching this state or label (default, for a total: any closed class)", "STATE"),
    discount: exactNumber("what a reward one step, or one unit of time, later is worth", "G"),
    within: withUnits(number("collect only in the first so many steps, or for rates until this time", "T")),
    average: flag("the reward per step or unit of time: in the long run, or over --within"),
    from: list("show the report for this start or label alone", "STATE"),
    ...solveOptions,
  },
  run({ model, rewards }, { from = [], ...options }) {
    select(model.states, from, "from");
    return reward(model, { ...options, rewards });
  },
  figures: ["value"],
  describe(result, { model }, { to, discount, within, from }, draw) {
    const step = model.time === "discrete" ? "step" : "unit of time";
    const until = to
      ? ` before reaching ${listed(to)}`
      : (discount ?? within) === undefined && " before entering a closed class";
    const isLongRun = result.kind === "average" && within === undefined;
    return [
      isLongRun
        ? note(`The long-run reward per ${step}, from each start:`)
        : note(
            result.kind === "average" ? `The mean reward per ${step}` : "The expected total reward",
            within !== undefined &&
              ` over the first ${spanWords({ [model.time === "discrete" ? "steps" : "time"]: within })}`,
            until,
            ...(discount && toNumber(discount) < 1
              ? [", discounted by ", amount(toNumber(discount)), ` a ${step}`]
              : []),
            ", from each start:",
          ),
      draw?.barsFigure(result.states, result.value, { title: "Expected reward, from each state", x: "reward" }),
      startsTable(
        result.states,
        { reward: amounts(result.value) },
        from && select(model.states, from, "from"),
        "reward",
      ),
      stepAccuracy(result, isLongRun ? "of the largest reward" : "of each value, counting costs as gains"),
    ];
  },
});
