import {
  crossValidate,
  decode,
  filter,
  fit,
  forecast,
  hiddenChain,
  hmm,
  jointProbability,
  onlineFilter,
  score,
  segments,
  simulate,
  smooth,
  tag,
  train,
  trellis,
  unroll,
} from "ergodic/hmm";
import { writeHmm } from "ergodic/io";
import { longLabel, path, range, sequences, uniforms } from "../shapes.js";

const sticky = (size) => range(size).map((from) => range(size).map((to) => (from === to ? 0.9 : 0) + 0.1 / size));
const partsOf = (size, emission, transition = sticky(size)) => ({
  initial: range(size).map(() => 1 / size),
  transition,
  emission,
});
function gaussian(size, width = 1) {
  const means = range(size).map((state) => range(width).map((column) => state + (column % 3)));
  return { kind: "gaussian", means, variances: means.map((row) => row.map(() => 1)) };
}

/** A model, and `paths` sequences of `steps` that it gave. */
function drawn(parts, steps, paths = 1) {
  const model = hmm(parts);
  return { model, seen: { sequences: simulate(model, { steps, paths, seed: 1 }).sequences } };
}

const series = (steps) => drawn(partsOf(3, gaussian(3)), steps);
const short = (paths) => drawn(partsOf(3, gaussian(3)), 3, paths);
const counts = (steps) => drawn(partsOf(3, { kind: "poisson", rates: [3, 900, 2e6] }), steps);
const states = (size) => drawn(partsOf(size, gaussian(size)), 500);
const corridor = (size) => drawn(partsOf(size, gaussian(size), path(size)), 300);
const features = (width) => drawn(partsOf(3, gaussian(3, width)), 2000);
function longLabels(steps) {
  const symbols = range(200).map(longLabel);
  const probabilities = [0, 1].map((state) => symbols.map((_, at) => (at % 2 === state ? 0.008 : 0.002)));
  return drawn(partsOf(2, { kind: "categorical", symbols, probabilities }), steps);
}
function gaps(steps) {
  const random = uniforms();
  const { model, seen } = drawn(partsOf(3, gaussian(3, 6)), steps);
  return { model, seen: seen.sequences[0].map((row) => Array.from(row, (value) => (random() < 0.1 ? null : value))) };
}

/** Sentences of ten words, with a vocabulary that grows with them. */
function sentences(count) {
  const random = uniforms();
  const tags = sequences(count, () => 10);
  const words = tags.map((sentence) =>
    sentence.map((tag) => `${Math.floor((30 * count) ** random()).toString(36)}${tag}`),
  );
  return { words: { sequences: words }, tags: { sequences: tags } };
}
function tagged(count) {
  const { words, tags } = sentences(count);
  return { words, tags, model: train(words, tags) };
}

const files = ({ model, seen }) => ({
  "model.json": writeHmm(model),
  "seen.csv": `id,x\n${seen.sequences.flatMap((values, id) => Array.from(values, (value) => `${id},${value}\n`)).join("")}`,
});
const taggedFiles = ({ model, words, tags }) => ({
  "tagger.json": writeHmm(model),
  "tagged.csv": `sentence,word,tag\n${words.sequences.flatMap((own, id) => own.map((word, at) => `${id},${word},${tags.sequences[id][at]}\n`)).join("")}`,
});
const command = (verb, shapes, more = "") => ({
  name: `ergodic hmm ${verb}`,
  shapes,
  size: 10_000,
  files,
  args: `model.json seen.csv --id id ${more}`.trim(),
});

export default [
  {
    name: "hmm.score",
    shapes: { series, short: { make: short, size: 100_000 }, counts, longLabels },
    size: 300_000,
    run: ({ model, seen }) => score(model, seen),
  },
  {
    name: "hmm.decode",
    covers: ["hmm.segments"],
    shapes: { series, states: { make: states, size: 100, power: 2 }, corridor: { make: corridor, size: 2000 } },
    size: 300_000,
    run: ({ model, seen }) => segments(decode(model, seen)),
  },
  { name: "hmm.filter", shapes: { series }, size: 300_000, run: ({ model, seen }) => filter(model, seen) },
  {
    name: "hmm.smooth",
    shapes: { short, corridor: { make: corridor, size: 1000 } },
    size: 100_000,
    run: ({ model, seen }) => smooth(model, seen),
  },
  {
    name: "hmm.forecast",
    shapes: { short },
    size: 30_000,
    run: ({ model, seen }) => forecast(model, seen, { steps: 5 }),
  },
  {
    name: "hmm.fit",
    shapes: { series, short: { make: short, size: 3000 }, features: { make: features, size: 4, power: 2 } },
    size: 10_000,
    small: 30,
    run: ({ seen }) => fit(seen, { states: 3, iterations: 20 }),
  },
  {
    name: "hmm.fit",
    variant: "full",
    shapes: { gaps },
    size: 2000,
    small: 100,
    run: ({ seen }) => fit(seen, { states: 3, covariance: "full", iterations: 10 }),
  },
  {
    name: "hmm.onlineFilter",
    shapes: { series },
    size: 10_000,
    run({ model, seen }) {
      const live = onlineFilter(model);
      for (const value of seen.sequences[0]) live.next(value);
    },
  },
  {
    name: "hmm.simulate",
    shapes: { series: () => series(3) },
    size: 300_000,
    run: ({ model }, steps) => simulate(model, { steps, seed: 1 }),
  },
  {
    name: "hmm.hmm",
    covers: ["hmm.hiddenChain"],
    shapes: { states: (size) => partsOf(size, gaussian(size)) },
    size: 150,
    power: 2,
    run: (parts) => hiddenChain(hmm(parts)),
  },
  { name: "hmm.trellis", shapes: { series }, size: 2, run: ({ model, seen }) => trellis(model, seen) },
  {
    name: "hmm.unroll",
    covers: ["hmm.jointProbability"],
    shapes: { steps: () => sticky(3) },
    size: 1000,
    run: (rows, steps) => jointProbability(unroll(rows, { from: 0, steps }).network, new Array(steps + 1).fill(0)),
  },
  { name: "hmm.train", shapes: { sentences }, size: 3000, run: ({ words, tags }) => train(words, tags) },
  { name: "hmm.tag", shapes: { tagged }, size: 300, run: ({ model, words, tags }) => tag(model, words, tags) },
  {
    name: "hmm.crossValidate",
    shapes: { sentences },
    size: 100,
    run: ({ words, tags }) => crossValidate(words, tags, { folds: 3 }),
  },
  command("score", { short }, "--json"),
  command("decode", { series }, "-o path.csv"),
  command("filter", { series }),
  command("smooth", { short }, "-o posterior.csv"),
  command("forecast", { series }, "--steps 5"),
  { ...command("fit", { series }), size: 10_000, small: 30, args: "seen.csv --id id --states 3" },
  {
    ...command("simulate", { series: () => series(3) }),
    args: (_, steps) => `model.json --steps ${steps} --seed 1 -o drawn.csv`,
  },
  { name: "ergodic hmm train", shapes: { tagged }, size: 200, files: taggedFiles, args: "tagged.csv -o trained.json" },
  {
    name: "ergodic hmm tag",
    shapes: { tagged },
    size: 300,
    files: taggedFiles,
    args: "tagger.json tagged.csv -o tags.csv",
  },
  {
    name: "ergodic unroll",
    shapes: { steps: () => sticky(3) },
    size: 1000,
    files: (rows) => ({ "model.csv": rows.join("\n") }),
    args: (_, steps) => `model.csv --from 0 --steps ${steps} --json`,
  },
];
