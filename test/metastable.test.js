import assert from "node:assert/strict";
import { test } from "node:test";
import { damp, metastable, stationary, toRows, transitionMatrix, transitionPaths } from "ergodic";
import fc from "fast-check";
import { assertClose, assertRefuses, ergodic, ergodicJson, seeded, uniforms } from "./support.js";
import { identity, list, product, ring, stochasticRows, sum, walk } from "./walks.js";

/** Rooms of `each` states that mix fast within. From every state, `doors[a][b]` is the chance of going from room a to b. */
function rooms(each, doors) {
  const random = uniforms(7);
  return walk(each * doors.length, (at) => {
    const room = Math.floor(at / each);
    const within = [(at + 1) % each, ...list(4, () => Math.floor(each * random()))];
    const inside = within.map((to) => [room * each + to, (1 - sum(doors[room])) / 5]);
    return [...inside, ...doors[room].map((chance, other) => [other * each + Math.floor(each * random()), chance])];
  });
}

/** The chance of reaching `target` before `other`, by taking the stopped chain to a high power. */
function committor(rows, target, other) {
  let power = rows.map((row, at) => (at === target || at === other ? identity(rows.length)[at] : row));
  for (let squarings = 0; squarings < 60; squarings++)
    power = product(power, power).map((row) => row.map((entry) => entry / sum(row)));
  return power.map((row) => row[target]);
}

for (const [each, scale] of [
  [5, 1e-3],
  [5, 1e-30],
  [2000, 1e-3],
  [200, 1e-14],
]) {
  test(`rooms of ${each} states, with doors of ${scale}, are found with their exact coarse chain`, () => {
    const doors = [
      [0, 1, 0],
      [2, 0, 1],
      [1, 4, 0],
    ].map((row) => row.map((chance) => chance * scale));
    const result = metastable(rooms(each, doors), { sets: 3 });
    // A room's weight is the sum over the spanning trees that lead to it.
    const weights = [11 / 17, 5 / 17, 1 / 17];
    for (const [room, set] of result.sets.entries()) {
      assert.deepEqual(
        set.states.map(Number).sort((a, b) => a - b),
        list(each, (at) => room * each + at),
      );
      assertClose(set, { weight: weights[room], stay: 1 - sum(doors[room]), meanVisit: 1 / sum(doors[room]) }, 1e-8);
    }
    assertClose(
      toRows(result.coarse),
      doors.map((row, room) => row.with(room, 1 - sum(row))),
      1e-8,
    );
    assertClose(
      toRows(result.memberships),
      list(3 * each, (at) => identity(3)[Math.floor(at / each)]),
      0,
      1e-8,
    );
    // The rates of decay are the roots of x² - 9x + 17.
    const decays = [-1, 1].map((sign) => (scale * (9 + sign * Math.sqrt(13))) / 2);
    assertClose(result.timeScales, [Infinity, ...decays.map((decay) => -1 / Math.log1p(-decay))], 1e-6);
    assertClose(result.paths, { flux: weights[0] * scale }, 1e-8);
  });
}

test("memberships are probabilities in a subspace that the chain keeps", () => {
  let answered = 0;
  const property = fc.property(stochasticRows(4, 8, { zeros: 1, ringed: true }), (fast) => {
    const blocks = fast.map((row, from) =>
      row.map((entry, to) => (entry + Number(from === to)) * (from % 3 === to % 3 ? 1 : 0.02 * (1 + (from % 3)) ** 2)),
    );
    const rows = blocks.map((row) => row.map((entry) => entry / sum(row)));
    let result;
    try {
      result = metastable(rows, { sets: 3 });
    } catch (error) {
      return assert.match(error.message, /conjugate pair|does not fall into|are equal/);
    }
    answered++;
    const shares = toRows(result.memberships);
    assert.ok(shares.flat().every((share) => share >= 0 && share <= 1));
    assertClose(
      shares.map(sum),
      shares.map(() => 1),
      1e-9,
    );
    // The polynomial with the three eigenvalues for roots sends that subspace to 0.
    const [, [a, b], [c]] = result.eigenvalues;
    const shifted = (by) => rows.map((row, at) => row.with(at, row[at] - by));
    const quadratic = product(shifted(a), shifted(c)).map((row, at) => row.with(at, row[at] + b * b));
    assertClose(
      product(shifted(1), product(quadratic, shares)),
      shares.map(() => [0, 0, 0]),
      0,
      1e-10,
    );
  });
  fc.assert(property, seeded(80));
  assert.ok(answered > 60);
});

test("a long double well splits at its barrier", () => {
  const size = 6000;
  const energy = (at) => 6 * ((at / (size - 1) - 0.5) ** 2 * 9 - 1) ** 2;
  const model = walk(size, (at) =>
    [-1, 1].flatMap((step) => {
      const to = Math.max(0, Math.min(size - 1, at + step));
      const chance = 1 / (1 + Math.exp(energy(to) - energy(at)));
      return [
        [to, chance],
        [at, 1 - chance],
      ];
    }),
  );
  const { sets, paths } = metastable(model);
  assertClose(
    sets.map(({ states, weight }) => [states.length, weight]),
    [
      [3000, 0.5],
      [3000, 0.5],
    ],
    1e-9,
  );
  assertClose(paths.forwardCommittor[2999] + paths.forwardCommittor[3000], 1, 1e-6);
  assertClose(
    paths.routes.map(({ share }) => share),
    [1],
    1e-9,
  );
});

