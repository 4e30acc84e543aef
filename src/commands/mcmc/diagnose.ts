import { type ReadDraws, readDraws } from "../../io/draws/read.js";
import { diagnose } from "../../mcmc/diagnostics/diagnose.js";
import { command, type Input } from "../command.js";
import { list, number, picked, text } from "../option.js";
import { tableOptions } from "../table-input.js";
import { findings, pictures, shortfall, summaryOptions } from "./findings.js";

const readingOptions = {
  parameter: list("read only this parameter; theta stands for all of theta[...]", "NAME"),
  omit: list("leave this column out", "NAME"),
  chain: text("the column that tells the chains apart, if not chain", "COLUMN"),
  warmup: number("drop so many draws from the start of each chain", "N"),
  draws: number("keep only the last so many of each chain", "N"),
  ...tableOptions,
};

const drawFiles: Input<ReadDraws> = {
  help: "a table of draws, Stan's files (one for each chain), or the .nc or .json that PyMC and ArviZ save",
  many: true,
  options: readingOptions,
  async read(words, given, open) {
    const value = await readDraws(await Promise.all(words.map(open)), picked(given, readingOptions));
    return { value, notes: value.notes };
  },
};

export default command({
  summary: "whether the chains of any sampler have mixed: R-hat, effective sizes, divergences",
  examples: [
    "diagnose examples/draws.csv",
    "diagnose examples/draws.csv --quantiles 0.025 --quantiles 0.975 --report draws.html",
  ],
  inputs: { files: drawFiles },
  options: summaryOptions,
  run: ({ files }, { ...options }) => diagnose(files.draws, { ...options, ...files.statistics }),
  describe: (result, { files }, _options, draw) => [
    ...findings(result),
    pictures(result, (name) => files.draws.get(name) as Float64Array[], draw),
  ],
  shortfall,
});
