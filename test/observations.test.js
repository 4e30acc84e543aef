import assert from "node:assert/strict";
import { test } from "node:test";
import { readObservations, readTagged } from "ergodic/io";

const NONE = Number.NaN;

async function read(text, options, name = "seen.csv") {
  const { observations, notes } = await readObservations({ name, bytes: new TextEncoder().encode(text) }, options);
  const { symbols, values, ends } = observations;
  return { ...observations, notes, ends: [...ends], values: Array.from(values, (at) => (symbols ? symbols[at] : at)) };
}

test("an empty cell, a blank line in one column and NA are missing values", async () => {
  assert.deepEqual((await read("x\n1.5\n\n2.5\nNA\n3.5\n\n\n")).values, [1.5, NONE, 2.5, NONE, 3.5]);
  assert.deepEqual((await read('x\n1.5\n""\n# a remark\n2.5\n')).values, [1.5, NONE, 2.5]);
  assert.deepEqual((await read("x,y\n3.5,\n,\n\n1.5,2\n,\n")).values, [3.5, NONE, NONE, NONE, 1.5, 2]);
  assert.deepEqual((await read("coin\nH\nT\n\nH\n?\n", { missing: "?" })).values, ["H", "T", null, "H", null]);
  assert.deepEqual((await read("x\n1\n-999\n2\n", { missing: "-999" })).values, [1, NONE, 2]);
});

test("files as people save them give the clean file's values", async () => {
  const files = [
    "x,y\n3.5,1\n1.5,2.25\n2.5,0\n",
    "\ufeffReadings\r\n\r\nx;y\r\n3,5;1\r\n1,5;2,25\r\n2,5;0\r\n;\r\n",
    "X\tY\n3.5\t1\n1.5\t2.25\n2.5\t0",
    '{"x":3.5,"y":1}\n{"x":1.5,"y":2.25}\n{"x":2.5,"y":0}\n',
  ];
  for (const text of files) assert.deepEqual((await read(text)).values, [3.5, 1, 1.5, 2.25, 2.5, 0], text);
  assert.deepEqual((await read("x\r\r\n3.5\r\r\n1.5\r\r\n2.5\r\r\n")).values, [3.5, 1.5, 2.5]);
});

test("a row of totals is no step", async () => {
  const { values, notes } = await read("year,x\n2001,3\n2002,4\nTotal,7\n", { column: "x" });
  assert.deepEqual([values, notes], [[3, 4], ["Passed over the total in line 4."]]);
});

test("an id splits sequences, also where their rows interleave", async () => {
  const seen = await read("who,day,x\n01,1,5\n1,1,6\n01,2,7\n1,2,8\n1,3,9\n", { id: "who", index: "day" });
  assert.deepEqual(
    [seen.ids, seen.ends, seen.values],
    [
      ["01", "1"],
      [2, 5],
      [5, 7, 6, 8, 9],
    ],
  );
  assert.deepEqual(
    [[...seen.lines], seen.index.values],
    [
      [2, 4, 3, 5, 6],
      ["1", "2", "1", "2", "3"],
    ],
  );
});

test("a model's columns are found by name, in its order", async () => {
  const { values } = await read("year,y,x\n1,2,3\n2,5,4\n3,1,0\n", { known: { columns: ["x", "y"] } });
  assert.deepEqual(values, [3, 2, 4, 5, 0, 1]);
});

test("what is hardly an observation is refused, naming the option", async () => {
  const refused = [
    ["year,count\n1900,13\n1901,14\n1902,8\n", {}, /"year" counts up the rows.*`column`/],
    ["g,t,x\na,0.1,3\na,0.2,1\nb,0.1,2\nb,0.2,5\n", { id: "g" }, /"t" counts up/],
    ["date,x\n2024-01-01,1.5\n2024-01-02,2.5\n", {}, /"date" holds text.*`column`/],
    ["user_id,x\n7,1.5\n3,2.5\n", {}, /"user_id" seems to tell sequences apart.*`id`/],
    ["x\n1.5\n2.5\n3.5x\n4.5\n", {}, /line 4, column "x": "3.5x" is not a number/],
    ["H\nT\nH\n", {}, /no header/],
    ["coin\nH\nNA\nT\n", {}, /`missing: NA`/],
    ["coin\nheads\nHeads\n", {}, /letter case/],
    ["id,x\n1,2\n,3\n", { id: "id" }, /line 3.*no id/],
    ["x\n", {}, /no rows/],
    ["year,x\n1,\n2,\n", { column: "x" }, /Every observation is missing/],
  ];
  for (const [text, options, message] of refused) await assert.rejects(read(text, options), message);
});

