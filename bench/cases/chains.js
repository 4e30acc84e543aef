import { stationary } from "ergodic";
import { writeChain } from "ergodic/io";
import { dense, path, star } from "../shapes.js";

export default [
  {
    name: "stationary",
    shapes: { path, star, dense: { make: dense, size: 300, power: 3 } },
    size: 50_000,
    run: (model) => stationary(model),
  },
  {
    name: "ergodic stationary",
    shapes: { path },
    size: 20_000,
    files: (model) => ({ "model.csv": writeChain(model, "csv") }),
    args: "model.csv --json",
  },
];
