import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { labelsOf } from "ergodic";
import { readFeatures, readMdp, readSteps } from "ergodic/io";
import { evaluate, learn, solve } from "ergodic/mdp";
import { assertClose, assertRefuses, ergodic, ergodicJson, folderWith } from "./support.js";

const read = (text, options) => readMdp({ name: "table.csv", bytes: new TextEncoder().encode(text) }, options);

async function valuesOf(text, options) {
  const { model } = await read(text, options);
  const { value } = solve(model, { discount: 0.5 });
  return Object.fromEntries(labelsOf(model.states).map((state, at) => [state, value[at]]));
}

test("an outcome marked as done ends the process, and keeps its state where that is an end already", async () => {
  const head = "state,action,next,probability,reward,terminated\n";
  assertClose((await valuesOf(`${head}a,go,a,0.5,1,False\na,go,a,0.5,1,True\n`)).a, 4 / 3);
  const { model } = await read(`${head}a,go,b,1,1,True\nb,go,b,1,0,True\n`);
  assertClose(solve(model, { to: "b" }).value, [1, 1]);
  const file = join(folderWith({ "cliff.csv": `${head}a,go,b,1,1,True\nb,go,a,1,0,False\n` }), "cliff.csv");
  assertClose(ergodicJson(["mdp", "solve", file, "--to", "b"]).value, [1, 1]);
});

test("headers may carry units, and no column of amounts is dropped unseen", async () => {
  assertClose((await valuesOf("State,Action,Next state,P(s'|s),Cost ($)\na,go,a,1,3\na,dear,a,1,4\n")).a, 6);
  await assert.rejects(read("state,action,next,revenue,cost\na,go,a,10,3\n"), /both rewards and costs/);
  assert.match((await read("state,action,next,reward,tax\na,go,a,10,3\n")).notes[0], /no use of "tax"/);
});

test("probabilities under an unknown name do not pass for a log", async () => {
  const text = "state,action,next,likelihood,reward\na,go,a,0.9,10\na,go,b,0.1,0\n";
  await assert.rejects(read(text, { log: "auto" }), /"likelihood" holds numbers/);
  assertClose((await valuesOf(text, { log: true })).a, 20 / 3);
  assertClose((await valuesOf(text.replace("likelihood", "transition_prob"), { log: "auto" })).a, 9 / 0.55);
});

test("3 and 3.0 are not taken for two states", async () => {
  const text = "state,action,next,reward\n0,go,1.0,1\n1,go,0.0,1\n";
  await assert.rejects(read(text), /"1" and "1.0" are one number/);
  assertClose(Object.values(await valuesOf(text, { labels: "merge" })), [2, 2]);
  const ending = "state,action,next,reward,done\n0,go,0.0,1,1\n";
  assertClose((await valuesOf(ending, { labels: "merge", log: true }))[0], 1);
});

test("a log is put in the order of its numbers or dates, with or without episodes", async () => {
  for (const times of [
    [10, 9, 2],
    ["2024-02-01", "2024-01-31", "2024-01-05"],
    ["13/01/2024 10:05", "13/01/2024 10:01", "12/01/2024 23:00"],
  ]) {
    const text = `time,state,action,reward\n${times[0]},c,,\n${times[1]},b,go,2\n${times[2]},a,go,5\n`;
    assertClose((await valuesOf(text, { log: true })).a, 6);
  }
});

test("rows of different episodes are never joined", async () => {
  const log = (text) => valuesOf(text, { log: true });
  await assert.rejects(log("press,state,action,reward\n1,a,go,1\n2,x,go,5\n1,b,go,1\n2,y,go,5\n"), /"press" may tell/);
  await assert.rejects(log("t,state,action,reward\n0,a,go,1\n1,b,go,1\n0,x,go,5\n1,y,go,5\n"), /line 4: Step "0"/);
  await assert.rejects(log("t,state,action,reward\n2,c,,\n1,b,go,1\n1,a,go,5\n"), /Two steps are at "1"/);
  assertClose((await log("t,state,action,reward\n1,a,go,5\n1,b,go,2\n2,c,,\n")).a, 6);
  const cut = "t,state,action,reward,done,truncated\n0,a,go,1,0,0\n1,a,go,1,1,1\n0,x,go,9,1,0\n";
  assertClose((await log(cut)).a, 2);
});

