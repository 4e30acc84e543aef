import assert from "node:assert/strict";
import { test } from "node:test";
import { AccuracyError, chain, chainFromEdges, damp, setThreads, spectrum, toRows, transitionMatrix } from "ergodic";
import fc from "fast-check";
import { assertClose, assertRefuses, ergodic, ergodicJson, seeded, uniforms } from "./support.js";
import { assertLeading, identity, list, product, ring, square, stochasticRows, sum, walk } from "./walks.js";

const real = (values) => values.map((value) => [value, 0]);
const line = (size, down, up) =>
  walk(size, (at) => [
    [Math.max(at - 1, 0), down],
    [at, 1 - down - up],
    [Math.min(at + 1, size - 1), up],
  ]);
const lineEigenvalues = (size, down, up) =>
  real(list(size, (k) => (k ? 1 - down - up + 2 * Math.sqrt(down * up) * Math.cos((Math.PI * k) / size) : 1)));
const scattered = (size, seed, next = (_, random) => Math.floor(size * random())) => {
  const random = uniforms(seed);
  return walk(size, (at) => [[(at + 1) % size, 1], ...list(3, () => [next(at, random), random()])]);
};

test("the powers of the eigenvalues sum to the traces of the matrix's powers", () => {
  let answered = 0;
  const property = fc.property(stochasticRows(1, 8), (rows) => {
    const { eigenvalues, errorEstimate } = spectrum(rows, { tolerance: 0.1 });
    assert.equal(eigenvalues.length, rows.length);
    answered += errorEstimate < 1e-6;
    for (let k = 1, power = rows; k <= rows.length; k++, power = product(power, rows)) {
      const moment = sum(eigenvalues.map(([re, im]) => Math.hypot(re, im) ** k * Math.cos(k * Math.atan2(im, re))));
      assertClose(moment, sum(power.map((row, at) => row[at])), 0, k * rows.length * (errorEstimate + 1e-15));
    }
  });
  fc.assert(property, seeded(400));
  assert.ok(answered > 390);
});

test("walks on a ring have the eigenvalues of their Fourier transform", () => {
  const steps = fc.array(fc.tuple(fc.integer({ min: 0, max: 40 }), fc.integer({ min: 1, max: 9 })), {
    minLength: 1,
    maxLength: 4,
  });
  const property = fc.property(fc.integer({ min: 2, max: 70 }), steps, (size, weights) => {
    const total = sum(weights.map(([, weight]) => weight));
    const { model, eigenvalues } = ring(
      size,
      weights.map(([step, weight]) => [step, weight / total]),
    );
    assertLeading(spectrum(model), eigenvalues, { most: 1e-11 });
  });
  fc.assert(property, seeded(120));
});

test("what the graph tells is exact", () => {
  const triangular = spectrum([
    [0.3, 0.7, 0],
    [0, 0.3, 0.7],
    [0, 0, 1],
  ]);
  assert.deepEqual(triangular.eigenvalues, real([1, 0.3, 0.3]));
  const cycle = spectrum(walk(4, (at) => [[(at + 1) % 4, 1]]));
  assert.deepEqual(cycle.eigenvalues, [
    [1, 0],
    [0, 1],
    [0, -1],
    [-1, 0],
  ]);
  assert.deepEqual([cycle.slem, cycle.spectralGap, cycle.relaxationTime], [1, 0, Infinity]);
  assert.deepEqual(spectrum(identity(3), { top: 2 }).eigenvalues, real([1, 1]));
  assertClose(spectrum([[1]]), { eigenvalues: [[1, 0]], slem: 0, spectralGap: 1 });
});

test("a drift that spoils general methods costs no digits", () => {
  assertLeading(spectrum(line(400, 0.08, 0.72)), lineEigenvalues(400, 0.08, 0.72), { most: 1e-14 });
  // One step down or two up is not reversible. Far from the ends, the modulus is at most min(0.8 / z + 0.2 z²).
  const { slem } = spectrum(
    walk(200, (at) => [
      [Math.max(at - 1, 0), 0.8],
      [Math.min(at + 2, 199), 0.2],
    ]),
    { top: 2 },
  );
  assertClose(slem, 1.2 / Math.cbrt(2), 5e-4);
});

test("a defective eigenvalue has the estimate that it deserves", () => {
  const double = spectrum([
    [5 / 12, 5 / 12, 1 / 6],
    [0.25, 0.25, 0.5],
    [1 / 3, 1 / 3, 1 / 3],
  ]);
  assertLeading(double, real([1, 0, 0]), { most: 1e-7 });
  assert.ok(double.errorEstimate > 1e-10);
  // A winning streak forgets all after 12 steps, so 0 is an eigenvalue twelve times over.
  const streak = walk(13, (at) => [
    [0, 0.3],
    [Math.min(at + 1, 12), 0.7],
  ]);
  assert.throws(() => spectrum(streak), AccuracyError);
  assertLeading(spectrum(streak, { tolerance: 0.5 }), real(list(13, (k) => Number(k === 0))), { most: 0.3 });
});

