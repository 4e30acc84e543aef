// Sparse elimination, in whatever order it picks, against the same chain as one dense table.
import { test } from "node:test";
import { hit, limit, stationary, toRows } from "ergodic";
import fc from "fast-check";
import { sparseChain } from "./shapes.js";
import { assertClose, seeded, uniforms } from "./support.js";

/** Each picks where one of a state's moves leads. */
const TARGETS = {
  anywhere: (_, size, random) => random() * size,
  near: (state, size, random) => Math.min(size - 1, Math.max(0, state - 3 + 7 * random())),
  onward: (state, size, random) => Math.min(size - 1, Math.max(0, state - 8 + 40 * random())),
  hubs: (_, size, random) => random() ** 8 * size,
  tree: (state, size, random) => Math.min(size - 1, random() < 0.5 ? state / 3 : 3 * state + 3 * random()),
  islands: (state, size, random) => Math.min(size - 1, state - (state % 60) + (random() < 0.003 ? 120 : 60) * random()),
};

test("every order of elimination gives the dense table's answers, entry by entry", () => {
  const [size, moves] = [fc.integer({ min: 25, max: 700 }), fc.integer({ min: 1, max: 6 })];
  const property = fc.property(
    fc.constantFrom(...Object.keys(TARGETS)),
    size,
    moves,
    fc.nat(),
    fc.constantFrom(1, 12, 80),
    (kind, size, moves, seed, orders) => {
      const random = uniforms(seed);
      const sparse = sparseChain(size, (put) => {
        for (let at = 0; at < size * moves; at++)
          put(at % size, Math.floor(TARGETS[kind](at % size, size, random)), 10 ** (-orders * random() ** 6));
      });
      const dense = {
        ...sparse,
        moves: { kind: "dense", rows: size, columns: size, values: Float64Array.from(toRows(sparse.moves).flat()) },
      };
      const questions = [
        (model) => stationary(model).distributions.values,
        (model) => limit(model, { from: 3 }).distribution,
        (model) => hit(model, { to: 1, avoid: size - 2 }).probability,
      ];
      for (const ask of questions) assertClose(ask(sparse), ask(dense), 1e-11, 1e-295);
    },
  );
  fc.assert(property, seeded(Number(process.env.RUNS ?? 25)));
});
