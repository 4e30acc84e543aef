// Each analysis of small chains, in fractions and in doubles, against textbook elimination and brute force.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  absorption,
  canonicalForm,
  chain,
  chainFromEdges,
  classify,
  damp,
  exactChain,
  fundamentalMatrix,
  hit,
  limit,
  lump,
  passage,
  recurrence,
  reverse,
  reward,
  sensitivity,
  stationary,
  toRows,
  transitionMatrix,
  watch,
} from "ergodic";
import fc from "fast-check";
import { assertClose, assertRefuses, seeded, uniforms } from "./support.js";
import {
  approximately,
  closedClasses,
  exactly,
  minus,
  ONE,
  over,
  plus,
  ratio,
  reachOf,
  smallChains,
  solve,
  solveInside,
  times,
  total,
  trueHit,
  trueStationary,
  ZERO,
} from "./truth.js";

const INFINITE = { n: 1n, d: 0n };
const inDoubles = (value) =>
  Array.isArray(value) ? value.map(inDoubles) : value.d === 0n ? Infinity : approximately(value);
const orInfinite = (values) => values.map((value) => value ?? INFINITE);
const check = (most, zeros, property, runs = 60) =>
  fc.assert(fc.property(smallChains(most, zeros), property), seeded(runs));
const isIrreducible = (rows) => reachOf(rows).flat().every(Boolean);

/** `ask` gives `truth` to the letter in fractions, and to twelve digits in doubles. */
function assertBoth(rows, ask, truth, absolute = 0) {
  assert.deepEqual(ask(exactChain(rows)), truth);
  assertClose(ask(chain(rows)), inDoubles(truth), 1e-12, absolute);
}

test("classes, periods and cyclic classes agree with brute force", () => {
  const gcd = (a, b) => (b === 0 ? a : gcd(b, a % b));
  check(
    7,
    4,
    (rows) => {
      const reach = reachOf(rows);
      const { classes, irreducible } = classify(chain(rows));
      assert.equal(irreducible, isIrreducible(rows));
      assert.equal(classes.flatMap(({ states }) => states).length, rows.length);
      for (const { states, recurrent, period, cyclicClasses } of classes) {
        const first = Number(states[0]);
        assert.deepEqual(
          states.map(Number),
          [...rows.keys()].filter((j) => reach[first][j] && reach[j][first]),
        );
        assert.equal(
          recurrent,
          reach[first].every((reached, j) => !reached || reach[j][first]),
        );
        let [here, divisor] = [[first], 0];
        for (let steps = 1; steps <= 3 * rows.length; steps++) {
          here = [...rows.keys()].filter((j) => here.some((i) => rows[i][j].n > 0n));
          if (here.includes(first)) divisor = gcd(divisor, steps);
          const within = here.map(String).filter((state) => states.includes(state));
          if (cyclicClasses) assert.ok(within.every((state) => cyclicClasses[steps % period].includes(state)));
        }
        assert.equal(period, divisor || null);
      }
    },
    300,
  );
});

test("the canonical form has no move to a later class", () => {
  check(7, 4, (rows) => {
    const canonical = canonicalForm(exactChain(rows));
    const order = canonical.states.names.map(Number);
    assert.deepEqual(
      toRows(transitionMatrix(canonical)),
      order.map((i) => order.map((j) => rows[i][j])),
    );
    const reach = reachOf(rows);
    for (const [at, i] of order.entries()) for (const j of order.slice(at)) assert.ok(!reach[i][j] || reach[j][i]);
  });
});

test("stationary distributions, one for each closed class", () => {
  check(7, 2, (rows) => assertBoth(rows, (model) => toRows(stationary(model).distributions), trueStationary(rows)));
});

test("hitting probabilities, mean times and variances", () => {
  check(7, 2, (rows) => {
    const avoid = rows.length > 4 ? [1] : [];
    const truth = trueHit(rows, [0], avoid);
    for (const key of Object.keys(truth))
      assertBoth(rows, (model) => hit(model, { to: 0, avoid })[key], orInfinite(truth[key]), 1e-25);
  });
});

