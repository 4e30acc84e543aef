import assert from "node:assert/strict";
import { test } from "node:test";
import { setThreads, toRows } from "ergodic";
import {
  decode,
  filter,
  fit,
  forecast,
  hmm,
  onlineFilter,
  score,
  segments,
  simulate,
  smooth,
  trellis,
} from "ergodic/hmm";
import fc from "fast-check";
import {
  byAllPaths,
  byLogarithms,
  logNormal,
  logNormalPair,
  logSum,
  normalized,
  pathLog,
  randomChain,
  range,
  sum,
} from "./hidden.js";
import { assertClose, assertRefuses, seeded, uniforms } from "./support.js";

const given = (chain) => hmm({ ...chain, emission: { kind: "given" } });

/** Score, posterior, path and one update of the transitions, against `truth`. */
function assertAgrees(model, seen, chain, logs, truth, relative = 1e-10) {
  assertClose(score(model, seen).logLikelihood, truth.logLikelihood, 1e-12, 1e-13);
  if (truth.logLikelihood === -Infinity) return assertRefuses(() => decode(model, seen), "not-applicable");
  assertClose(toRows(smooth(model, seen).posterior), truth.posterior, relative, 1e-190);
  if (truth.filtered) assertClose(toRows(filter(model, seen).posterior), truth.filtered, relative, 1e-190);
  const { path, logProbability } = decode(model, seen);
  assertClose([logProbability, pathLog(chain, logs, path)], [truth.best, truth.best], 1e-11, 1e-13);
  const rows = toRows(fit(seen, { init: model, iterations: 1, fix: ["emission"] }).transition);
  for (const [state, counts] of truth.moves.entries()) {
    if (sum(counts) > 1e-100) assertClose(rows[state], normalized(counts), relative, 1e-90);
  }
}

test("small models agree with a sum over all paths, whatever their zeros and however far apart their densities", () => {
  const log = fc.oneof(
    fc.double({ min: -4, max: 2, noNaN: true }),
    fc.constantFrom(-Infinity, -50, -400, -700, -745, -2000),
  );
  const cases = fc
    .integer({ min: 1, max: 4 })
    .chain((size) =>
      fc.tuple(
        fc.constant(size),
        fc.nat(),
        fc.constantFrom(0, 0.5, 0.8),
        fc.array(fc.array(log, { minLength: size, maxLength: size }), { minLength: 1, maxLength: 5 }),
      ),
    );
  const property = fc.property(cases, ([size, seed, zeros, logs]) => {
    const chain = randomChain(size, seed, zeros);
    assertAgrees(given(chain), logs, chain, logs, byAllPaths(chain, logs));
  });
  fc.assert(property, seeded(300));
});

test("every width of row, dense and sparse, agrees with the recursions in logarithms", () => {
  for (const size of [5, 6, 7, 8, 9, 12, 15, 16, 17, 26, 260]) {
    for (const zeros of size > 100 ? [0.99] : [0, 0.85]) {
      const [chain, draw] = [randomChain(size, size, zeros), uniforms(size)];
      const logs = range(size > 100 ? 6 : 140).map(() => range(size).map(() => (draw() < 0.03 ? -900 : -6) * draw()));
      assertAgrees(given(chain), logs, chain, logs, byLogarithms(chain, logs));
    }
  }
});

const LONG = {
  "forgets at once": { chain: randomChain(3, 1, 0, 3), log: (draw) => -3 * draw() },
  "forgets more slowly than a margin": {
    chain: {
      initial: [1, 0],
      transition: [
        [0.99999, 0.00001],
        [0.00002, 0.99998],
      ],
    },
    log: (draw) => -0.02 * draw(),
  },
  "never forgets, and needs a state that fell far behind": {
    chain: {
      initial: [1, 0, 0],
      transition: [
        [0.9, 0.1, 0],
        [0, 0.9, 0.1],
        [0, 0, 1],
      ],
    },
    log: (draw, step, state) => (step === 66_000 && state > 0 ? -Infinity : -draw()),
  },
};