test("a tiny gap keeps its digits, near 1 and near -1", () => {
  for (const tiny of [1e-9, 1e-18, 1e-200]) {
    // Two independent parts: a slow switch, and a fast cycle that is not reversible.
    const rows = list(6, (from) =>
      list(
        6,
        (to) =>
          (from < 3 === to < 3 ? 1 - tiny * (from < 3 ? 1 : 2) : tiny * (from < 3 ? 1 : 2)) *
          [0.5, 0.375, 0.125][(to - from + 6) % 3],
      ),
    );
    assertClose(spectrum(rows), { spectralGap: 3 * tiny, relaxationTime: 1 / (3 * tiny) }, 1e-9);
    assertClose(
      spectrum([
        [tiny, 1 - tiny],
        [1, 0],
      ]).spectralGap,
      tiny,
      1e-9,
    );
  }
  const stiff = chain(
    [
      [-1e-9, 1e-9, 0],
      [0, -1e9, 1e9],
      [1, 0, -1],
    ],
    { continuous: true },
  );
  assertClose(spectrum(stiff), { eigenvalues: real([0, -1 - 1e-9, -1e9]), slem: null, spectralGap: 1 + 1e-9 }, 1e-12);
});

test("a gap without digits is null, with the reason", () => {
  const result = spectrum([
    [1e-15, 1 - 1e-15, 0],
    [0, 0, 1],
    [1, 0, 0],
  ]);
  assert.deepEqual([result.spectralGap, result.relaxationTime], [null, null]);
  assert.match(result.notes[0], /too small/);
});

test("damping scales every eigenvalue but the first, defective ones too", () => {
  for (const size of [20, 300]) {
    const stairs = walk(size, (at) => [
      [at, 1],
      [Math.min(at + 1, size - 1), 1],
    ]);
    assertLeading(spectrum(damp(stairs, 0.8)), real(list(size, (k) => (k ? 0.4 : 1))), { most: 1e-14 });
  }
});

test("a restart that differs from state to state is honoured", () => {
  const base = scattered(400, 3);
  const chance = Float64Array.from(base.stay, (_, at) => (at % 2) / 2);
  const scale = (value, at) => value * (1 - chance[at]);
  const values = base.moves.values.map((value, entry) =>
    scale(
      value,
      base.moves.starts.findLastIndex((start) => start <= entry),
    ),
  );
  const restart = { chance, to: chance.map(() => 1 / 400) };
  const model = { ...base, moves: { ...base.moves, values }, stay: base.stay.map(scale), restart };
  const { eigenvalues } = spectrum(toRows(transitionMatrix(model)));
  for (const top of [4, undefined]) assertLeading(spectrum(model, { top }), eigenvalues);
});

test("the search agrees with the whole spectrum", () => {
  const periodic = (at, random) => 3 * Math.floor(140 * random()) + ((at + 1) % 3);
  const leaking = walk(421, (at) =>
    at < 420
      ? [
          [(at + 1) % 420, 1],
          [(at * at + 5) % 420, 1],
          [420, (at % 7) / 50],
        ]
      : [[420, 1]],
  );
  for (const model of [scattered(420, 1), scattered(420, 2, periodic), leaking]) {
    const { eigenvalues } = spectrum(model, { top: 100 });
    for (const top of [2, 5, 12]) assertLeading(spectrum(model, { top }), eigenvalues);
  }
});

test("repeated eigenvalues of a large chain are all found", () => {
  const cube = walk(4096, (at) => [[at, 12], ...list(12, (bit) => [at ^ (1 << bit), 1])]);
  const ones = (bits) => bits.toString(2).replaceAll("0", "").length;
  assertLeading(spectrum(cube, { top: 15 }), real(list(4096, (bits) => 1 - ones(bits) / 12)));
  const turn = (at) => 60 * Math.floor(at / 60) + ((at + 1) % 60);
  const torus = walk(3600, (at) => [
    [at, 2],
    [turn(at), 1],
    [(at + 60) % 3600, 1],
  ]);
  const wave = (k, part) => (part((Math.PI * (k % 60)) / 30) + part((Math.PI * Math.floor(k / 60)) / 30)) / 4;
  assertLeading(
    spectrum(torus, { top: 8 }),
    list(3600, (k) => [0.5 + wave(k, Math.cos), wave(k, Math.sin)]),
  );
});

