import * as library from "ergodic";
import { writeChain } from "ergodic/io";
import {
  chainOf,
  classes,
  cube,
  dense,
  drift,
  grid,
  longLabel,
  longLabels,
  path,
  range,
  sparse,
  star,
  uniforms,
  withRates,
} from "../shapes.js";

const ergodic = { ...library };

/** Small classes in a row, which all end in one of the last two states. */
const funnel = (size) => chainOf(size, (at) => (at >= size - 2 ? [at] : [at ^ 1, at + 2, at + 3]));
const [sparseRates, gridRates, denseRates] = [sparse, grid, dense].map((shape) => withRates(shape));
const stiffGrid = withRates(grid, 9);
const rowsOfChain = (shape) => (size) => ergodic.toRows(ergodic.transitionMatrix(shape(size)));
const exact = (size) => ergodic.exactChain(counts(size), { normalize: true });

function counts(size) {
  const random = uniforms();
  return range(size).map(() => range(size).map(() => 1 + Math.floor(9 * random())));
}

const edgesOf = (label) => (size) => {
  const [random, labels] = [uniforms(), range(size).map(label)];
  return range(5 * size).map((at) => [labels[at % size], labels[Math.floor(size * random() ** 2)]]);
};

const at = (make, size, power = 1) => ({ make, size, power });
// Elimination takes these powers of the number of states.
const [ofGrid, ofCube, ofDense] = [
  (size) => at(grid, size, 1.5),
  (size) => at(cube, size, 1.5),
  (size) => at(dense, size, 3),
];
const first = ({ states }) => states.names?.[0] ?? 0;
const earning = (model) => ({ [first(model)]: 1 });

/** A function of a model and of options, which may depend on it. `title` is its name, and then any variant. */
function call(title, size, shapes, options, more) {
  const [name, ...variant] = title.split(" ");
  const run = (model, size) => ergodic[name](model, typeof options === "function" ? options(size, model) : options);
  return { name, variant: variant.join(" "), size, shapes, run, ...more };
}

/** A command on a model in a CSV file. */
function command(title, size, shapes, flags = "", more = {}) {
  const [name, ...variant] = title.split(" ");
  return {
    name: `ergodic ${name}`,
    variant: variant.join(" "),
    size,
    shapes,
    files: (model) => ({ "model.csv": writeChain(model, "csv") }),
    args: (model, size) => `model.csv ${typeof flags === "function" ? flags(size, model) : flags}`.trim(),
    ...more,
  };
}

