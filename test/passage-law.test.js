import assert from "node:assert/strict";
import { test } from "node:test";
import { chain, chainFromEdges, damp, exactChain, hit, toRows, transitionMatrix } from "ergodic";
import fc from "fast-check";
import { exactRows, lazyRows, longPower, shifting, steppingChain, stepsOn, unit } from "./dynamics.js";
import { assertClose, seeded } from "./support.js";
import { approximately, minus, relativeError, smallChains, stiffRates, ZERO } from "./truth.js";

const stopped = (rows, stops) => rows.map((row, state) => (stops.includes(state) ? unit(rows.length, state) : row));
const stepsOf = ({ law }) => law.quantiles.map(({ steps }) => steps);

test("the law and its quantiles are those of plain multiplication", () => {
  const levels = [0.125, 0.5, 0.75];
  fc.assert(
    fc.property(
      smallChains(5, 1).filter((rows) => rows.length > 2),
      (rows) => {
        const [size, horizon] = [rows.length, 10];
        const options = { to: 1, avoid: 2, from: 0, within: horizon, horizon, quantiles: levels };
        const by = (state, steps) => stepsOn(stopped(rows, [1, 2]), unit(size, state), steps)[1];
        const cumulative = Array.from({ length: horizon + 1 }, (_, step) => by(0, step));
        const probability = cumulative.map((chance, step) => minus(chance, cumulative[step - 1] ?? ZERO));
        const exact = hit(exactChain(rows), options);
        assert.deepEqual(
          exact.probability,
          rows.map((_, state) => by(state, horizon)),
        );
        assert.deepEqual([exact.law.probability, exact.law.cumulative], [probability, cumulative]);

        const found = hit(
          rows.map((row) => row.map(approximately)),
          options,
        );
        assert.ok(relativeError(found.probability, exact.probability) <= found.errorBound);
        assert.ok(relativeError(found.law.probability, probability) <= found.law.errorBound);
        for (const [at, level] of levels.entries()) {
          const first = cumulative.findIndex(({ n, d }) => 8n * n >= BigInt(8 * level) * d);
          assert.ok(first < 0 ? stepsOf(found)[at] > horizon : stepsOf(found)[at] === first);
        }
      },
    ),
    seeded(60),
  );
});

test("the relative bound of arrival within up to 1e15 steps holds on stiff chains", () => {
  fc.assert(
    fc.property(stiffRates(5, 18), fc.nat(15), (rates, order) => {
      const model = chain(lazyRows(rates));
      const truth = longPower(stopped(exactRows(toRows(transitionMatrix(model))), [0]), 10 ** order);
      const { probability, errorBound } = hit(model, { to: 0, within: 10 ** order });
      assert.ok(
        relativeError(
          probability,
          truth.map(([chance]) => chance),
        ) <= errorBound && errorBound <= 1e-9,
      );
    }),
    seeded(40),
  );
});

test("quantiles of 1e12 steps are right to the step", () => {
  const [chance, quantiles] = [2 ** -40, [0.25, 0.5, 0.75, 0.9]];
  const found = hit(
    [
      [1 - chance, chance],
      [0, 1],
    ],
    { to: 1, from: 0, quantiles },
  );
  assert.deepEqual(
    stepsOf(found),
    quantiles.map((level) => Math.ceil(Math.log1p(-level) / Math.log1p(-chance))),
  );
});

test("a level that is the chance of ever arriving is reached only if the routes are bounded", () => {
  const fair = [
    [1, 0, 0],
    [0.25, 0.5, 0.25],
    [0, 0, 1],
  ];
  assert.deepEqual(stepsOf(hit(fair, { to: 2, from: 1, quantiles: [0.25, 0.5, 0.6] })), [1, Infinity, Infinity]);
  assert.deepEqual(stepsOf(hit(fair.with(1, [0.5, 0, 0.5]), { to: 2, from: 1, quantiles: [0.5] })), [1]);
  assert.deepEqual(
    stepsOf(
      hit(
        [
          [0.1, 0.9],
          [0, 1],
        ],
        { to: 1, from: 0, quantiles: [0.9, 0.99, 1] },
      ),
    ),
    [1, 2, Infinity],
  );
});

test("a large chain with a rare target sums its tail", () => {
  // Every step arrives with the same chance, so the time is geometric.
  const [size, chance] = [4 ** 7, 2 ** -17];
  const model = steppingChain(size + 1, (state, put) => {
    put(size, state < size ? chance : 1);
    for (let digit = 0; state < size && digit < 4; digit++) put((4 * state + digit) % size, (1 - chance) / 4);
  });
  const found = hit(model, { to: size, from: 3, within: 100_001, quantiles: [0.5, 0.99] });
  assert.match(found.method, /geometric tail/);
  assertClose(found.probability[3], -Math.expm1(100_001 * Math.log1p(-chance)), found.errorBound);
  assert.ok(found.errorBound <= 1e-9);
  assert.deepEqual(
    stepsOf(found),
    [0.5, 0.01].map((left) => Math.ceil(Math.log(left) / Math.log1p(-chance))),
  );
});

test("a damped sparse chain has the law of its full matrix", () => {
  const damped = damp(shifting(4), 0.7);
  const options = { to: 9, avoid: 17, from: 3, within: 20, horizon: 20, quantiles: [0.25] };
  const { probability, law } = hit(toRows(transitionMatrix(damped)), options);
  assertClose(hit(damped, options), { probability, law: { cumulative: law.cumulative, quantiles: law.quantiles } });
});

test("quantiles that are too far to step to are those of the series of eigenvalues", () => {
  // A lazy walk that is reflected at one end and stopped at the other has sines for eigenvectors.
  const size = 4000;
  const moves = Array.from({ length: size }, (_, at) => [
    [at + 1, at, 1 / 4],
    [at + 1, Math.min(at + 2, size), 1 / 4],
  ]).flat();
  const left = (from, shrink) => {
    let sum = 0;
    for (let k = 0; k < size; k++) {
      const angle = ((2 * k + 1) * Math.PI) / (2 * size + 1);
      sum += (Math.sin(from * angle) / Math.tan(angle / 2)) * shrink(Math.sin(angle / 2) ** 2);
    }
    return (2 * sum) / (2 * size + 1);
  };
  const lazy = chainFromEdges([...moves, ...moves.map(([from]) => [from, from, 1 / 4]), [0, 0, 1]]);
  const quantiles = [0.1, 0.5, 0.99];
  for (const from of [size, 150]) {
    const { law } = hit(lazy, { from, to: 0, quantiles });
    assert.match(law.notes[0], /estimates/);
    for (const { level, steps } of law.quantiles) {
      const by = (step) => 1 - left(from, (gap) => Math.exp(step * Math.log1p(-gap)));
      assert.ok(by(steps - 2) < level && by(steps + 1) >= level, `${steps} steps for ${level}`);
    }
  }
  const { law } = hit(chainFromEdges(moves.slice(0, -1), { continuous: true }), { from: size, to: 0, quantiles });
  for (const { level, time } of law.quantiles) assertClose(1 - left(size, (gap) => Math.exp(-gap * time)), level, 1e-8);
});
