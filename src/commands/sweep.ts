import { sweep } from "../chain/sweep.js";
import { labelOf } from "../core/labels.js";
import { largest } from "../core/ranking.js";
import { counted } from "../core/words.js";
import { amounts, counts, note, section, shares, table } from "../report/blocks.js";
import { chainFile } from "./chain-input.js";
import { command } from "./command.js";
import { number, numberList, type Option, solveOptions } from "./option.js";
import { accuracy } from "./sections.js";

/** Columns of the table of distributions. */
const MOST_STATES = 8;

const range: Option<number[]> = {
  help: "the damping factors (default: 0:1:0.1)",
  placeholder: "FIRST:LAST[:STEP]",
  parse: ([given], name) => numberList("", "").parse(given.split(":"), name),
};

export default command({
  summary: "the stationary distribution and the speed of settling, over a range of damping factors",
  examples: ["sweep examples/weather.csv", "sweep examples/gamblers-ruin.csv --range 0.8:1:0.05"],
  inputs: { model: chainFile },
  options: { range, epsilon: number("how near counts as mixed (default: 0.25)", "E"), ...solveOptions },
  run: ({ model }, options) => sweep(model, options),
  figures: ["distributions", "slem", "spectralGap", "mixingTime"],
  describe(result, _inputs, { mostShown = MOST_STATES }, draw) {
    const curves = draw?.sweepFigures(result);
    const { states, damping, distributions } = result;
    const rows = { size: damping.length, names: damping.map(String) };
    const layout = { head: "damping", most: 101 };
    const columnOf = (state: number) => damping.map((_, row) => distributions.values[row * states.size + state]);
    const peaks = new Float64Array(states.size).map((_, state) =>
      Math.max(...columnOf(state).map((share) => share || 0)),
    );
    const shown =
      states.size > mostShown ? largest(states.size, mostShown, (state) => peaks[state]) : [...peaks.keys()];
    return [
      note(
        "With the damping factor L, the chain follows its own moves with probability L, and otherwise jumps to any state alike.",
      ),
      section("Stationary distribution", [
        curves?.[0],
        table(
          rows,
          Array.from(shown, (state) => [labelOf(states, state), shares(columnOf(state))] as const),
          layout,
        ),
        shown.length < states.size &&
          note(`The ${mostShown} of ${counted(states.size, "state")} that reach the highest probabilities.`),
        accuracy(result, "in all"),
      ]),
      section("Speed", [
        curves?.[1],
        table(
          rows,
          {
            "second largest modulus": shares(result.slem),
            "spectral gap": amounts(result.spectralGap),
            "mixing time": counts(result.mixingTime),
          },
          layout,
        ),
      ]),
    ];
  },
});
