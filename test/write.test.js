import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { chain, chainFromEdges, damp, labelsOf, toRows, transitionMatrix } from "ergodic";
import { writeChain, writeMatrix } from "ergodic/io";
import { loadChain, saveChain } from "ergodic/node";
import fc from "fast-check";
import { assertChain, assertUnread, read } from "./files.js";
import { assertClose, ergodic, folderWith, seeded } from "./support.js";

const written = (model, format) => [...writeChain(model, format)].join("");

const AWKWARD = `=cmd '=x -1 +1 - --- @a #a % 0 1 2 01 0.5 1/2 from to state next All Total D __proto__ \`\`\` a,b a;b a|b "q" 晴 sep=;`;
const label = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom(...AWKWARD.split(" "), "a b", "a\nb", "a\tb", "# c") },
  fc.string({ minLength: 1 }).filter((text) => text === text.trim()),
);

/** Small chains with awkward labels, and sparse rings, in either time and either arithmetic. */
const chains = fc
  .record({
    names: fc.oneof(
      { weight: 9, arbitrary: fc.uniqueArray(label, { minLength: 1, maxLength: 5 }) },
      fc.constant([...Array(120).keys()]),
    ),
    weights: fc.array(fc.oneof(fc.nat(3), fc.double({ min: 1e-30, max: 1e3, noNaN: true })), { minLength: 7 }),
    continuous: fc.boolean(),
    exact: fc.boolean(),
  })
  .map(({ names, weights, continuous, exact }) => {
    const edges = names.flatMap((from, at) =>
      [0, 1, 2].map((step) => {
        const to = names[(at + step) % names.length];
        return [from, to, continuous && from === to ? 0 : weights[(3 * at + step) % weights.length]];
      }),
    );
    return { exact, model: chainFromEdges(edges, { continuous, exact, normalize: true }) };
  });

test("JSON gives back every bit", async () => {
  const property = fc.asyncProperty(chains, fc.boolean(), async ({ model, exact }, isDamped) => {
    const saved = isDamped && model.time === "discrete" ? damp(model, 0.85) : model;
    const { chain: opened, notes } = await read(written(saved, "json"), { exact });
    assert.deepEqual(notes, []);
    assert.deepEqual(labelsOf(opened.states), labelsOf(saved.states));
    assert.deepEqual(
      [toRows(opened.moves), opened.stay, opened.restart],
      [toRows(saved.moves), saved.stay, saved.restart],
    );
  });
  await fc.assert(property, seeded(150));
});

test("tables give back the labels and the numbers", async () => {
  const byLabel = (model) => {
    const labels = labelsOf(model.states);
    const pairs = toRows(transitionMatrix(model)).flatMap((row, from) =>
      row.map((value, to) => [`${labels[from]}\0${labels[to]}`, value]),
    );
    return new Map(pairs.filter(([, value]) => value !== 0 && value.n !== 0n).sort(([a], [b]) => (a < b ? -1 : 1)));
  };
  const property = fc.asyncProperty(chains, fc.constantFrom("csv", "tsv"), async ({ model, exact }, format) => {
    const { chain: opened } = await read(written(model, format), { exact, labels: "keep" });
    assert.deepEqual([opened.time, opened.states.size], [model.time, model.states.size]);
    assertClose(byLabel(opened), byLabel(model), 1e-15);
  });
  await fc.assert(property, seeded(Number(process.env.ROUNDS ?? 300)));
});

test("Matrix Market gives back the numbers", async () => {
  for (const rows of [
    [
      [1 / 3, 2 / 3],
      [1, 0],
    ],
    [
      [-1e-9, 1e-9],
      [0, 0],
    ],
  ]) {
    assertChain((await read(written(rows, "mtx"))).chain, rows, undefined, 0);
  }
});

