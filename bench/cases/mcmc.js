import { writeChain } from "ergodic/io";
import {
  coupleFromThePast,
  cycle,
  diagnose,
  gibbs,
  metropolis,
  metropolisChain,
  mixture,
  nuts,
  perfect,
  randomWalk,
  sample,
  slice,
  walker,
} from "ergodic/mcmc";
import { dense, range, sparse, star, uniforms } from "../shapes.js";

const normal = (size) => ({
  parameters: range(size).map((at) => `x${at}`),
  logDensity: (x) => x.reduce((sum, value) => sum - (value * value) / 2, 0),
  gradient: (x) => x.map((value) => -value),
});
const SHORT = { chains: 2, warmup: 100, seed: 1, allowUnmixed: true };
const sampling = (variant, covers, sampler) => ({
  name: "mcmc.sample",
  variant,
  covers: covers.map((name) => `mcmc.${name}`),
  shapes: { draws: () => normal(3) },
  size: 5000,
  small: 10,
  run: (target, draws) => sample(target, { ...SHORT, draws, sampler: sampler() }),
});

/** Chains in which each draw keeps this share of the one before. */
function chainsOf(count, length, memory = 0.9, random = uniforms()) {
  return range(count).map(() => {
    let value = 0;
    return new Float64Array(length).map(() => (value = memory * value + random() - 0.5));
  });
}
const long = (length) => ({ x: chainsOf(4, length) });
const stuck = (length) => ({ x: chainsOf(4, length, 0.9999) });
const short = (count) => ({ x: chainsOf(count, 10) });
const wide = (count, random = uniforms()) =>
  Object.fromEntries(range(count).map((at) => [`x${at}`, chainsOf(4, 200, 0.5, random)]));
const weights = (size) => range(size).map((at) => 1 + (at % 5));

export default [
  { ...sampling("nuts", ["nuts"], nuts), size: 2000 },
  sampling("slice", ["slice"], slice),
  sampling("blend", ["randomWalk", "gibbs", "metropolis", "cycle", "mixture"], () =>
    cycle(
      gibbs({ x0: (_, random) => random.normal() }),
      mixture(
        [1, randomWalk()],
        [1, metropolis({ propose: (x, random) => x.map((value) => value + random.normal()) })],
      ),
    ),
  ),
  {
    name: "mcmc.sample",
    shapes: { parameters: normal },
    size: 50,
    power: 1.25,
    run: (target) => sample(target, { ...SHORT, draws: 100 }),
  },
  {
    name: "mcmc.walker",
    shapes: { draws: () => normal(3) },
    size: 5000,
    run(target, draws) {
      const chain = walker(target, { warmup: 100, seed: 1 });
      for (let draw = 0; draw < draws; draw++) chain.next();
    },
  },
  {
    name: "mcmc.diagnose",
    shapes: { long, stuck, short: { make: short, size: 5000 }, wide: { make: wide, size: 50 } },
    size: 25_000,
    small: 10,
    run: (draws) => diagnose(draws),
  },
  {
    name: "mcmc.metropolisChain",
    shapes: { star },
    size: 30_000,
    run: (model, size) => metropolisChain(model, weights(size)),
  },
  {
    name: "mcmc.perfect",
    shapes: { sparse },
    size: 30,
    power: 2,
    run: (model) => perfect(model, { draws: 100, seed: 1 }),
  },
  {
    name: "mcmc.coupleFromThePast",
    shapes: {
      draws: () => ({
        starts: [0, 9],
        update: (count, u) => (u < 0.5 ? Math.max(0, count - 1) : Math.min(9, count + 1)),
      }),
    },
    size: 5000,
    run: (coupling, draws) => coupleFromThePast(coupling, { draws, seed: 1 }),
  },
  {
    name: "ergodic mcmc",
    shapes: { parameters: (size) => size },
    size: 8,
    power: 1.25,
    files: (size) => ({ "model.mjs": `const range = ${range};\nexport default (${normal})(${size});` }),
    args: "model.mjs --seed 1 --draws 2000 -o draws.csv",
  },
  {
    name: "ergodic diagnose",
    shapes: { long: (length) => chainsOf(4, length, 0) },
    size: 20_000,
    small: 1000,
    files: (chains) => ({
      "draws.csv": `chain,draw,x\n${chains.flatMap((own, id) => Array.from(own, (value, at) => `${id},${at},${value}\n`)).join("")}`,
    }),
    args: "draws.csv",
  },
  {
    name: "ergodic metropolis",
    shapes: { star },
    size: 50,
    power: 3,
    files: (model) => ({ "model.csv": writeChain(model, "csv") }),
    args: (_, size) => ["model.csv", ...weights(size).map((weight, at) => `${at}=${weight}`), "--json"],
  },
  {
    name: "ergodic perfect",
    shapes: { draws: () => dense(10) },
    size: 20_000,
    files: (model) => ({ "model.csv": writeChain(model, "csv") }),
    args: (_, draws) => `model.csv --draws ${draws} --seed 1`,
  },
];