test("a number of sets that splits a pair or a repeated eigenvalue is refused", () => {
  const turning = [
    [0, 1e-3, 0],
    [0, 0, 1e-3],
    [1e-3, 0, 0],
  ];
  for (const each of [4, 300])
    assertRefuses(() => metastable(rooms(each, turning)), "ambiguous", /conjugate pair/, /`sets: 3`/);
  for (const size of [12, 600]) {
    assertRefuses(
      () =>
        metastable(
          ring(size, [
            [1, 0.5],
            [-1, 0.5],
          ]).model,
        ),
      "ambiguous",
      /are equal/,
    );
  }
  assertRefuses(() => metastable(identity(3)), "not-applicable", /3 communicating classes/);
  assertRefuses(
    () =>
      metastable(
        [
          [0, 1],
          [1, 0],
        ],
        { sets: 3 },
      ),
    "bad-option",
    /from 2 to 2/,
  );
  assertRefuses(
    () =>
      transitionPaths(
        [
          [0, 1],
          [1, 0],
        ],
        { from: 0, to: [0, 1] },
      ),
    "bad-option",
    /both hold "0"/,
  );
  assertRefuses(
    () =>
      transitionPaths(
        [
          [0, 1],
          [1, 0],
        ],
        { from: 0 },
      ),
    "bad-option",
    /`to` is missing/,
  );
});

test("committors, flux and routes agree with brute force", () => {
  const property = fc.property(stochasticRows(2, 7, { ringed: true }), (rows) => {
    const result = transitionPaths(rows, { from: 0, to: 1, routes: 100 });
    const { distribution } = stationary(rows);
    const reversed = rows.map((row, from) =>
      row.map((_, to) => (distribution[to] * rows[to][from]) / distribution[from]),
    );
    assertClose(
      result,
      { forwardCommittor: committor(rows, 1, 0), backwardCommittor: committor(reversed, 0, 1) },
      1e-11,
      1e-200,
    );
    assert.ok(result.errorBound <= 1e-9);

    // The chain that also remembers which of the two it saw last: a passage is a change of that memory.
    const size = rows.length;
    const memoryAfter = (from, to) => (to < 2 ? to : Math.floor(from / size));
    const remembering = list(2 * size, (from) =>
      list(2 * size, (to) =>
        Math.floor(to / size) === memoryAfter(from, to % size) ? rows[from % size][to % size] : 0,
      ),
    );
    const sinceFirst = stationary(remembering).distribution.slice(0, size);
    const flux = sum(sinceFirst.map((share, at) => share * rows[at][1]));
    assertClose(result, { flux, rate: flux / sum(sinceFirst) }, 1e-11);

    const shares = result.routes.map(({ share }) => share);
    assertClose(sum(shares), 1, 1e-7);
    assertClose(
      shares,
      shares.toSorted((a, b) => b - a),
      1e-12,
    );
    for (const { states } of result.routes) {
      assert.deepEqual([states[0], states.at(-1)], ["0", "1"]);
      assert.ok(states.slice(1).every((to, at) => rows[states[at]][to] > 0));
    }
  });
  fc.assert(property, seeded(150));
});

test("a damped sparse chain gives what its whole matrix does", () => {
  const damped = damp(
    rooms(100, [
      [0, 0.01, 0],
      [0.02, 0, 0.01],
      [0, 0.04, 0],
    ]),
    0.99,
  );
  const options = { sets: 3, from: [3, 4], to: "set3" };
  const { sets, coarse, paths } = metastable(toRows(transitionMatrix(damped)), options);
  const { forwardCommittor, backwardCommittor, flux, rate, meanDuration } = paths;
  const expected = {
    sets: sets.map(({ weight }) => ({ weight })),
    coarse,
    paths: { forwardCommittor, backwardCommittor, flux, rate, meanDuration },
  };
  assertClose(metastable(damped, options), expected, 1e-8);
});

test("the command finds sets, or takes the user's own", () => {
  const found = ergodicJson([
    "metastable",
    "examples/three-wells.csv",
    "--sets",
    "3",
    "--from",
    "set3",
    "--to",
    "set1",
  ]);
  assert.deepEqual(
    [found.paths.from, found.paths.to],
    [
      ["b1", "b2"],
      ["a1", "a2", "a3"],
    ],
  );
  const own = ergodicJson(["metastable", "-", "--from", "0", "--to", "2"], { input: "-1,1,0\n2,-3,1\n0,1,-1\n" });
  assertClose(own.paths, {
    forwardCommittor: [0, 1 / 3, 1],
    flux: 1 / 6,
    routes: [{ states: ["0", "1", "2"], share: 1 }],
  });
  assert.equal(ergodic(["metastable", "examples/gamblers-ruin.csv"]).status, 2);
});