for (const [name, { chain, log }] of Object.entries(LONG)) {
  test(`a sequence in pieces is as one pass, on any number of threads: the chain ${name}`, () => {
    const draw = uniforms(7);
    const logs = range(67_000).map((step) => chain.initial.map((_, state) => log(draw, step, state)));
    assertAgrees(given(chain), logs, chain, logs, byLogarithms(chain, logs), 1e-8);
    const [one, three] = [1, 3].map((threads) => {
      setThreads(threads);
      return smooth(given(chain), logs);
    });
    setThreads(undefined);
    assert.deepEqual(one, three);
  });
}

const covariances = [
  [
    [2, 0.9],
    [0.9, 1],
  ],
  [
    [1, -0.3],
    [-0.3, 4],
  ],
  [
    [0.5, 0],
    [0, 0.5],
  ],
];
const means = [
  [0, 1],
  [2, -1],
  [3, 3],
];
const variances = covariances.map(([[xx], [, yy]]) => [xx, yy]);
const apart = variances.map(([xx, yy]) => [
  [xx, 0],
  [0, yy],
]);
const pairs = [
  [0.3, 1.2],
  [null, -2],
  [2.5, null],
  [null, null],
  [1000, 3],
  [1, 1],
];
const turned = (items) => items.map((item, state) => [item, items[(state + 1) % 3]]);
const weights = [
  [0.3, 0.7],
  [1, 0],
  [0.5, 0.5],
];
const mixed = (spreads) => (seen, state) =>
  logSum(
    range(2).map(
      (part) =>
        Math.log(weights[state][part]) + logNormalPair(seen, turned(means)[state][part], turned(spreads)[state][part]),
    ),
  );
const logPoisson = (count, rate) =>
  count === null ? 0 : (count && count * Math.log(rate)) - rate - sum(range(count).map((at) => Math.log(at + 1)));
const [rates, probabilities] = [
  [
    [0, 2],
    [5, 1],
    [40, 9],
  ],
  [
    [0.5, 0.5, 0],
    [0.1, 0.2, 0.7],
    [0, 0.9, 0.1],
  ],
];

const EMISSIONS = {
  diagonal: [
    { kind: "gaussian", means, variances },
    pairs,
    (seen, state) => logNormalPair(seen, means[state], apart[state]),
  ],
  full: [
    { kind: "gaussian", means, covariances },
    pairs,
    (seen, state) => logNormalPair(seen, means[state], covariances[state]),
  ],
  mixture: [{ kind: "mixture", weights, means: turned(means), variances: turned(variances) }, pairs, mixed(apart)],
  "full mixture": [
    { kind: "mixture", weights, means: turned(means), covariances: turned(covariances) },
    pairs,
    mixed(covariances),
  ],
  poisson: [
    { kind: "poisson", rates },
    [
      [0, 1],
      [4, null],
      [null, null],
      [2000, 3],
      [0, 0],
    ],
    (seen, state) => sum(seen.map((count, at) => logPoisson(count, rates[state][at]))),
  ],
  categorical: [
    { kind: "categorical", symbols: ["a", "b", "c"], probabilities },
    ["c", "a", null, "b", "a"],
    (seen, state) => (seen === null ? 0 : Math.log(probabilities[state]["abc".indexOf(seen)])),
  ],
  custom: [
    { kind: "custom", logDensity: (x, state) => logNormal(x, state, 2) },
    [0.5, null, 3, -1],
    (seen, state) => (seen === null ? 0 : logNormal(seen, state, 2)),
  ],
};

for (const [name, [emission, seen, logDensity]] of Object.entries(EMISSIONS)) {
  test(`${name} emissions, with gaps and an outlier, agree with all paths, also one step at a time`, () => {
    const chain = randomChain(3, 5);
    const model = hmm({ ...chain, emission });
    const logs = seen.map((item) => range(3).map((state) => logDensity(item, state)));
    assertAgrees(model, seen, chain, logs, byAllPaths(chain, logs), 1e-9);
    const live = onlineFilter(model);
    const truth = byLogarithms(chain, logs);
    assertClose(seen.map(live.next), truth.filtered, 1e-9, 1e-190);
    assertClose(live.logLikelihood, truth.logLikelihood);
  });
}

