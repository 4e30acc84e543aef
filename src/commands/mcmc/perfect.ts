import { counted } from "../../core/words.js";
import { separatorFor } from "../../io/source.js";
import { writeRecords } from "../../io/write-csv.js";
import { perfect } from "../../mcmc/perfect.js";
import { note, shares, table } from "../../report/blocks.js";
import { chainFile } from "../chain-input.js";
import { command } from "../command.js";
import { number } from "../option.js";

const SHOWN_DRAWS = 12;

export default command({
  summary: "exact draws from the stationary distribution, by coupling from the past",
  examples: [
    "perfect examples/weather.csv --seed 1",
    "perfect examples/income-mobility.csv --draws 10000 -o draws.csv",
  ],
  inputs: { model: chainFile },
  options: {
    draws: number("how many independent draws (default: 1000)", "N"),
    seed: number("make the draws repeat exactly (default: a new seed, which is reported)", "N"),
  },
  run: ({ model }, options) => perfect(model, options),
  describe: ({ states, draws, meanSteps, maxSteps, seed, ...result }, _inputs, _options, draw) => [
    note(
      `${counted(draws.length, "exact draw")}: ${draws.slice(0, SHOWN_DRAWS).join(", ")}`,
      draws.length > SHOWN_DRAWS && ", …",
    ),
    draw?.barsFigure(states, result.shares, { title: "Share of the draws", x: "share" }),
    table(
      states,
      { share: shares(result.shares), "standard error": shares(result.standardError) },
      { rankBy: "share" },
    ),
    note(
      `Copies from every state had met when started ${Number(meanSteps.toPrecision(3))} steps back on average, and ${counted(maxSteps, "step")} at most. --seed ${seed} gives the same draws again.`,
    ),
  ],
  output: {
    help: "write the draws to a .csv or .tsv file",
    write: ({ draws }, file) => writeRecords(["draw", "state"], draws.entries(), separatorFor(file)),
  },
});