test("the limit is the Abel limit of the distributions", () => {
  check(6, 3, (rows) => {
    // (1 - z) Σ z^t x P^t, at z within 1e-30 of 1.
    const rest = ratio(1n, 10n ** 30n);
    const equations = rows.map((_, j) =>
      rows.map((row, i) => minus(i === j ? ONE : ZERO, times(minus(ONE, rest), row[j]))),
    );
    const truth = solve(
      equations,
      rows.map((_, j) => (j === 0 ? rest : ZERO)),
    ).map(approximately);
    assertClose(limit(chain(rows), { from: 0 }).distribution, truth, 1e-12, 1e-20);
    assertClose(inDoubles(limit(exactChain(rows), { from: 0 }).distribution), truth, 1e-15, 1e-20);
  });
});

test("absorption probabilities and the fundamental matrix", () => {
  check(7, 3, (rows) => {
    const closed = closedClasses(rows);
    const transient = [...rows.keys()].filter((state) => !closed.flat().includes(state));
    if (transient.length === 0) return assertRefuses(() => absorption(chain(rows)), "not-applicable");
    const visits = transient.map((j) =>
      solveInside(
        rows,
        (i) => transient.includes(i),
        (i) => (i === j ? ONE : ZERO),
        () => ZERO,
      ),
    );
    const chances = closed.map((members) => trueHit(rows, members).probability);
    const byRows = (columns) => transient.map((i) => columns.map((column) => column[i]));
    assertBoth(rows, (model) => toRows(fundamentalMatrix(model).visits), byRows(visits));
    assertBoth(rows, (model) => toRows(absorption(model).probabilities), byRows(chances));
    assertBoth(rows, (model) => absorption(model).meanTime, byRows(visits).map(total));
  });
});

test("all passage times, Kemeny's constant and return times", () => {
  check(7, 1, (rows) => {
    const columns = rows.map((_, target) => orInfinite(trueHit(rows, [target]).meanTime));
    assertBoth(
      rows,
      (model) => toRows(passage(model).meanTime),
      rows.map((_, i) => columns.map((column) => column[i])),
    );
    if (!isIrreducible(rows)) return assert.equal(passage(chain(rows)).kemeny, null);
    const [shares] = trueStationary(rows);
    assertBoth(
      rows,
      (model) => passage(model).kemeny,
      total(shares.map((share, j) => times(share, columns[j].at(-1)))),
    );
    const returns = rows.map((row, j) => plus(ONE, total(row.map((chance, i) => times(chance, columns[j][i])))));
    assertBoth(rows, (model) => recurrence(model).meanReturnTime, returns);
  });
});

test("rewards of both signs: discounted, until absorption, and per step", () => {
  check(6, 3, (rows) => {
    const rewards = rows.map((_, state) => ratio(BigInt(((state * 5) % 7) - 3)));
    const discountedBy = (discount) =>
      solve(
        rows.map((row, i) => row.map((chance, j) => minus(i === j ? ONE : ZERO, times(discount, chance)))),
        rewards,
      );
    assertBoth(rows, (model) => reward(model, { rewards, discount: 0.75 }).value, discountedBy(ratio(3n, 4n)), 1e-12);
    const closed = closedClasses(rows).flat();
    assertBoth(
      rows,
      (model) => reward(model, { rewards }).value,
      solveInside(
        rows,
        (i) => !closed.includes(i),
        (i) => rewards[i],
        () => ZERO,
      ),
      1e-12,
    );
    const rest = ratio(1n, 10n ** 30n);
    const gains = discountedBy(minus(ONE, rest)).map((value) => approximately(times(value, rest)));
    assertClose(reward(chain(rows), { rewards, average: true }).value, gains, 1e-12, 1e-13);
  });
});

test("a total reward that never stops is infinite, or undefined with both signs", () => {
  const model = chain({
    start: { up: 0.5, down: 0.5 },
    up: { up: 1 },
    down: { down: 1 },
    idle: { idle: 1 },
    goal: { up: 1 },
  });
  const { value } = reward(model, { rewards: { up: 1, down: -1, goal: 7 }, to: "goal" });
  assert.deepEqual([...value], [Number.NaN, Infinity, -Infinity, 0, 0]);
});