test("FASTA records are sequences, and an unknown base is missing", async () => {
  const { ids, ends, values } = await read(">one x\nACn\n>two\ngt\n", {}, "genes.fa");
  assert.deepEqual(
    [ids, ends, values],
    [
      ["one", "two"],
      [3, 5],
      ["A", "C", null, "G", "T"],
    ],
  );
  assert.deepEqual((await read(">p\nNLX\n", {}, "protein.fa")).values, ["N", "L", null]);
});

test("a model's columns are matched by name, and by position only where no name says otherwise", async () => {
  const known = { columns: ["x", "y"] };
  const rows = "\n2.5,1.5\n0.5,3.5\n";
  assert.deepEqual((await read(`y,x${rows}`, { known, column: ["y", "x"] })).values, [1.5, 2.5, 3.5, 0.5]);
  await assert.rejects(read(`y,z${rows}`, { known }), /takes "x" and "y", and the table has "y" and "z"/);
  assert.deepEqual((await read(`x,z${rows}`, { known })).notes, [`Took "x" and "z" for the model's "x" and "y".`]);
});

test("rows that stand newest first are refused", async () => {
  const table = (name, times) =>
    `${name},x\n${times
      .split(" ")
      .map((time, at) => `${time},${at % 2}.5\n`)
      .join("")}`;
  for (const times of ["2024-03-01 2024-02-29 2024-02-28", "01/03/2024 29/02/2024 28/02/2024", "2003 2002 2001"]) {
    await assert.rejects(read(table("Date", times), { column: "x" }), /line 3, column "Date".*oldest first/);
    const sorted = table("Date", times.split(" ").reverse().join(" "));
    assert.deepEqual((await read(sorted, { column: "x" })).values, [0.5, 1.5, 0.5]);
  }
  assert.deepEqual((await read(table("depth", "2003 2002 2001"), { index: "depth" })).values, [0.5, 1.5, 0.5]);
});

test("no step is lost to a stray quotation mark or an absent header, and a code is missing in any spelling", async () => {
  await assert.rejects(read('w,t\n",P\na,D\n",P\n', { column: "w" }), /line 2.*quotation mark/);
  await assert.rejects(read("a,H\nb,T\nc,H\n", { column: 2 }), /no header/);
  assert.deepEqual((await read("x\n1\n-999.0\n2\n", { missing: "-999" })).values, [1, NONE, 2]);
});

test("tagged text reads alike as word/TAG, word_TAG and bare columns", async () => {
  const read = (name, text, options) => readTagged({ name, bytes: Buffer.from(text) }, options);
  for (const [name, text, options] of [
    ["a.txt", "A/DET 1/2/NUM\nThe/DET\n"],
    ["a.txt", "A_DET 1/2_NUM\r\n\r\nThe_DET"],
    ["a.tsv", "A\tDET\n1/2\tNUM\n\nThe\tDET\n"],
    ["a.conll", "-DOCSTART- -X- O\n\nA DET O\n1/2 NUM O\n\nThe DET O\n", { tag: 2 }],
  ]) {
    const { observations, tags } = await read(name, text, options);
    assert.deepEqual(
      [observations.symbols, tags.symbols, [...tags.values], [...tags.ends]],
      [
        ["A", "1/2", "The"],
        ["DET", "NUM"],
        [0, 1, 0],
        [2, 3],
      ],
    );
  }
  await assert.rejects(read("a.csv", "word,POS,Tag\nA,DT,O\n"), /Both "POS" and "Tag"/);
  await assert.rejects(read("a.csv", "Sentence #,word,tag\n1,A,DT\n,b,NN\n"), /line 3.*has no id/);
  await assert.rejects(read("a.jsonl", '{"word":["A","b"],"tag":["DT","NN"]}\n'), /holds a list/);
});

test("two forms of one accented symbol are one, and an id spelt NULL is refused", async () => {
  const read = (text, options) => readObservations({ name: "a.csv", bytes: Buffer.from(text) }, options);
  assert.deepEqual((await read("s\n\u00e9\nb\ne\u0301\n")).observations.symbols, ["\u00e9", "b"]);
  await assert.rejects(read("id,x\n1,2\nNULL,3\n", { id: "id" }), /id "NULL" could be a missing/);
});
