import { limit } from "../chain/limit.js";
import type { Start } from "../chain/start.js";
import { note, shares, table } from "../report/blocks.js";
import { exactChainFile } from "./chain-input.js";
import { command } from "./command.js";
import { fromOption, solveOptions, startFrom } from "./option.js";
import { accuracy, setSection, setShares } from "./sections.js";

export default command({
  summary: "the long-run share of time from a given start",
  examples: [
    "limit examples/gamblers-ruin.csv --from 2",
    "limit examples/gamblers-ruin.csv --from 1=1/2 --from 3=1/2 --exact",
  ],
  inputs: { model: exactChainFile },
  options: { from: fromOption, ...solveOptions },
  run({ model }, options) {
    const result = limit(model, { ...options, from: startFrom(model.states, options.from) as Start });
    return { ...result, sets: setShares(model.states, result.distribution) };
  },
  figures: ["distribution", "sets"],
  describe: (result, _inputs, _options, draw) => [
    draw?.barsFigure(result.states, result.distribution, { title: "Long-run share of time", x: "share" }),
    table(result.states, { "share of time": shares(result.distribution) }, { rankBy: "share of time" }),
    result.periodic &&
      note(
        "The chain can end in a periodic class, so the distribution after n steps may cycle about these shares for ever.",
      ),
    setSection(result.sets),
    accuracy(result, "in all"),
  ],
});
