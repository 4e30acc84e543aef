import { reward } from "../chain/reward.js";
import type { PerState } from "../chain/start.js";
import { InputError } from "../core/errors.js";
import { listed } from "../core/words.js";
import { readValues } from "../io/values.js";
import { toNumber } from "../linalg/arithmetic.js";
import { amount, amounts, note, table } from "../report/blocks.js";
import { exactChainFile } from "./chain-input.js";
import { command, type Input } from "./command.js";
import { assignments, exactNumber, flag, list, solveOptions } from "./option.js";
import { accuracy } from "./sections.js";

const rewardsInput: Input<PerState> = {
  help: "STATE=VALUE for each state or label that earns something, or a table of states and values",
  many: true,
  async read(words, options, open) {
    if (words.length === 0)
      throw new InputError("bad-option", "No rewards are given.", "After the model, give STATE=VALUE pairs or a file.");
    const isFile = words.length === 1 && !words[0].includes("=");
    return {
      value: isFile ? await readValues(await open(words[0]), options) : assignments(words, "rewards", "STATE=VALUE"),
    };
  },
};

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
