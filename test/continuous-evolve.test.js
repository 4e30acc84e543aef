import assert from "node:assert/strict";
import { test } from "node:test";
import { chain, evolve, exactChain, path, power, rowOf, toRows } from "ergodic";
import fc from "fast-check";
import { apart, sideBySide, trueExponential, trueSideBySide, walk, worstRatio } from "./exponentials.js";
import { shuffled, sparseChain } from "./shapes.js";
import { assertClose, assertRefuses, ergodic, ergodicJson, folderWith, seeded, uniforms } from "./support.js";
import { stiffRates } from "./truth.js";

const rates = (rows) => chain(rows, { continuous: true });
const times = fc.tuple(fc.double({ min: 1, max: 10, noNaN: true }), fc.integer({ min: -8, max: 13 }));
const timeOf = ([digits, order]) => digits * 10 ** order;
const SWITCH = [
  [0, 2],
  [3, 0],
];

test("every entry of exp(Qt) is within its relative bound, on rates across 18 orders", () => {
  fc.assert(
    fc.property(stiffRates(5, 18), times.map(timeOf), (rows, time) => {
      const { matrix, errorBound } = power(rates(rows), { time });
      const error = worstRatio(matrix.values, trueExponential(rows, time).flat());
      assert.ok(error <= errorBound && errorBound <= 1e-9, `${error}, ${errorBound}`);
    }),
    seeded(Number(process.env.RUNS ?? 60)),
  );
});

test("each of several times is within the bound", () => {
  fc.assert(
    fc.property(stiffRates(4, 18), fc.array(times.map(timeOf), { minLength: 1, maxLength: 3 }), (rows, given) => {
      const { byTime, errorBound } = evolve(rates(rows), { from: 0, time: given.sort((a, b) => a - b), at: [0] });
      for (const [row, time] of byTime.times.entries()) {
        const shares = rowOf(byTime.probabilities, row);
        assert.ok(apart(shares, trueExponential(rows, time)[0]) <= errorBound && errorBound <= 1e-9);
        assert.ok(shares.every((share) => share >= 0));
      }
    }),
    seeded(Number(process.env.RUNS ?? 40)),
  );
});

test("an entry many moves away keeps its digits", () => {
  const { matrix, errorBound } = power(rates(walk(60, 1, 0)), { time: 0.01 });
  const poisson = [Math.exp(-0.01)];
  for (let count = 1; count < 59; count++) poisson.push((poisson[count - 1] * 0.01) / count);
  assertClose(rowOf(matrix, 0).slice(0, 59), poisson, errorBound);
});

test("past what can be proved, the error is called an estimate", () => {
  const rows = [
    [0, 1e15, 0],
    [1e15, 0, 1e-15],
    [0, 0, 0],
  ];
  const result = evolve(rates(rows), { from: 0, time: 1e15 });
  assert.equal(result.errorBound, undefined);
  assert.ok(apart(result.distribution, trueExponential(rows, 1e15)[0]) <= result.errorEstimate);
});

for (const [name, parts, time, method] of [
  ["queues that drift", [walk(12, 1.2, 1), walk(12, 1, 1.1), walk(13, 2, 1), SWITCH, SWITCH], 40, /Chebyshev/],
  ["fast switches beside slow walks", [walk(2, 3e4, 1e4), ...Array(4).fill(walk(7, 1, 0.7))], 2, /Chebyshev/],
  ["a chain that settles", Array(5).fill(walk(6, 1, 2)), 1e12, /settled/],
  ["a short time", Array(5).fill(walk(6, 1, 2)), 0.1, /^uniformization$/],
]) {
  test(`a large sparse chain is within its bound: ${name}`, () => {
    const result = evolve(sideBySide(parts), { from: 0, time });
    assert.match(result.method, method);
    const error = apart(result.distribution, trueSideBySide(parts, time));
    assert.ok(error <= result.errorBound && result.errorBound <= 1e-9, `${error}, ${result.errorBound}`);
    assert.ok(result.distribution.every((share) => share >= 0));
  });
}

test("a Poisson count, on which Chebyshev's terms explode, is still right", () => {
  const counter = sparseChain(8000, (put) => Array.from({ length: 7999 }, (_, count) => put(count, count + 1, 1)));
  const { distribution, errorBound } = evolve(counter, { from: 0, time: 5000 });
  // Stirling's series at the mean, and the ratio of neighbours from there.
  let chance = Math.exp(-1 / 60000 + 1 / (360 * 5000 ** 3)) / Math.sqrt(2 * Math.PI * 5000);
  for (let count = 5000; count < 5400; chance *= 5000 / ++count)
    assertClose(distribution[count], chance, 0, errorBound);
  assert.ok(errorBound <= 1e-9);
});

