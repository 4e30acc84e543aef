import assert from "node:assert/strict";
import { test } from "node:test";
import { AccuracyError } from "ergodic";
import { cycle, gibbs, metropolis, mixture, nuts, randomWalk, sample, slice, walker } from "ergodic/mcmc";
import fc from "fast-check";
import * as schools from "../examples/eight-schools.mjs";
import * as twoModes from "../examples/two-modes.mjs";
import { assertRefuses, seeded } from "./support.js";

const SAMPLERS = ["nuts", "slice", "random-walk"];
const normal = { parameters: ["a", "b"], logDensity: ([a, b]) => -(a * a + b * b) / 2, gradient: ([a, b]) => [-a, -b] };

/** Each mean is within four standard errors of the truth, and those are small. */
function assertMeans({ parameters, mean, standardError, sd }, truth) {
  for (const [name, value] of Object.entries(truth)) {
    const at = parameters.indexOf(name);
    assert.ok(Math.abs(mean[at] - value) <= 4 * standardError[at], `${name} is ${mean[at]}, not ${value}`);
    assert.ok(standardError[at] < sd[at] / 15, `the error of ${name} is ${standardError[at]}`);
  }
}

/** A Gaussian with correlations `rho ** |i - j|`, and these standard deviations. */
function autoregressive(sd, rho) {
  const gradient = (x) =>
    x.map((_, i) => {
      const z = (j) => x[j] / sd[j] || 0;
      const own = i === 0 || i === sd.length - 1 ? 1 : 1 + rho * rho;
      return (rho * (z(i - 1) + z(i + 1)) - own * z(i)) / (1 - rho * rho) / sd[i];
    });
  const logDensity = (x) => gradient(x).reduce((sum, slope, i) => sum + (slope * x[i]) / 2, 0);
  const derived = (x) => ({ square: (x[1] / sd[1]) ** 2, product: ((x[1] / sd[1]) * x[2]) / sd[2] });
  return { parameters: sd.map((_, i) => `x[${i}]`), logDensity, gradient, derived };
}

for (const sampler of SAMPLERS) {
  test(`${sampler}: gamma, beta and mirrored exponential variables, each within its bounds`, () => {
    const target = {
      parameters: ["gamma", "beta", "below"],
      bounds: { gamma: [0, Infinity], beta: [2, 4], below: [-Infinity, 1] },
      logDensity([g, b, e]) {
        assert.ok(g > 0 && b > 2 && b < 4 && e < 1);
        return 2 * Math.log(g) - g / 5 - Math.log(b - 2) / 2 + Math.log(4 - b) + e;
      },
      gradient: ([g, b]) => [2 / g - 1 / 5, -0.5 / (b - 2) - 1 / (4 - b), 1],
      derived: ([g]) => ({ square: g * g }),
    };
    assertMeans(sample(target, { sampler, seed: 1 }), { gamma: 15, square: 300, beta: 2.4, below: 0 });
  });

  test(`${sampler}: a Gaussian with correlation 0.99, on scales from 0.001 to 1,000`, () => {
    const result = sample(autoregressive([1, 1e-3, 1e3, 10], 0.99), { sampler, seed: 1 });
    assertMeans(result, { "x[0]": 0, "x[2]": 0, square: 1, product: 0.99 });
    assert.equal(result.tuning[0][0].metric, "dense");
  });

  test(`${sampler}: a density that is zero beyond an edge, with no bounds given`, () => {
    const target = {
      ...normal,
      logDensity: ([a, b]) => (b > 0 ? -(a * a) / 2 - b : -Infinity),
      gradient: ([a]) => [-a, -1],
    };
    assertMeans(sample(target, { sampler, seed: 1 }), { a: 0, b: 1 });
  });

  test(`${sampler}: two modes are reported as not mixed, whatever the seed`, () => {
    const target = { ...twoModes, gradient: ([x]) => [10 * Math.tanh(10 * x) - x] };
    for (let seed = 1; seed <= 10; seed++) {
      assert.throws(
        () => sample(target, { sampler, seed, draws: 100 }),
        (error) => error instanceof AccuracyError && /not mixed.*"x"/.test(error.message) && error.best.rHat[0] > 1.5,
      );
    }
  });
}

for (const sampler of ["nuts", "slice"]) {
  test(`${sampler}: eight schools matches posteriordb, whose means are good to 0.03`, () => {
    const { mean, standardError } = sample(schools, { sampler, seed: 1, draws: 2500 });
    for (const [at, published] of [4.41, 3.6].entries()) {
      assert.ok(Math.abs(mean[at] - published) < 3 * Math.hypot(standardError[at], 0.03), `${mean[at]}`);
      assert.ok(standardError[at] < 0.06);
    }
  });
}

test("NUTS learns a full matrix in 50 dimensions, and then needs few gradients for each effective draw", () => {
  const sd = Array.from({ length: 50 }, (_, i) => 10 ** ((i % 5) - 2));
  const { evaluations, essBulk } = sample({ ...autoregressive(sd, 0.95), derived: undefined }, { seed: 1, chains: 2 });
  assert.ok(evaluations / Math.min(...essBulk) < 15);
});

