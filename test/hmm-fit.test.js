import assert from "node:assert/strict";
import { test } from "node:test";
import { labelsOf, setThreads, toRows } from "ergodic";
import { crossValidate, fit, hmm, score, simulate, tag, train } from "ergodic/hmm";
import { loadObservations } from "ergodic/node";
import { byAllPaths, logNormal, normalized, range, sum } from "./hidden.js";
import { assertClose, assertRefuses, ROOT } from "./support.js";

const { observations: quakes } = await loadObservations(`${ROOT}examples/earthquakes.csv`, { column: "count" });
const chain = {
  initial: [0.5, 0.5],
  transition: [
    [0.95, 0.05],
    [0.1, 0.9],
  ],
};
const drawn = (emission, steps, seed = 1) => simulate({ ...chain, emission }, { steps, seed }).sequences[0];

function assertRises({ history }) {
  for (let at = 1; at < history.length; at++) assert.ok(history[at] >= history[at - 1] - 1e-9, `update ${at} fell`);
}

test("three Poisson states reach Zucchini and MacDonald's -328.5275 on the earthquakes, from 20 seeds of 20", () => {
  for (const seed of range(20)) {
    const found = fit(quakes, { states: 3, emission: "poisson", seed });
    assertClose([found.logLikelihood, found.emission.rates], [-328.5275, [[13.134], [19.713], [29.71]]], 0, 0.01);
    assertClose(score(found, quakes).logLikelihood, found.logLikelihood);
    assert.ok(found.converged);
  }
});

test("one update is the weighted mean and variance under the posterior of all paths, with a prior too", () => {
  const seen = [0.1, 2.2, null, 1.7, -0.4, 3.1];
  const init = hmm({ ...chain, emission: { kind: "gaussian", means: [0, 2], variances: [1, 3] } });
  const truth = byAllPaths(
    chain,
    seen.map((x) => (x === null ? [0, 0] : [logNormal(x, 0, 1), logNormal(x, 2, 3)])),
  );
  const values = seen.filter((x) => x !== null);
  const centre = sum(values) / values.length;
  const spread = sum(values.map((x) => (x - centre) ** 2)) / (values.length - 1);
  for (const count of [0, 2]) {
    const found = fit(seen, {
      init,
      iterations: 1,
      prior: { emission: count, transition: count, stay: count, initial: count },
    });
    for (const state of range(2)) {
      const over = (term) => sum(seen.map((x, step) => (x === null ? 0 : truth.posterior[step][state] * term(x))));
      const weight = over(() => 1) + count;
      const mean = (over((x) => x) + count * centre) / weight;
      const variance = (over((x) => (x - mean) ** 2) + count * (spread + (centre - mean) ** 2)) / weight;
      assertClose([found.emission.means[state], found.emission.variances[state]], [[mean], [variance]]);
      assertClose(
        toRows(found.transition)[state],
        normalized(truth.moves[state].map((moves, to) => moves + count * (to === state ? 2 : 1))),
      );
    }
    assertClose(found.initial, normalized(truth.posterior[0].map((share) => share + count)));
  }
});

const covariances = [
  [
    [1, 0.8],
    [0.8, 1],
  ],
  [
    [2, -0.5],
    [-0.5, 0.5],
  ],
];
const TRUTHS = {
  "full covariances": [
    {
      kind: "gaussian",
      means: [
        [0, 0],
        [3, 1],
      ],
      covariances,
    },
    {},
  ],
  "independent columns": [
    {
      kind: "gaussian",
      means: [
        [0, 0],
        [3, 1],
      ],
      variances: [
        [1, 0.3],
        [0.5, 2],
      ],
    },
    { covariance: "diagonal" },
  ],
  mixtures: [
    {
      kind: "mixture",
      weights: [
        [0.3, 0.7],
        [0.5, 0.5],
      ],
      means: [
        [[-4], [1]],
        [[3], [8]],
      ],
      variances: [
        [[1], [0.5]],
        [[0.5], [1]],
      ],
    },
    { components: 2 },
  ],
  "mixtures with covariances": [
    {
      kind: "mixture",
      weights: [
        [0.3, 0.7],
        [0.5, 0.5],
      ],
      means: [
        [
          [-6, 0],
          [0, 0],
        ],
        [
          [3, 5],
          [9, 4],
        ],
      ],
      covariances: [covariances, covariances],
    },
    { components: 2 },
  ],
  counts: [
    {
      kind: "poisson",
      rates: [
        [0.5, 4],
        [3, 1],
      ],
    },
    { emission: "poisson" },
  ],
  symbols: [
    {
      kind: "categorical",
      symbols: ["a", "b", "c"],
      probabilities: [
        [0.7, 0.3, 0],
        [0.1, 0.3, 0.6],
      ],
    },
    {},
  ],
};

