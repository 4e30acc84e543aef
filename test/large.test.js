// Chains too large for fractions, built so that their answers are known.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  AccuracyError,
  chain,
  damp,
  fundamentalMatrix,
  hit,
  limit,
  passage,
  rowOf,
  setThreads,
  stationary,
} from "ergodic";
import { permuting, SHAPES, shape, shuffled, sparseChain } from "./shapes.js";
import { assertClose, assertRefuses, uniforms } from "./support.js";

const totalError = (found, truth) => truth.reduce((sum, value, at) => sum + Math.abs(found[at] - value), 0);
const range = (length) => Array.from({ length }, (_, at) => at);

function assertProved({ errorBound, method }, error) {
  // The truth is itself rounded once.
  assert.ok(error <= errorBound + 2 ** -52, `error ${error} exceeds the bound ${errorBound} of ${method}`);
  assert.ok(errorBound <= 1e-9, `the bound ${errorBound} of ${method} is too loose`);
}

/** By Kac's formula, the mean time back to a state from its successors is known from its share. */
function assertReturnTime(model, shares, state, result) {
  const moves = rowOf(model.moves, state);
  const ahead = moves.reduce((sum, rate, next) => sum + rate * result.meanTime[next], 0);
  assertProved(result, Math.abs(ahead / (1 / shares[state] - 1) - 1) - 1e-13);
}

for (const name of Object.keys(SHAPES)) {
  const { model, shares } = shape(name, 2400);
  for (const method of ["auto", "eliminate", "iterate"]) {
    test(`a ${name} of some 2,400 states: ${method}`, () => {
      const result = stationary(model, { method });
      assertProved(result, totalError(result.distribution, shares));
      assert.match(result.method, { auto: /./, eliminate: /elimination/, iterate: /Gauss-Seidel/ }[method]);
      assertReturnTime(model, shares, 7, hit(model, { to: 7, method }));
    });
  }
}

test("the solver chooses by the shape of a chain", () => {
  const chosen = (name, size) => stationary(shape(name, size).model).method;
  assert.match(chosen("random", 20_000), /sweeps/);
  assert.match(chosen("grid", 20_000), /sparse elimination/);
  assert.match(chosen("clusters", 24_000), /aggregation/);
});

test("a chain that is swept before its classes are known still gets them exactly", () => {
  const size = 3000;
  const { model, shares } = shape("random", size);
  const putAll = (put, place) => {
    for (const from of range(size))
      for (const [to, rate] of rowOf(model.moves, from).entries()) if (rate > 0) put(place(from), place(to), rate);
  };
  const atEven = (values) => values.flatMap((share) => [share, 0]);

  // The odd states mix among themselves, and half of their moves lead to the even ones.
  const leaking = sparseChain(2 * size, (put) => {
    putAll(put, (state) => 2 * state);
    putAll(put, (state) => 2 * state + 1);
    for (const state of range(size)) put(2 * state + 1, 2 * state, 10);
  });
  const one = stationary(leaking);
  assert.match(one.method, /sweeps/);
  assertProved(one, totalError(one.distribution, atEven(shares)));
  assert.ok(one.distribution.every((share, state) => share > 0 === (state % 2 === 0)));

  const apart = sparseChain(2 * size, (put) => {
    for (const odd of [0, 1]) putAll(put, (state) => 2 * state + odd);
  });
  const two = stationary(apart);
  assert.equal(two.distribution, null);
  assertProved(two, totalError(rowOf(two.distributions, 0), atEven(shares)));
  assertProved(two, totalError(rowOf(two.distributions, 1), [0, ...atEven(shares).slice(0, -1)]));

  // A state that is far rarer than the bound is neither lost nor taken for transient.
  const withRare = sparseChain(size + 1, (put) => {
    putAll(put, (state) => state);
    put(0, size, 2 ** -200);
    put(size, 0, 1);
  });
  assertClose([stationary(withRare).distribution[size]], [shares[0] * 2 ** -200], 1e-9);
});

test("no result depends on the number of threads", () => {
  const models = [shape("random", 90_000).model, shape("grid", 40_000).model, denseBlocks(700, 1e-12).model];
  models.push(permuting(200_003, 8, (state) => 1 + (state % 3)).model);
  const results = [1, 3].map((threads) => {
    setThreads(threads);
    return models.map((model) => [stationary(model), hit(model, { to: 5 })]);
  });
  setThreads(undefined);
  assert.deepEqual(results[0], results[1]);
});

/** Symmetric flows, strong within five blocks, over weights that span `orders` powers of ten. */
function denseBlocks(size, coupling, orders = 6) {
  const random = uniforms(size);
  const weights = range(size).map((state) => 2 ** -Math.round((orders * 3.32 * (state % 5)) / 4));
  const rows = range(size).map(() => new Float64Array(size));
  for (let i = 0; i < size; i++) {
    for (let j = 0; j < i; j++) {
      const flow = (0.1 + random()) * Math.min(weights[i], weights[j]) * (i % 5 === j % 5 ? 1 : coupling);
      [rows[i][j], rows[j][i]] = [flow / weights[i], flow / weights[j]];
    }
  }
  const sum = weights.reduce((a, b) => a + b);
  return { model: chain(rows, { continuous: true }), shares: weights.map((weight) => weight / sum) };
}

