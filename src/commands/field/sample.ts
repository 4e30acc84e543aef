import { sample } from "../../field/sample.js";
import { labelsEnding } from "../../io/image.js";
import { amount, bound, facts, matrix, note, section } from "../../report/blocks.js";
import { command } from "../command.js";
import { number } from "../option.js";
import { fieldInput, labelingBlocks, writeLabeling } from "./parts.js";

const NOT_MIXED =
  "The runs have not mixed: where they started still shows, so these figures are not the field's. Give more sweeps, or a higher temperature.";

export default command({
  summary: "each site's chances, and a sample, by Gibbs's method",
  examples: [
    "field sample 16x16 --temperature 3 --seed 1 -o spins.png",
    "field sample examples/links.tsv --labels 3 --coupling -1 --seed 1",
  ],
  inputs: { field: fieldInput },
  options: {
    temperature: number("higher makes it more random (default: 1)", "T"),
    sweeps: number("over all sites, in each of four runs (default: 1000)", "N"),
    seed: number("make the runs repeat exactly", "N"),
  },
  run: ({ field }, options) => sample(field, options),
  shortfall: ({ mixed }) => !mixed && NOT_MIXED,
  describe: (
    { sites, labels, marginals, standardError, meanEnergy, mixed, energies, labeling, seed },
    { field },
    _options,
    draw,
  ) => [
    !mixed && note(NOT_MIXED),
    facts({ "mean energy": amount(meanEnergy), seed: String(seed) }),
    section("The chance of each label", [
      matrix(sites, labels, marginals),
      note("Standard error: at most ", bound(standardError), "."),
    ]),
    section("The last sample", labelingBlocks(field, labeling, "The last sample", draw)),
    draw && {
      ...draw.seriesFigure([...Array(energies.rows).keys()], { size: energies.columns }, energies, {
        title: "Energy in each run",
        x: "sweep",
      }),
      look: "trace",
    },
  ],
  output: {
    help: "write the last sample to a .csv file, or a grid's as a .png",
    check: labelsEnding,
    write: writeLabeling,
  },
});
