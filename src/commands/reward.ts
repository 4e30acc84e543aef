import { reward } from "../chain/reward.js";
import { listed } from "../core/words.js";
import { toNumber } from "../linalg/arithmetic.js";
import { amount, amounts, note, table } from "../report/blocks.js";
import { exactChainFile } from "./chain-input.js";
import { command } from "./command.js";
import { exactNumber, flag, list, solveOptions } from "./option.js";
import { accuracy } from "./sections.js";
import { valuesInput } from "./values-input.js";

const rewardsInput = valuesInput(
  "rewards",
  "STATE=VALUE for each state or label that earns something, or a table of states and values",
);

export default command({
  summary: "expected rewards: until a target, discounted, or per step",
  examples: [
    "reward examples/weather.csv sunny=120 rainy=-30 --average",
    "reward examples/weather.csv sunny=120 --discount 0.95",
    "reward examples/weather.csv sunny=1 --to rainy --exact",
  ],
  inputs: { model: exactChainFile, rewards: rewardsInput },
  options: {
    to: list("stop on reaching this state or label (default, for a total: any closed class)", "STATE"),
    discount: exactNumber("what a reward one step later is worth", "G"),
    average: flag("the long-run reward per step"),
    ...solveOptions,
  },
  run: ({ model, rewards }, options) => reward(model, { ...options, rewards }),
  figures: ["value"],
  describe(result, { model }, { to, discount }, draw) {
    const step = model.time === "discrete" ? "step" : "unit of time";
    const until = to ? ` before reaching ${listed(to)}` : discount === undefined && " before entering a closed class";
    return [
      result.kind === "average"
        ? note(`The long-run reward per ${step}, from each start:`)
        : note(
            "The expected total reward",
            until,
            ...(discount && result.kind === "discounted"
              ? [", discounted by ", amount(toNumber(discount)), ` a ${step}`]
              : []),
            ", from each start:",
          ),
      draw?.barsFigure(result.states, result.value, { title: "Expected reward, from each state", x: "reward" }),
      table(result.states, { reward: amounts(result.value) }, { head: "from", rankBy: "reward" }),
      accuracy(result, result.kind === "average" ? "of the largest reward" : "of each value, counting costs as gains"),
    ];
  },
});
