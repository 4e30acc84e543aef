import assert from "node:assert/strict";
import { test } from "node:test";
import { chain, damp, evolve, exactChain, hit, reward, rowOf } from "ergodic";
import fc from "fast-check";
import { apart, sideBySide, trueExponential, trueReward, trueSideBySide, walk, worstRatio } from "./exponentials.js";
import { assertClose, assertRefuses, ergodic, folderWith, seeded } from "./support.js";
import { approximately, stiffRates } from "./truth.js";

const rates = (rows) => chain(rows, { continuous: true });
const stopped = (rows, ...stops) => rows.map((row, state) => (stops.includes(state) ? row.map(() => 0) : row));
const times = fc
  .tuple(fc.double({ min: 1, max: 10, noNaN: true }), fc.integer({ min: -6, max: 12 }))
  .map(([digits, order]) => digits * 10 ** order);
const runs = (usual) => seeded(Number(process.env.RUNS ?? usual));

test("the chance of arriving by a time is within its relative bound, on rates across 18 orders", () => {
  fc.assert(
    fc.property(stiffRates(5, 18), times, (rows, within) => {
      const avoid = rows.length > 3 ? [1] : [];
      const { probability, errorBound } = hit(rates(rows), { to: 0, avoid, within });
      const truth = trueExponential(stopped(rows, 0, ...avoid), within).map((row) => row[0]);
      assert.ok(worstRatio(probability, truth) <= errorBound && errorBound <= 1e-9);
    }),
    runs(50),
  );
});

test("a reward over an interval is within its bound, discounted or not", () => {
  fc.assert(
    fc.property(stiffRates(4, 12), times, fc.constantFrom(1, 0.95), (rows, within, discount) => {
      const rewards = rows.map((_, state) => [0, 3, 1e-9, 700][state]);
      const { value, errorBound } = reward(rates(rows), { rewards, within, discount });
      assert.ok(worstRatio(value, trueReward(rows, rewards, within, -Math.log(discount))) <= errorBound);
      assert.ok(errorBound <= 1e-9);
    }),
    runs(40),
  );
});

test("the availability of one repairable unit over an interval", () => {
  const [failure, repair, time] = [0.01, 0.5, 8];
  const both = failure + repair;
  const available = repair / both + (failure * -Math.expm1(-both * time)) / (both * both * time);
  const unit = rates(walk(2, failure, repair));
  assertClose(reward(unit, { rewards: [1, 0], within: time, average: true }).value[0], available);
  assertClose(reward(unit, { rewards: [5, -40], within: time }).value[0], time * (45 * available - 40));
  assertClose(reward(unit, { rewards: [1, 1], within: time, to: 1 }).value, [-Math.expm1(-0.08) / failure, 0]);
  assertClose(reward(unit, { rewards: [1, 1], within: 0 }).value, [0, 0]);
  assertRefuses(() => reward(unit, { rewards: [1, 0], within: 0, average: true }), "bad-option", /above 0/);
  assertRefuses(() => reward(unit, { rewards: [1, 0], within: -1 }), "bad-option", /backward/);
});

/** Large, but its first part alone decides when that part's last state is reached. */
function largeWith(first, others) {
  const model = sideBySide([first, ...others]);
  const to = Array.from({ length: model.states.size / first.length }, (_, at) => (at + 1) * first.length - 1);
  const truth = (time) => trueExponential(stopped(first, first.length - 1), time).map((row) => row.at(-1));
  return { model, to, own: truth };
}

for (const [name, first, within, method] of [
  ["a short time", walk(6, 1e-3, 2), 0.5, /uniformization$/],
  ["a long one", walk(6, 1e-3, 2), 1e6, /geometric tail/],
  ["rates across twelve orders", walk(6, 1e-6, 2e-6).with(0, [0, 1e6, 0, 0, 0, 0]), 1e4, /implicit/],
]) {
  test(`a rare failure of a large chain keeps its digits: ${name}`, () => {
    const { model, to, own } = largeWith(first, [walk(20, 1, 2), walk(15, 3, 1)]);
    const result = hit(model, { to, within });
    const truth = own(within);
    const error = worstRatio(
      result.probability,
      to.flatMap(() => truth),
    );
    assert.match(result.method, method);
    assert.equal(result.errorBound === undefined, /implicit/.test(result.method));
    assert.ok(error <= (result.errorBound ?? result.errorEstimate), `${error}`);
  });
}

