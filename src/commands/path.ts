import { path } from "../chain/path.js";
import { amount, amounts, counts, facts, share, shares, table } from "../report/blocks.js";
import { exactChainFile } from "./chain-input.js";
import { command, words } from "./command.js";
import { fromOption, numberList, solveOptions, startFrom } from "./option.js";
import { withSchedules } from "./schedule/hook.js";
import { withUnits } from "./span-option.js";
import { stepAccuracy } from "./step-report.js";

const plain = command({
  summary: "the probability of a path, or of states at given steps or times",
  examples: [
    "path examples/weather.csv sunny sunny rainy cloudy",
    "path examples/weather.csv sunny '!sunny' sunny --at 0 --at 3 --at 7",
    "path examples/two-pumps.csv both one both --at 0 --at 1.5 --at 4",
  ],
  inputs: { model: exactChainFile, states: words("the states or named sets, in order") },
  options: {
    at: withUnits(
      numberList("the step of each state in turn, if not 0, 1, 2, ...; for a chain of rates, its time", "N"),
    ),
    from: { ...fromOption, help: `if the first state is not given, ${fromOption.help}` },
    tolerance: solveOptions.tolerance,
  },
  run: ({ model, states }, options) => path(model, states, { ...options, from: startFrom(model.states, options.from) }),
  figures: ["probability", "logProbability", "conditional"],
  describe(result, { model, states }, { from }, draw) {
    const chances = states.map((_, at) => (at === 0 && !from ? "given" : (result.conditional[at] ?? null)));
    return [
      table(
        { size: states.length, names: states },
        {
          ...(model.time === "discrete" ? { step: counts(result.steps) } : { time: amounts(result.steps) }),
          "chance, given those before": shares(chances),
        },
      ),
      facts({
        Probability: share(result.probability),
        "Natural logarithm": result.logProbability !== null && amount(result.logProbability),
      }),
      result.errorBound !== 0 && stepAccuracy(result, "in the probability"),
      draw?.overview(model),
    ];
  },
});

export default withSchedules(plain, "path", "path examples/seasons.csv dry dry wet --first spring");
