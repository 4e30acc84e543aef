import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readDraws } from "ergodic/io";
import { diagnose, sample } from "ergodic/mcmc";
import { openFile } from "ergodic/node";
import fc from "fast-check";
import * as schools from "../examples/eight-schools.mjs";
import { assertClose, assertRefuses, ergodic, ergodicJson, folderWith, ROOT, seeded, uniforms } from "./support.js";

const fixture = (name) => join(ROOT, "test/fixtures/draws", name);
const source = (text, name = "draws.csv") => ({ name, bytes: new TextEncoder().encode(text) });
const noise = (seed, chains, length) => {
  const uniform = uniforms(seed);
  return Array.from({ length: chains }, () => Array.from({ length }, uniform));
};

test("the figures are ArviZ's, also for short, odd, tied and slow chains", () => {
  for (const { x, figures, medianError } of JSON.parse(readFileSync(fixture("figures.json")))) {
    const found = diagnose({ x });
    for (const [key, value] of Object.entries(figures)) assertClose(found[key][0], value, 1e-9, 0, key);
    assertClose(found.quantiles[1].standardError[0], medianError, 1e-9);
  }
});

test("the bulk's effective size depends on ranks alone, and the autocorrelation is that of the definition", () => {
  fc.assert(
    fc.property(fc.nat(), fc.integer({ min: 4, max: 300 }), (seed, length) => {
      const x = noise(seed, 2, length);
      const found = diagnose(
        { x, warped: x.map((chain) => chain.map((value) => Math.exp(30 * value))) },
        { lags: 150 },
      );
      assertClose(found.essBulk[1], found.essBulk[0]);
      const centred = x.map((chain, at) => chain.map((value) => value - found.chainMeans[0][at]));
      const products = (lag) => centred.flatMap((chain) => chain.slice(lag).map((value, at) => value * chain[at]));
      const covariance = (lag) => products(lag).reduce((a, b) => a + b);
      const lag = Math.min(150, length - 1);
      assertClose(found.autocorrelation[0][lag], covariance(lag) / covariance(0), 1e-9, 1e-12);
    }),
    seeded(30),
  );
});

test("the verdict: a shift, a spread, a drift, no movement and divergences each fail", () => {
  const x = noise(1, 4, 500);
  const first = (change) => ({ x: x.map((chain, at) => (at === 0 ? chain.map(change) : chain)) });
  assert.equal(diagnose({ x, constant: x.map((chain) => chain.map(() => 0.1)) }).mixed, true);
  assert.match(diagnose(first((value) => value + 0.3)).problems[0], /disagree.*"x"/);
  assert.match(diagnose(first((value) => 0.5 + (value - 0.5) / 3)).problems[0], /disagree.*"x"/);
  assert.match(diagnose({ x: x[0].map((value, at) => value + at / 500) }).problems[0], /two halves/);
  assert.match(diagnose({ x: x.map((chain) => chain.map(() => 1)) }).problems[0], /No chain ever moved/);
  assert.equal(diagnose({ x: x.map((chain, at) => chain.map(() => at)) }).rHat[0], Infinity);
  const diverging = (share) => diagnose({ x }, { divergent: x.map((chain) => chain.map((value) => value < share)) });
  assert.match(diverging(0.03).problems[0], /diverged/);
  assertClose(diverging(0.003), { mixed: true, warnings: { length: 1 } });
  assertRefuses(() => diagnose({ x: [x[0], x[1].slice(1)] }), "bad-shape", /499 draws in chain 2/);
  assertRefuses(() => diagnose({ x: [1, 2, Number.NaN, 4] }), "bad-number", /draw 3 of chain 1/);
});

test("ArviZ's NetCDF, JSON and tables hold the same draws", async () => {
  const { posterior, sample_stats: statistics } = JSON.parse(readFileSync(fixture("arviz.json")));
  for (const name of ["arviz.nc.gz", "arviz.json", "arviz.csv", "xarray.csv"]) {
    const read = await readDraws(openFile(fixture(name)));
    assert.deepEqual([...read.draws.keys()].sort(), [
      "L[0,0]",
      "L[0,1]",
      "L[1,0]",
      "L[1,1]",
      "mu",
      "theta[0]",
      "theta[1]",
    ]);
    assertClose(read.draws.get("mu"), posterior.mu);
    assertClose(
      read.draws.get("L[1,0]"),
      posterior.L.map((chain) => chain.map((draw) => draw[1][0])),
    );
    if (name === "xarray.csv") continue;
    assertClose(read.statistics, {
      energy: statistics.energy,
      divergent: statistics.diverging.map((chain) => chain.map(Number)),
    });
  }
  const { draws } = await readDraws(openFile(fixture("arviz.nc.gz")), { parameter: ["theta"], omit: ["theta[0]"] });
  assert.deepEqual([...draws.keys()], ["theta[1]"]);
});

