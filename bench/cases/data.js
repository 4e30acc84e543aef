// Fitting and checking logs, attribution, and credit migration.
import {
  bootstrap,
  chain,
  check,
  compare,
  defaultTable,
  fit,
  fitRates,
  generator,
  predict,
  score,
  spreadWithdrawn,
  stationary,
  transitionIntervals,
  tune,
  uncertainty,
} from "ergodic";
import { attribute, journeysOf } from "ergodic/attribution";
import { writeChain, writeRecords } from "ergodic/io";
import { longLabelSequences, longSequence, range, sequences, shortSequences, uniforms } from "../shapes.js";

const named = (count) => range(count).map((at) => `s${at}`);

/** A state for every twentieth sequence. */
const manyStates = (count) => sequences(count, () => 6, named(3 + Math.floor(count / 20)));

/** The size counts sequences, of which a long one holds as many events as four short ones. */
const logs = {
  short: shortSequences,
  long: (size) => longSequence(4 * size),
  "many states": manyStates,
  "long labels": longLabelSequences,
};

const eventsOf = (log) => log.flatMap((states, id) => states.map((state, time) => ({ id, time, state })));
const csvOf = (rows) => writeRecords(Object.keys(rows[0]), rows.map(Object.values));
const logFile = (log) => ({ "log.csv": csvOf(eventsOf(log)) });
const halves = (log) => [0, 1].map((side) => fit(log.filter((_, at) => at % 2 === side)));

const MOVES = ["01", "03", "10", "12", "13", "21", "23"].map((move) => [...move]);

/** Visits at uneven times to an illness with three grades and death. No two spans are alike. */
function visits(size) {
  const random = uniforms();
  const rates = [
    [0, 0.3, 0, 0.05],
    [0.2, 0, 0.3, 0.1],
    [0, 0.2, 0, 0.3],
  ];
  const rows = [];
  for (let id = 0; rows.length < size; id++) {
    const age = 40 + 30 * random();
    for (let [time, state, visit] = [0, id % 3, 0]; visit < 8; visit++) {
      rows.push({ id, time, state, age });
      if (state === 3) break;
      const span = 0.5 + random();
      time += span;
      // Events come at rate 1, and those that no move claims leave the state as it is.
      for (let left = span + Math.log(random()); left > 0 && state < 3; left += Math.log(random())) {
        let pick = random();
        const next = rates[state].findIndex((rate) => {
          pick -= rate;
          return pick < 0;
        });
        if (next >= 0) state = next;
      }
    }
  }
  return rows;
}

const journeysAmong = (channels) => (count) => {
  const random = uniforms(7);
  const paths = sequences(count, (next) => 1 + Math.floor(8 * next() ** 2), named(channels(count)));
  return paths.map((path, at) => ({ path, conversions: Number(at % 5 === 0), losses: 1 + Math.floor(3 * random()) }));
};
const [fewChannels, manyChannels] = [() => 30, (count) => 3 + Math.floor(count / 100)].map(journeysAmong);

const touches = (count) => eventsOf(shortSequences(count).map((path, at) => (at % 5 ? path : [...path, "buy"])));

/** Counts of ratings that mostly stay or move a notch, with default and withdrawal. */
function ratings(size) {
  const random = uniforms();
  const row = (from) => [
    ...range(size).map((to) => Math.floor((3000 * (1 + random())) / (1 + 12 * (from - to) ** 2))),
    2 + 5 * from,
    200,
  ];
  const ends = range(2).map(() => range(size + 2).map(() => 0));
  return chain([...range(size).map(row), ...ends], { states: [...named(size), "D", "NR"], normalize: true });
}
const modelFile = (model) => ({ "model.json": writeChain(model, "json") });
const onRatings = { shapes: { ratings }, size: 6, power: 4 };