test("a large chain with rates across twelve orders is within its estimate, cycles and all", () => {
  const cycle = [0, 1, 2].map((from) => [0, 1, 2].map((to) => (to === (from + 1) % 3 ? 1e2 : 0)));
  const parts = [walk(2, 1e6, 3e6), cycle, walk(28, 1, 0.9), walk(10, 2e-6, 1e-6)];
  const { byTime, errorEstimate, method } = evolve(sideBySide(parts), { from: 0, time: [0.01, 30, 1e6] });
  assert.match(method, /implicit/);
  for (const [row, time] of byTime.times.entries()) {
    const shares = rowOf(byTime.probabilities, row);
    assert.ok(apart(shares, trueSideBySide(parts, time)) <= errorEstimate && shares.every((share) => share >= 0));
  }
  assert.ok(errorEstimate <= 1e-9);
});

test("the law of an exponential time, and of one that may never come", () => {
  const { law } = hit(rates(walk(2, 0.25, 0)), { to: 1, from: 0, quantiles: [0, 1e-9, 0.5, 0.99, 1] });
  const quantile = (level) => -4 * Math.log1p(-level);
  assertClose(
    law.quantiles.map(({ time }) => time),
    [0, ...[1e-9, 0.5, 0.99].map(quantile), Infinity],
    1e-10,
  );
  assert.deepEqual([law.times[1], law.times.at(-1)], [2, 28]);
  assertClose(
    law.cumulative,
    law.times.map((time) => -Math.expm1(-time / 4)),
  );
  assertClose(
    law.density,
    law.times.map((time) => Math.exp(-time / 4) / 4),
  );
  assertClose(law.later, Math.exp(-7), 1e-10);

  const fork = rates([
    [0, 1, 3],
    [0, 0, 0],
    [0, 0, 0],
  ]);
  const rare = hit(fork, { to: 1, from: 0, quantiles: [0.125, 0.25, 0.5], horizon: 0.3 }).law;
  assertClose(
    rare.quantiles.map(({ time }) => time),
    [Math.LN2 / 4, Infinity, Infinity],
  );
  assertClose([rare.never, rare.times.at(-1)], [0.75, 0.3]);
  assert.deepEqual(
    hit(fork, { to: 1, from: 1, quantiles: [0.5, 1] }).law.quantiles.map(({ time }) => time),
    [0, 0],
  );
  assert.equal(hit(fork, { to: 1, from: 2 }).law.never, 1);
  assertRefuses(
    () =>
      hit(
        exactChain([
          [-1, 1],
          [0, 0],
        ]),
        { from: 0 },
      ),
    "not-applicable",
    /`exact`/,
  );
});

test("each quantile has its level's chance, on rates across 15 orders", () => {
  fc.assert(
    fc.property(stiffRates(4, 15), (rows) => {
      const { law } = hit(rates(rows), { to: 0, from: rows.length - 1, quantiles: [0.01, 0.9] });
      for (const { level, time } of law.quantiles.filter(({ time }) => time > 0 && time < Infinity))
        assertClose(trueExponential(stopped(rows, 0), time).at(-1)[0], level, 1e-7);
      assert.deepEqual(law.notes, []);
    }),
    runs(30),
  );
});

test("in steps, a reward over the first few is the sum over them, in doubles and in fractions", () => {
  const rows = [
    ["1/2", "1/4", "1/4"],
    ["1/10", "9/10", 0],
    [0, "1/3", "2/3"],
  ];
  for (const damping of [1, 0.8]) {
    const [rewards, discount] = [[3, -2, 7], 0.75];
    const [plain, exact] = [chain, exactChain].map((build) => damp(build(rows), damping));
    const truth = rows.map((_, from) =>
      [0, 1, 2, 3, 4].reduce(
        (sum, steps) =>
          sum +
          discount ** steps *
            evolve(plain, { from, steps }).distribution.reduce(
              (mean, share, state) => mean + share * rewards[state],
              0,
            ),
        0,
      ),
    );
    assertClose(reward(plain, { rewards, discount, within: 5 }).value, truth);
    assertClose(reward(exact, { rewards, discount, within: 5 }).value.map(approximately), truth);
  }
  assertClose(reward(chain(rows), { rewards: [1, 1, 1], within: 1e12, average: true }).value, [1, 1, 1], 1e-6);
});

test("the report of a long chain shows the start that was asked about", () => {
  const edges = Array.from({ length: 40 }, (_, at) => `s${at},s${at + 1},2\n`);
  const cwd = folderWith({ "line.csv": `from,to,rate\n${edges.join("")}` });
  assert.match(ergodic(["hit", "line.csv", "--from", "s36"], { cwd }).stdout, /^s36 +1 +2 +1$/m);
  assert.match(ergodic(["reward", "line.csv", "s39=3", "--from", "s36"], { cwd }).stdout, /reward\ns36 +1\.5\n\n/);
});