for (const [size, coupling, orders, method = /./] of [
  [203, 1e-30, 6],
  [301, 1, 200],
  [1101, 1e-12, 6, /within clusters/],
  [1101, 1e-4, 6, /within clusters/],
  [1101, 1e-30, 6, /without subtraction/],
  [1101, 1, 0],
  [1101, 1, 200],
]) {
  test(`every share is right in ${size} dense states, coupled by ${coupling}, across ${orders} orders`, () => {
    const { model, shares } = denseBlocks(size, coupling, orders);
    const result = stationary(model);
    assert.match(result.method, method);
    assertClose(result.distribution, shares, 1e-9);
    assert.ok(totalError(result.distribution, shares) <= result.errorBound + 1e-15);
  });
}

for (const [name, size, moves, speed] of [
  ["over two million states, in the widest tiles,", 2 ** 21 + 17, 4, (state) => 1 + (state % 3)],
  ["states that are left at speeds across 12 orders", 200_003, 8, (state) => 2 ** (state % 40)],
]) {
  test(`${name} are swept to their known shares`, () => {
    const { model, shares } = permuting(size, moves, speed);
    const result = stationary(model);
    assert.equal(result.method, "Gauss-Seidel sweeps");
    assertProved(result, totalError(result.distribution, shares));
    assert.ok(shares.every((share, state) => Math.abs(result.distribution[state] / share - 1) < 1e-8));
  });
}

test("a dense chain with a few strong moves is iterated on those", () => {
  const size = 1200;
  const rows = range(size).map((i) =>
    Float64Array.from(range(size), (j) => (i === j ? 0 : 1 / (1 + Math.abs(i - j)) ** 3)),
  );
  const result = stationary(chain(rows, { continuous: true }));
  assert.match(result.method, /strong moves/);
  assertProved(result, totalError(result.distribution, range(size).fill(1 / size)));
});

test("wells parted by valleys deeper than doubles reach keep their shares, in any order of the states", () => {
  // Three wells of equal depth; each step down a slope multiplies the share by 16, so a valley is 2^-1600 deep.
  const size = 1601;
  const height = (at) => Math.abs(((at + 400) % 800) - 400);
  const weights = range(size).map((at) => 16 ** -height(at));
  const sum = weights.reduce((a, b) => a + b);
  for (const seed of [1, 2, 3]) {
    const place = shuffled(range(size), uniforms(seed));
    const model = sparseChain(size, (put) => {
      for (let at = 1; at < size; at++) {
        put(place[at - 1], place[at], height(at) < height(at - 1) ? 1 : 1 / 16);
        put(place[at], place[at - 1], height(at) < height(at - 1) ? 1 / 16 : 1);
      }
    });
    const { distribution } = stationary(model);
    assertClose(
      place.map((state) => distribution[state]),
      weights.map((weight) => weight / sum),
      1e-11,
      1e-300,
    );
  }
});

test("two queues with a strong drift have a product form down to 1e-300", () => {
  const side = 160;
  const model = sparseChain(side * side, (put) => {
    for (let at = 0; at < side * side; at++) {
      for (const step of [1, side]) {
        if (Math.floor(at / step) % side === side - 1) continue;
        put(at, at + step, 32);
        put(at + step, at, 1);
      }
    }
  });
  const truth = range(side * side).map(
    (at) => (31 / 32) ** 2 * 32 ** -(2 * side - 2 - (at % side) - Math.floor(at / side)),
  );
  assertClose(stationary(model).distribution, truth, 1e-10, 1e-305);
});

test("a path of 100,000 states takes i (n - i) steps to leave", () => {
  const last = 100_000;
  const model = sparseChain(last + 1, (put) =>
    range(last - 1).map((at) => [put(at + 1, at, 0.5), put(at + 1, at + 2, 0.5)]),
  );
  const result = hit(model);
  assertProved(
    result,
    range(last - 1).reduce(
      (worst, at) => Math.max(worst, Math.abs(result.meanTime[at + 1] / ((at + 1) * (last - at - 1)) - 1)),
      0,
    ),
  );
  assertClose(limit(model, { from: 25_000 }).distribution[last], 0.25, 1e-9);
});

test("large and small classes are solved in turn, each by its own method", () => {
  // A path leads into a fast class, which leaks evenly into a second one, which leaks evenly to the end.
  const [fast, size] = [shape("random", 3000).model.moves, 3000];
  const end = 100 + 2 * size;
  const model = sparseChain(end + 1, (put) => {
    for (let at = 0; at < 100; at++) put(at, at + 1, 2);
    for (const [first, leak] of [
      [100, 1 / 64],
      [100 + size, 1 / 4],
    ]) {
      for (let state = 0; state < size; state++) {
        for (let move = fast.starts[state]; move < fast.starts[state + 1]; move++)
          put(first + state, first + fast.indices[move], fast.values[move]);
        put(first + state, Math.min(first + size + state, end), leak);
      }
    }
  });
  const result = hit(model);
  assert.match(result.method, /GMRES.*elimination/);
  assertProved(result, Math.abs(result.meanTime[0] / (50 + 64 + 4) - 1));
  assertClose(result.timeVariance[0], 25 + 64 ** 2 + 4 ** 2, 1e-8);
});

