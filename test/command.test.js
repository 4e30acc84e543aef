import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { exactChain, explain } from "ergodic";
import { renderSteps } from "ergodic/report";
import { assertClose, COMMAND, ergodic, ergodicJson, folderWith, ROOT } from "./support.js";

const WEATHER = "examples/weather.csv";
const RUIN = "examples/gamblers-ruin.csv";
const ring = (size) =>
  `from,to\n${Array.from({ length: size }, (_, at) => `${at},${(at + 1) % size}\n${at},${at}\n`).join("")}`;

test("JSON has labels, full vectors, fractions as text, and infinity as a word", () => {
  const { states, probability, meanTime, errorBound, notes } = ergodicJson(["hit", RUIN, "--to", "4", "--exact"]);
  assert.deepEqual(states, ["0", "1", "2", "3", "4"]);
  assert.deepEqual(probability, ["0", "8/65", "4/13", "38/65", "1"]);
  assert.deepEqual([meanTime[1], errorBound, notes], ["Infinity", 0, []]);
  assert.deepEqual(ergodicJson(["stationary", RUIN]).distributions, [
    [1, 0, 0, 0, 0],
    [0, 0, 0, 0, 1],
  ]);
  assert.equal(ergodicJson(["hit", RUIN, "--to", "4"]).meanTime[0], "Infinity");
});

test("a new chain is printed whole, and written so that the next command reads it", () => {
  assert.deepEqual(ergodicJson(["lump", "examples/land-of-oz.csv", "--groups", "rain+snow"]).matrix, [
    [0.75, 0.25],
    [1, 0],
  ]);
  const file = join(folderWith(), "reversed.json");
  assert.equal(ergodic(["reverse", WEATHER, "--exact", "-o", file]).status, 0);
  assert.deepEqual(ergodicJson(["stationary", file, "--exact"]).distributions, [["19/41", "13/41", "9/41"]]);
});

test("rewards come as pairs or as a table, however it was saved", () => {
  const folder = folderWith({ "takings.csv": "Takings\n\nState;Reward\nsunny;20,5\nrainy;-41\n" });
  for (const rewards of [["sunny=20.5", "rainy=-41"], [join(folder, "takings.csv")]]) {
    assertClose(ergodicJson(["reward", WEATHER, ...rewards, "--average"]).value, [0.5, 0.5, 0.5], 1e-12);
  }
});

for (const [args, status, message] of [
  [["analyse", WEATHER], 2, /unknown command 'analyse'.*analyze/],
  [["analyze"], 2, /missing required argument 'model'/],
  [["stationary", WEATHER, "--dampnig", "0.5"], 2, /--dampnig.*--damping/],
  [["stationary", WEATHER, "--tolerance", "small"], 2, /--tolerance cannot be "small"/],
  [["stationary", WEATHER, "--threads", "0"], 2, /--threads cannot be 0/],
  [["stationary", WEATHER, "--damping", "0.5", "--damping", "0.6"], 2, /twice/],
  [["stationary", WEATHER, "--format", "latex"], 2, /Add --explain/],
  [["limit", WEATHER], 2, /--from is missing/],
  [["limit", WEATHER, "--from", "sunny=0.5", "--from", "rainy=0.4"], 2, /sum to 0\.9/],
  [["hit", WEATHER, "--to", "rany"], 2, /Did you mean "rainy"/],
  [["reward", WEATHER, "sunny=lots"], 2, /^ergodic: `rewards` gives "sunny" the value "lots"/],
  [["stationary", WEATHER, "--tolerance", "1e-18"], 3, /--tolerance \S+ would accept it/],
]) {
  test(`ergodic ${args.join(" ")} exits with ${status} and one line`, () => {
    const run = ergodic(args);
    assert.equal(run.status, status);
    assert.equal(run.stdout, "");
    assert.match(run.stderr, message);
    assert.equal(run.stderr.trimEnd().split("\n").length, 1);
  });
}

test("a typed matrix may start with a minus", () => {
  assert.deepEqual(ergodicJson(["stationary", "-1 1; 2 -2", "--exact"]).distributions, [["2/3", "1/3"]]);
});

test("--timing adds one last line on standard error", () => {
  const { stdout, stderr } = ergodic(["stationary", WEATHER, "--json", "--timing"]);
  assert.ok(JSON.parse(stdout).errorBound > 0);
  assert.deepEqual(Object.keys(JSON.parse(stderr)), ["read", "compute", "write"]);
});

