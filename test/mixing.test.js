import assert from "node:assert/strict";
import { test } from "node:test";
import { chain, damp, mixing, rowOf, stationary, sweep, toRows, transitionMatrix } from "ergodic";
import fc from "fast-check";
import { assertClose, assertRefuses, ergodic, ergodicJson, seeded } from "./support.js";
import { identity, list, product, stochasticRows, sum, walk } from "./walks.js";

const worstDistance = (power, target) =>
  Math.max(...power.map((row) => sum(row.map((share, at) => Math.abs(share - target[at]))) / 2));
const cube = (bits) => walk(2 ** bits, (at) => [[at, bits], ...list(bits, (bit) => [at ^ (1 << bit), 1])]);

/** On the lazy cube all starts are alike, and the distance is that of the number of ones. */
function cubeDistances(bits, steps) {
  const target = [2 ** -bits];
  for (let ones = 1; ones <= bits; ones++) target.push((target[ones - 1] * (bits - ones + 1)) / ones);
  let shares = list(bits + 1, (ones) => Number(ones === 0));
  return list(steps + 1, () => {
    const distance = worstDistance([shares], target);
    shares = shares.map(
      (share, ones, all) =>
        share / 2 + ((all[ones - 1] ?? 0) * (bits - ones + 1) + (all[ones + 1] ?? 0) * (ones + 1)) / (2 * bits),
    );
    return distance;
  });
}

test("the time, the table and the bounds agree with one power after another", () => {
  const property = fc.property(stochasticRows(1, 7), fc.constantFrom(0.3, 0.01, 1e-6, 0.77), (rows, epsilon) => {
    const result = mixing(rows, { epsilon });
    const { distribution } = stationary(rows);
    fc.pre(distribution !== null && result.mixingTime < 3000);
    const truth = [];
    for (
      let power = identity(rows.length);
      truth.length <= Math.max(5, result.mixingTime);
      power = product(power, rows)
    ) {
      truth.push(worstDistance(power, distribution));
    }
    assert.equal(
      result.mixingTime,
      truth.findIndex((distance) => distance <= epsilon * (1 + 1e-13)),
    );
    for (const [step, distance] of result.distances) assertClose(distance, truth[step], 0, 1e-12);
    assert.ok((result.spectralLowerBound ?? 0) <= result.mixingTime + 1e-9);
    assert.ok((result.spectralUpperBound ?? Infinity) >= result.mixingTime);
  });
  fc.assert(property, seeded(300));
});

test("two states mix when (1 - a - b)^t · max(a, b) / (a + b) reaches epsilon", () => {
  for (const a of [1e-3, 1e-8, 1e-30]) {
    const result = mixing([
      [1 - a, a],
      [2 * a, 1 - 2 * a],
    ]);
    assertClose(result.mixingTime, Math.ceil(Math.log(0.375) / Math.log1p(-3 * a)), 1e-12);
    assertClose(result, { worstStart: "1", spectralLowerBound: (1 / (3 * a) - 1) * Math.LN2 }, 1e-9);
    assertClose(result.spectralUpperBound, Math.ceil(Math.log(12) / (3 * a)), 1e-9);
  }
  const timed = mixing(
    chain(
      [
        [-1, 1],
        [2, -2],
      ],
      { continuous: true },
    ),
  );
  assertClose(
    timed,
    { mixingTime: -Math.log(0.375) / 3, slem: null, spectralGap: 3, spectralUpperBound: Math.log(12) / 3 },
    1e-9,
  );
  for (const [time, distance] of timed.distances) assertClose(distance, (2 / 3) * Math.exp(-3 * time), 1e-9);
});

test("a chain that cycles, or has several closed classes, mixes only to a wide epsilon", () => {
  const turning = walk(3, (at) => [[(at + 1) % 3, 1]]);
  assertClose(mixing(turning), { mixingTime: Infinity, leastDistance: 2 / 3, slem: 1, spectralLowerBound: null });
  assert.equal(mixing(turning, { epsilon: 0.7 }).mixingTime, 0);
  const fork = [
    [1, 0, 0],
    [0.1, 0.8, 0.1],
    [0, 0, 1],
  ];
  assert.equal(mixing(fork, { epsilon: 0.49 }).mixingTime, Infinity);
  // From the middle the distance is 0.8^t, and from either end a half.
  assert.equal(mixing(fork, { epsilon: 0.5 }).mixingTime, 4);
});