test("a path through times multiplies the chances of its gaps", () => {
  const stays = (time) => 0.6 + 0.4 * Math.exp(-5 * time);
  assertClose(path(rates(SWITCH), [0, 0, 1], { at: [1, 1.25, 2.25] }).probability, stays(0.25) * (1 - stays(1)));
  const never = path(rates(walk(2, 1, 0)), [1, 0], { at: [0, 1] });
  assert.deepEqual([never.probability, never.logProbability], [0, -Infinity]);
  assertRefuses(() => path(rates(SWITCH), [0, 1]), "bad-option", /time of each state/);
});

test("a chain without a move, and a time of 0, change nothing", () => {
  assertClose(toRows(power(rates(walk(2, 0, 0)), { time: 5 }).matrix).flat(), [1, 0, 0, 1]);
  assertClose(evolve(rates(walk(2, 0, 0)), { from: 1, time: 5 }).distribution, [0, 1]);
  assertClose(evolve(rates(SWITCH), { from: 1, time: 0 }).distribution, [0, 1]);
});

test("the wrong clock, times that run backward and fractions are refused", () => {
  assertRefuses(() => evolve(rates(SWITCH), { from: 0, steps: 3 }), "not-applicable", /`time` in place of `steps`/);
  assertRefuses(() => power([[1]], { time: 3 }), "not-applicable", /`steps` in place of `time`/);
  assertRefuses(() => evolve(rates(SWITCH), { from: 0, time: -1 }), "bad-option", /backward/);
  assertRefuses(() => evolve(rates(SWITCH), { from: 0, time: [2, 1] }), "bad-option", /backward, from 2 to 1/);
  assertRefuses(() => evolve(rates(SWITCH), { from: 0, time: [] }), "bad-option", /missing/);
  assertRefuses(() => evolve(rates(SWITCH), { from: 0, time: Number.NaN }), "bad-option");
  assertRefuses(() => evolve(rates(SWITCH), { from: 0, time: 1e300 }), "too-large", /unit of time/);
  assertRefuses(() => evolve(exactChain(SWITCH, { continuous: true }), { from: 0, time: 1 }), "not-applicable");
});

test("the command lists round times", () => {
  const args = ["evolve", "examples/two-pumps.csv", "--from", "both", "--time", "0.4", "--every", "0.1"];
  assert.deepEqual(ergodicJson(args).byTime.times, [0, 0.1, 0.2, 0.3, 0.4]);
  assert.match(ergodic(args).stdout, /After 0.4 units of time/);
});

test("a stiff chain that is too tangled to eliminate is followed by iterative solves", () => {
  // Two copies of a fast random graph, which the chain switches between slowly and from every state alike.
  const [half, fast, there, back] = [3000, 1e7, 0.3, 0.1];
  const random = uniforms(5);
  const model = sparseChain(2 * half, (put) => {
    for (let round = 0; round < 12; round++) {
      const order = shuffled(new Array(half).keys(), random);
      const offset = (round % 2) * half;
      for (const [at, from] of order.entries()) put(offset + from, offset + order[(at + 1) % half], fast);
    }
    for (let state = 0; state < half; state++) {
      put(state, half + state, there);
      put(half + state, state, back);
    }
  });
  const { distribution, method, errorEstimate } = evolve(model, { from: 0, time: 2 });
  const away = (there / (there + back)) * -Math.expm1(-2 * (there + back));
  const error = distribution.reduce(
    (sum, share, at) => sum + Math.abs(share - (at < half ? 1 - away : away) / half),
    0,
  );
  assert.equal(method, "implicit Krylov steps");
  assert.ok(error <= errorEstimate && errorEstimate <= 1e-8, `${error} against ${errorEstimate}`);
});

test("a time may have a unit where the model names that of its rates", () => {
  const cwd = folderWith({
    "hourly.csv": "from,to,rate per hour\nup,down,0.001\n",
    "plain.csv": "from,to,rate\nup,down,1\n",
  });
  const run = (...words) => ergodicJson(words, { cwd });
  run("convert", "hourly.csv", "-o", "saved.json");
  const { byTime, notes } = run("evolve", "saved.json", "--from", "up", "--time", "90min", "--time", "1 month");
  assertClose(byTime.times, [1.5, 730.5]);
  assert.deepEqual(notes, ["Times are in hours."]);
  assertClose(run("hit", "hourly.csv", "--to", "down", "--within", "2w").probability[0], -Math.expm1(-0.336));
  const { status, stderr } = ergodic(["evolve", "plain.csv", "--from", "up", "--time", "2y"], { cwd });
  assert.deepEqual([status, /does not say what its rates are per/.test(stderr)], [2, true]);
});

test("a chain made from another keeps the unit of its rates", () => {
  const cwd = folderWith({ "ring.csv": "from,to,rate per hour\na,b,1\nb,c,1\nc,a,1\n" });
  for (const words of [["reverse"], ["watch", "--on", "a", "--on", "b"], ["lump", "--apart", "a"]]) {
    ergodicJson([words[0], "ring.csv", ...words.slice(1), "-o", "made.json"], { cwd });
    assert.ok(ergodicJson(["stationary", "made.json"], { cwd }).notes.includes("Times are in hours."), words[0]);
  }
});
