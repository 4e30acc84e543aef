import { counted } from "../../core/words.js";
import { note } from "../../report/blocks.js";
import { flatten } from "../../schedule/flatten.js";
import { exactChainFile } from "../chain-input.js";
import { ownChainOutput } from "../chain-report.js";
import { command } from "../command.js";
import { orSchedule } from "./hook.js";

export default command({
  summary: "a schedule as one chain on pairs of a state and a period, which every command takes",
  examples: ["flatten examples/seasons.csv --after cycle -o year.json"],
  inputs: { model: orSchedule(exactChainFile) },
  options: {},
  run: ({ model }) => flatten(model),
  describe: (chain, _inputs, _options, draw) => [
    note(
      `The chain has ${counted(chain.states.size, "state")}. -o FILE.json saves it, with a named set for each state and each period.`,
    ),
    draw?.overview(chain),
  ],
  output: ownChainOutput,
});