for (const [layout, text] of Object.entries({
  "R's posterior": '"","b[1]",".chain",".iteration",".draw"\n"1",1.5,1,1,1\n"2",2,1,2,2\n"3",3,2,1,3\n"4",-4,2,2,4\n',
  "R's write.csv2": '"CHAIN";"ITER";"b[1]"\n1;1;1,5\n1;2;2\n2;1;3\n2;2;-4\n',
  "an array from rstan": '"","chain:1.b[1]","chain:2.b[1]"\n"1",1.5,3\n"2",2,-4\n',
  "a long table": "Iteration,Chain,Parameter,value\n1,1,b[1],1.5\n2,1,b[1],2\n1,2,b[1],3\n2,2,b[1],-4\n",
  CmdStanPy:
    "chain__,iter__,draw__,lp__,b[1]\n1.0,1.0,1.0,-7,1.5\n1.0,2.0,2.0,-7,2\n2.0,1.0,3.0,-7,3\n2.0,2.0,4.0,-7,-4\n",
  "walkers, step by step": "step,walker,b[1]\n0,0,1.5\n0,1,3\n1,0,2\n1,1,-4\n",
  "rows in any order": "Run 3\n\nDraw,Chain,b[1]\n10,a,2\n9,b,3\n9,a,1.5\n10,b,-4\n",
})) {
  test(`draws as ${layout}`, async () => {
    assertClose(
      (await readDraws(source(text))).draws,
      new Map([
        [
          "b[1]",
          [
            [1.5, 2],
            [3, -4],
          ],
        ],
      ]),
    );
  });
}

test("Stan's files, one for each chain, lose their saved warm-up", async () => {
  const file = (saved, first) =>
    source(
      `# stan_version_major = 2\n# method = sample (Default)\n#     save_warmup = ${saved}\n#   file = a,b.csv\n` +
        `lp__,accept_stat__,stepsize__,treedepth__,n_leapfrog__,divergent__,energy__,m.2.1\n${saved ? "-9,0,1,1,1,1,9,99\n" : ""}` +
        "# Adaptation terminated\n# Step size = 0.9\n# Diagonal elements of inverse mass matrix:\n# 1, 2, 3, 4, 5, 6, 7, 8\n" +
        `-7,0.9,0.9,2,3,0,7.5,${first}\n-8,0.9,0.9,2,3,1,8.5,2e-05\n# \n#  Elapsed Time: 0.1 seconds (Warm-up)\n# \n`,
    );
  const { draws, statistics, notes } = await readDraws([file(true, 1), file(false, 3)]);
  assertClose(
    draws,
    new Map([
      [
        "m[2,1]",
        [
          [1, 2e-5],
          [3, 2e-5],
        ],
      ],
    ]),
  );
  assertClose(statistics.divergent, [
    [0, 1],
    [0, 1],
  ]);
  assert.deepEqual(notes, ["Left out the warm-up that Stan saved."]);
});

test("bad draws are refused with their place", async () => {
  const refuses = (text, pattern) => assert.rejects(readDraws(source(text)), { name: "InputError", message: pattern });
  const uneven = "chain,draw,x\n0,0,1\n0,1,2\n0,2,3\n1,0,4\n1,1,5\n";
  await refuses(uneven, /chain "1" has 2 draws, and chain "0" has 3/);
  assertClose((await readDraws(source(uneven), { draws: 2 })).draws.get("x"), [
    [2, 3],
    [4, 5],
  ]);
  await refuses("chain,draw,x\n0,0,1\n0,1,nan\n", /line 3, column "x": "nan" is not a finite number/);
  await refuses("run,draw,x\n0,0,1\n1,0,2\n", /Draw 0 stands twice.*`chain`/);
  await refuses("chain,draw,x,x\n0,0,1,2\n", /Two columns are called "x"/);
  const bytes = Uint8Array.from([137, 72, 68, 70, 13, 10, 26, 10, 2, 8, 8]);
  await assert.rejects(readDraws({ name: "cut.nc", bytes }), { message: /cut\.nc: .*damaged/ });
});