test("the standard errors are as large as the errors", () => {
  const scores = Array.from({ length: 60 }, (_, seed) => {
    const { mean, standardError } = sample(normal, { seed, warmup: 100, draws: 200, allowUnmixed: true });
    return [mean[0] / standardError[0], mean[1] / standardError[1]];
  }).flat();
  const spread = Math.hypot(...scores) / Math.sqrt(scores.length);
  assert.ok(spread > 0.8 && spread < 1.25, `${spread}`);
});

test("a funnel's divergences fail the run", () => {
  const funnel = {
    parameters: ["v", "x"],
    logDensity: ([v, x]) => -(v * v) / 18 - v / 2 - (x * x * Math.exp(-v)) / 2,
    gradient: ([v, x]) => [-v / 9 - 0.5 + (x * x * Math.exp(-v)) / 2, -x * Math.exp(-v)],
  };
  const { mixed, problems, divergences } = sample(funnel, {
    sampler: nuts({ stepSize: 1 }),
    seed: 1,
    allowUnmixed: true,
  });
  assert.ok(!mixed && divergences > 40);
  assert.match(problems.join(), /diverged/);
});

test("an asymmetric proposal is corrected for", () => {
  const target = {
    parameters: ["x"],
    start: [1],
    logDensity: ([x]) => 2 * Math.log(x) - x,
    propose: ([x], random) => [x * Math.exp(random.normal())],
    logProposal: ([to], [from]) => -Math.log(to) - Math.log(to / from) ** 2 / 2,
  };
  assertMeans(sample(target, { seed: 1, thin: 3 }), { x: 3 });
});

test("states of any type: permutations, with a proposal that swaps in place", () => {
  const propose = (order, random) => {
    const [i, j] = [random.below(3), random.below(3)];
    [order[i], order[j]] = [order[j], order[i]];
    return order;
  };
  const fixed = (order) => order.filter((item, at) => item === "abc"[at]).length;
  const target = { start: ["a", "b", "c"], logDensity: (order) => Math.log(2) * fixed(order), propose };
  const result = sample({ ...target, derived: (order) => ({ fixed: fixed(order) }) }, { seed: 1, thin: 5 });
  // One permutation fixes three items, three fix one, and two fix none.
  assertMeans(result, { fixed: (3 * 8 + 3 * 2) / (8 + 3 * 2 + 2) });
  assert.equal(fixed(result.states[2][7]), result.draws.fixed[2][7]);
});

// k is 1 with chance 0.3, and x given k is normal about k.
const mixed = {
  parameters: ["k", "x"],
  start: { k: 0 },
  logDensity: ([k, x]) => Math.log(k ? 0.3 : 0.7) - (x - k) ** 2 / 2,
  gradient: ([k, x]) => [0, k - x],
  derived: ([k, x]) => ({ product: k * x }),
};
const conditionals = {
  k: ([, x], random) => random.pick([0.7, 0.3 * Math.exp(x - 0.5)]),
  x: ([k], random) => k + random.normal(),
};
const flip = metropolis({ propose: ([k, x]) => [1 - k, x] });

for (const [name, target] of Object.entries({
  "Gibbs alone, with no density": { ...mixed, logDensity: undefined, conditionals },
  "a conditional, and NUTS for the rest": { ...mixed, conditionals: { k: conditionals.k } },
  "a cycle": { ...mixed, sampler: cycle(gibbs({ k: conditionals.k }), randomWalk({ on: "x" })) },
  "a mixture": { ...mixed, sampler: mixture([1, flip], [2, slice({ on: ["x"] })]) },
  "steps that the target asks for": { ...mixed, sampler: (steps) => steps.cycle(flip, steps.nuts({ on: "x" })) },
})) {
  test(`a discrete and a continuous parameter: ${name}`, () => {
    assertMeans(sample(target, { seed: 1, thin: 2 }), { k: 0.3, x: 0.3, product: 0.3 });
  });
}

test("a chain depends on the seed and its number alone, thinned or step by step", () => {
  fc.assert(
    fc.property(fc.nat(), fc.constantFrom(...SAMPLERS), fc.integer({ min: 1, max: 3 }), (seed, sampler, thin) => {
      const options = { seed, sampler, warmup: 30 };
      const { draws } = sample(normal, { ...options, chains: 3, draws: 5, thin, allowUnmixed: true });
      const chain = walker(normal, { ...options, chain: 2 });
      const steps = Array.from({ length: 5 * thin }, () => chain.next().value[1]);
      assert.deepEqual(
        [...draws.b[2]],
        steps.filter((_, at) => (at + 1) % thin === 0),
      );
      assert.notDeepEqual(draws.b[1], draws.b[2]);
    }),
    seeded(20),
  );
});