export default [
  {
    name: "fit",
    shapes: { ...logs, "many states": { make: manyStates, size: 20_000 } },
    size: 50_000,
    run: (log) => fit(log),
  },
  {
    name: "fit",
    variant: "order 3",
    shapes: { short: shortSequences },
    size: 50_000,
    run: (log) => fit(log, { order: 3 }),
  },
  {
    name: "fit",
    variant: "rows",
    shapes: { short: (size) => eventsOf(shortSequences(size)) },
    size: 30_000,
    run: (rows) => fit(rows),
  },
  {
    name: "check",
    shapes: { short: logs.short, long: logs.long, "many states": { make: manyStates, size: 500 } },
    size: 25_000,
    run: (log) => check(log),
  },
  {
    name: "tune",
    shapes: { short: logs.short, "many states": manyStates },
    size: 20_000,
    small: 20,
    run: (log) => tune(log),
  },
  {
    name: "score",
    shapes: Object.fromEntries(
      ["short", "long", "many states"].map((shape) => [shape, (size) => [fit(logs[shape](size)), logs[shape](size)]]),
    ),
    size: 30_000,
    run: ([model, log]) => score(model, log),
  },
  {
    name: "compare",
    shapes: { "many states": (size) => halves(manyStates(size)) },
    size: 3000,
    small: 20,
    run: (pair) => compare(...pair),
  },
  {
    name: "predict",
    covers: ["transitionIntervals"],
    shapes: { "many states": (size) => fit(manyStates(size)) },
    size: 30_000,
    run: (model) => [predict(model, model.states.names[0], { steps: 5 }), transitionIntervals(model)],
  },
  {
    name: "uncertainty",
    shapes: { "many states": (size) => fit(manyStates(size)) },
    size: 300,
    power: 1.5,
    run: (model) => uncertainty(model, (drawn) => stationary(drawn).distribution, { draws: 100 }),
  },
  {
    name: "bootstrap",
    shapes: { short: shortSequences },
    size: 10_000,
    small: 20,
    run: (log) => bootstrap(log, (drawn) => stationary(drawn).distribution, { draws: 100 }),
  },
  { name: "fitRates", shapes: { visits }, size: 20_000, small: 300, run: (rows) => fitRates(rows, { allow: MOVES }) },
  {
    name: "fitRates",
    variant: "covariate",
    shapes: { visits },
    size: 1000,
    small: 300,
    run: (rows) => fitRates(rows, { allow: MOVES, covariates: ["age"], affects: { age: [[0, 1]] } }),
  },
  {
    name: "attribution.attribute",
    shapes: { "few channels": fewChannels, "many channels": { make: manyChannels, size: 10_000, power: 2 } },
    size: 50_000,
    run: (paths) => attribute(paths),
  },
  {
    name: "attribution.attribute",
    variant: "order 3",
    shapes: { "few channels": fewChannels },
    size: 10_000,
    run: (paths) => attribute(paths, { order: 3 }),
  },
  {
    name: "attribution.journeysOf",
    shapes: { touches },
    size: 30_000,
    run: (rows) => journeysOf(rows, { channel: "state", conversion: "buy" }),
  },
  { name: "generator", ...onRatings, run: (model) => generator(model) },
  {
    name: "defaultTable",
    covers: ["spreadWithdrawn"],
    shapes: { ratings },
    size: 50,
    power: 3,
    run: (model) => defaultTable(spreadWithdrawn(model)),
  },

  {
    name: "ergodic fit",
    shapes: { short: logs.short, long: logs.long, "long labels": { make: longLabelSequences, size: 5000 } },
    size: 25_000,
    files: logFile,
    args: "log.csv -o model.json",
  },
  {
    name: "ergodic fit",
    variant: "rates",
    shapes: { visits },
    size: 20_000,
    small: 300,
    files: (rows) => ({ "log.csv": csvOf(rows) }),
    args: ["log.csv", "--state", "state", "--continuous", "--allow", MOVES.map((move) => move.join(">")).join()],
  },
  { name: "ergodic check", shapes: { short: logs.short }, size: 25_000, files: logFile, args: "log.csv" },
  { name: "ergodic tune", shapes: { short: logs.short }, size: 25_000, small: 20, files: logFile, args: "log.csv" },
  {
    name: "ergodic score",
    shapes: { short: logs.short },
    size: 25_000,
    files: (log) => ({ ...logFile(log), ...modelFile(fit(log)) }),
    args: "model.json log.csv -o scores.csv",
  },
  {
    name: "ergodic compare",
    shapes: { "many states": manyStates },
    size: 3000,
    small: 20,
    files: (log) => Object.fromEntries(halves(log).map((model, at) => [`${at}.json`, writeChain(model, "json")])),
    args: "0.json 1.json",
  },
  {
    name: "ergodic predict",
    shapes: { "many states": manyStates },
    size: 10_000,
    files: (log) => modelFile(fit(log)),
    args: (log) => `model.json ${log[0][0]}`,
  },
  {
    name: "ergodic attribute",
    shapes: { "few channels": fewChannels },
    size: 30_000,
    files: (paths) => ({ "paths.csv": csvOf(paths.map((each) => ({ ...each, path: each.path.join(" > ") }))) }),
    args: "paths.csv --conversions conversions --losses losses",
  },
  { name: "ergodic generator", ...onRatings, files: modelFile, args: "model.json" },
  { name: "ergodic credit matrix", ...onRatings, files: modelFile, args: "model.json --months 3 --draws 0" },
  {
    name: "ergodic credit defaults",
    shapes: { ratings },
    size: 6,
    power: 2,
    files: modelFile,
    args: "model.json -o defaults.csv",
  },
];