const lamp = hmm({
  states: ["new", "spent"],
  initial: [1, 0],
  transition: [
    [0.9, 0.1],
    [0, 1],
  ],
  emission: {
    kind: "categorical",
    symbols: ["bright", "dim", "dark"],
    probabilities: [
      [0.99, 0.01, 0],
      [0, 0.5, 0.5],
    ],
  },
});

test("the online filter keeps a state that falls 1e-308 behind, and survives a refusal", () => {
  const live = onlineFilter(lamp);
  assertRefuses(() => live.next("dark"), "not-applicable", /step 0/);
  for (const seen of ["bright", ...range(300).fill("dim")]) live.next(seen);
  assertClose(live.next("bright"), [1, 0]);
  assertClose(live.logLikelihood, 2 * Math.log(0.99) + 300 * Math.log(0.01) + 301 * Math.log(0.9));
});

test("sequences start afresh, and an impossible one is named with its first impossible step", () => {
  const sequences = [["bright", "dim", "dark"], ["bright"], ["dim", "dark", "dim", "bright", "dim"]];
  const first = Math.log(0.99 * (0.9 * 0.01 * 0.1 + 0.1 * 0.5) * 0.5);
  assertClose(score(lamp, { sequences }).logLikelihoods, [first, Math.log(0.99), -Infinity]);
  for (const infer of [decode, smooth, filter, forecast])
    assertRefuses(() => infer(lamp, { sequences }), "not-applicable", /step 3 of sequence 2/, /"bright"/);
  const long = [...range(40_000).fill("dim"), "dark", ...range(40_000).fill("dim"), "bright", "dim"];
  assertRefuses(() => decode(lamp, long), "not-applicable", /step 80001:/);
  assert.deepEqual(segments(decode(lamp, { sequences: sequences.slice(0, 2) })), [
    { sequence: 0, state: "new", start: 0, end: 0 },
    { sequence: 0, state: "spent", start: 1, end: 2 },
    { sequence: 1, state: "new", start: 0, end: 0 },
  ]);
});

test("a forecast is the filter over missing steps, with the moments of the mixture", () => {
  const model = hmm({ ...randomChain(3, 2), emission: { kind: "gaussian", means, covariances } });
  const ahead = forecast(model, { sequences: [[[0, 0]], pairs] }, { steps: 2 });
  const chances = toRows(filter(model, [...pairs, null, null]).posterior).at(-1);
  const mean = sum(chances.map((chance, state) => chance * means[state][1]));
  const square = sum(chances.map((chance, state) => chance * (means[state][1] ** 2 + variances[state][1])));
  assertClose(toRows(ahead.distributions)[3], chances);
  assertClose([toRows(ahead.means)[3][1], toRows(ahead.sd)[3][1]], [mean, Math.sqrt(square - mean ** 2)]);
  assertClose(toRows(forecast(lamp, ["bright"]).probabilities), [[0.891, 0.059, 0.05]]);
});

test("a sample repeats with its seed, and has each state's moments", () => {
  const model = hmm({ ...randomChain(3, 2), emission: { kind: "gaussian", means, covariances } });
  const { path, sequences } = simulate(model, { steps: 20_000, seed: 3 });
  assert.deepEqual(simulate(model, { steps: 5, seed: 3 }).sequences[0], sequences[0].slice(0, 5));
  for (const state of range(3)) {
    const own = sequences[0]
      .filter((_, step) => path[step] === state)
      .map(([x, y]) => [x - means[state][0], y - means[state][1]]);
    const moment = (i, j) => sum(own.map((row) => row[i] * row[j])) / own.length;
    assertClose(
      range(2).map((i) => range(2).map((j) => moment(i, j))),
      covariances[state],
      0.08,
      0.08,
    );
  }
});

