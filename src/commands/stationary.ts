import { explain } from "../chain/explain.js";
import type { Chain } from "../chain/model.js";
import { stationary } from "../chain/stationary.js";
import type { Fraction } from "../exact/fraction.js";
import { exactChainFile } from "./chain-input.js";
import { command } from "./command.js";
import { solveOptions } from "./option.js";
import { accuracy, setSection, setShares } from "./sections.js";
import { stationaryBlocks } from "./settling-report.js";
import { explainOptions, workedDocument, workedSection } from "./worked.js";

export default command({
  summary: "where it settles: the distributions that a step leaves unchanged",
  examples: [
    "stationary examples/weather.csv",
    "stationary '0.9 0.1; 0.5 0.5' --exact",
    "stationary examples/weather.csv --explain --format latex",
  ],
  inputs: { model: exactChainFile },
  options: { ...solveOptions, ...explainOptions },
  run({ model }, { explain: isExplained, format: _, ...options }) {
    const steps = isExplained ? explain(model as Chain<Fraction>) : undefined;
    const { distribution, ...result } = stationary(model, options);
    return { ...result, sets: distribution ? setShares(model.states, distribution) : undefined, steps };
  },
  figures: ["distributions", "sets"],
  describe: (result, { model }, _, draw) => [
    draw?.overview(model),
    workedSection(result),
    draw?.stationaryFigure(result),
    ...stationaryBlocks(result),
    setSection(result.sets),
    accuracy(result, "in all"),
  ],
  stream: workedDocument,
});