const CASH = [
  ["on", "rest", "on", 1, 1],
  ["on", "cash in", "off", 1, 5],
];

test("a policy that changes with the step is valued step by step", () => {
  const schedule = [{ step: 3, state: "on", action: "cash in" }];
  const worth = (options) => evaluate(CASH, { on: "rest" }, { ...options, schedule }).value[0];
  assertClose(worth({ horizon: 6 }), 7);
  assertClose(worth({ horizon: 2 }), 2);
  assertClose(worth({ horizon: 3, discount: 0.5 }), 2.75);
  assertClose(worth({ horizon: 6, final: { off: 10 } }), 17);
  assertClose([worth({ horizon: 2, to: "off" }), worth({ horizon: 3, to: "off" })], [0, 1]);
  assertRefuses(() => worth({ discount: 0.5 }), "bad-option", /needs a `horizon`/);
  assertClose(evaluate(CASH, { on: { rest: 50, "cash in": 50 } }, { discount: 1 }).value[0], 6);
});

test("every policy that solve writes is read back", () => {
  const [lake, file] = ["examples/frozenlake-4x4.csv", join(folderWith(), "policy.csv")];
  for (const criterion of [
    ["--horizon", "30", "--discount", "0.99"],
    ["--horizon", "30", "--to", "15", "--avoid", "2"],
  ]) {
    ergodicJson(["mdp", "solve", lake, ...criterion, "-o", file]);
    const { value, best } = ergodicJson(["mdp", "evaluate", lake, file, ...criterion]);
    assertClose(value, best, 1e-12, 1e-12);
  }
  ergodicJson(["mdp", "solve", lake, "--to", "14", "-o", file]);
  assert.equal(ergodic(["mdp", "chain", lake, file]).status, 0);
});

test("hopeless work stops early, and messages name only what applies", () => {
  const swing = [
    ["a", "go", "b", 1, 1],
    ["b", "go", "a", 1, 0],
  ];
  let sweeps = 0;
  const onProgress = ({ done }) => {
    sweeps = Math.max(sweeps, done);
  };
  assert.throws(() => solve(swing, { discount: 1 - 1e-10, method: "value", onProgress }), /did not settle/);
  assert.ok(sweeps < 200_000);
  assertRefuses(() => learn(swing, { discount: 1 }), "not-applicable", /Give a `discount` below 1\.$/);
  assert.notEqual(solve([["a", "wait", "a"]], { discount: 0.9 }).method, "");
});

test("features may have the names of other tables' columns", () => {
  const file = join(folderWith({ "features.csv": "state,income,cost\nnew,1,0\nbroken,0,1\n" }), "features.csv");
  const shown = ["examples/machine.csv", "examples/machine-log.csv"];
  const found = ergodicJson(["mdp", "infer-reward", ...shown, "--discount", "0.9", "--features", file]);
  assert.deepEqual(found.features, ["income", "cost"]);
});

test("dates that read two ways are refused, unless the rows are in the order of one", () => {
  const log = (...dates) =>
    `date,state,action,reward\n${dates.map((date, at) => `${date},${"ab"[at % 2]},go,1\n`).join("")}`;
  const cwd = folderWith({
    "sorted.csv": log("02/01/2024", "01/02/2024", "03/02/2024"),
    "mixed.csv": log("03/02/2024", "01/02/2024", "02/01/2024"),
  });
  const run = (file) => ergodic(["mdp", "learn", file, "--discount", "0.5"], { cwd });
  assert.equal(run("sorted.csv").status, 0);
  assert.match(run("mixed.csv").stderr, /day first or month first/);
});

test("what spreadsheets and pandas add to a table is read, and what they leave out is refused", async () => {
  const source = (name, text) => ({ name, bytes: Buffer.from(text) });
  const { model } = await readMdp(source("a.csv", 'state,action,next,cost\na,go,b,"$1,200.50"\n'));
  assert.deepEqual([...model.rewards], [1200.5]);
  const { features } = await readFeatures(source("a.csv", ",state,x\n0,a,2\n"));
  assert.deepEqual(features("b", "go", "a"), new Map([["x", 2]]));
  await assert.rejects(readSteps(source("a.csv", "episode,state,action\n1,a,go\n,b,go\n")), /episode is missing/);
  await assert.rejects(readMdp(source("a.grid", "S\t\tG\n\t#\tH\n")), /line 1: A cell is empty/);
});
