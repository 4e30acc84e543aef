import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { labelsOf, toRows } from "ergodic";
import { decode, fit, hmm, simulate, trellis } from "ergodic/hmm";
import { readChain, readHmm, readTagged, writeHmm } from "ergodic/io";
import { regimesFigure, renderSvg, trellisFigure } from "ergodic/report";
import { randomChain, range } from "./hidden.js";
import { assertClose, ergodic, ergodicJson, folderWith } from "./support.js";

const sourceOf = (name, text) => ({ name, bytes: new TextEncoder().encode(text) });
const levels = {
  states: ["=low", "<high>"],
  initial: [0.5, 0.5],
  transition: [
    [0.9, 0.1],
    [0.3, 0.7],
  ],
};
const saved = (emission) => JSON.stringify({ format: "ergodic/1", kind: "hmm", ...levels, emission });
const cwd = folderWith({
  "counts.json": saved({ kind: "poisson", rates: [[1], [20]] }),
  "pairs.json": saved({
    kind: "gaussian",
    means: [
      [0, 0],
      [1, 1],
    ],
    variances: [
      [1, 1],
      [1, 1],
    ],
  }),
  "bases.json": saved({
    kind: "categorical",
    symbols: ["a", "c"],
    probabilities: [
      [1, 0],
      [0, 1],
    ],
  }),
  "seen.csv": "site,year,n\nb,2001,0\na,2001,22\nb,2002,\na,2002,19\nb,2003,1\na,2003,0\n",
  "negative.csv": "n\n3\n-1\n",
  "genes.fa": ">x\nAAC\n>y\nCNC\n",
});
const run = (line) => ergodicJson(line.split(" "), { cwd });
const written = (line, file) => run(`${line} -o ${file}`) && readFileSync(join(cwd, file), "utf8");

test("a saved model comes back to the last digit, and is its hidden chain to a reader of chains", async () => {
  const pairs = simulate(
    {
      ...levels,
      emission: {
        kind: "gaussian",
        means: [
          [0, 0],
          [4, 1],
        ],
        variances: [
          [1, 1],
          [1, 2],
        ],
      },
    },
    { steps: 300, seed: 1 },
  );
  const sparse = hmm({ ...randomChain(30, 1, 0.95), emission: { kind: "poisson", rates: range(30) } });
  for (const model of [fit(pairs, { states: 2, components: 2, restarts: 2 }), sparse]) {
    const source = sourceOf("model.json", [...writeHmm(model)].join(""));
    const back = await readHmm(source);
    assert.deepEqual(
      [back.initial, toRows(back.transition), back.emission],
      [model.initial, toRows(model.transition), model.emission],
    );
    assert.deepEqual(
      (await readChain(source)).chain.stay,
      Float64Array.from(toRows(model.transition), (row, at) => row[at]),
    );
  }
  assertClose(run("stationary counts.json").distributions, [[0.75, 0.25]]);
});

test("paths and segments follow the ids and the index, and labels stay text in a spreadsheet", () => {
  const line = "hmm decode counts.json seen.csv --id site --index year";
  assert.deepEqual(run(line).path, ["=low", "=low", "=low", "<high>", "<high>", "=low"]);
  assert.equal(
    written(`${line} --segments`, "runs.csv"),
    "id,state,start,end,steps\nb,'=low,2001,2003,3\na,<high>,2001,2002,2\na,'=low,2003,2003,1\n",
  );
  assert.deepEqual(run("hmm decode bases.json genes.fa --segments").segments.at(-1), {
    id: "y",
    state: "<high>",
    start: 0,
    end: 2,
    steps: 3,
  });
});

test("a fitted model finds its columns and its id again", () => {
  const { logLikelihood } = run(
    "hmm fit seen.csv --column n --id site --init counts.json --iterations 1 -o refit.json",
  );
  assertClose(run("hmm score refit.json seen.csv"), { logLikelihood, ids: ["b", "a"] });
});

test("a sample is read back by the other commands", () => {
  written("hmm simulate counts.json --steps 200 --paths 2 --seed 1", "drawn.csv");
  const { heldOut, emission } = run("hmm train drawn.csv --id id --column value --tag state --emission poisson");
  assertClose([heldOut.accuracy, emission.rates], [1, [[20], [1]]], 0.15);
});

test("bad input exits with 2, and names the place and the cause", () => {
  const refused = [
    ["hmm score counts.json negative.csv", /negative.csv, line 3, column "n".*negative/],
    ["hmm score pairs.json negative.csv", /1 column \("n"\), and the model takes 2/],
    ["hmm score counts.json seen.csv --id site", /"year" counts up the rows.*--column/],
    ["hmm fit seen.csv --column n --states 4 --emission poisson", /more than the data can bear/],
    ["hmm fit seen.csv --column n --init counts.json --states 2", /--init.*--states/],
    ["hmm score bases.json seen.csv --column site", /line 2, column "site": "b" is not a symbol/],
  ];
  for (const [line, message] of refused) {
    const { status, stderr } = ergodic(line.split(" "), { cwd });
    assert.equal(status, 2, stderr);
    assert.match(stderr, message);
  }
});

