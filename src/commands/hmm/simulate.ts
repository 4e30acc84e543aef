import { labelOf, labelsOf } from "../../core/labels.js";
import type { Hmm } from "../../hmm/model.js";
import { type Simulation, simulate } from "../../hmm/simulate.js";
import { amounts, facts, table, texts } from "../../report/blocks.js";
import { command } from "../command.js";
import { number } from "../option.js";
import { hmmFile } from "./input.js";
import { MOST_LISTED, pathLabels, stepLabels, valueNames, WHOLE, writeSteps } from "./steps.js";

export default command({
  summary: "random hidden paths, and what they show",
  examples: [
    "hmm simulate examples/casino.json --steps 10 --seed 1",
    "hmm simulate examples/casino.json --steps 100 --paths 5 -o drawn.csv",
  ],
  inputs: { model: hmmFile },
  options: {
    steps: number("how many observations each path has", "N"),
    paths: number("how many paths (default: 1)", "M"),
    seed: number("make the paths repeat exactly (default: a new seed, which is reported)", "N"),
  },
  run({ model }, { steps, paths, seed }) {
    const drawn = simulate(model, { steps: steps as number, paths, seed });
    return { ...drawn, path: pathLabels(drawn), [WHOLE]: drawn };
  },
  describe({ [WHOLE]: drawn }, { model }, { mostShown = MOST_LISTED }, draw) {
    const { rows, head } = stepLabels(drawn, mostShown);
    const path = drawn.path.subarray(0, mostShown);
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

function cellsAt({ sequences }: Simulation, step: number): (string | number)[] {
  const { length } = sequences[0];
  const item = sequences[Math.floor(step / length)][step % length];
  return typeof item === "object" ? Array.from(item) : [item];
}

function namesOf(model: Hmm, drawn: Simulation): readonly string[] {
  return valueNames(model, cellsAt(drawn, 0).length);
}