test("the trellis has the textbook's numbers for three boxes of balls", () => {
  const boxes = {
    initial: [0.2, 0.4, 0.4],
    transition: [
      [0.5, 0.2, 0.3],
      [0.3, 0.5, 0.2],
      [0.2, 0.3, 0.5],
    ],
    emission: {
      kind: "categorical",
      symbols: ["r", "w"],
      probabilities: [
        [0.5, 0.5],
        [0.4, 0.6],
        [0.7, 0.3],
      ],
    },
  };
  const { scores, sources } = trellis(boxes, "rwr");
  assertClose(
    scores.map((row) => row.map(Math.exp)),
    [
      [0.1, 0.16, 0.28],
      [0.028, 0.0504, 0.042],
      [0.00756, 0.01008, 0.0147],
    ],
  );
  assert.deepEqual(sources.slice(1), [
    [2, 2, 2],
    [1, 1, 2],
  ]);
});

test("bad models and observations are refused with their place", () => {
  const model = (emission) => ({ states: ["a", "b"], ...randomChain(2, 1), emission });
  const counts = model({ kind: "poisson", rates: [1, 2] });
  const singular = {
    kind: "gaussian",
    means: means.slice(1),
    covariances: [
      covariances[0],
      [
        [1, 2],
        [2, 4],
      ],
    ],
  };
  assertRefuses(() => hmm(model(singular)), "bad-number", /row "b".*not positive definite/);
  assertRefuses(() => hmm(model({ kind: "gaussian", means: [0, 1], variances: [1, 0] })), "bad-number", /row "b"/);
  assertRefuses(() => hmm(model({ kind: "poisson", rates: [1, 2, 3] })), "bad-shape", /3 items/);
  assertRefuses(() => hmm({ ...counts, initial: [0.5, 0.4] }), "bad-sum", /0.9/);
  assertRefuses(() => score(counts, [1, -2]), "bad-number", /row 2.*negative/);
  assertRefuses(() => score(counts, [1, 2, 0.5]), "bad-number", /row 3.*whole/);
  assertRefuses(() => score(counts, [[1, 2]]), "bad-shape", /2 columns/);
  assertRefuses(() => score(counts, []), "bad-shape", /empty/);
  assertRefuses(() => score(lamp, ["dim", "Dark"]), "bad-label", /row 2.*Did you mean "dark"/);
  assertRefuses(() => score(model({ kind: "custom", logDensity: () => Number.NaN }), [1]), "bad-number", /NaN/);
});

test("huge counts keep the digits of their likelihood, which then rises through a fit", () => {
  // The logarithms were worked out to 60 digits.
  for (const [count, rate, truth] of [
    [1001, 1000.5, -4.373524089666682],
    [1001, 30, -2544.438354223661],
    [1e8, 1e8 + 12_345, -10.891211324621194],
    [1e12, 1e12 - 2e6, -16.734451757839697],
    [1e15, 1e15 + 1e7, -18.238326730326683],
    [1e9, 1.3e9, -37635746.8130804],
  ]) {
    const model = {
      initial: [0.5, 0.5],
      transition: [
        [1, 0],
        [0, 1],
      ],
      emission: { kind: "poisson", rates: [rate, 0] },
    };
    assertClose(score(model, [count, null]).logLikelihood, truth - Math.LN2, 1e-13);
  }
  const random = uniforms(5);
  const counts = range(300).map((step) => 1e13 + Math.round(8e6 * random() + (step % 60 < 30 ? 0 : 9e6)));
  const init = {
    initial: [0.5, 0.5],
    transition: [
      [0.6, 0.4],
      [0.3, 0.7],
    ],
    emission: { kind: "poisson", rates: [1e13, 1e13 + 1e6] },
  };
  const { history } = fit(counts, { init, iterations: 30 });
  for (let at = 1; at < history.length; at++) assert.ok(history[at] > history[at - 1] - 1e-9, `update ${at} lost`);
});