test("CoNLL-U, a table and plain text give the same words", async () => {
  const row = (...cells) => [...cells.slice(0, 2), "_", cells[2], "_", "_", "_", "_", "_", "_"].join("\t");
  const lines = [
    "# text",
    row("1-2", "Don't", "_"),
    row(1, "Do", "AUX"),
    row(2, "n't", "PART"),
    row("2.1", "go", "VERB"),
    "",
    row(1, '"', "PUNCT"),
    row(2, "3.5", "_"),
  ];
  const files = [
    ["a.txt", lines.join("\r\n")],
    ["b.csv", 'Word;POS\nDo;AUX\nn\'t;PART\n\n"""";PUNCT\n3.5;\n'],
    ["c.txt", "Don't\n\n\"3.5\n"],
  ];
  const spelt = ({ symbols, values }) => Array.from(values, (code) => symbols[code]);
  for (const [name, text] of files) {
    const { observations, tags } = await readTagged(sourceOf(name, text));
    assert.deepEqual(
      [spelt(observations), [...observations.ends]],
      [
        ["Do", "n't", '"', "3.5"],
        [2, 4],
      ],
      name,
    );
    assert.deepEqual(tags && spelt(tags), name === "c.txt" ? undefined : ["AUX", "PART", "PUNCT", null]);
  }
});

test("figures keep a long series' extremes, and escape labels", async () => {
  const model = hmm({ ...levels, emission: { kind: "poisson", rates: [1, 20] } });
  const counts = range(6000).map((step) => (step === 17 ? 7 : step < 3000 ? 1 : 20));
  const figure = regimesFigure(counts, decode(model, counts));
  assert.deepEqual(
    [figure.panels[0].high[1], figure.path[299], figure.path[300], figure.states],
    [7, 0, 1, labelsOf(model.states)],
  );
  for (const each of [figure, trellisFigure([1, 20], trellis(model, [1, 20]))]) {
    const svg = await renderSvg(each);
    assert.ok(svg.includes("&#60;high&#62;") && !/<high>|NaN/.test(svg));
  }
});

test("among tabs a quotation mark is a word, and a CSV of tags needs its header", async () => {
  const rows = '"\tPUNCT\nHi\tINTJ\n"\tPUNCT\n\n#\tSYM\n%\tSYM\n';
  const { observations } = await readTagged(sourceOf("words.tsv", `word\ttag\n${rows}`));
  const words = Array.from(observations.values, (code) => observations.symbols[code]);
  assert.deepEqual(
    [words, [...observations.ends]],
    [
      ['"', "Hi", '"', "#", "%"],
      [3, 5],
    ],
  );
  await assert.rejects(readTagged(sourceOf("words.csv", "a,X\nb,X\n"), { column: 1, tag: 2 }), /no header/);
  await assert.rejects(readTagged(sourceOf("words.csv", "id,word,tag\n1,a,X\n2,b,Y\n")), /tell sequences apart/);
});

test("what one command writes, the next reads", () => {
  const cwd = folderWith({
    "words.csv": "word,tag\nDogs,N\nbark,V\n\nCats,N\npurr,V\n",
    "other.csv": "word,tag\nDogs,NNS\nbark,VBP\n",
    "text.txt": "Cats bark\nDogs purr\n",
    "pairs.csv": "a,b,tag\n0.5,1,x\n0.7,3,x\n0.1,2,x\n9.5,1,y\n9.1,4,y\n9.9,2,y\n",
    "short.json": saved({ kind: "poisson", rates: [[1], [2]] }).replace("0.7", "0.5"),
  });
  const run = (line) => ergodicJson(line.split(" "), { cwd });
  const refusal = (line) => ergodic(line.split(" "), { cwd }).stderr;
  run("hmm train words.csv -o words.json");
  run("hmm tag words.json text.txt -o tags.csv");
  for (const file of ["text.txt", "tags.csv"]) {
    const { path, ends } = run(`hmm decode words.json ${file}`);
    assert.deepEqual([path.join(""), ends], ["NVNV", [2, 4]]);
  }
  const { accuracy, notes } = run("hmm tag words.json other.csv");
  assert.equal(accuracy, undefined);
  assert.match(notes[0], /"NNS" and "VBP" are not the model's/);
  run("hmm train pairs.csv --column a --column b -o pairs.json");
  run("hmm tag pairs.json pairs.csv -o tagged.csv");
  assert.equal(run("hmm tag pairs.json tagged.csv").accuracy, 1);
  assert.match(refusal("hmm smooth pairs.json pairs.csv -o posterior.xlsx"), /End the name in .csv or .tsv/);
  assert.match(refusal("hmm score short.json pairs.csv"), /sum to 0.8, not 1. Make each row/);
});
