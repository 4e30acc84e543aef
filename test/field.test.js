import assert from "node:assert/strict";
import { test } from "node:test";
import { toRows } from "ergodic";
import { energy, ising, minimize, potts, sample } from "ergodic/field";
import fc from "fast-check";
import { assertClose, assertRefuses, ergodic, ergodicJson, folderWith, seeded, uniforms } from "./support.js";

const range = (count) => [...Array(count).keys()];

function gridEdges(width, height, neighbors) {
  const steps = [
    [1, 0],
    [0, 1],
    [1, 1],
    [-1, 1],
  ].slice(0, neighbors / 2);
  return range(width * height).flatMap((site) =>
    steps
      .filter(
        ([across, down]) => range(width).includes((site % width) + across) && site + down * width < width * height,
      )
      .map(([across, down]) => [site, site + across + down * width, 1]),
  );
}

const pottsEnergy = (edges, costs) => (labels) =>
  edges.reduce((sum, [a, b, weight]) => sum + (labels[a] === labels[b] ? 0 : weight), 0) +
  costs.reduce((sum, row, site) => sum + row[labels[site]], 0);

function* labelings(sites, count) {
  for (let code = 0; code < count ** sites; code++)
    yield range(sites).map((site) => Math.floor(code / count ** site) % count);
}

function enumerated(sites, count, energyOf, temperature) {
  const marginals = range(sites).map(() => Array(count).fill(0));
  let [total, meanEnergy] = [0, 0];
  for (const labels of labelings(sites, count)) {
    const height = energyOf(labels);
    const weight = Math.exp(-height / temperature);
    [total, meanEnergy] = [total + weight, meanEnergy + weight * height];
    for (const [site, label] of labels.entries()) marginals[site][label] += weight;
  }
  return { marginals: marginals.map((row) => row.map((weight) => weight / total)), meanEnergy: meanEnergy / total };
}

function randomField(seed, sites, count, sign = () => 1) {
  const random = uniforms(seed);
  const amount = () => (seed % 2 ? random() : Math.ceil(3 * random()));
  const edges = range(sites).flatMap((b) =>
    range(b).flatMap((a) => (a === b - 1 || random() < 0.3 ? [[a, b, amount()]] : [])),
  );
  const costs = range(sites).map(() =>
    range(count).map((label) => (label > 0 && random() < 0.05 ? Infinity : 4 * amount() - 2)),
  );
  const coupling = sign();
  const energyOf = pottsEnergy(
    edges.map(([a, b, weight]) => [a, b, coupling * weight]),
    costs,
  );
  return { field: potts({ graph: edges, labels: count, costs, coupling }), energyOf };
}

const leastOf = (sites, count, energyOf) => Math.min(...Array.from(labelings(sites, count), energyOf));

for (const neighbors of [4, 8]) {
  test(`Gibbs marginals of a 4 by 4 Ising field match enumeration, with ${neighbors} neighbors`, () => {
    const external = range(16).map((site) => 0.8 * Math.sin(site * site));
    const edges = gridEdges(4, 4, neighbors);
    const coupling = 2 / neighbors;
    const energyOf = (labels) =>
      edges.reduce((sum, [a, b]) => sum - coupling * (2 * labels[a] - 1) * (2 * labels[b] - 1), 0) -
      external.reduce((sum, pull, site) => sum + pull * (2 * labels[site] - 1), 0);
    const truth = enumerated(16, 2, energyOf, 1.5);
    const result = sample(ising({ grid: { width: 4, height: 4, neighbors }, coupling, external }), {
      temperature: 1.5,
      sweeps: 10_000,
      seed: 1,
    });
    assert.ok(result.mixed && result.standardError < 0.006);
    assertClose(toRows(result.marginals), truth.marginals, 0, 4 * result.standardError);
    assertClose(result.meanEnergy, truth.meanEnergy, 0, 0.1);
  });
}

test("so do those of a Potts field on a graph, whose neighbors prefer to differ", () => {
  const { field, energyOf } = randomField(5, 6, 3, () => -1);
  const result = sample(field, { sweeps: 5000, seed: 1 });
  assertClose(toRows(result.marginals), enumerated(6, 3, energyOf, 1).marginals, 0, 4 * result.standardError);
});

test("a cold field, whose runs stay where they began, is reported as not mixed", () => {
  assert.equal(sample(ising({ grid: { width: 8, height: 8 } }), { sweeps: 200, seed: 1 }).mixed, false);
  const { status, stdout } = ergodic(["field", "sample", "8x8", "--sweeps", "100"]);
  assert.deepEqual([status, /^The runs have not mixed/.test(stdout)], [3, true]);
});