test("a density that is NaN, throws, or is zero at the start names the point", () => {
  const run = (parts) => () => sample({ ...normal, ...parts }, { seed: 1 });
  assertRefuses(run({ start: [1, -2], logDensity: ([, b]) => Math.log(b) }), "bad-number", /NaN at a = 1, b = -2/);
  assertRefuses(run({ start: [1, 2], logDensity: () => -Infinity }), "bad-number", /zero at the start, a = 1, b = 2/);
  assertRefuses(run({ logDensity: () => -Infinity }), "bad-number", /zero at 100 starts/);
  assertRefuses(run({ start: [3, 4], logDensity: (x) => x.no.such }), "bad-number", /threw "TypeError.*a = 3, b = 4/);
  assertRefuses(run({ logDensity() {} }), "bad-number", /returned undefined at a = /);
  const logDensity = (x) => (x[0] > 2.5 ? Number.NaN : normal.logDensity(x));
  for (const gradient of [normal.gradient, undefined])
    assertRefuses(run({ logDensity, gradient }), "bad-number", /NaN at a = [2-9]/);
});

test("a wrong gradient names the coordinate, and a right one passes at any scale", () => {
  fc.assert(
    fc.property(fc.nat(2), fc.integer({ min: -6, max: 6 }), fc.constantFrom(-1, 0, 1.01), (wrong, power, factor) => {
      const target = autoregressive(
        [1, 1, 1].map((each) => each * 10 ** power),
        0.5,
      );
      walker(target, { seed: 1 });
      const gradient = (x) => target.gradient(x).map((slope, at) => (at === wrong ? factor * slope : slope));
      // On the widest scales, the density about the start differs from 1 by little more than rounding.
      if (power <= 3)
        assertRefuses(
          () => walker({ ...target, gradient }, { seed: 1 }),
          "bad-number",
          new RegExp(`wrong for "x\\[${wrong}\\]"`),
        );
    }),
    seeded(60),
  );
});

test("slips in a model are refused", () => {
  const refuses = (parts, code, pattern, options) =>
    assertRefuses(() => sample({ ...normal, ...parts }, { seed: 1, ...options }), code, pattern);
  refuses({ bound: { a: [0, 1] } }, "bad-option", /"bound". Call it bounds/);
  refuses({ bounds: { c: [0, 1] } }, "bad-option", /no parameter "c"/);
  refuses({ bounds: { a: [0, 1] }, start: [2, 0] }, "bad-number", /outside its bounds/);
  refuses({ parameters: ["a", "chain"] }, "bad-label", /"chain" is kept/);
  refuses({ start: [1] }, "bad-shape", /1 value, for 2 parameters/);
  refuses({ sampler: slice({ on: "a" }) }, "bad-option", /No step moves "b"/);
  refuses({ logDensity: () => Math.random() }, "bad-option", /two different values/);
  refuses({ logDensity: ([a]) => -a * a, gradient: undefined }, "not-applicable", /"b" ran off/);
  refuses({ conditionals: { "a, b": () => [1] } }, "bad-number", /Return 2 numbers/);
  refuses({}, "bad-option", /`acceptance` has no effect/, { sampler: "slice", acceptance: 0.9 });
  refuses({}, "too-large", /limit is 250,000,000/, { draws: 1e9 });
  const spoil = (state) => Object.assign(state, { n: state.n + 1 });
  assertRefuses(
    () => sample({ start: { n: 0 }, logDensity: ({ n }) => -9 * n, propose: spoil }),
    "bad-option",
    /changed the state/,
  );
});

test("functions that write to their argument draw the same as those that do not", () => {
  const bounded = { ...normal, bounds: { a: [0, Infinity] } };
  const spoiling = (given) => (x) => [given(x), x.fill(7)][0];
  const spoilt = { ...bounded, logDensity: spoiling(normal.logDensity), gradient: spoiling(normal.gradient) };
  const options = { seed: 1, draws: 50, allowUnmixed: true };
  assert.deepEqual(sample(spoilt, options).draws, sample(bounded, options).draws);
});

test("bounds far from the mass cost no digits, and mass that doubles cannot hold is refused", () => {
  const narrow = { parameters: ["x"], logDensity: ([x]) => -((x / 1e-5 - 10) ** 2) / 2 };
  for (const end of [1e12, Number.MAX_VALUE])
    assertMeans(sample({ ...narrow, bounds: { x: [-end, end] } }, { seed: 1 }), { x: 1e-4 });
  const beta = (shape) => ({
    parameters: ["p"],
    bounds: { p: [0, 1] },
    logDensity: ([p]) => (shape - 1) * Math.log(p * (1 - p)),
  });
  assertMeans(sample(beta(0.2), { seed: 1 }), { p: 0.5 });
  for (const shape of [0.02, 0.001])
    assertRefuses(() => sample(beta(shape), { seed: 1 }), "not-applicable", /"p" lies nearer to its bound/);
});

test("a quantity without a mean is pointed out", () => {
  const { warnings } = sample({ ...normal, derived: ([a, b]) => ({ ratio: a / b, rare: a > 2.5 }) }, { seed: 1 });
  assert.match(warnings.join(), /^The tails are so heavy for "ratio" \(Pareto shape [.\d]+\) that/);
});

test("a derived value that is no number is named as it is", () => {
  assertRefuses(() => sample({ ...normal, derived: () => ({ c: Math.log(-1) }) }), "bad-number", /"c":NaN/);
});
