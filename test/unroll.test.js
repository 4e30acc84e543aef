import assert from "node:assert/strict";
import { test } from "node:test";
import { toRows } from "ergodic";
import { jointProbability, unroll } from "ergodic/hmm";
import { writeNetwork } from "ergodic/io";
import fc from "fast-check";
import { assertClose, assertRefuses, ergodic, ergodicJson, seeded, uniforms } from "./support.js";

const range = (count) => [...Array(count).keys()];
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** The joint probability that a UAI file gives, read as its specification says. */
function jointOf(text) {
  const numbers = text.trim().split(/\s+/).slice(1).map(Number);
  const list = () => numbers.splice(0, numbers.shift());
  const sizes = list();
  const scopes = range(numbers.shift()).map(list);
  const tables = scopes.map(list);
  const place = (scope, path) => scope.reduce((index, time) => index * sizes[time] + path[time], 0);
  return (path) => scopes.reduce((product, scope, at) => product * tables[at][place(scope, path)], 1);
}

test("every view, and its file, gives each path its probability, and inference agrees with a sum over all paths", () => {
  const holds = (seed, size, steps, as) => {
    const random = uniforms(seed);
    const row = () => {
      const weights = range(size).map((state) => (state > 0 && random() < 0.2 ? 0 : random() + 0.01));
      return weights.map((weight) => weight / sum(weights));
    };
    const [from, rows] = [row(), range(size).map(row)];
    const seen = Object.fromEntries(
      range(steps + 1).flatMap((time) => (random() < 0.4 ? [[time, [0, 1].slice(0, 1 + (time % 2))]] : [])),
    );
    const result = unroll(rows, { from, steps, seen, as });
    const paths = range(size ** (steps + 1)).map((code) =>
      range(steps + 1).map((time) => Math.floor(code / size ** time) % size),
    );
    const chance = (path) =>
      path.reduce((product, state, time) => product * (time ? rows[path[time - 1]] : from)[state], 1);
    assertClose(
      paths.map((path) => jointProbability(result.network, path)),
      paths.map(chance),
    );
    assertClose(paths.map(jointOf([...writeNetwork(result.network, "uai")].join(""))), paths.map(chance));
    const fitting = paths.filter((path) => path.every((state, time) => seen[time]?.includes(state) ?? true));
    const total = sum(fitting.map(chance));
    const marginal = (time, state) => sum(fitting.filter((path) => path[time] === state).map(chance)) / total;
    assertClose(
      toRows(result.marginals),
      range(steps + 1).map((time) => range(size).map((state) => marginal(time, state))),
      1e-10,
    );
    const best = Math.max(...fitting.map(chance));
    assertClose(
      [chance(result.path.map(Number)), result.pathProbability, Math.exp(result.logProbability)],
      [best, best / total, total],
      1e-10,
    );
  };
  const sizes = [fc.integer({ min: 2, max: 3 }), fc.integer({ min: 1, max: 4 })];
  fc.assert(fc.property(fc.nat(), ...sizes, fc.constantFrom("bayes", "markov", "factor"), holds), seeded(60));
});

test("what cannot be seen is refused with its time, and labels stay text in XML", () => {
  const turns = { "<a>": { b: 1 }, b: { "<a>": 1 } };
  assertRefuses(
    () => unroll(turns, { from: "b", steps: 9, seen: { 2: "b", 5: "b", 8: "b" } }),
    "not-applicable",
    /time 5/,
  );
  const xml = [...writeNetwork(unroll(turns, { from: "b", steps: 1 }).network, "xml")].join("");
  assert.match(xml, /<OUTCOME>&#60;a&#62;<\/OUTCOME>.*<FOR>X1<\/FOR><GIVEN>X0<\/GIVEN><TABLE>\n0 1\n1 0\n/s);
});

test("the command takes two states for one time as either", () => {
  const result = ergodicJson([
    "unroll",
    "0 .2 .3 .5; 0 1 0 0; 0 0 1 0; 0 0 0 1",
    "--from",
    "0",
    "--steps",
    "2",
    "--seen",
    "2=1",
    "--seen",
    "2=2",
  ]);
  assertClose(result, { path: ["0", "2", "2"], pathProbability: 0.6, logProbability: Math.log(0.5) });
});

test("a path too unlikely for a double keeps its logarithm", () => {
  const { stdout } = ergodic(["unroll", "0.6 0.4; 0.4 0.6", "--from", "0", "--steps", "2000"]);
  assert.match(stdout, /its probability +e to the power -1021\.65/);
});