test("the time needs no eigenvalues, and those that rounding decides are left out", () => {
  const result = mixing(
    walk(31, (at) => [
      [0, 0.001],
      [Math.min(at + 1, 30), 0.999],
    ]),
  );
  assertClose(result, { mixingTime: 30, spectralUpperBound: null, worstStart: "0" });
  const streak = mixing(
    walk(31, (at) => [
      [0, 0.3],
      [Math.min(at + 1, 30), 0.7],
    ]),
  );
  assertClose(streak, { mixingTime: 4, eigenvalues: null, slem: null, spectralGap: null });
  assert.match(streak.notes[0], /sensitive/);
});

test("a sparse chain is followed from every start if it can be, and else gives a lower bound", () => {
  const whole = mixing(cube(10));
  const truth = cubeDistances(10, 32);
  assert.equal(
    whole.mixingTime,
    truth.findIndex((distance) => distance <= 0.25),
  );
  assert.ok(whole.distances.length > whole.mixingTime);
  for (const [step, distance] of whole.distances) assertClose(distance, truth[step], 1e-9);

  const large = mixing(cube(14));
  const atLeast = cubeDistances(14, 60).findIndex((distance) => distance <= 0.25);
  assertClose(large, { mixingTime: null, mixingTimeAtLeast: atLeast, distances: null, spectralGap: 1 / 14 }, 1e-9);
  assert.match(large.notes[0], /of the 16,384 starts/);
});

test("a damped sparse chain mixes as its whole matrix does", () => {
  const damped = damp(
    walk(150, (at) => [
      [(at * at) % 150, 1],
      [(at + 1) % 150, 1],
    ]),
    0.9,
  );
  const { mixingTime, distances, slem } = mixing(toRows(transitionMatrix(damped)), { epsilon: 0.01 });
  assertClose(mixing(damped, { epsilon: 0.01 }), { mixingTime, distances, slem }, 1e-9);
});

test("a sweep gives what each damped chain does", () => {
  const property = fc.property(stochasticRows(2, 5), (rows) => {
    const result = sweep(rows, { range: [0, 0.9, 0.3] });
    assert.deepEqual(result.damping, [0, 0.3, 0.6, 0.9]);
    for (const [at, factor] of result.damping.entries()) {
      const written = rows.map((row) => row.map((entry) => factor * entry + (1 - factor) / rows.length));
      const shares = [...rowOf(result.distributions, at)];
      assertClose(product([shares], written), [shares], 1e-12);
      const alone = mixing(written);
      assert.equal(result.mixingTime[at], alone.mixingTime);
      if (alone.slem !== null && result.slem[at] !== null) assertClose(result.slem[at], alone.slem, 0, 1e-6);
    }
  });
  fc.assert(property, seeded(60));
});

test("the commands print JSON and reports", () => {
  const swept = ergodicJson(["sweep", "1 0; 0 1", "--range", "0.5:1:0.5"]);
  assertClose(swept, {
    distributions: [
      [0.5, 0.5],
      [null, null],
    ],
    slem: [0.5, 1],
    mixingTime: [1, "Infinity"],
  });
  assert.match(swept.notes[0], /several closed classes/);
  assert.match(ergodic(["mixing", "0 1; 1 0"]).stdout, /never forgets its start/);
  assert.match(ergodic(["sweep", "0 1; 1 0", "--range", "0.5"]).stderr, /--range/);
});

test("bad requests are refused", () => {
  for (const epsilon of [0, 1, Number.NaN]) assertRefuses(() => mixing([[1]], { epsilon }), "bad-option", /`epsilon`/);
  for (const range of [[0.9, 0.5], [0, 2], [0, 1, 0], "0:1"])
    assertRefuses(() => sweep([[1]], { range }), "bad-option", /`range`/);
  assertRefuses(() => sweep([[1]], { range: [0, 1, 1e-6] }), "too-large", /larger step/);
  assertRefuses(
    () =>
      sweep(
        chain(
          [
            [-1, 1],
            [1, -1],
          ],
          { continuous: true },
        ),
      ),
    "not-applicable",
    /continuous/,
  );
});
