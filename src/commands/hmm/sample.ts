import { labelOf, labelsOf } from "../../core/labels.js";
import type { Hmm } from "../../hmm/model.js";
import { type Sample, sample } from "../../hmm/sample.js";
import { amounts, facts, table, texts } from "../../report/blocks.js";
import { command } from "../command.js";
import { number } from "../option.js";
import { hmmFile } from "./input.js";
import { MOST_LISTED, pathLabels, stepLabels, valueNames, WHOLE, writeSteps } from "./steps.js";

export default command({
  summary: "random hidden paths, and what they show",
  examples: [
    "hmm sample examples/casino.json --steps 10 --seed 1",
    "hmm sample examples/casino.json --steps 100 --sequences 5 -o drawn.csv",
  ],
  inputs: { model: hmmFile },
  options: {
    steps: number("how many observations each sequence has", "N"),
    sequences: number("how many sequences (default: 1)", "M"),
    seed: number("make the sample repeat exactly (default: a new seed, which is reported)", "N"),
  },
  run({ model }, { steps, sequences, seed }) {
    const drawn = sample(model, { steps: steps as number, sequences, seed });
    return { ...drawn, path: pathLabels(drawn), [WHOLE]: drawn };
  },
  describe({ [WHOLE]: drawn }, { model }, _, draw) {
    const { rows, head } = stepLabels(drawn);
    const path = drawn.path.subarray(0, MOST_LISTED);
    const cells = Array.from(path, (_, step) => cellsAt(drawn, step));
    const style = typeof cells[0][0] === "string" ? texts : amounts;
    const columns = namesOf(model, drawn).map((name, at) => [name, style(cells.map((row) => row[at]))] as const);
    return [
      draw?.regimesFigure(drawn, drawn),
      table(rows, [["state", texts(labelsOf(drawn.states, path))], ...columns], { head }),
      facts({ Seed: String(drawn.seed) }),
    ];
  },
  output: {
    help: "write the states and the observations to a .csv or .tsv file",
    write: ({ [WHOLE]: drawn }, file, { model }) =>
      writeSteps(
        file,
        drawn,
        ["state", ...namesOf(model, drawn)],
        (step) => [labelOf(drawn.states, drawn.path[step]), ...cellsAt(drawn, step)],
        model.id,
      ),
    brief: ({ seed }) => ({ seed }),
  },
});

function cellsAt({ sequences }: Sample, step: number): (string | number)[] {
  const { length } = sequences[0];
  const item = sequences[Math.floor(step / length)][step % length];
  return typeof item === "object" ? Array.from(item) : [item];
}

function namesOf({ columns }: Hmm, drawn: Sample): readonly string[] {
  return columns ?? valueNames(cellsAt(drawn, 0).length);
}
