import assert from "node:assert/strict";
import { test } from "node:test";
import { byState, explore, hit, linksFromEdges, rank, stationary } from "ergodic";
import fc from "fast-check";
import { assertClose, assertRefuses, ergodicJson, seeded, uniforms } from "./support.js";
import { exactly, minus, ONE, over, ratio, solve, stiffRates, times, total, totalError, ZERO } from "./truth.js";

/** `x (I - d P) = (1 - d) jump`, where a dead end's row of `P` is `jump`. */
function truePageRank(rows, damping, jump) {
  const steps = rows.map((row) =>
    row.some(Boolean) ? row.map((weight) => over(exactly(weight), total(row.map(exactly)))) : jump,
  );
  const equations = rows.map((_, j) => steps.map((row, i) => minus(i === j ? ONE : ZERO, times(damping, row[j]))));
  return solve(
    equations,
    jump.map((share) => times(share, minus(ONE, damping))),
  );
}

for (const method of ["eliminate", "iterate"]) {
  test(`PageRank is within its bound of the exact one: ${method}`, () => {
    const dampings = fc.constantFrom(0, 0.5, 0.85, 0.999, 1);
    const property = fc.property(
      stiffRates(6, 4),
      dampings,
      fc.boolean(),
      fc.boolean(),
      (moves, damping, isEven, isPersonal) => {
        const rows = moves.map((row, i) => row.with(i, i % 3).map((weight) => (isEven ? Math.sign(weight) : weight)));
        const graph = linksFromEdges(rows.flatMap((row, i) => row.map((weight, j) => [i, j, weight])));
        const jump = rows.map((_, state) =>
          isPersonal ? ratio(BigInt([1, 3][state] ?? 0), 4n) : ratio(1n, BigInt(rows.length)),
        );
        const result = rank(graph, { damping, method, ...(isPersonal && { from: { 0: 1, 1: 3 } }) });
        // Damping 1 is the limit, which this is within 1e-30 of.
        const truth = truePageRank(rows, damping === 1 ? minus(ONE, ratio(1n, 10n ** 60n)) : exactly(damping), jump);
        assert.ok(totalError(result.scores, truth) <= result.errorBound, result.method);
        assert.ok(result.errorBound <= 2e-9);
      },
    );
    fc.assert(property, seeded(150));
  });
}

const near = (page, random) => page - (page % 50) + Math.floor(50 * random() ** 2);
/** Where a link from `page` leads, among 2,000. The last 100 are dead ends. */
const GRAPHS = {
  communities: (page, random) => (random() < 0.05 ? Math.floor(2000 * random()) : near(page, random)),
  "closed groups": (page, random) => (page < 12 ? page - (page % 3) + ((page + 1) % 3) : Math.floor(2000 * random())),
  "pages that link only to themselves": (page, random) => (page % 400 === 0 ? page : Math.floor(2000 * random())),
  "links that only lead on": (page, random) => page + 1 + Math.floor((1999 - page) * random() ** 4),
  "links that only lead back": (page, random) => Math.floor(page * random() ** 0.25),
};

for (const [name, targetOf] of Object.entries(GRAPHS)) {
  test(`sweeps and elimination agree on a graph with ${name}`, () => {
    const random = uniforms(3);
    const graph = linksFromEdges(Array.from({ length: 12_000 }, (_, at) => [at % 1900, targetOf(at % 1900, random)]));
    for (const damping of [0.85, 0.95, 0.999]) {
      const [swept, eliminated] = ["auto", "eliminate"].map((method) => rank(graph, { damping, method }));
      assert.match(swept.method, /sweeps/, `at ${damping}`);
      const apart = swept.scores.reduce((sum, score, at) => sum + Math.abs(score - eliminated.scores[at]), 0);
      assert.ok(swept.errorBound <= 1e-9 && apart <= swept.errorBound + eliminated.errorBound, `at ${damping}`);
    }
  });
}

test("rank takes a transition matrix as a chain, not as edges", () => {
  assertClose(
    rank(
      [
        [0.9, 0.1],
        [0.5, 0.5],
      ],
      { damping: 1 },
    ).scores,
    [5 / 6, 1 / 6],
  );
});

test("rank refuses a damping above 1 and negative jumps", () => {
  assertRefuses(() => rank([[0, 1]], { damping: 1.5 }), "bad-option", /damping/, /1\.5/);
  assertRefuses(() => rank([[0, 1]], { from: { 0: -1, 1: 2 } }), "bad-option", /negative/);
});

test("the command reads an edge list with comments from standard input", () => {
  const { states, scores } = ergodicJson(["rank", "-", "--damping", "0.5", "--from", "c"], {
    input: "# a graph\na b\nb a\nc a\n",
  });
  assertClose(
    [states, scores],
    [
      ["a", "b", "c"],
      [1 / 3, 1 / 6, 1 / 2],
    ],
  );
});

test("explore finds the product form of two queues in line", () => {
  // In a closed loop of three jobs, a state's share is in proportion to the product of the mean service times.
  const model = explore({
    start: { first: 3, second: 0 },
    continuous: true,
    *next({ first, second }) {
      yield [{ second: second + 1, first: first - 1 }, first > 0 ? 2 : 0];
      yield [{ first: first + 1, second: second - 1 }, second > 0 ? 1 : 0];
      yield [{ first, second }, 5];
    },
    sets: { idle: ({ second }) => second === 0 },
  });
  assert.deepEqual(
    model.values.map(({ second }) => second),
    [0, 1, 2, 3],
  );
  assertClose(byState(model.states, stationary(model).distribution).get("{first:0,second:3}"), 8 / 15);
  assertClose(hit(model, { to: "idle" }).meanTime, [0, 7, 10, 11]);
});

test("explore names the state whose moves are wrong, and stops a model without end", () => {
  assertRefuses(
    () =>
      explore({
        start: "a",
        next: () => [
          ["a", 0.5],
          ["b", 0.495],
        ],
      }),
    "bad-sum",
    /"a"/,
  );
  assertRefuses(() => explore({ start: "a", next: () => [["a", -1]] }), "bad-number", /"a"/);
  assertRefuses(() => explore({ start: 0, next: (at) => [[at + 1, 1]], maxStates: 1000 }), "too-large", /1,000 states/);
  assertRefuses(() => explore({ start: new Set(), next: () => [] }), "bad-label", /label/);
});