test("tiny probabilities are right relative to their size after an iteration", () => {
  // Each of 30 layers mixes fast and falls back nine times as readily as it climbs, as in a gambler's ruin.
  const [layers, width] = [30, 200];
  const random = uniforms(5);
  const any = (layer) => layer * width + Math.floor(random() * width);
  const model = sparseChain((layers + 1) * width, (put) => {
    for (let state = width; state < layers * width; state++) {
      const layer = Math.floor(state / width);
      for (const [to, rate] of [
        [layer, 3],
        [layer, 3],
        [layer + 1, 1],
        [layer - 1, 9],
      ])
        put(state, any(to), rate);
    }
  });
  const result = hit(model, { to: range(width).map((at) => layers * width + at), method: "iterate" });
  assertProved(result, Math.abs(result.probability[width] / (8 / (9 ** layers - 1)) - 1) - 1e-15);
});

test("rare states beside a large, fast chain get their digits", () => {
  const { model, shares } = shape("random", 5000);
  const { starts, indices, values } = model.moves;
  const withLoop = sparseChain(5002, (put) => {
    for (const state of range(5000))
      for (let at = starts[state]; at < starts[state + 1]; at++) put(state, indices[at], values[at]);
    for (const move of [
      [0, 5000, 1e-30],
      [5000, 0, 1e-4],
      [5000, 5001, 1],
      [5001, 5000, 2],
    ])
      put(...move);
  });
  const { distribution, method } = stationary(withLoop);
  assert.match(method, /sweeps|GMRES/);
  assertClose(distribution.subarray(5000), [1e-26 * shares[0], 0.5e-26 * shares[0]], 1e-8);
});

test("a tolerance that cannot be proved is an error that tells the bound reached", () => {
  const { model } = shape("clusters", 1200, 2 ** -80);
  assert.throws(() => stationary(model, { method: "iterate" }), AccuracyError);
  assert.throws(
    () => stationary(model, { tolerance: 1e-15 }),
    (error) =>
      error instanceof AccuracyError &&
      error.asked === 1e-15 &&
      error.reached < 1e-6 &&
      /tolerance: /.test(error.message),
  );
});

test("an elimination past the memory is refused with its size", () => {
  assertRefuses(() => stationary(shape("random", 90_000).model, { method: "eliminate" }), "too-large", /GiB/);
});

test("throwing from the progress callback cancels the work, and the next call is unharmed", () => {
  const { model, shares } = shape("grid", 10_000);
  const cancel = ({ phase }) => {
    throw new RangeError(phase);
  };
  assert.throws(() => stationary(model, { onProgress: cancel }), RangeError);
  assertClose(stationary(model).distribution, shares, 1e-10);
});

test("passage times round a lazy cycle are 2 d (n - d)", () => {
  const size = 211;
  const cycle = chain(
    range(size).map((i) =>
      range(size).map((j) => [0.5, 0.25][Math.min((i - j + size) % size, (j - i + size) % size)] ?? 0),
    ),
  );
  const { meanTime, kemeny } = passage(cycle);
  assertClose(
    meanTime.values,
    range(size * size).map(
      (at) =>
        2 * Math.abs((at % size) - Math.floor(at / size)) * (size - Math.abs((at % size) - Math.floor(at / size))),
    ),
    1e-12,
  );
  assertClose(kemeny, (size * size - 1) / 3, 1e-12);
  const damped = damp(cycle, 0.9);
  assertClose(rowOf(passage(damped).meanTime, 0)[50], hit(damped, { to: 50 }).meanTime[0], 1e-11);
});

test("the fundamental matrix of a fair game is 2 min(i, j) (n - max(i, j)) / n", () => {
  const last = 230;
  const game = sparseChain(last + 1, (put) =>
    range(last - 1).map((at) => [put(at + 1, at, 0.5), put(at + 1, at + 2, 0.5)]),
  );
  const inner = range(last - 1).map((at) => at + 1);
  assertClose(
    fundamentalMatrix(game).visits.values,
    inner.flatMap((i) => inner.map((j) => (2 * Math.min(i, j) * (last - Math.max(i, j))) / last)),
    1e-12,
  );
});

test("chances that fall through hundreds of orders are left to elimination, not chased pass by pass", () => {
  // A fair walk that dies at rate 1/2 reaches 0 with a chance that halves at each step away from it.
  const size = 5000;
  const model = sparseChain(size + 1, (put) => {
    for (let state = 1; state < size - 1; state++)
      for (const [next, rate] of [
        [state - 1, 1],
        [state + 1, 1],
        [size, 0.5],
      ])
        put(state, next, rate);
  });
  const { probability, method } = hit(model, { to: 0, avoid: size });
  assert.doesNotMatch(method, /GMRES/);
  assertClose(probability[900], 2 ** -900, 1e-9);
});
