import assert from "node:assert/strict";
import { test } from "node:test";
import { chain, chainFromEdges, damp, exactChain, formatFraction, stationary, toRows, transitionMatrix } from "ergodic";
import { coupleFromThePast, metropolisChain, perfect } from "ergodic/mcmc";
import fc from "fast-check";
import { assertClose, assertRefuses, ergodic, ergodicJson, seeded } from "./support.js";

function assertShares(shares, truth, draws) {
  for (const [state, share] of truth.entries()) {
    const error = Math.sqrt((share * (1 - share)) / draws);
    assert.ok(Math.abs(shares[state] - share) <= 4.5 * error, `state ${state} has ${shares[state]}, not ${share}`);
  }
}

const squares = (cell) =>
  fc.integer({ min: 2, max: 5 }).chain((size) => {
    const row = fc.array(cell, { minLength: size, maxLength: size });
    return fc.array(row, { minLength: size, maxLength: size });
  });

test("any proposal gives a chain in exact detailed balance with the target, by either rule", () => {
  fc.assert(
    fc.property(
      squares(fc.nat(3)),
      fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 5 }),
      fc.constantFrom("metropolis", "barker"),
      (counts, all, rule) => {
        const weights = all.slice(0, counts.length);
        const rows = toRows(
          transitionMatrix(metropolisChain(exactChain(counts, { normalize: true }), weights, { rule }).chain),
        );
        for (const [i, row] of rows.entries()) {
          const sum = row.reduce((a, b) => ({ n: a.n * b.d + b.n * a.d, d: a.d * b.d }));
          assert.equal(sum.n, sum.d);
          for (const [j, { n, d }] of row.entries()) {
            assert.equal(BigInt(weights[i]) * n * rows[j][i].d, BigInt(weights[j]) * rows[j][i].n * d);
            if (i !== j) assert.equal(n > 0n, counts[i][j] > 0 && counts[j][i] > 0);
          }
        }
      },
    ),
    seeded(100),
  );
});

test("a worked example, in which a state without weight is left out", () => {
  const proposal = exactChain({ a: { b: "1/2", c: "1/2" }, b: { a: 1 }, c: { a: 1 } });
  const { chain: sampler, acceptance, target } = metropolisChain(proposal, { a: 1, b: 2 });
  assert.deepEqual(sampler.states.names, ["a", "b"]);
  assert.deepEqual(toRows(transitionMatrix(sampler)).flat().map(formatFraction), ["1/2", "1/2", "1/4", "3/4"]);
  assert.deepEqual([...target, acceptance].map(formatFraction), ["1/3", "2/3", "1/3"]);
  assertRefuses(() => metropolisChain(proposal, { a: -1 }), "bad-number", /"a" has a negative weight/);
});

test("weights 400 orders of magnitude apart keep their digits", () => {
  const walk = [
    [0.5, 0.5, 0],
    [0.5, 0, 0.5],
    [0, 0.5, 0.5],
  ];
  for (const rule of ["metropolis", "barker"])
    assertClose(stationary(metropolisChain(walk, [1e200, 1, 1e200], { rule }).chain).distribution, [0.5, 5e-201, 0.5]);
});

test("the command gives the gap and the burn-in of an independence sampler", () => {
  // The gap is the least ratio of proposal to target (Liu 1996): 0.5 / 0.8. From state 0 the distance is 0.8 · 0.375ᵗ.
  const found = ergodicJson(["metropolis", "0.5 0.5; 0.5 0.5", "0=1", "1=4"]);
  assertClose(
    found,
    { spectralGap: 0.625, burnIn: Math.ceil(Math.log(0.01 / 0.8) / Math.log(0.375)), reversible: true },
    1e-9,
  );
  assert.match(
    ergodic(["metropolis", "0 1 0; 0 0 1; 1 0 0", "0=1", "1=1", "2=1"]).stdout,
    /^This sampler cannot reach/,
  );
});

for (const [name, model, truth] of [
  // Stopping where copies first meet, going forward, would never give the second state.
  [
    "the textbook trap",
    [
      [0.5, 0.5],
      [1, 0],
    ],
    [2 / 3, 1 / 3],
  ],
  [
    "a cycle, with a state that leads into it",
    [
      [0, 1, 0],
      [1, 0, 0],
      [0.5, 0, 0.5],
    ],
    [0.5, 0.5, 0],
  ],
  [
    "a chain whose copies never meet on one shared number",
    [
      [0.5, 0.5, 0, 0],
      [0, 0, 0.5, 0.5],
      [0, 0.5, 0.5, 0],
      [0.5, 0, 0, 0.5],
    ],
    [0.25, 0.25, 0.25, 0.25],
  ],
]) {
  test(`perfect draws from ${name}`, () => {
    assertShares(perfect(model, { draws: 10_000, seed: 1 }).shares, truth, 10_000);
  });
}

test("perfect draws follow the stationary distribution of any chain, and of a damped sparse one", () => {
  const check = (model) =>
    assertShares(perfect(model, { draws: 3000, seed: 1 }).shares, stationary(model).distribution, 3000);
  fc.assert(
    fc.property(squares(fc.nat(3)), (counts) => {
      const model = chain(counts, { normalize: true });
      if (stationary(model).distribution) check(model);
      else assertRefuses(() => perfect(model), "not-applicable", /several closed classes/);
    }),
    seeded(30),
  );
  check(damp(chainFromEdges(Array.from({ length: 20 }, (_, at) => [at, at >> 1, 1])), 0.7));
});

test("an Ising ring, held between all down and all up, matches enumeration", () => {
  const [size, coupling] = [4, 0.4];
  const ising = {
    starts: [-1, 1].map((spin) => new Int8Array(size).fill(spin)),
    noise: (random) => [random.below(size), random.uniform()],
    update(spins, [at, uniform]) {
      const field = coupling * (spins[(at + 1) % size] + spins.at(at - 1));
      spins[at] = uniform < 1 / (1 + Math.exp(-2 * field)) ? 1 : -1;
      return spins;
    },
  };
  const weights = Array.from({ length: 16 }, (_, code) => {
    const bonds = [0, 1, 2, 3].map((at) => (((code >> at) ^ (code >> ((at + 1) % size))) & 1 ? -1 : 1));
    return Math.exp(coupling * bonds.reduce((a, b) => a + b));
  });
  const shares = new Array(16).fill(0);
  for (const spins of coupleFromThePast(ising, { draws: 4000, seed: 1 }).draws)
    shares[spins.reduce((code, spin, at) => code + ((spin > 0) << at), 0)] += 1 / 4000;
  assertShares(
    shares,
    weights.map((weight) => weight / weights.reduce((a, b) => a + b)),
    4000,
  );
});
