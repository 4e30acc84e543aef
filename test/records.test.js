import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { readRecords } from "ergodic/io";

async function read(text, name = "table.csv") {
  const table = await readRecords({ name, bytes: typeof text === "string" ? new TextEncoder().encode(text) : text });
  const last = table.names.length - 1;
  return [table.names, ...Array.from(table.rows(), (row) => [...row.cells.slice(0, last), table.number(row, last)])];
}

const TWO_COLUMNS = {
  plain: "town,rain\nSt Ives,0.5\nYork,12\n",
  "semicolons and decimal commas": "town;rain\r\nSt Ives;0,5\r\nYork;12",
  "titles and empty rows": "Rain by town,\n,\ntown,rain\n\nSt Ives,0.5\n,\nYork,12\n",
  comments: "# made, by hand\ntown,rain\n# a, b\nSt Ives,0.5\n#\nYork,12\n",
  "a separator at each end of line": "town,rain,\nSt Ives,0.5,\nYork,12,\n",
  "JSON Lines": '{"town":"St Ives","rain":0.5}\n\n{"rain":12,"town":"York"}\n',
  "a JSON list": '[{"town":"St Ives","rain":0.5},{"town":"York","rain":12}]',
  gzip: gzipSync("town\train\nSt Ives\t0.5\nYork\t12\n"),
};
for (const [way, text] of Object.entries(TWO_COLUMNS)) {
  test(`records read alike: ${way}`, async () => {
    assert.deepEqual(await read(text), [
      ["town", "rain"],
      ["St Ives", 0.5],
      ["York", 12],
    ]);
  });
}

test("a single column is not split at its spaces or decimal commas", async () => {
  for (const text of [
    "rain mm\n0.5\n12\n3\n",
    "rain mm\n0,5\n12\n3\n",
    "rain mm\n0,5\n12,0\n3,0\n",
    "Rain in York\n\nrain mm\n0.5\n12\n3",
  ]) {
    assert.deepEqual(await read(text), [["rain mm"], [0.5], [12], [3]], text);
  }
});

test("a first row of numbers is a record", async () => {
  assert.deepEqual(await read("1,2\n3,4\n"), [
    ["1", "2"],
    ["1", 2],
    ["3", 4],
  ]);
});

test("a long id in JSON keeps its digits", async () => {
  assert.deepEqual((await read('{"id":12345678901234567891,"x":0.12345678901234568}'))[1], [
    "12345678901234567891",
    0.12345678901234568,
  ]);
});

test("a short row, a bad number and bad JSON are refused with their line", async () => {
  await assert.rejects(read("a,b,c\n1,2,3\n4,5\n6,7,8\n"), /table.csv, line 3: .* has 2 cells/);
  await assert.rejects(read("a,b\n1,2\n3,x\n"), /line 3, column "b": "x" is not a number/);
  await assert.rejects(read('{"a":1}\n{"a":\n'), /line 2: The JSON is not valid/);
});
