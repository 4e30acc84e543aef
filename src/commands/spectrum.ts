import { spectrum } from "../chain/spectrum.js";
import { bound, facts, note } from "../report/blocks.js";
import { chainFile } from "./chain-input.js";
import { command } from "./command.js";
import { eigenvalueTable, gapFacts } from "./convergence-report.js";
import { number } from "./option.js";

export default command({
  summary: "the eigenvalues, the spectral gap and the time scales",
  examples: ["spectrum examples/weather.csv", "spectrum examples/income-mobility.csv --top 2"],
  inputs: { model: chainFile },
  options: {
    top: number("find only the K leading eigenvalues, 1 included (needed for large chains)", "K"),
    tolerance: number("the largest estimated error to accept (default: 1e-6)", "E"),
  },
  run: ({ model }, options) => spectrum(model, options),
  figures: ["slem", "spectralGap", "relaxationTime", "timeScales"],
  describe: (result, { model }, _, draw) => [
    draw?.spectrumFigure(result, model.time, model.states.size),
    eigenvalueTable(result.eigenvalues, model.time, result.timeScales),
    note("In its time scale, an eigenvalue's part in the distribution shrinks by a factor of e."),
    facts(gapFacts(result, model.time)),
    note("Estimated error of the eigenvalues, not proved: ", bound(result.errorEstimate), "."),
  ],
});
