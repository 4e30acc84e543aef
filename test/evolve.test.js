import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { AccuracyError, chain, damp, evolve, exactChain, path, power, toRows, transitionMatrix } from "ergodic";
import fc from "fast-check";
import { exactRows, lazyRows, longPower, shifting, steppingChain, stepsOn, unit } from "./dynamics.js";
import { assertClose, assertRefuses, ergodic, ergodicJson, folderWith, seeded } from "./support.js";
import { approximately, relativeError, smallChains, stiffRates, times, total, totalError } from "./truth.js";

const COIN = [
  [0.5, 0.5],
  [0, 1],
];
const apart = (found, truth) => found.reduce((sum, share, state) => sum + Math.abs(share - truth(state)), 0);

test("fractions are those of plain multiplication, and doubles are within their bound of them", () => {
  fc.assert(
    fc.property(smallChains(5), fc.nat(12), (rows, steps) => {
      const truth = rows.map((_, state) => stepsOn(rows, unit(rows.length, state), steps));
      assert.deepEqual(evolve(exactChain(rows), { from: 0, steps }).distribution, truth[0]);
      assert.deepEqual(toRows(power(exactChain(rows), { steps }).matrix), truth);
      const { distribution, errorBound } = evolve(
        rows.map((row) => row.map(approximately)),
        { from: 0, steps },
      );
      assert.ok(totalError(distribution, truth[0]) <= errorBound && errorBound < 1e-13);
    }),
    seeded(100),
  );
});

test("the bound holds up to 1e15 steps on stiff chains, in each entry of the power", () => {
  const steps = fc.tuple(fc.integer({ min: 1, max: 999 }), fc.nat(12)).map(([digits, order]) => digits * 10 ** order);
  fc.assert(
    fc.property(stiffRates(5, 18), steps, (rates, steps) => {
      const model = chain(lazyRows(rates));
      const truth = longPower(exactRows(toRows(transitionMatrix(model))), steps);
      const moved = evolve(model, { from: 0, steps });
      assert.ok(totalError(moved.distribution, truth[0]) <= moved.errorBound && moved.errorBound <= 1e-9);
      const { matrix, errorBound } = power(model, { steps });
      assert.ok(relativeError(matrix.values, truth.flat()) <= errorBound && errorBound <= 1e-9);
    }),
    seeded(40),
  );
});

test("a table by step has the same rows as separate calls, stepped or squared", () => {
  const model = chain(
    lazyRows([
      [0, 1e-9, 0],
      [0, 0, 3e-9],
      [1e-9, 0, 0],
    ]),
  );
  for (const [steps, every] of [
    [10, 3],
    [1e10, 3e9],
  ]) {
    const { byStep } = evolve(model, { from: [0.25, 0.75, 0], steps, every, at: [1] });
    assert.deepEqual(byStep.steps, [0, 1, every, 2 * every, 3 * every, steps]);
    const rows = byStep.steps.map((each) => evolve(model, { from: [0.25, 0.75, 0], steps: each }).distribution);
    assertClose(toRows(byStep.probabilities), rows);
  }
  const { byStep } = evolve(COIN, { from: 0, steps: 2, every: 1, show: ["!0"] });
  assertClose(toRows(byStep.probabilities), [[0], [0.5], [0.75]]);
});

test("a damped sparse chain steps like its full matrix", () => {
  const damped = damp(shifting(4), 0.7);
  assert.ok(damped.restart);
  const whole = toRows(transitionMatrix(damped));
  assertClose(evolve(damped, { from: 5, steps: 3 }).distribution, evolve(whole, { from: 5, steps: 3 }).distribution);
});

test("a large chain answers at 1e15 steps once it has settled, in the right phase of each closed class", () => {
  // From the last state, a quarter enters a cycle of three shifts, and the rest a bare cycle of 7.
  const [block, cycle] = [4 ** 6, 3 * 4 ** 6];
  const model = steppingChain(cycle + 8, (state, put) => {
    const next = (Math.floor(state / block) + 1) % 3;
    if (state < cycle) for (const digit of [0, 1, 2, 3]) put(next * block + ((4 * state + digit) % block), 1 / 4);
    else if (state < cycle + 7) put(cycle + ((state - cycle + 1) % 7), 1);
    else [put(0, 1 / 4), put(cycle, 3 / 4)];
  });
  for (const steps of [1e15, 1e15 - 1, 123456789]) {
    const { distribution, errorBound, method } = evolve(model, { from: cycle + 7, steps });
    const inBlock = (state) => (Math.floor(state / block) === (steps - 1) % 3 ? 1 / 4 / block : 0);
    const truth = (state) => (state < cycle ? inBlock(state) : state - cycle === (steps - 1) % 7 ? 3 / 4 : 0);
    assert.match(method, /settled/);
    assert.ok(apart(distribution, truth) <= errorBound && errorBound <= 1e-9, `${errorBound}`);
  }
});

const walk = (size, isAbsorbing) =>
  steppingChain(size, (state, put) => {
    if (isAbsorbing && state % (size - 1) === 0) put(state, 1);
    else for (const next of [Math.max(state - 1, 0), Math.min(state + 1, size - 1)]) put(next, 1 / 2);
  });

