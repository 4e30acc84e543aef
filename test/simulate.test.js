import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { chain, damp, setThreads, simulate, simulateStream, toRows, transitionMatrix } from "ergodic";
import fc from "fast-check";
import { shifting, steppingChain } from "./dynamics.js";
import { assertClose, assertRefuses, ergodic, ergodicJson, folderWith, seeded, uniforms } from "./support.js";
import { approximately, smallChains } from "./truth.js";

const OZ = [
  [0.5, 0.25, 0.25],
  [0.5, 0, 0.5],
  [0.25, 0.25, 0.5],
];
const LARGE = shifting(8);
const HOMING = steppingChain(300, (state, put) => [put(0, 0.875), put(1 + (state % 299), 0.125)]);

function streamed(model, options) {
  const paths = [];
  for (const { path, step, indices } of simulateStream(model, options)) {
    paths[path] ??= [];
    assert.deepEqual([path, step], [paths.length - 1, paths[path].length]);
    for (const state of indices) paths[path].push(state);
  }
  return paths;
}

/** Pearson's statistic of `[observed, expected]` pairs is within five standard deviations, on either side. */
function assertScatters(cells, freedom) {
  const statistic = cells.reduce((sum, [seen, due]) => sum + (seen === due ? 0 : (seen - due) ** 2 / due), 0);
  assert.ok(Math.abs(statistic - freedom) <= 5 * Math.sqrt(2 * freedom) + 5, `${statistic} on ${freedom} degrees`);
}

function assertFollows(rows, paths) {
  const counts = rows.map((row) => row.map(() => 0));
  for (const path of paths) for (let at = 1; at < path.length; at++) counts[path[at - 1]][path[at]]++;
  const visits = counts.map((row) => row.reduce((a, b) => a + b));
  const cells = counts.flatMap((row, from) => row.map((seen, to) => [seen, visits[from] * rows[from][to]]));
  assertScatters(cells, cells.filter(([, due]) => due > 0).length - visits.filter(Boolean).length);
}

test("moves have their probabilities on small chains", () => {
  fc.assert(
    fc.property(smallChains(6), fc.nat(), (fractions, seed) => {
      const rows = fractions.map((row) => row.map(approximately));
      assertFollows(rows, streamed(rows, { from: 0, steps: 400, paths: 50, seed }));
    }),
    seeded(40),
  );
});

test("moves have their probabilities with long rows, and with damping", () => {
  const random = uniforms(3);
  const uneven = steppingChain(300, (state, put) => {
    const weights = Array.from({ length: state % 50 === 0 ? 200 : 3 }, () => 0.2 + random());
    for (const [at, weight] of weights.entries()) put((7 * state + at) % 300, weight / weights.reduce((a, b) => a + b));
  });
  const ring = steppingChain(120, (state, put) => put((state + 1) % 120, 1));
  for (const model of [
    uneven,
    damp(uneven, 0.5),
    damp(ring, 0.5),
    chain(toRows(transitionMatrix(damp(uneven, 0.5)))),
  ]) {
    assertFollows(toRows(transitionMatrix(model)), streamed(model, { from: 0, steps: 2e6, seed: 1 }));
  }
});

test("a rare move is not rounded to the tables' tickets or digits", () => {
  const [rare, steps] = [3e-6, 4e7];
  for (const size of [2, 300]) {
    const model = steppingChain(size, (_, put) => [put(0, 1 - rare), put(1, rare)]);
    const seen = simulate(model, { from: 0, steps, seed: 1, summary: true }).occupancy[1] * steps;
    assert.ok(Math.abs(seen - rare * steps) < 4 * Math.sqrt(rare * steps), `${seen}`);
  }
});

test("a long path on a large chain makes only legal moves, and its choices are independent", () => {
  const [path] = streamed(LARGE, { from: 1, steps: 2e6, seed: 1 });
  const size = LARGE.states.size;
  assert.ok(path.every((state, at) => at === 0 || state >> 2 === path[at - 1] % (size / 4)));
  // Every eighth state shares no choice with the one before.
  const counts = new Array(size).fill(0);
  for (let at = 8; at < path.length; at += 8) counts[path[at]]++;
  assertScatters(
    counts.map((seen) => [seen, 2e6 / 8 / size]),
    size - 1,
  );
});

test("starts follow their distribution, with no pattern from one path or seed to the next", () => {
  const from = [0.2, 0.3, 0.5];
  const byPath = streamed(OZ, { from, steps: 0, paths: 30000, seed: 1 }).flat();
  const bySeed = Array.from({ length: 2000 }, (_, seed) => streamed(OZ, { from, steps: 0, seed })[0][0]);
  for (const starts of [byPath, bySeed]) assertFollows([from, from, from], [starts]);
});