test("the command writes the library's draws, and diagnose reads them back to the same figures", async () => {
  const [file, report] = ["draws.csv", "draws.html"].map((name) => join(folderWith(), name));
  const run = ergodicJson(["mcmc", "examples/eight-schools.mjs", "--seed", "1", "-o", file, "--report", report]);
  assert.match(readFileSync(file, "utf8"), /^chain,draw,mu,tau,z\[1\],.*theta\[8\]\n0,0,/);
  assert.deepEqual((await readDraws(openFile(file))).draws.get("tau"), sample(schools, { seed: 1 }).draws.tau);
  const { parameters, mean, sd, rHat, essBulk, essTail } = run;
  assertClose(ergodicJson(["diagnose", file]), { parameters, mean, sd, rHat, essBulk, essTail });
  assert.match(readFileSync(report, "utf8"), /Trace of .*Ranks of .*Autocorrelation/s);
});

/** A normal model that takes a third of a millisecond to evaluate, and leaves a mark from each other thread. */
const slowModel = (centre) => `
  import { writeFileSync } from "node:fs";
  import { isMainThread } from "node:worker_threads";
  console.log("loaded");
  const centre = ${centre};
  let calls = 0;
  export const parameters = ["x"];
  export function logDensity([x]) {
    if (!isMainThread && ++calls === 200) writeFileSync("helped", "");
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 0.3);
    return -((x - centre) ** 2) / 2;
  }`;

test("threads share the chains, and change no draw", () => {
  const cwd = folderWith({ "slow.mjs": slowModel(1), "random.mjs": slowModel("Math.random()") });
  const run = (model, threads) =>
    JSON.parse(
      ergodic(["mcmc", model, ..."--seed 1 --warmup 100 --draws 250 --json --threads".split(" "), threads], { cwd })
        .stdout,
    );
  // Draws from two different models would be no answer.
  assert.match(run("random.mjs", "2").notes[0], /another model each time/);
  const alone = run("slow.mjs", "1");
  assert.ok(!existsSync(join(cwd, "helped")));
  assert.deepEqual(run("slow.mjs", "3"), alone);
  assert.ok(existsSync(join(cwd, "helped")));
});

test("chains that have not mixed are said so first, with exit 3, by both commands", () => {
  const file = join(folderWith(), "draws.csv");
  for (const words of [
    ["mcmc", "examples/two-modes.mjs", "--seed", "1", "-o", file],
    ["diagnose", file],
  ]) {
    const { status, stdout } = ergodic(words);
    assert.equal(status, 3);
    assert.match(stdout, /^The chains have not mixed/);
  }
  const { status, stdout } = ergodic(["diagnose", file, "--json"]);
  assert.deepEqual([status, JSON.parse(stdout).mixed], [3, false]);
});

test("a module's own fault names its file, its line and the point", () => {
  const cwd = folderWith({
    "m.mjs": 'export const parameters = ["x"], start = [2];\nexport const logDensity = (x) => f(x);',
  });
  const { status, stderr } = ergodic(["mcmc", "m.mjs"], { cwd });
  assert.equal(status, 2);
  assert.match(
    stderr,
    /^ergodic: m\.mjs, line 2: logDensity threw "ReferenceError: f is not defined" at x = 2\.[^\n]*\n$/,
  );
  assert.match(ergodic(["mcmc", "m.mjs", "-o", "m.mjs"], { cwd }).stderr, /would overwrite an input/);
});

test("a module's open timer does not keep the command alive", () => {
  const model = (density) =>
    `setInterval(() => {}, 1e3);\nexport const parameters = ["x"], logDensity = ([x]) => ${density};`;
  const cwd = folderWith({ "good.mjs": model("-x * x"), "bad.mjs": model("y") });
  const run = (file) => ergodic(["mcmc", file, "--seed", "1", "--json"], { cwd, timeout: 60_000 });
  assertClose(JSON.parse(run("good.mjs").stdout).sd, [Math.SQRT1_2], 0.1);
  assert.deepEqual([run("good.mjs").status, run("bad.mjs").status], [0, 2]);
});

test("autocorrelations are those of their definition, by direct sums and by transform alike", () => {
  const random = uniforms(11);
  for (const [length, memory] of [
    [9, 0],
    [701, 0.5],
    [1300, 0.999],
  ]) {
    const chains = [0, 0, 0].map((value) => Array.from({ length }, () => (value = memory * value + random() - 0.5)));
    const centred = chains.map((chain) =>
      chain.map((value) => value - chain.reduce((sum, each) => sum + each) / length),
    );
    const at = (lag) => centred.reduce((all, x) => x.slice(lag).reduce((sum, value, i) => sum + value * x[i], all), 0);
    const truth = Array.from({ length: Math.min(length, 601) }, (_, lag) => at(lag) / at(0));
    assertClose(diagnose({ x: chains }, { lags: 600 }).autocorrelation[0], truth, 0, 1e-12);
  }
});