test("a long game that is too slow to step is over by 1e15 steps", () => {
  const { distribution, errorBound } = evolve(walk(20001, true), { from: 5000, steps: 1e15 });
  assert.ok(apart(distribution, (state) => ({ 0: 0.75, 20000: 0.25 })[state] ?? 0) <= errorBound && errorBound <= 1e-9);
});

test("a large chain that has not settled is an error, not a long wait", () => {
  assert.throws(() => evolve(walk(20001, false), { from: 0, steps: 1e8 }), AccuracyError);
});

test("a tolerance below the last digit is not met by an estimate", () => {
  assert.throws(() => evolve(COIN, { from: 0, steps: 1e9, tolerance: 1e-17 }), AccuracyError);
});

test("fractions skip the rounds of a cycle, and stop at their limit", () => {
  const cycle = exactChain([
    [0, "1/3", "2/3"],
    [1, 0, 0],
    [1, 0, 0],
  ]);
  assert.deepEqual(evolve(cycle, { from: 0, steps: 1e15 - 1 }).distribution[2], { n: 2n, d: 3n });
  assertRefuses(
    () =>
      evolve(
        exactChain([
          [0.999, 0.001],
          [0, 1],
        ]),
        { from: 0, steps: 1e9 },
      ),
    "too-large",
    /10,000 digits/,
  );
});

test("the probability of states at given steps is the sum over all paths", () => {
  fc.assert(
    fc.property(
      smallChains(4, 1),
      fc.array(fc.tuple(fc.nat(3), fc.nat(9), fc.nat(9)), { maxLength: 4 }),
      (rows, legs) => {
        const sets = legs.map(([, a, b]) => [a % rows.length, b % rows.length]);
        let [x, at] = [unit(rows.length, 0), [2]];
        for (const [index, [gap]] of legs.entries()) {
          x = stepsOn(rows, x, gap).map((share, state) =>
            times(share, { n: BigInt(sets[index].includes(state)), d: 1n }),
          );
          at = [...at, at.at(-1) + gap];
        }
        assert.deepEqual(path(exactChain(rows), [0, ...sets], { at }).probability, total(x));
        const found = path(
          rows.map((row) => row.map(approximately)),
          [0, ...sets],
          { at },
        );
        assert.ok(totalError([found.probability], [total(x)]) <= found.errorBound);
        assertClose(found.logProbability, Math.log(approximately(total(x))), 1e-13, 1e-14);
      },
    ),
    seeded(100),
  );
});

test("a path's logarithm outlives its probability, or says that it is not known", () => {
  assertClose(path(COIN, new Array(5001).fill(0)), { probability: 0, logProbability: -5000 * Math.LN2 });
  assertClose(path(exactChain(COIN), [0, 0], { at: [0, 5000] }).logProbability, -5000 * Math.LN2);
  assert.equal(path(COIN, [1, 0], { at: [0, 9] }).logProbability, -Infinity);
  const lost = path(COIN, [0, 0], { at: [0, 5000] });
  assert.equal(lost.logProbability, null);
  assert.match(lost.notes[0], /step 5,000/);
  assertClose(path(COIN, [0, 1], { from: [0.5, 0.5], at: [1, 2] }).probability, 1 / 8);
});

test("bad options are refused by name", () => {
  assertRefuses(() => evolve(COIN, { from: 0 }), "bad-option", /`steps` is missing/);
  assertRefuses(() => evolve(COIN, { from: 0, steps: 2e15 }), "bad-option", /1,000,000,000,000,000/);
  assertRefuses(() => evolve(COIN, { from: 0, steps: 3, at: [4] }), "bad-option", /`at`/);
  assertRefuses(() => evolve(COIN, { from: 0, steps: 1e9, every: 1 }), "too-large", /`every`/);
  assertRefuses(() => evolve(shifting(7), { from: 0, steps: 1e4, every: 1 }), "too-large", /`show`/);
  assertRefuses(() => power(shifting(7), { steps: 2 }), "too-large", /5,000/);
  assertRefuses(
    () =>
      evolve(
        [
          [-1, 1],
          [1, -1],
        ],
        { from: 0, steps: 1 },
      ),
    "not-applicable",
    /time/,
  );
  assertRefuses(() => path(COIN, [0, 2]), "unknown-state", /^The path names "2"/);
  assertRefuses(() => path(COIN, [0, 1], { at: [3, 2] }), "bad-option", /goes back/);
  assertRefuses(() => path(COIN, [[0, 1], 1]), "bad-option", /`from`/);
});

test("the commands total named sets, and write tables", () => {
  const folder = folderWith({ "m.tra": "2 3\n0 0 0.5\n0 1 0.5\n1 1 1\n", "m.lab": '0="init" 1="done"\n0: 0\n1: 1\n' });
  const [model, file] = [join(folder, "m.tra"), join(folder, "out.csv")];
  assertClose(ergodicJson(["evolve", model, "--from", "init", "--steps", "2"]).sets, { init: 0.25, done: 0.75 });
  ergodic(["evolve", model, "--from", "init", "--steps", "2", "--every", "1", "--show", "done", "--exact", "-o", file]);
  assert.equal(readFileSync(file, "utf8"), "step,done\n0,0\n1,1/2\n2,3/4\n");
  assert.equal(ergodicJson(["path", model, "init", "!done", "done", "--exact"]).probability, "1/4");
});