test("a stored file of format 1 opens whole", async () => {
  const stored = `{ "format": "ergodic/1", "kind": "chain", "states": ["a", "b"],
    "transition": { "from": [0, 1], "to": [1, 1], "values": ["1/2", 0.5] },
    "restart": { "chance": [0.5, 0.5], "to": [0.25, 0.75] }, "sets": [{ "name": "goal", "states": [1] }] }`;
  const { chain: opened } = await read(stored);
  assertChain(
    opened,
    [
      [0.125, 0.875],
      [0.125, 0.875],
    ],
    ["a", "b"],
  );
  assertClose((await read(written(opened, "json"))).chain.states.sets, new Map([["goal", [1]]]));
  const faults = [
    ["ergodic/1", "ergodic/2", /"ergodic\/2".*Update/],
    ['"chain"', '"linear"', /kind is "linear"/],
    ["[1, 1]", "[1, 2]", /"transition"/],
    ['"1/2"', '"1/4"', /row "a".*0.75/],
    ["0.75]", "0.5]", /"restart"/],
    ['"states": [1]', '"states": [-1]', /"sets"/],
    ['"transition"', '"transitions"', /"transition" or "rates"/],
  ];
  for (const [right, wrong, message] of faults) await assertUnread(stored.replace(right, wrong), message);
});

test("labels stay text in a spreadsheet and in Graphviz", () => {
  const model = chain(
    [
      [0, 1],
      [1, 0],
    ],
    { states: ["=cmd|' /C calc'!A0", 'a"]; b\\&lt;'] },
  );
  assert.match(written(model, "csv"), /^from\/to,"'=cmd\|' \/C calc'!A0","a""\]; b/);
  assert.ok(written(model, "dot").includes('  1 [label="a\\"]; b\\\\&amp;lt;"];\n  0 -> 1 [label="1"];'));
  const times = { kind: "dense", rows: 1, columns: 2, values: Float64Array.of(Infinity, Number.NaN) };
  assert.equal(
    [...writeMatrix(times, { size: 1, names: ["@x"] }, { size: 2 })].join(""),
    "from/to,0,1\n'@x,Infinity,\n",
  );
});

test("convert writes by the ending, and never over its input", async () => {
  const cwd = folderWith({ "in.csv": ",a,b\na,1,2\nb,1,0\n" });
  const convert = (...args) => ergodic(["convert", "in.csv", "--normalize", "--exact", ...args], { cwd });
  assert.equal(convert().stdout, "from/to,a,b\na,1/3,2/3\nb,1,0\n");
  assert.equal(convert("-o", "out.JSON").status, 0);
  const { chain: opened } = await loadChain(join(cwd, "out.JSON"));
  await saveChain(join(cwd, "out.mtx"), opened);
  assert.equal(readFileSync(join(cwd, "out.mtx"), "utf8"), convert("--format", "mtx").stdout);
  assert.match(convert("-o", "./in.csv").stderr, /overwrite an input/);
  assert.match(convert("-o", "out.xlsx").stderr, /End the name in .json/);
  assert.deepEqual(readdirSync(cwd).sort(), ["in.csv", "out.JSON", "out.mtx"]);
});

test("a name that cannot be written is refused before anything is read", () => {
  for (const words of [
    "convert none -o a.xlsx",
    "rank none -o a.csv.gz",
    "fit none -o a",
    "plot diagram none -o a.pdf",
  ])
    assert.match(ergodic(words.split(" ")).stderr, /End the name in/, words);
});

test("what a format does not keep is told", () => {
  const sets = [{ name: "done", states: [1] }];
  const cwd = folderWith({
    "in.json": JSON.stringify({
      states: ["a", "b"],
      transition: [
        [0, 1],
        [0, 1],
      ],
      sets,
    }),
  });
  const convert = (...args) => ergodic(["convert", "in.json", ...args], { cwd });
  assert.match(convert("-o", "out.csv").stdout, /not keep the named sets\./);
  assert.match(convert("--format", "mtx").stderr, /not keep the labels of the states and the named sets\./);
  assert.doesNotMatch(convert("-o", "out.json").stdout, /not keep/);
});