test("reversal, detailed balance and the worst pair", () => {
  check(
    5,
    1,
    (rows) => {
      fc.pre(isIrreducible(rows));
      const [shares] = trueStationary(rows);
      const flow = (i, j) => times(shares[i], rows[i][j]);
      assertBoth(
        rows,
        (model) => toRows(transitionMatrix(reverse(model))),
        rows.map((row, i) => row.map((_, j) => over(flow(j, i), shares[i]))),
      );
      const worst = Math.max(
        ...rows.flatMap((row, i) => row.map((_, j) => approximately(minus(flow(i, j), flow(j, i))))),
      );
      for (const model of [chain(rows), exactChain(rows)]) assert.equal(classify(model).reversible, worst === 0);
      const { imbalance } = recurrence(chain(rows));
      assertClose(imbalance ? imbalance.flow - imbalance.flowBack : 0, worst, 1e-10);
    },
    150,
  );
});

test("detailed balance is judged where the shares underflow, and a faint cycle breaks it", () => {
  const steep = Array.from({ length: 900 }, (_, at) => [
    [at, at + 1, 0.001],
    [at + 1, at, 0.7],
  ]).flat();
  assert.equal(classify(chainFromEdges(steep, { continuous: true })).reversible, true);
  const cycle = [...steep, [898, 900, 1e-200], [900, 898, 1e-200]];
  assert.equal(classify(chainFromEdges(cycle, { continuous: true })).reversible, false);
});

test("the entropy rate is the mean surprise of a step", () => {
  const binary = (p) => -p * Math.log2(p) - (1 - p) * Math.log2(1 - p);
  assertClose(
    recurrence([
      [0.9, 0.1],
      [0.3, 0.7],
    ]).entropyRate,
    [0.75 * binary(0.1) + 0.25 * binary(0.3)],
  );
});

test("the watched chain moves to where the whole chain is next seen", () => {
  check(6, 1, (rows) => {
    fc.pre(isIrreducible(rows));
    const seen = [trueHit(rows, [0], [1]).probability, trueHit(rows, [1], [0]).probability];
    const truth = [0, 1].map((i) => seen.map((next) => total(rows[i].map((chance, j) => times(chance, next[j])))));
    assertBoth(rows, (model) => toRows(transitionMatrix(watch(model, { on: [0, 1] }).chain)), truth);
  });
  assertRefuses(
    () =>
      watch(
        [
          [0.5, 0.5],
          [0, 1],
        ],
        { on: 0 },
      ),
    "not-applicable",
    /never be seen again/,
  );
});

function* partitionsOf(states) {
  if (states.length === 0) yield [];
  else {
    for (const groups of partitionsOf(states.slice(1))) {
      yield [[states[0]], ...groups];
      for (const at of groups.keys()) yield groups.with(at, [states[0], ...groups[at]]);
    }
  }
}

test("the coarsest lumping is the one that a search of all partitions finds", () => {
  const walks = fc.array(fc.array(fc.integer({ min: 0, max: 5 }), { minLength: 2, maxLength: 2 }), {
    minLength: 6,
    maxLength: 6,
  });
  const property = fc.property(walks, (targets) => {
    const rows = targets.map((pair) => targets.map((_, j) => pair.filter((next) => next === j).length / 2));
    const into = (state, group) => group.reduce((sum, j) => sum + rows[state][j], 0);
    const isLumpable = (groups) =>
      groups.every((group) =>
        groups.every((other) => group.every((state) => into(state, other) === into(group[0], other))),
      );
    const valid = [...partitionsOf([1, 2, 3, 4, 5])].map((groups) => [[0], ...groups]).filter(isLumpable);
    const coarsest = valid.reduce((a, b) => (b.length < a.length ? b : a)).sort((a, b) => a[0] - b[0]);
    for (const model of [chain(rows), exactChain(rows)])
      assert.deepEqual(
        lump(model, { apart: [0] }).groups,
        coarsest.map((group) => group.map(String)),
      );
    assert.deepEqual(
      toRows(transitionMatrix(lump(rows, { apart: [0] }).chain)),
      coarsest.map(([state]) => coarsest.map((group) => into(state, group))),
    );
    assert.equal(lump(rows, { groups: [[1, 2, 3]] }).lumpable, isLumpable([[0], [1, 2, 3], [4], [5]]));
  });
  fc.assert(property, seeded(150));
});

