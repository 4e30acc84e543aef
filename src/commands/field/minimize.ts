import { labelsOf } from "../../core/labels.js";
import { MINIMIZERS, minimize } from "../../field/minimize.js";
import { labelsEnding } from "../../io/image.js";
import { amount, facts, table, texts } from "../../report/blocks.js";
import { command } from "../command.js";
import { choice, number } from "../option.js";
import { fieldInput, labelingBlocks, writeLabeling } from "./parts.js";

const METHODS = { cut: "graph cuts", anneal: "annealing", icm: "iterated conditional modes" };

export default command({
  summary: "the labels of least energy, by graph cuts, annealing or conditional modes",
  examples: [
    "field minimize examples/links.tsv --labels 3 --coupling -1 --seed 1",
    "field minimize 32x32 --external 0.1 -o spins.csv",
  ],
  inputs: { field: fieldInput },
  options: {
    method: choice("how to search (default: cut, or anneal if the coupling is negative)", MINIMIZERS),
    sweeps: number("of annealing (default: 1000)", "N"),
    seed: number("make annealing repeat exactly", "N"),
  },
  run: ({ field }, options) => minimize(field, options),
  describe: ({ sites, labels, labeling, energy, optimal, method, seed }, { field }, _options, draw) => [
    facts({
      energy: [amount(energy), optimal ? ", the least possible" : ", a local minimum"],
      method: METHODS[method],
      seed: seed?.toString(),
    }),
    ...labelingBlocks(field, labeling, "The labels", draw),
    !field.grid && table(sites, { label: texts(labelsOf(labels, labeling)) }, { head: "site" }),
  ],
  output: {
    help: "write the labels to a .csv file, or a grid's as a .png",
    check: labelsEnding,
    write: writeLabeling,
  },
});
