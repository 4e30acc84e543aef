import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { assertClose, internal, seeded } from "./support.js";

const { logGamma, logPoissonTerm, incompleteBeta, incompleteGamma } = await internal("stats/special");
const laws = await internal("stats/distributions");
const { quantile, logSumExp, variance } = await internal("stats/summary");
const { kMeans } = await internal("stats/clusters");
const { generator } = await internal("random/generator");

const choose = (n, k) => (k === 0 ? 1n : (choose(n - 1, k - 1) * BigInt(n)) / BigInt(k));
const between = (min, max) => fc.double({ min, max, noNaN: true });

test("the gamma function gives factorials, and the square root of pi at one half", () => {
  for (let n = 3, factorial = 2; n < 170; factorial *= n++) assertClose(logGamma(n), Math.log(factorial), 1e-14);
  assertClose(logGamma(0.5), Math.log(Math.PI) / 2, 1e-14);
});

test("the incomplete beta function is a binomial tail, counted in whole numbers", () => {
  const cases = [fc.integer({ min: 1, max: 60 }), fc.integer({ min: 1, max: 60 }), fc.integer({ min: 1, max: 15 })];
  const holds = (a, b, sixteenths) => {
    const n = a + b - 1;
    const ways = (k) => choose(n, k) * BigInt(sixteenths) ** BigInt(k) * BigInt(16 - sixteenths) ** BigInt(n - k);
    const share = (from, count) =>
      Number(Array.from({ length: count }, (_, k) => ways(from + k)).reduce((x, y) => x + y)) / 16 ** n;
    assertClose(incompleteBeta(a, b, sixteenths / 16), { lower: share(a, b), upper: share(0, a) }, 1e-12);
  };
  fc.assert(fc.property(...cases, holds), seeded(300));
});

test("Poisson tails are sums of terms, also at a mean of a hundred million", () => {
  assertClose(laws.poissonTails(2, 3).lower, 8.5 * Math.exp(-3), 1e-14);
  // Ramanujan: the chance of at most n events at mean n is 1/2 + (2/3 - 4/(135 n)) times that of just n.
  const n = 1e8;
  const atMean = (1 - 1 / (12 * n)) / Math.sqrt(2 * Math.PI * n);
  assertClose(Math.exp(logPoissonTerm(n, n)), atMean, 1e-14);
  assertClose(laws.poissonTails(n, n).lower, 0.5 + (2 / 3 - 4 / (135 * n)) * atMean, 1e-11);
});

test("quantiles agree with published tables, and invert the tails", () => {
  assertClose(laws.normalQuantile(0.975), 1.959963984540054, 1e-14);
  assertClose(laws.normalCdf(-10), 7.61985302416053e-24, 1e-13);
  assertClose(2 * laws.gammaQuantile(0.95, 5), 18.307038053275, 1e-12);
  assertClose(laws.betaQuantile(0.3, 0.5, 0.5), Math.sin(0.15 * Math.PI) ** 2, 1e-12);
  const inverts = (logP, logA, logB) => {
    const [p, a, b] = [logP, logA, logB].map(Math.exp);
    assertClose(incompleteGamma(a, laws.gammaQuantile(p, a)).lower, p, 1e-9);
    const x = laws.betaQuantile(p, a, b);
    if (x < 0.999) assertClose(incompleteBeta(a, b, x).lower, p, 1e-8);
  };
  fc.assert(fc.property(between(-20, -0.01), between(-2, 12), between(-2, 12), inverts), seeded(300));
});

test("summaries keep their digits, and pass infinities through", () => {
  assertClose(variance([1e9 + 1, 1e9 + 2, 1e9 + 6]), 7);
  assertClose(
    [0.5, 0.25, 0.9].map((p) => quantile([1, 3, 4, Infinity], p)),
    [3.5, 2.5, Infinity],
  );
  assertClose([logSumExp([-1000, -1000]), logSumExp([-Infinity])], [Math.LN2 - 1000, -Infinity]);
});

const VARIATES = {
  uniform: [(random) => random.uniform(), (x) => x],
  normal: [(random) => random.normal(), laws.normalCdf],
  "gamma of 0.3": [(random) => random.gamma(0.3), (x) => incompleteGamma(0.3, x).lower],
  "gamma of 7": [(random) => random.gamma(7), (x) => incompleteGamma(7, x).lower],
  "Poisson of 3": [(random) => random.poisson(3), (x) => laws.poissonTails(x, 3).lower],
  "Poisson of 900": [(random) => random.poisson(900), (x) => laws.poissonTails(x, 900).lower],
  binomial: [(random) => random.binomial(200, 0.3), (x) => incompleteBeta(x + 1, 200 - x, 0.3).upper],
  pick: [(random) => random.pick([0, 1, 0, 3, 0]), (x) => [0, 0.25, 2, 1, 2][x]],
};

for (const [name, [draw, cdf]] of Object.entries(VARIATES)) {
  test(`variates pass Kolmogorov's test: ${name}`, () => {
    const [random, size] = [generator(1, 2), 40_000];
    const sample = Float64Array.from({ length: size }, () => draw(random)).sort();
    const gaps = sample.map((x, at) => (x === sample[at + 1] ? 0 : Math.abs((at + 1) / size - cdf(x))));
    assert.ok(gaps.reduce((a, b) => Math.max(a, b)) < 1.95 / Math.sqrt(size));
  });
}

test("a stream depends on its seed and on each key", () => {
  const first = [[1], [2], [1, 1], [1, 0, 1], [1]].map((keys) => generator(...keys).uniform());
  assert.equal(new Set(first).size, 4);
  assert.equal(first[0], first[4]);
});

test("k-means finds groups that lie apart", () => {
  const values = Float64Array.of(0, 0, 50, 50, 0, 2, 52, 50, -40, 9);
  const { labels, scatter } = kMeans({ kind: "dense", rows: 5, columns: 2, values }, 3, generator(1));
  assert.deepEqual(
    [labels[0] === labels[2], labels[1] === labels[3], new Set(labels).size, scatter],
    [true, true, 3, 4],
  );
});