test("tables line up in any script, and a label cannot steer the terminal", () => {
  const { stdout } = ergodic(["stationary", "-"], { input: 'from,to\n晴天,"a\x1b[2Jb"\n"a\x1b[2Jb",晴天\n' });
  assert.match(stdout, /^晴天 {17}0\.5\na\\u001b\[2Jb {10}0\.5$/m);
});

test("a long table shows its largest rows and says what it left out", () => {
  const { stdout } = ergodic(["limit", "-", "--from", "0", "--top", "1"], { input: "from,to\n0,1\n1,2\n2,2\n" });
  assert.match(stdout, /^2 +1\nThe 1 largest of 3 rows/m);
});

test("a label stays text in a worked solution", () => {
  const steps = explain(
    exactChain(
      [
        [0.5, 0.5],
        [0.25, 0.75],
      ],
      { states: ["}\\input{x}$%", "<img src=x>"] },
    ),
  );
  for (const format of ["markdown", "latex"])
    assert.doesNotMatch(renderSteps(steps, format), /(?<!\\)(\\input|<img|%)/);
});

test("every line of a worked solution is true", () => {
  const ruin = exactChain([
    [1, 0, 0, 0],
    [0.6, 0, 0.4, 0],
    [0.1, 0.5, 0.2, 0.2],
    [0, 0, 0, 1],
  ]);
  const rates = exactChain(
    [
      [0, 2, 1],
      [3, 0, 0.5],
      [0, 4, 0],
    ],
    { continuous: true },
  );
  const cases = [
    [explain(ruin, { to: 3 }), { h: [0, 2 / 15, 1 / 3, 1] }],
    [explain(ruin, {}), { m: [0, 2, 2.5, 0] }],
    [explain(rates), { π: [4 / 9.5, 4 / 9.5, 1.5 / 9.5], w: [1, 1, 0.375] }],
    [explain(rates, { to: 0 }), { m: [0, 0.375, 0.625] }],
  ];
  for (const [steps, truth] of cases) {
    const value = ({ factors, unknown }) =>
      factors.reduce(
        (product, { n, d }) => (product * Number(n)) / Number(d),
        unknown ? truth[unknown.symbol][unknown.state] : 1,
      );
    const lines = steps
      .flatMap((step) => step.lines)
      .map((line) => line.map((sum) => sum.reduce((total, term) => total + value(term), 0)));
    assert.ok(lines.length >= 6);
    for (const sides of lines)
      assertClose(
        sides,
        sides.map(() => sides[0]),
      );
  }
});

test("a closed pipe is no error", () => {
  const file = join(folderWith({ "ring.csv": ring(50_000) }), "ring.csv");
  const script = `{ "${process.execPath}" "${COMMAND}" stationary "${file}" --json; echo "exit $?" >&2; } | head -c 1`;
  assert.equal(spawnSync("sh", ["-c", script], { encoding: "utf8" }).stderr, "exit 0\n");
});

test("an input is never overwritten", () => {
  const file = join(folderWith({ "chain.csv": "0,1\n1,0\n" }), "chain.csv");
  assert.equal(ergodic(["reverse", file, "-o", file]).status, 2);
  assert.equal(readFileSync(file, "utf8"), "0,1\n1,0\n");
});

test("Ctrl-C while writing leaves the old file, and nothing else", async () => {
  const folder = folderWith({ "paths.csv": "old" });
  const args = ["simulate", WEATHER, "--from", "sunny", "--steps", "1e11", "-o", join(folder, "paths.csv")];
  const child = spawn(process.execPath, [COMMAND, ...args], { cwd: ROOT });
  const ended = once(child, "exit");
  while (readdirSync(folder).length < 2 && child.exitCode === null) await setTimeout(10);
  child.kill("SIGINT");
  assert.deepEqual(await ended, [130, null]);
  assert.deepEqual([readdirSync(folder), readFileSync(join(folder, "paths.csv"), "utf8")], [["paths.csv"], "old"]);
});

test("a large NumPy matrix, which is solved where it was read, gives the known answers", () => {
  // Each state stays or jumps uniformly, so its share is in proportion to how long it stays.
  const size = 401;
  const leaving = (state) => 2 ** -(state % 4);
  const values = Float64Array.from({ length: size * size }, (_, at) => {
    const [from, to] = [Math.floor(at / size), at % size];
    return leaving(from) / size + (from === to ? 1 - leaving(from) : 0);
  });
  const header =
    `\x93NUMPY\x01\x00\x76\x00{'descr': '<f8', 'fortran_order': False, 'shape': (${size}, ${size}), }`.padEnd(127);
  const file = join(
    folderWith({ "chain.npy": Buffer.concat([Buffer.from(`${header}\n`, "latin1"), Buffer.from(values.buffer)]) }),
    "chain.npy",
  );
  const shares = Array.from({ length: size }, (_, state) => 1 / leaving(state) / 1501);
  assertClose(ergodicJson(["analyze", file, "--tolerance", "1e-13"]).distributions, [shares]);
  assertClose(ergodicJson(["evolve", file, "--from", "0", "--steps", "300"]).distribution, shares, 1e-9);
});
