import { labelsOf } from "../../core/labels.js";
import { separatorFor } from "../../io/source.js";
import { writeRecords } from "../../io/write-csv.js";
import { simulate, type Trajectory } from "../../kalman/simulate.js";
import { rowOf } from "../../linalg/matrix.js";
import { count, facts, matrix, section } from "../../report/blocks.js";
import { command } from "../command.js";
import { flag, number } from "../option.js";
import { linearFile } from "./parts.js";

export default command({
  summary: "a random path of the state, with its observations",
  examples: ["kalman simulate examples/cart.json --steps 200 --seed 1 -o seen.csv"],
  inputs: { model: linearFile },
  options: {
    steps: number("how many steps (default: 100)", "N"),
    hidden: flag("write the true state beside the observations"),
    seed: number("make the path repeat exactly", "N"),
  },
  run: ({ model }, { steps = 100, seed, hidden }) => ({ ...simulate(model, { steps, seed }), hidden }),
  describe: ({ states, columns, path, observations, seed }, _inputs, _options, draw) => [
    facts({ steps: count(path.rows), seed: String(seed) }),
    section("Observations", [matrix({ size: path.rows }, columns, observations, "amount")]),
    draw?.seriesFigure([...Array(path.rows).keys()], states, path, { title: "The state", x: "step" }),
  ],
  output: {
    help: "write the observations to a .csv or .tsv file",
    write({ states, columns, path, observations, hidden }: Trajectory & { hidden?: boolean }, file: string) {
      function* rows() {
        for (let step = 0; step < path.rows; step++)
          yield [...rowOf(observations, step), ...(hidden ? rowOf(path, step) : [])];
      }
      const names = [...labelsOf(columns), ...(hidden ? labelsOf(states).map((name) => `true ${name}`) : [])];
      return writeRecords(names, rows(), separatorFor(file));
    },
    brief: ({ path, seed }: Trajectory) => ({ steps: path.rows, seed }),
  },
});