test("a move too small to show in a sum still parts two states", () => {
  const edges = [
    ["a", "x", 1],
    ["b", "x", 1],
    ["a", "y", 1e-30],
    ["y", "x", 2],
    ["z", "x", 2],
    ["w", "x", 2],
  ];
  const { obstacle, groups } = lump(chainFromEdges(edges, { continuous: true }), {
    groups: [
      ["a", "b"],
      ["y", "z", "w"],
    ],
  });
  assert.deepEqual(groups, [["a"], ["b"], ["y", "z", "w"], ["x"]]);
  assert.deepEqual(obstacle.weights, [1e-30, 0]);
});

test("derivatives agree with exact difference quotients", () => {
  const step = ratio(1n, 10n ** 25n);
  const answers = {
    share: [{ to: 0 }, (rows) => trueStationary(rows)[0][0]],
    probability: [{ to: 0, avoid: 1, from: 2 }, (rows) => trueHit(rows, [0], [1]).probability[2]],
    time: [{ to: 0, from: 2 }, (rows) => trueHit(rows, [0]).meanTime[2]],
  };
  check(
    5,
    1,
    (rows) => {
      fc.pre(rows.length > 2 && isIrreducible(rows));
      for (const [of, [options, answer]] of Object.entries(answers)) {
        const { value, transitions } = sensitivity(chain(rows), { of, ...options, top: 25 });
        assertClose(value, approximately(answer(rows)));
        const slopes = rows.flatMap((row, i) =>
          row.map((chance, j) => {
            if (chance.n === 0n || chance.n === chance.d) return 0;
            const shrink = minus(ONE, over(step, minus(ONE, chance)));
            const moved = rows.with(
              i,
              row.map((each, k) => (k === j ? plus(each, step) : times(each, shrink))),
            );
            return approximately(over(minus(answer(moved), answer(rows)), step));
          }),
        );
        const found = slopes.map(() => 0);
        for (const { from, to, derivative } of transitions) found[from * rows.length + Number(to)] = derivative;
        assertClose(found, slopes, 1e-9, 1e-11);
      }
    },
    15,
  );
});

test("the derivatives of a time to failure of 1e19 keep their digits", () => {
  const rows = [
    [0, 8e-6, 0, 0, 0],
    [0.5, 0, 7e-6, 0, 0],
    [0, 0.5, 0, 6e-6, 0],
    [0, 0, 0.5, 0, 5e-6],
    [0, 0, 0, 0, 0],
  ];
  const time = (rates) => trueHit(rates, [4], [], ZERO).meanTime[0];
  const { transitions } = sensitivity(chain(rows, { continuous: true }), { of: "time", from: 0, to: 4 });
  assert.equal(transitions.length, 7);
  for (const { from, to, weight, derivative } of transitions) {
    const step = ratio(1n, 10n ** 40n);
    const moved = rows.with(from, rows[from].with(to, plus(exactly(weight), step)));
    assertClose(derivative, approximately(over(minus(time(moved), time(rows)), step)), 1e-9);
  }
});

test("the derivatives of the time to cross a long chain keep their digits", () => {
  // With every rate 1, the rate from k to k + 1 moves that time by -(k + 1)(n - k).
  const last = 20_001;
  const edges = Array.from({ length: last }, (_, at) => [at, at + 1]);
  const walk = chainFromEdges(
    edges.flatMap(([a, b]) => [
      [a, b, 1],
      [b, a, 1],
    ]),
    { continuous: true },
  );
  const { transitions } = sensitivity(walk, { of: "time", from: 0, to: last, top: 2 });
  assertClose(transitions[0], { from: "10000", to: "10001", derivative: -(10_001 ** 2) });
});