export default [
  call("chain", 250, {
    rows: at(rowsOfChain(dense), 250, 2),
    matrix: at((size) => ergodic.transitionMatrix(sparse(size)), 30_000),
  }),
  call("exactChain", 40, { counts }, { normalize: true }, { power: 2 }),
  call("chainFromEdges", 20_000, { numbers: edgesOf(Number), longLabels: at(edgesOf(longLabel), 5000) }),
  call("linksFromEdges", 20_000, { numbers: edgesOf(Number) }),
  {
    name: "explore",
    size: 20_000,
    shapes: { queue: (size) => size },
    run: (size) =>
      ergodic.explore({
        start: 0,
        continuous: true,
        next: (at) => [
          [Math.min(at + 1, size - 1), 1],
          [Math.max(at - 1, 0), 2],
        ],
      }),
  },
  call("damp", 30_000, { sparse }, 0.85),
  call("transitionMatrix", 30_000, { sparse }),
  {
    name: "toRows",
    covers: ["rowOf"],
    size: 250,
    power: 2,
    shapes: { dense },
    run: ({ moves }) => ergodic.toRows(moves),
  },
  {
    name: "byState",
    covers: ["labelsOf"],
    size: 30_000,
    shapes: { path },
    run: ({ states, stay }) => ergodic.byState(states, stay),
  },
  call("classify", 30_000, { path, classes }),
  call("canonicalForm", 30_000, { classes }),
  call("stationary", 30_000, { path, star, classes, cube: ofCube(5000), dense: ofDense(300) }),
  {
    name: "stationary",
    variant: "one thread",
    covers: ["setThreads"],
    size: 30_000,
    shapes: { sparse },
    run(model) {
      ergodic.setThreads(1);
      return ergodic.stationary(model);
    },
  },
  {
    name: "stationary",
    variant: "exact",
    covers: ["formatFraction"],
    size: 10,
    power: 5,
    shapes: { exact },
    run: (model) => ergodic.stationary(model).distribution.map(ergodic.formatFraction),
  },
  call("limit", 30_000, { classes }, { from: 0 }),
  call("recurrence", 10_000, { drift }),
  call("analyze", 10_000, { path, star, classes, sparse, grid: ofGrid(10_000), rates: at(denseRates, 100, 3) }),
  call("hit", 20_000, { path, star, funnel, sparse, cube: ofCube(5000) }, (size) => ({ to: size - 1 })),
  call("hit within", 8000, { sparse, rates: gridRates }, { to: 0, within: 20 }),
  call("hit from", 3000, { path, sparse, grid: ofGrid(5000), rates: at(gridRates, 1000, 1.5) }, (size) => ({
    from: size - 1,
    to: 0,
  })),
  call("absorption", 30_000, { funnel }),
  call("fundamentalMatrix", 150, { funnel }, undefined, { power: 2 }),
  call("passage", 100, { dense, path }, undefined, { power: 3 }),
  call("evolve", 30_000, { sparse, star }, { from: 0, steps: 100 }),
  call("evolve far", 100, { dense: ofDense(100), sparse: at(sparse, 20_000) }, { from: 0, steps: 1e12 }),
  call("evolve time", 20_000, { gridRates, stiffGrid: at(stiffGrid, 800, 1.5) }, { from: 0, time: 10 }),
  call("power", 70, { dense }, { steps: 1000 }, { power: 3 }),
  call("discretize", 60, { denseRates }, { every: 0.5 }, { power: 3 }),
  call("jumps", 30_000, { sparseRates }),
  {
    name: "path",
    size: 30_000,
    shapes: { path: (size) => [path(size), range(size)] },
    run: ([model, states]) => ergodic.path(model, states),
  },
  call("reward discounted", 20_000, { sparse, grid: ofGrid(20_000) }, (_, model) => ({
    rewards: earning(model),
    discount: 0.95,
  })),
  call("reward total", 30_000, { funnel }, { rewards: { 0: 1 } }),
  call("reward average", 30_000, { classes }, { rewards: { 2: 1 }, average: true }),
  call("reward within", 8000, { sparse, sparseRates }, { rewards: { 0: 1 }, within: 20 }),
  call("sensitivity", 10_000, { sparse, star, grid: ofGrid(10_000) }, { to: 1 }),
  call("sensitivity time", 10_000, { path }, (size) => ({ of: "time", from: 0, to: size - 1 })),
  call("rank", 30_000, { sparse, star, path }),
  call("lump", 8000, { star, path }, { apart: [0] }),
  call("watch", 10_000, { grid: ofGrid(10_000) }, (size) => ({ on: range(Math.min(size - 1, 10)) })),
  call("reverse", 15_000, { sparse }),
  call("simulate", 20_000, { sparse, star }, (size) => ({ from: 0, steps: 10 * size, seed: 1 })),
  call("simulate short", 30_000, { paths: () => dense(3) }, (paths) => ({ from: 0, steps: 5, paths, seed: 1 })),
  call("simulate time", 20_000, { sparseRates }, (time) => ({ from: 0, time, seed: 1, summary: true })),
  {
    name: "simulateStream",
    size: 2_000_000,
    shapes: { steps: () => dense(3) },
    run(model, steps) {
      for (const _ of ergodic.simulateStream(model, { from: 0, steps, seed: 1 }));
    },
  },
  call("spectrum", 80, { dense: ofDense(80), classes: at(classes, 3000) }),
  call("spectrum top", 5000, { path, star: at(star, 500, 2), grid: ofGrid(5000) }, { top: 4 }),
  call("mixing", 40, { dense, path, denseRates }, undefined, { power: 3 }),
  call("sweep", 30, { sparse }, undefined, { power: 3 }),
  call("metastable", 3000, { grid: ofGrid(3000) }, { sets: 2 }),
  call("transitionPaths", 3000, { grid: ofGrid(3000), path }, (size) => ({ from: 0, to: size - 1 })),
  // Worked steps are for up to 12 states.
  {
    name: "explain",
    size: 10,
    power: 0,
    shapes: { exact: (size) => exact(Math.min(size, 12)) },
    run: (model) => ergodic.explain(model),
  },

  command("analyze", 2000, { longLabels, classes }),
  command("classify", 20_000, { classes }),
  command("stationary", 10_000, { path, dense: at(dense, 100, 2) }, "--json"),
  command("limit", 10_000, { classes }, "--from 0"),
  command("hit", 10_000, { star }, "--to 1 --json"),
  command("evolve", 5000, { sparse }, "--from 0 --steps 20 --every 1 -o table.csv"),
  command("power", 80, { dense }, "--steps 10 --json", { power: 3 }),
  command("path", 10_000, { path }, "0 1 2 --at 0 --at 5 --at 50"),
  command("simulate", 5000, { sparse }, (size) => `--from 0 --steps 10 --paths ${4 * size} --seed 1 -o paths.csv`),
  command("absorption", 10_000, { funnel }),
  command("passage", 80, { dense }, "", { power: 3 }),
  command("reward", 5000, { cube: ofCube(5000) }, "0=1 --discount 0.9"),
  command("sensitivity", 5000, { sparse }, "--to 1"),
  command("rank", 2000, { longLabels }),
  command("lump", 10_000, { star }, "--apart 0 -o lumped.csv"),
  command("watch", 10_000, { path }, "--on 0 --on 2"),
  command("reverse", 5000, { sparse }, "-o reversed.csv"),
  command("convert", 5000, { sparse }, "-o model.json"),
  command("mixing", 40, { sparse }, "", { power: 3 }),
  command("spectrum", 1500, { cube: ofCube(1500) }, "--top 3"),
  command("sweep", 30, { path }, "", { power: 3 }),
  command("metastable", 5000, { path }, "--sets 3"),
  command("jumps", 5000, { sparseRates }, "-o jumps.csv"),
  command("discretize", 50, { denseRates }, "--every 1 -o steps.csv", { power: 3 }),
];