for (const [name, [emission, options]] of Object.entries(TRUTHS)) {
  test(`a fit finds ${name} again from data with gaps, in order, and no small change is likelier`, () => {
    const gapped = (item, step) =>
      Array.isArray(item)
        ? item.map((x, at) => (step % 7 === at || step % 11 === 0 ? null : x))
        : step % 11
          ? item
          : null;
    const seen = drawn(emission, 3000).map(gapped);
    const found = fit(seen, { states: 2, tolerance: 1e-12, ...options });
    assertRises(found);
    assertClose(found.emission, emission, 0.15, 0.12);
    assertClose(toRows(found.transition), chain.transition, 0, 0.03);
    for (const key of ["means", "variances", "covariances", "rates"].filter((each) => each in emission)) {
      for (const factor of [0.998, 1.002]) {
        const scaled = (item) => (Array.isArray(item) ? item.map(scaled) : item * factor);
        const near = { ...found, emission: { ...found.emission, [key]: scaled(found.emission[key]) } };
        assert.ok(score(near, seen).logLikelihood < found.logLikelihood, key);
      }
    }
  });
}

test("a fit does not depend on the unit, the origin or the threads, and no state shrinks onto repeated zeros", () => {
  const returns = drawn({ kind: "gaussian", means: [0.1, -0.3], variances: [0.5, 4] }, 1500).map((x, step) =>
    step % 25 ? x : 0,
  );
  const found = fit(returns, { states: 2 });
  assertClose(found.emission.variances, [[4], [0.5]], 0.25);
  const moved = fit(
    returns.map((x) => 1e3 + 1e-4 * x),
    { states: 2 },
  );
  assertClose(moved.logLikelihood, found.logLikelihood - returns.length * Math.log(1e-4), 1e-8);
  setThreads(1);
  assert.deepEqual(fit(returns, { states: 2 }), found);
  setThreads(undefined);
});

test("the floor does not bind on regimes far apart, and says so where a value truly repeats", () => {
  const far = fit(drawn({ kind: "gaussian", means: [0, 1e7], variances: [1, 4] }, 1000), { states: 2 });
  assertClose([far.emission.variances, far.notes], [[[1], [4]], []], 0.2);
  const off = drawn(
    {
      kind: "gaussian",
      means: [
        [0, 0],
        [50, 9],
      ],
      covariances,
    },
    500,
  ).map((row) => (row[0] < 25 ? [0, 0] : row));
  const found = fit(off, { states: 2 });
  assertRises(found);
  assert.ok(Number.isFinite(score(hmm({ ...found }), off).logLikelihood));
  assert.match(found.notes[0], /shrunk/);
});

test("fixed parts and zeros stay, and an unfinished fit says so", () => {
  const init = hmm({
    initial: [1, 0],
    transition: [
      [0.9, 0.1],
      [0, 1],
    ],
    emission: { kind: "gaussian", means: [15, 20], variances: [30, 40] },
  });
  const found = fit(quakes, { init, fix: ["means"], prior: { transition: 1, initial: 1 } });
  assert.deepEqual(
    [found.emission.means, toRows(found.transition)[1], [...found.initial]],
    [
      [[15], [20]],
      [0, 1],
      [1, 0],
    ],
  );
  assert.notDeepEqual(found.emission.variances, init.emission.variances);
  assert.equal(found.parameters, 3);
  assert.deepEqual(toRows(fit(quakes, { init, fix: ["transition"] }).transition), toRows(init.transition));
  const early = fit(quakes, { states: 3, emission: "poisson", iterations: 3 });
  assert.equal(early.converged, false);
  assert.match(early.notes[0], /Not converged after 3 updates/);
});

test("BIC and held-out likelihood find the number of states", () => {
  const transition = [
    [0.9, 0.05, 0.05],
    [0.05, 0.9, 0.05],
    [0.05, 0.05, 0.9],
  ];
  const seen = simulate(
    { initial: [1, 0, 0], transition, emission: { kind: "poisson", rates: [1, 6, 15] } },
    { steps: 200, paths: 3, seed: 1 },
  );
  for (const select of ["bic", "held-out"]) {
    const found = fit(seen, { states: [1, 2, 3, 4], emission: "poisson", select, restarts: 3 });
    assert.equal(found.states.size, 3);
    assertClose(found.bic, 11 * Math.log(600) - 2 * found.logLikelihood);
  }
});

