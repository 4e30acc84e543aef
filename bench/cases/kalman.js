import { toRows } from "ergodic";
import { writeLinearModel } from "ergodic/io";
import { analyze, filter, fit, forecast, linearModel, simulate, smooth } from "ergodic/kalman";
import { range, uniforms } from "../shapes.js";

/** Each part of the state leaks into the next, and each column sees a blend of them. */
function modelOf(size, width) {
  const random = uniforms();
  return linearModel({
    initialMean: range(size).map(() => 0),
    initialCovariance: 1,
    transition: range(size).map((i) => range(size).map((j) => (i === j ? 0.8 : i === j + 1 ? 0.15 : 0))),
    processNoise: 1,
    observation: range(width).map(() => range(size).map(random)),
    observationNoise: 1,
  });
}

function drawn(size, width, steps, missing = 0) {
  const [model, random] = [modelOf(size, width), uniforms()];
  const rows = toRows(simulate(model, { steps, seed: 1 }).observations);
  return { model, seen: rows.map((row) => row.map((value) => (random() < missing ? null : value))) };
}

const series = (steps) => drawn(2, 1, steps);
const gaps = (steps) => drawn(4, 2, steps, 0.2);
const states = (size) => drawn(size, 2, 100);
const features = (width) => drawn(2, width, 200);
function short(count) {
  const { model, seen } = series(3 * count);
  return { model, seen: { sequences: range(count).map((at) => seen.slice(3 * at, 3 * at + 3)) } };
}

const files = ({ model, seen }) => ({
  "model.json": writeLinearModel(model),
  "seen.csv": [seen[0].map((_, at) => `y${at}`), ...seen.map((row) => row.map((value) => value ?? "NA"))].join("\n"),
});
const command = (verb, shapes, size, args) => ({ name: `ergodic kalman ${verb}`, shapes, size, files, args });

export default [
  {
    name: "kalman.filter",
    shapes: { series, gaps: { make: gaps, size: 10_000 }, features: { make: features, size: 20, power: 3 } },
    size: 100_000,
    run: ({ model, seen }) => filter(model, seen),
  },
  {
    name: "kalman.smooth",
    shapes: { short, gaps: { make: gaps, size: 10_000 }, states: { make: states, size: 8, power: 3 } },
    size: 30_000,
    run: ({ model, seen }) => smooth(model, seen),
  },
  {
    name: "kalman.forecast",
    shapes: { ahead: () => series(10) },
    size: 100_000,
    run: ({ model, seen }, steps) => forecast(model, seen, { steps }),
  },
  {
    name: "kalman.fit",
    shapes: { series, gaps: { make: gaps, size: 200 } },
    size: 3000,
    small: 20,
    run: ({ seen }) => fit(seen),
  },
  {
    name: "kalman.analyze",
    covers: ["kalman.linearModel"],
    shapes: { states },
    size: 6,
    power: 3,
    run: ({ model }) => analyze(linearModel(model)),
  },
  {
    name: "kalman.simulate",
    shapes: { series: () => series(3) },
    size: 200_000,
    run: ({ model }, steps) => simulate(model, { steps, seed: 1 }),
  },
  command("filter", { series }, 30_000, "model.json seen.csv --json"),
  command("smooth", { gaps }, 5000, "model.json seen.csv -o smooth.csv"),
  command("forecast", { series }, 30_000, "model.json seen.csv --steps 10"),
  { ...command("fit", { series }, 1000, "seen.csv --structure trend"), small: 20 },
  { ...command("analyze", { states }, 6, "model.json"), power: 3 },
  command(
    "simulate",
    { series: () => series(3) },
    30_000,
    (_, steps) => `model.json --steps ${steps} --seed 1 -o drawn.csv`,
  ),
];