test("eigenvalues with the same fifth power are told apart", () => {
  // Steps of 1 modulo 5, but for a rare jump, leave eigenvalues at exact fifths of a turn.
  const { model, eigenvalues } = ring(3125, [
    ...[1, 56, 341, 1206, 2001].map((step) => [step, 0.18]),
    ...list(5, (k) => [7 + 601 * k, 0.02]),
  ]);
  assertLeading(spectrum(model, { top: 6 }), eigenvalues);
});

test("slow chains are right at both ends of the spectrum", () => {
  assertLeading(spectrum(line(20_000, 0.5, 0.5), { top: 5 }), lineEigenvalues(20_000, 0.5, 0.5));
  assertClose(spectrum(line(20_000, 0.25, 0.25), { top: 2 }).spectralGap, Math.sin(Math.PI / 40_000) ** 2, 1e-9);
  for (const size of [5000, 5001]) {
    const { model, eigenvalues } = ring(size, [
      [1, 0.5],
      [-1, 0.5],
    ]);
    assertLeading(spectrum(model, { top: 7 }), eigenvalues);
  }
  const [stepped, timed] = [square(70), square(70, "rate")];
  assertLeading(spectrum(stepped.model, { top: 8 }), stepped.eigenvalues);
  assertLeading(spectrum(timed.model, { top: 8 }), timed.eigenvalues, { rank: ([re]) => re });
});

test("in continuous time the order is by real part", () => {
  const steps = [
    [1, 3],
    [40, 1],
    [555, 2],
  ];
  const model = walk(3001, (at) => steps.map(([step, rate]) => [(at + step) % 3001, rate]), "rate");
  const eigenvalues = ring(3001, steps).eigenvalues.map(([re, im]) => [re - 6, im]);
  const result = spectrum(model, { top: 7 });
  assertLeading(result, eigenvalues, { rank: ([re]) => re });
  assertClose(result, { slem: null, spectralGap: -result.eigenvalues[1][0] });
});

test("a large chain whose eigenvalues rounding decides gets no answer", () => {
  const shift = walk(4096, (at) => [0, 1].map((bit) => [(2 * at + bit) % 4096, 1]));
  assert.throws(() => spectrum(shift, { top: 3 }), AccuracyError);
});

test("the number of threads changes no bit, and a search can be cancelled", () => {
  const random = uniforms(4);
  const within = (room) => 16_000 * (room % 3) + Math.floor(16_000 * random());
  const model = walk(48_000, (at) => list(6, (k) => [within(Math.floor(at / 16_000) + (k === 0)), k === 0 ? 0.1 : 1]));
  const whole = scattered(330, 5);
  const [one, three] = [1, 3].map((threads) => {
    setThreads(threads);
    return [spectrum(model, { top: 3 }), spectrum(whole)];
  });
  setThreads(undefined);
  assert.deepEqual(one, three);
  assert.throws(() => spectrum(model, { top: 3, onProgress: () => assert.fail("enough") }), /enough/);
});

test("bad requests are refused", () => {
  assertRefuses(() => spectrum(line(3001, 0.5, 0.5)), "too-large", /3,001 states/, /`top: 6`/);
  assertRefuses(() => spectrum([[1]], { top: 0 }), "bad-option", /`top`/);
  assertRefuses(() => spectrum([[1]], { tops: 1 }), "bad-option", /"top"/);
});

test("the command gives the contract's keys, and exits 3 past its tolerance", () => {
  const result = ergodicJson(["spectrum", "0.9 0.1; 0.4 0.6"]);
  assertClose(result, {
    eigenvalues: real([1, 0.5]),
    slem: 0.5,
    spectralGap: 0.5,
    timeScales: ["Infinity", Math.LOG2E],
  });
  const { status, stdout } = ergodic(["spectrum", "5/12 5/12 1/6; 1/4 1/4 1/2; 1/3 1/3 1/3", "--tolerance", "1e-12"]);
  assert.deepEqual([status, stdout], [3, ""]);
});

test("a search whose powers have other eigenvalues than the matrix gives up early", () => {
  const size = 3100;
  const within = (state) => Math.max(0, Math.min(state, size - 1));
  const edges = Array.from({ length: size }, (_, at) => [-1, 0, 1, 2].map((jump) => [at, within(at + jump)])).flat();
  let most = 0;
  const onProgress = ({ phase, done }) => {
    if (phase === "searching for eigenvalues") most = Math.max(most, done);
  };
  assert.throws(() => spectrum(chainFromEdges(edges), { top: 3, onProgress }), AccuracyError);
  assert.ok(most < 100_000, `${most} products`);
});