test("an emission of one's own is fitted as the built-in one is", () => {
  const own = (rates) => ({
    kind: "custom",
    rates,
    logDensity: (count, state) => count * Math.log(rates[state]) - rates[state],
    update: (counts, weights) =>
      own(weights.map((each) => sum(each.map((weight, at) => weight * counts[at])) / sum(each))),
  });
  const [custom, builtIn] = [own([10, 30]), { kind: "poisson", rates: [10, 30] }].map((emission) =>
    fit(quakes, { init: { ...chain, emission }, iterations: 8 }),
  );
  assertClose(custom.emission.rates, builtIn.emission.rates.flat());
});

test("what cannot be fitted is refused", () => {
  assertRefuses(() => fit(quakes, { states: 2 }), "ambiguous", /`emission: poisson`/);
  assertRefuses(() => fit(quakes, { states: 12, emission: "poisson" }), "bad-option", /more than the data can bear/);
  assertRefuses(
    () =>
      fit(
        range(90).map((at) => 0.5 + (at % 3)),
        { states: 4 },
      ),
    "bad-option",
    /only 3 different/,
  );
  assertRefuses(() => fit(range(50).fill(0.5), { states: 2 }), "bad-number", /never varies/);
  assertRefuses(() => fit([1, 2, -1], { states: 2, emission: "poisson" }), "bad-number", /row 3.*negative/);
  assertRefuses(() => fit(quakes, { states: 2, emission: "poisson", fix: ["means"] }), "bad-option", /`init`/);
});

test("training counts within sequences, and takes each state's own moments", () => {
  const tags = {
    sequences: [
      ["a", "a", "b", null],
      ["b", "b", "a"],
    ],
  };
  const prior = { initial: 0, transition: 0, emission: 0 };
  const model = train(
    {
      sequences: [
        [1.5, 2.5, 10, 99],
        [12, 14, 3.5],
      ],
    },
    tags,
    { prior },
  );
  assertClose(model.emission, { means: [[2.5], [12]], variances: [[2 / 3], [8 / 3]] });
  assertClose(
    [model.initial, toRows(model.transition)],
    [
      [0.5, 0.5],
      [
        [0.5, 0.5],
        [0.5, 0.5],
      ],
    ],
  );
  assertClose(train({ sequences: ["xyyx", "yyx"] }, tags, { prior, emission: "categorical" }).emission.probabilities, [
    [2 / 3, 1 / 3],
    [0, 1],
  ]);
});

test("an unseen word is tagged by its ending, and held-out accuracy does not see its own fold", () => {
  const stems = range(40).map((at) => `${"bdfgk"[at % 5]}o${"mnprstvz"[at >> 3]}${"aeiou"[at % 4]}${"xlc"[at % 3]}`);
  const kinds = [
    ["ness", "NOUN"],
    ["ed", "VERB"],
    ["ly", "ADV"],
  ];
  const words = stems.flatMap((stem, at) =>
    kinds.map(([ending]) => [`${stem}${at}${ending}`.replace(/\d/g, (digit) => "abcdefghij"[digit])]),
  );
  const tags = stems.flatMap(() => kinds.map(([, name]) => [name]));
  const model = train({ sequences: words }, { sequences: tags });
  assert.deepEqual(labelsOf(model.states, tag(model, { sequences: [["oddly"], ["kindness"], ["hopped"]] }).path), [
    "ADV",
    "NOUN",
    "VERB",
  ]);
  assertClose(crossValidate({ sequences: words }, { sequences: tags }), {
    accuracy: 1,
    baseline: 1 / 3,
    unseen: 120,
    tagged: 120,
  });
});

test("the floor does not bind on a regime that is far calmer than the others", () => {
  const idle = drawn({ kind: "gaussian", means: [1000, 0], variances: [1e4, 1e-6] }, 1000);
  const found = fit(idle, { states: [1, 2] });
  assertClose([found.emission.variances, found.notes], [[[1e-6], [1e4]], []], 0.2);
});

test("neither an outlier, nor repeated values, nor a missing end misleads the choice of states", () => {
  const series = [...drawn({ kind: "gaussian", means: [0, 4], variances: [1, 1] }, 400)];
  const states = [1, 2, 3];
  for (const select of ["bic", "held-out"]) {
    const spiked = fit(series.with(100, 1000), { states, select });
    assertClose(spiked.emission.means, [[0], [4], [1000]], 0, 0.3);
    assert.match(spiked.notes[0], /outlier/);
  }
  const rounded = series.map((value) => Math.round(value));
  assert.equal(fit(rounded, { states: [2, 5], emission: "gaussian" }).states.size, 2);
  assert.equal(fit([...series, ...Array(200).fill(null)], { states: [1, 2], select: "held-out" }).states.size, 2);
  assertRefuses(() => fit("abcdefghijkl", { states: 2 }), "bad-option", /no symbol comes twice/);
});