for (const [name, model, steps, paths, to] of [
  ["one long path", OZ, 600_000, 1],
  ["many short paths", OZ, 9, 20_000, 1],
  ["paths without a guide table", shifting(5), 40_000, 3, 7],
  ["long paths side by side, mostly in the first state", HOMING, 70_000, 8],
  ["short paths on a large chain", LARGE, 30, 9000, ["!0"]],
  ["long paths on a large chain", LARGE, 400_000, 2],
  ["long paths to a target on a large chain", LARGE, 200_000, 12, 77],
]) {
  test(`the seed alone fixes ${name}`, () => {
    const options = { from: 0, steps, paths, seed: 5, to };
    setThreads(1);
    const [found, summary] = [streamed(model, options), simulate(model, { ...options, summary: true })];
    setThreads(3);
    assert.deepEqual(simulate(model, { ...options, summary: true }), summary);
    assert.equal(simulate(model, options).paths.join(";"), found.join(";"));
    assert.ok(to !== undefined || found.every((path) => path.length === steps + 1));
    const [all, counts] = [found.flat(), summary.occupancy.map(() => 0)];
    for (const state of all) counts[state]++;
    assert.deepEqual(
      summary.occupancy,
      counts.map((count) => count / all.length),
    );

    const [whole] = streamed(model, { from: 0, steps, seed: 5 });
    assert.equal(found[0].join(), whole.slice(0, found[0].length).join());
    const burnIn = Math.floor(steps / 2);
    assert.equal(
      streamed(model, { from: 0, steps: 3, burnIn, seed: 5 })[0].join(),
      whole.slice(burnIn, burnIn + 4).join(),
    );
  });
}

test("standard errors match the scatter among seeds", () => {
  const sticky = [
    [0.95, 0.05],
    [0.15, 0.85],
  ];
  for (const [steps, paths] of [
    [20_000, 1],
    [200, 100],
  ]) {
    const scores = Array.from({ length: 200 }, (_, seed) => {
      const { occupancy, standardError } = simulate(sticky, { from: [0.75, 0.25], steps, paths, seed, summary: true });
      return (occupancy[0] - 0.75) / standardError[0];
    });
    assertClose(scores.reduce((sum, score) => sum + score ** 2, 0) / scores.length, 31 / 29, 0.3);
  }
});

test("arrival times are geometric, and paths that miss are left out", () => {
  const model = [
    [0.75, 0.2, 0.05],
    [0, 1, 0],
    [0, 0, 1],
  ];
  const options = { from: 0, to: 1, steps: 200, paths: 40_000, seed: 1 };
  const { arrival } = simulate(model, { ...options, summary: true });
  assertClose(arrival, { share: 0.8, meanTime: 4, sd: Math.sqrt(12), shortest: 1 }, 0.03);
  assertClose(arrival, { shareStandardError: 0.002, standardError: Math.sqrt(12 / 32_000) }, 0.03);
  assertClose(simulate(model, options).arrival, arrival);
  assert.deepEqual(simulate(model, { from: 1, to: 1, steps: 1e15 }).paths, [["1"]]);
});

test("limits are stated, and work can be cancelled", () => {
  assertRefuses(() => simulate(OZ, { from: 0, steps: 1e8 }), "too-large", /50 million/);
  assertRefuses(() => simulate(OZ, { from: 0, steps: 1e13, summary: true }), "too-large", /1e12/);
  assertRefuses(() => simulate(OZ, { from: 0, steps: 1, seed: 0.5 }), "bad-option", /`seed`/);
  assertRefuses(
    () =>
      simulate(
        [
          [-1, 1],
          [1, -1],
        ],
        { from: 0, steps: 1 },
      ),
    "not-applicable",
    /time/,
  );
  const onProgress = ({ done }) => assert.equal(done, 0, "cancelled");
  assert.throws(() => simulate(OZ, { from: 0, steps: 1e12, summary: true, onProgress }), /cancelled/);
});

test("the command reports its seed, and streams the same paths with labels as text", () => {
  const folder = folderWith({ "m.csv": 'from,to\n=1+1,"a,b"\n"a,b",=1+1\n"a,b","a,b"\n' });
  const args = ["simulate", join(folder, "m.csv"), "--from", "a,b", "--steps", "20", "--paths", "2"];
  const { paths, seed } = ergodicJson(args);
  const cell = { "=1+1": "'=1+1", "a,b": '"a,b"' };
  const rows = paths.flatMap((states, path) => states.map((state, step) => `${path},${step},${cell[state]}\n`));
  assert.equal(ergodicJson([...args, "--seed", `${seed}`, "-o", join(folder, "p.csv")]).paths, undefined);
  assert.equal(readFileSync(join(folder, "p.csv"), "utf8"), `path,step,state\n${rows.join("")}`);
  assert.equal(ergodic([...args, "--seed", `${seed}`, "--csv"]).stdout, `path,step,state\n${rows.join("")}`);
});
