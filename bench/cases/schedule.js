import { writeSchedule } from "ergodic/io";
import {
  cohort,
  compareCohorts,
  evolve,
  fit,
  flatten,
  hit,
  path,
  schedule,
  simulate,
  simulateStream,
} from "ergodic/schedule";
import { dense, longLabels, range, shortSequences, sparse, star } from "../shapes.js";

/** A year of months, each with a chain of its own. */
const yearOf = (shape) => (size) =>
  schedule(
    range(12).map(() => shape(size)),
    { after: "cycle" },
  );
const periods = (count) =>
  schedule(
    range(count).map(() => dense(3)),
    { after: "cycle" },
  );
const outcomes = { years: { states: { 0: 1 } }, cost: { states: { 1: 5 }, moves: [{ to: "2", amount: 100 }] } };
const files = (plan) => ({ "plan.json": writeSchedule(plan, "json") });

export default [
  {
    name: "schedule.evolve",
    shapes: { dense: { make: yearOf(dense), size: 50, power: 2 }, star: yearOf(star) },
    size: 3000,
    run: (plan) => evolve(plan, { from: 0, steps: 1000 }),
  },
  {
    name: "schedule.evolve",
    variant: "through",
    shapes: { periods },
    size: 2000,
    run: (plan, steps) => evolve(plan, { from: 0, steps }),
  },
  {
    name: "schedule.path",
    shapes: { steps: () => periods(12) },
    size: 10_000,
    run: (plan, steps) =>
      path(
        plan,
        range(steps).map((at) => at % 3),
      ),
  },
  {
    name: "schedule.hit",
    shapes: { sparse: yearOf(sparse) },
    size: 2000,
    run: (plan) => hit(plan, { to: 1, from: 0, within: 200 }),
  },
  {
    name: "schedule.cohort",
    covers: ["schedule.compareCohorts"],
    shapes: { steps: () => periods(12) },
    size: 5000,
    run: (plan, steps) => compareCohorts(...[0, 1].map((from) => cohort(plan, { from, steps, outcomes }))),
  },
  {
    name: "schedule.simulate",
    shapes: { paths: () => periods(12) },
    size: 10_000,
    run: (plan, paths) => simulate(plan, { from: 0, steps: 30, paths, seed: 1 }),
  },
  {
    name: "schedule.simulateStream",
    shapes: { steps: () => periods(12) },
    size: 300_000,
    run: (plan, steps) => [...simulateStream(plan, { from: 0, steps, seed: 1 })],
  },
  { name: "schedule.flatten", shapes: { sparse: yearOf(sparse) }, size: 2000, run: (plan) => flatten(plan) },
  {
    name: "schedule.schedule",
    shapes: { longLabels: (size) => range(12).map(() => longLabels(size)) },
    size: 2000,
    run: (chains) => schedule(chains),
  },
  { name: "schedule.fit", shapes: { shortSequences }, size: 30_000, run: (paths) => fit(paths, { each: "step" }) },
  {
    name: "ergodic cohort",
    shapes: { periods },
    size: 500,
    files,
    args: (_, steps) => `plan.json --from 0 --steps ${steps} -o trace.csv`,
  },
  { name: "ergodic flatten", shapes: { sparse: yearOf(sparse) }, size: 500, files, args: "plan.json -o flat.json" },
];
