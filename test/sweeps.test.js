// A sweep that resumes from the one before reads half the matrix, and must still be a Gauss-Seidel sweep.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setThreads, stationary } from "ergodic";
import { chainOf, range } from "../bench/shapes.js";
import { permuting, sparseChain } from "./shapes.js";
import { assertClose, internal, uniforms } from "./support.js";

const { withArena, loadOperator, spreading, spreadsFaster, sweeper, toAndFro } =
  await internal("../test/fixtures/sweeping");

const [SIZE, SWEEPS] = [40_001, 4];
const random = uniforms();
const vector = () => new Float64Array(SIZE).map(random);
const [start, source, inverse] = [vector(), vector(), vector()];
const anywhere = () => Math.floor(random() * SIZE);
const scattered = chainOf(SIZE, () => [...new Set(range(10).map(anywhere))]).moves;
const local = chainOf(SIZE, (at) => [...new Set([anywhere(), ...range(9).map((step) => at + step - 4)])]).moves;

/** `use` is given the sweeper, the vectors in the kernels' memory, the states in a band, and the arena. */
function swept(moves, from, use) {
  return withArena((arena) => {
    const { tiles } = loadOperator(arena, moves).products();
    assert.ok(tiles.size > 2 * tiles.side, "there are several bands");
    const [x, given, kept] = [from, source, source].map((values) => arena.copy(values));
    use(sweeper(arena, tiles, arena.copy(inverse)), { x, given, kept }, tiles.side, arena);
    return Array.from(x.view());
  });
}

/** State by state in `order`, and back again. */
function byTheBook({ starts, indices, values }, side, from, order, sweeps = SWEEPS) {
  const [x, terms] = [Array.from(from), range(SIZE).map(() => [])];
  for (let row = 0; row < SIZE; row++) {
    for (let at = starts[row]; at < starts[row + 1]; at++) {
      const [own, other] = side === "left" ? [indices[at], row] : [row, indices[at]];
      terms[own].push([other, values[at]]);
    }
  }
  for (let count = 0; count < sweeps; count++) {
    for (const state of count % 2 === 0 ? order : order.toReversed())
      x[state] = terms[state].reduce((sum, [other, weight]) => sum + weight * x[other], source[state]) * inverse[state];
  }
  return x;
}

for (const side of ["left", "right"]) {
  for (const [name, from, resumes, first] of [
    ["any vector", start, false, 0],
    ["zero, and a later band", new Float64Array(SIZE), true, 25_000],
  ]) {
    test(`sweeps up and down on the ${side} are those of the book, from ${name}`, () => {
      let order;
      const found = swept(scattered, from, (sweep, { x, given, kept }, width) => {
        order = range(SIZE).map((at) => (at + first - (first % width)) % SIZE);
        range(SWEEPS).forEach(toAndFro(sweep, x, side, given, { kept, resumes, first }));
      });
      assertClose(found, byTheBook(scattered, side, from, order), 1e-13);
    });
  }

  test(`spreading on the ${side} keeps pace with the book, and loses no digit in the end`, () => {
    const from = source.map((value, state) => value * inverse[state]);
    const spread = (sweeps) =>
      swept(scattered, from, (sweep, { x, given, kept }, _, arena) =>
        range(sweeps).forEach(spreading(arena, sweep, x, side, { told: [given, kept] })),
      );
    const [early, limit] = [10, 40].map((sweeps) =>
      byTheBook(scattered, side, new Float64Array(SIZE), range(SIZE), sweeps),
    );
    const error = (x) => x.reduce((sum, value, state) => sum + Math.abs(value - limit[state]), 0);
    assert.ok(error(spread(12)) < error(early), `${error(spread(12))} against ${error(early)}`);
    assertClose(spread(45), limit, 1e-14);
  });

  test(`where bands are swept all at once on the ${side}, resuming changes nothing`, () => {
    const whole = swept(local, start, (sweep, { x, given }) => {
      for (let count = 0; count < SWEEPS; count++) sweep(x, side, given, { backward: count % 2 === 1 });
    });
    const halves = swept(local, start, (sweep, { x, given, kept }) =>
      range(SWEEPS).forEach(toAndFro(sweep, x, side, given, { kept })),
    );
    assertClose(halves, whole, 1e-13);
    assert.throws(() => assertClose(whole, byTheBook(local, side, start, range(SIZE)), 1e-6));
  });
}

const spreads = (moves) => withArena((arena) => spreadsFaster(loadOperator(arena, moves).products().tiles));

test("after spreading, states with almost no flow get their digits, on any number of threads", () => {
  // Each rare pair is a detour from one other state. They are too many to be solved for again.
  const core = 200_003;
  const { model } = permuting(core, 8, () => 1);
  const [hanging, rarity] = [range(30_000), (at) => 2 ** -(at % 150)];
  const withRare = sparseChain(core + 2 * hanging.length, (put) => {
    const { starts, indices, values } = model.moves;
    for (const state of range(core))
      for (let at = starts[state]; at < starts[state + 1]; at++) put(state, indices[at], values[at]);
    for (const at of hanging) {
      const [home, first, second] = [4 * at, core + at, core + hanging.length + at];
      put(home, first, rarity(at));
      put(home, second, rarity(at));
      put(first, second, 1);
      put(second, home, 1);
    }
  });
  assert.deepEqual([withRare.moves, model.moves, local].map(spreads), [true, true, false]);
  const [alone, together] = [1, 3].map((threads) => {
    setThreads(threads);
    return stationary(withRare);
  });
  setThreads(undefined);
  assert.deepEqual(alone, together);
  assert.equal(alone.method, "Gauss-Seidel sweeps");
  const weights = [...range(core).fill(1), ...hanging.map(rarity), ...hanging.map((at) => 2 * rarity(at))];
  const sum = core + 3 * hanging.reduce((total, at) => total + rarity(at), 0);
  assertClose(
    alone.distribution,
    weights.map((weight) => weight / sum),
    1e-8,
  );
});