test("a cut of two labels finds the exact minimum, from any start", () => {
  const finds = (seed, sites) => {
    const { field, energyOf } = randomField(seed, sites, 2);
    const result = minimize(field, { start: range(sites).map((site) => (seed >> site) & 1) });
    assert.ok(result.optimal);
    assertClose([result.energy, energyOf(result.labeling)], Array(2).fill(leastOf(sites, 2, energyOf)), 0, 1e-11);
  };
  fc.assert(fc.property(fc.nat(), fc.integer({ min: 2, max: 9 }), finds), seeded(200));
});

test("on a long strip the cut agrees with dynamic programming", () => {
  const [width, height] = [4, 400];
  for (const coupling of [0.3, 1, 3]) {
    const random = uniforms(10 * coupling);
    const costs = range(width * height).map((site) => [0, 6 * random() - 3 + 0.4 * Math.sin(site / 70)]);
    const rows = [...labelings(width, 2)];
    const differing = (a, b) => coupling * a.filter((label, at) => at in b && label !== b[at]).length;
    let best = rows.map(() => 0);
    for (const y of range(height)) {
      const own = (row) =>
        differing(row, row.slice(1)) + row.reduce((sum, label, x) => sum + costs[y * width + x][label], 0);
      const before = best;
      best = rows.map((row) => own(row) + Math.min(...rows.map((above, at) => before[at] + differing(row, above))));
    }
    assertClose(minimize(potts({ grid: { width, height }, labels: 2, coupling, costs })).energy, Math.min(...best));
  }
});

test("with more labels, no expansion of one improves on the cut, and no single change on conditional modes", () => {
  const holds = (seed, sites, count) => {
    const { field, energyOf } = randomField(seed, sites, count);
    const [cut, modes] = ["cut", "icm"].map((method) => minimize(field, { method }));
    for (const label of range(count)) {
      const expanded = (switches) => energyOf(switches.map((does, site) => (does ? label : cut.labeling[site])));
      assertClose(leastOf(sites, 2, expanded), cut.energy, 0, 1e-11);
      for (const site of range(sites)) assert.ok(energyOf(modes.labeling.with(site, label)) > modes.energy - 1e-11);
    }
  };
  fc.assert(fc.property(fc.nat(), fc.integer({ min: 2, max: 7 }), fc.integer({ min: 3, max: 5 }), holds), seeded(60));
});

test("annealing finds the ground state of small frustrated fields", () => {
  for (const seed of range(6)) {
    const { field, energyOf } = randomField(seed, 7, 3, () => -1);
    assertClose(minimize(field, { seed }).energy, leastOf(7, 3, energyOf));
  }
});

test("the command colours a map from a file of edges and a table of costs", () => {
  const cwd = folderWith({
    "map.csv": "from,to\na,b\nb,c\nc,a\nc,d\nd,a\n",
    "costs.csv": "site;red;green;blue\na;0;inf;inf\nb;;0,5;\n",
  });
  const { labeling, energy } = ergodicJson(
    ["field", "minimize", "map.csv", "--costs", "costs.csv", "--coupling", "-2", "--seed", "1"],
    { cwd },
  );
  assert.deepEqual([labeling, energy], [[0, 2, 1, 2], -10]);
});

test("bad fields are refused with the cause", () => {
  const grid = { width: 2, height: 1 };
  assertRefuses(() => minimize(ising({ grid, coupling: -1 }), { method: "cut" }), "not-applicable", /negative/);
  assertRefuses(
    () =>
      potts({
        grid,
        labels: 2,
        costs: [
          [0, 1],
          [Number.NaN, 1],
        ],
      }),
    "bad-number",
    /row "1"/,
  );
  assertRefuses(() => ising({ grid: { width: 1e5, height: 1e5 } }), "too-large", /16,000,000/);
  assertRefuses(() => energy(ising({ grid }), [-1, 1]), "bad-shape", /from 0 to 1/);
});

test("a list of each site's neighbors counts each bond once", () => {
  const lists = { "once.csv": "from,to\na,b\nc,b\n", "both.csv": "from,to\na,b\nb,a\nb,c\nc,b\n" };
  const cwd = folderWith(lists);
  for (const name of Object.keys(lists)) assert.equal(ergodicJson(["field", "minimize", name], { cwd }).energy, -2);
});

test("a hub with many neighbors is cut to the least energy", () => {
  const random = uniforms(4);
  const costs = Array.from({ length: 3000 }, () => [3 * random(), 3 * random()]);
  const field = potts({ graph: costs.slice(1).map((_, at) => [at + 1, 0]), labels: 2, costs });
  // Given the hub's label, each leaf chooses by itself.
  const given = (hub) => costs.slice(1).reduce((sum, own) => sum + Math.min(own[hub], own[1 - hub] + 1), costs[0][hub]);
  assertClose(minimize(field).energy, Math.min(given(0), given(1)));
});
