import {
  evaluate,
  explore,
  fromLog,
  gridWorld,
  inferReward,
  learn,
  learner,
  mdp,
  mdpFromArrays,
  policyChain,
  solve,
} from "ergodic/mdp";
import { longLabel, range, uniforms } from "../shapes.js";

/** Each action goes to its state in `next(state)`, or slips to the first of them. State 0 is the end. */
function rowsOf(size, next, label = String) {
  const random = uniforms();
  return range(size)
    .slice(1)
    .flatMap((state) => {
      const targets = next(state, random).filter((to) => to >= 0 && to < size);
      return targets.flatMap((to, action) => {
        const reward = -0.5 - random();
        return [
          [label(state), `a${action}`, label(to), 0.8, reward],
          [label(state), `a${action}`, label(targets.at(-1)), 0.2, reward],
        ];
      });
    });
}

const anywhere = (size) => (at, random) => [at - 1, ...range(3).map(() => Math.floor(random() * size))];
const path = (size) => rowsOf(size, (at) => [at - 1, at + 1, at]);
const star = (size) => rowsOf(size, (at) => (at === 1 ? range(size) : [1, 0]));
const sparse = (size) => rowsOf(size, anywhere(size));
const longLabels = (size) => rowsOf(size, anywhere(size), longLabel);
function cube(size) {
  const side = Math.ceil(Math.cbrt(size));
  return rowsOf(size, (at) => [1, side, side * side].flatMap((stride) => [at - stride, at + stride]));
}
/** Every tenth state cannot be left. */
const traps = (size) => rowsOf(size, (at) => (at % 10 === 0 ? [at] : [at - 2, at - 1, at + 1]));
const built = (shapes) =>
  Object.fromEntries(Object.entries(shapes).map(([name, rows]) => [name, (size) => mdp(rows(size))]));

function log(steps) {
  const [random, size] = [uniforms(), Math.ceil(steps / 100) + 1];
  return range(steps).map(() => {
    const [state, move] = [Math.floor(random() * size), Math.floor(random() * 3)];
    return { state, action: `a${move}`, reward: random(), next: (state + move + Math.round(random())) % size };
  });
}
function drawing(cells) {
  const side = Math.ceil(Math.sqrt(cells));
  return range(side)
    .map((y) =>
      range(side)
        .map((x) => (x + y === 0 ? "S" : x + y === 2 * side - 2 ? "G" : x % 4 === 2 && y % 4 === 2 ? "H" : "."))
        .join(""),
    )
    .join("\n");
}
const grid = (cells) => gridWorld(drawing(cells), { slip: 0.2 });
const shown = (size) =>
  range(10 * size).map((at) => ({ state: 1 + (at % (size - 1)), action: `a${Number(at % 7 === 0)}` }));

const files = (rows) => ({ "model.csv": `state,action,next,probability,reward\n${rows.join("\n")}` });
const command = (verb, shapes, args) => ({ name: `ergodic mdp ${verb}`, shapes, size: 5000, files, args });

export default [
  {
    name: "mdp.solve",
    variant: "discounted",
    shapes: built({ path, cube }),
    size: 10_000,
    run: (model) => solve(model, { discount: 0.99 }),
  },
  {
    name: "mdp.solve",
    variant: "total",
    shapes: built({ path, star, cube, traps }),
    size: 10_000,
    run: (model) => solve(model, { discount: 1 }),
  },
  {
    name: "mdp.solve",
    variant: "average",
    shapes: built({ sparse, path }),
    size: 3000,
    run: (model) => solve(model, { average: true }),
  },
  {
    name: "mdp.solve",
    variant: "horizon",
    shapes: built({ cube }),
    size: 10_000,
    run: (model) => solve(model, { horizon: 50 }),
  },
  { name: "mdp.solve", variant: "to", shapes: { grid }, size: 2000, run: (model) => solve(model, { to: "goal" }) },
  {
    name: "mdp.evaluate",
    shapes: built({ sparse }),
    size: 5000,
    run: (model) => evaluate(model, "uniform", { discount: 0.95 }),
  },
  { name: "mdp.policyChain", shapes: built({ star }), size: 30_000, run: (model) => policyChain(model, "uniform") },
  {
    name: "mdp.mdp",
    shapes: { star, longLabels: { make: longLabels, size: 3000 } },
    size: 20_000,
    run: (rows) => mdp(rows),
  },
  {
    name: "mdp.mdpFromArrays",
    shapes: { dense: (size) => range(2).map(() => range(size).map(() => range(size).map(() => 1 / size))) },
    size: 100,
    power: 2,
    run: (transitions, size) => mdpFromArrays({ transitions, rewards: range(size).map((at) => [at, 1]) }),
  },
  { name: "mdp.gridWorld", shapes: { drawing }, size: 10_000, run: (text) => gridWorld(text, { slip: 0.2 }) },
  {
    name: "mdp.explore",
    shapes: {
      path: (size) => ({
        start: 1,
        actions: (at) => (at % size === 0 ? [] : [1, 2]),
        outcomes: (at, way) => [
          [at + 1, way / 3],
          [at - 1, 1 - way / 3],
        ],
      }),
    },
    size: 10_000,
    run: (rules) => explore(rules),
  },
  { name: "mdp.fromLog", shapes: { log }, size: 50_000, run: (steps) => fromLog(steps) },
  {
    name: "mdp.learn",
    shapes: { steps: () => grid(16) },
    size: 500_000,
    small: 100,
    run: (model, steps) => learn(model, { method: "q-learning", discount: 0.95, steps, seed: 1 }),
  },
  {
    name: "mdp.learner",
    shapes: { grid },
    size: 3000,
    run: (model) => learner(model, { method: "actor-critic", discount: 0.95, steps: 1e5, seed: 1 }).run(1e5).belief(),
  },
  {
    name: "mdp.inferReward",
    shapes: built({ path }),
    size: 15,
    run: (model, size) => inferReward(model, shown(size), { discount: 0.9 }),
  },
  command("solve", { star, cube }, "model.csv --discount 0.95"),
  command("evaluate", { path }, "model.csv uniform --discount 0.95 --json"),
  command("chain", { sparse }, "model.csv uniform -o chain.json"),
  {
    ...command("learn", { sparse }, "model.csv --method q-learning --discount 0.9 --from 1 --steps 100000 --seed 1"),
    size: 1000,
  },
  {
    ...command("infer-reward", { path }, "model.csv shown.csv --discount 0.9"),
    size: 15,
    files: (rows, size) => ({
      ...files(rows),
      "shown.csv": `state,action\n${shown(size).map(Object.values).join("\n")}`,
    }),
  },
];