test("the derivatives of a share are the same by stepping as by elimination", () => {
  const [size, random] = [400, uniforms(3)];
  const edges = Array.from({ length: 6 * size }, (_, at) => [
    at % size,
    at < size ? (at + 1) % size : Math.floor(size * random()),
    0.5 + random(),
  ]);
  const plain = chainFromEdges(edges, { normalize: true });
  const rates = chainFromEdges(
    edges.filter(([from, to]) => from !== to),
    { continuous: true },
  );
  for (const model of [plain, damp(plain, 0.9), rates]) {
    for (const to of [7, Array.from({ length: 300 }, (_, at) => at)]) {
      const stepped = sensitivity(model, { to, method: "iterate" });
      assertClose(stepped.transitions, sensitivity(model, { to, method: "eliminate" }).transitions, 1e-7);
    }
  }
});

test("options of the wrong type are refused, never taken for nothing", () => {
  const rows = [
    [0.9, 0.1],
    [0.5, 0.5],
  ];
  for (const act of [
    () => reward(rows, { rewards: 5, average: true }),
    () => reward(rows, { rewards: [1, 0], discount: {} }),
    () => hit(rows, { to: null }),
    () => lump(rows, { groups: "0" }),
    () => stationary(rows, { onProgress: true }),
    () => damp(rows, null),
  ])
    assertRefuses(act, "bad-option");
  assert.deepEqual([...reward(rows, { rewards: [1, 0], discount: 1 }).value], [Infinity, Infinity]);
});

test("a damped sparse chain gives the answers of its matrix written out", () => {
  const edges = Array.from({ length: 120 }, (_, at) => [
    [at, (at * 7 + 1) % 120],
    [at, (at * at) % 120],
  ]).flat();
  const damped = damp(chainFromEdges(edges), 0.8);
  assert.ok(damped.restart);
  const whole = chain(toRows(transitionMatrix(damped)));
  const rewards = { 3: 2, 9: -1 };
  const questions = [
    (model) => stationary(model).distribution,
    (model) => Object.values(hit(model, { to: 4 })).slice(1, 4),
    (model) => hit(model, { to: 4, avoid: 5 }).probability,
    (model) =>
      [{}, { discount: 0.5 }, { average: true }].map(
        (how) => reward(model, { rewards, ...(Object.keys(how).length ? how : { to: 4 }) }).value,
      ),
    (model) => Object.values(recurrence(model)).slice(1, 3),
    (model) => toRows(transitionMatrix(reverse(model))),
    (model) => toRows(transitionMatrix(watch(model, { on: [1, 2, 3] }).chain)),
    (model) => toRows(passage(model).meanTime),
    (model) =>
      [{}, { of: "time", from: 9 }].map((how) =>
        sensitivity(model, { to: 4, top: 6, ...how }).transitions.map(({ derivative }) => derivative),
      ),
    classify,
  ];
  for (const ask of questions) assertClose(ask(damped), ask(whole), 1e-11, 1e-14);
  const star = damp(
    chainFromEdges(
      Array.from({ length: 120 }, (_, at) => [0, at + 1]),
      { undirected: true },
    ),
    0.8,
  );
  assert.equal(classify(star).reversible, true);
});

test("fractions past the stated size are refused at once", () => {
  const rows = Array.from({ length: 200 }, (_, i) => Array.from({ length: 200 }, (_, j) => 1 + ((i * j) % 7)));
  assertRefuses(() => stationary(exactChain(rows, { normalize: true })), "too-large", /exact/);
});

test("a finite mean time past the range of doubles does not pass for an infinite one", () => {
  const climb = Array.from({ length: 200 }, (_, at) => [
    [at, at + 1, 0.01],
    [at, 0, 0.99],
  ]).flat();
  assertRefuses(() => hit(chainFromEdges(climb, { absorbing: 200 }), { to: 200 }), "too-large", /finite/);
});
