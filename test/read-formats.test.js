import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { formatFraction, InputError, toRows, transitionMatrix } from "ergodic";
import { readChain, readLinks } from "ergodic/io";
import { loadChain } from "ergodic/node";
import { zipSync } from "fflate";
import { assertChain, assertUnread, read, source, workbook } from "./files.js";
import { assertClose, ergodic, ergodicJson, folderWith, ROOT, uniforms } from "./support.js";

const ROWS = [
  [0.5, 0.5, 0],
  [0, 0.1, 0.9],
  [1, 0, 0],
];
const FIXTURES = join(ROOT, "test/fixtures/files");
const BINARY = readdirSync(FIXTURES).filter((name) => name !== "make.py");
const fixture = (name) => readFileSync(join(FIXTURES, name));

const MARKET =
  "%%MatrixMarket matrix coordinate real general\n% a comment\n3 3 5\n1 1 .5\n1 2 .5\n2 2 .1\n2 3 .9\n3 1 1\n";
const MOVES = "0 0 0.5\n0 1 1/2\n1 1 0.1\n1 2 0.9\n2 0 1\n";

const SAMPLES = {
  ...Object.fromEntries(BINARY.map((name) => [name, fixture(name)])),
  "Matrix Market": MARKET,
  "a Matrix Market array": "%%MatrixMarket matrix array real general\n3 3\n.5\n0\n1\n.5\n.1\n0\n0\n.9\n0\n",
  PRISM: `# Transitions (DTMC)\n3 5\n${MOVES}`,
  Storm: `dtmc\n${MOVES}`,
  "a workbook": workbook({ Notes: [["Read me"], ["Rows", 3]], Model: ROWS }),
  JSON: JSON.stringify({ format: "ergodic/1", kind: "chain", states: 3, transition: ROWS }),
  "an edge table": `from to probability\n${MOVES}`,
  "a matrix table": `,0,1,2,Total\n${ROWS.map((row, at) => `"${at}",${row},1`).join("\n")}`,
};

for (const [name, content] of Object.entries(SAMPLES)) {
  test(`${name} is told by its content, plain or zipped, in doubles or fractions`, async () => {
    const given = source(content);
    for (const each of [given, given, source(gzipSync(content)), { ...source(content), disposable: true }]) {
      assertChain((await readChain(each)).chain, ROWS, undefined, name === "single.npy" ? 1e-7 : 0);
    }
    assert.deepEqual(given.bytes, Buffer.from(content));
    const { chain } = await read(content, { exact: true });
    assert.deepEqual(toRows(transitionMatrix(chain))[1].map(formatFraction), ["0", "1/10", "9/10"]);
  });
}

test("a sparse archive's own bytes become the chain", async () => {
  const size = 40;
  const array = (type, shape, values) => {
    const header = `{'descr': '<${type}', 'fortran_order': False, 'shape': (${shape},), }`.padEnd(118);
    return Buffer.concat([Buffer.from(`\x93NUMPY\x01\0\x76\0${header}`, "latin1"), new Uint8Array(values.buffer)]);
  };
  const members = {
    "indices.npy": array(
      "i4",
      2 * size,
      Int32Array.from({ length: 2 * size }, (_, at) => Math.ceil(at / 2) % size),
    ),
    "indptr.npy": array(
      "i4",
      size + 1,
      Int32Array.from({ length: size + 1 }, (_, row) => 2 * row),
    ),
    "format.npy": array("S3", "", new TextEncoder().encode("csr")),
    "shape.npy": array("i4", 2, Int32Array.of(size, size)),
    "data.npy": array("f8", 2 * size, new Float64Array(2 * size).fill(0.5)),
  };
  const bytes = zipSync(members, { level: 0 });
  const { chain } = await readChain({ name: "ring.npz", bytes, disposable: true });
  assert.ok(chain.moves.values.buffer === bytes.buffer && chain.moves.indices.buffer === bytes.buffer);
  assert.deepEqual(
    [...chain.moves.indices],
    Array.from({ length: size }, (_, state) => (state + 1) % size),
  );
  assert.ok([...chain.stay, ...chain.moves.values].every((value) => value === 0.5));
});

test("labels beside a .tra file name sets of states", async () => {
  const folder = folderWith({
    "prism.tra.gz": gzipSync("3 2\n0 1 0.5 toss\n0 2 0.5 toss\n"),
    "prism.lab": '0="init" 1="deadlock" 2="done"\n0: 0\n2: 2\n1: 2\n',
    "storm.tra": "ctmc\n0 1 4\n1 1 1\n",
    "storm.lab": "#DECLARATION\ninit down\n#END\n0 init\n1 down\n",
  });
  await assert.rejects(loadChain(join(folder, "prism.tra.gz")), /no way out of "1" and "2"/);
  const { chain } = await loadChain(join(folder, "prism.tra.gz"), { to: "!init" });
  assertClose(
    chain.states.sets,
    new Map([
      ["init", [0]],
      ["deadlock", []],
      ["done", [1, 2]],
    ]),
  );
  const storm = (await loadChain(join(folder, "storm.tra"))).chain;
  assertChain(storm, [
    [-4, 4],
    [0, 0],
  ]);
  assertClose(storm.states.sets.get("down"), [1]);
});

test("a workbook's faults are not read as zeros", async () => {
  const withCell = (cell) =>
    workbook({
      Counts: [
        ["", "a", "b"],
        ["a", 1, cell],
        ["b", 1, 1],
      ],
    });
  await assertUnread(withCell('t="e"><f>1/0</f><v>#DIV/0!</v>'), /line 2.*"#DIV\/0!"/, { normalize: true });
  await assertUnread(withCell("><f>1+1</f><v></v>"), /never calculated/, { normalize: true });
  const two = workbook({ 2023: [[1]], 2024: ROWS });
  await assertUnread(two, /"2023" and "2024".*`sheet`/);
  for (const sheet of ["2024", 2]) assertChain((await read(two, { sheet })).chain, ROWS);
});

test("sizes past the limits are refused before memory is taken", async () => {
  const huge = fixture("rows.npy").toString("latin1").replace("(3, 3), }          ", "(900000, 900000), }");
  const faults = [
    [MARKET.replace("3 3 5", "2000000000 2000000000 5"), /2,000,000,000 states.*limit/],
    [MARKET.replace("3 3 5", "3 3 900000000"), /900,000,000 entries.*limit/],
    [`2000000000 5\n${MOVES}`, /limit/, { name: "big.tra" }],
    ["dtmc\n0 2000000000 1\n", /line 2/],
    [Buffer.from(huge, "latin1"), /900000 by 900000/],
    ['{"format": "ergodic/1", "states": 2000000000, "rates": {"from": [], "to": [], "values": []}}', /limit/],
    [workbook({ Far: [['><v>1</v></c><c r="XFD1048576"><v>1</v>']] }), /limit/],
    [Buffer.concat(Array(40).fill(gzipSync(Buffer.alloc(2 ** 23)))), /expands past the limit/],
    [gzipSync(MARKET).subarray(0, 60), /cut short/],
  ];
  for (const [content, message, options] of faults) await assertUnread(content, message, options);
});

test("a damaged file is refused, or read as a valid chain", async () => {
  const random = uniforms(Number(process.env.SEED ?? 1));
  const below = (count) => Math.floor(random() * count);
  const marks = Buffer.from('\n\r\t ,;"#%-./019e[]{}:x\0');
  for (const [name, content] of Object.entries(SAMPLES)) {
    for (let round = 0; round < Number(process.env.ROUNDS ?? 40); round++) {
      const bytes = [...Buffer.from(content)];
      for (let edits = 1 + below(3); edits > 0; edits--) {
        const byte = random() < 0.7 ? marks[below(marks.length)] : below(256);
        const [removed, added] = [
          [1, [byte]],
          [1, [byte]],
          [0, [byte]],
          [1 + below(9), []],
        ][below(4)];
        bytes.splice(below(bytes.length), removed, ...added);
      }
      try {
        if (round % 4 === 0) await readLinks(source(bytes));
        const { chain } = await read(bytes, { normalize: round % 2 === 0, exact: round % 5 === 1 });
        if (chain.time === "continuous" || round % 5 === 1 || chain.states.size > 100) continue;
        for (const row of toRows(transitionMatrix(chain)))
          assertClose(
            row.reduce((sum, each) => sum + each),
            1,
          );
      } catch (error) {
        assert.ok(error instanceof InputError, `${name}, round ${round}: ${error.stack}`);
      }
    }
  }
});

test("the command reads standard input and a typed matrix", () => {
  const expected = { distributions: [["5/6", "1/6"]] };
  for (const typed of ["0.9 0.1; 0.5 0.5", "[[0.9, 0.1], [1/2, 1/2]]", "[90%, 10%; 50%, 50%]"]) {
    assertClose(ergodicJson(["stationary", typed, "--exact"]), expected);
  }
  const input = gzipSync("from,to,count\na,a,9\na,b,1\nb,a,1\nb,b,1");
  assertClose(ergodicJson(["stationary", "-", "--exact"], { input }), expected);
  const { status, stderr } = ergodic(["stationary", "0.9 0.3; 0.5 0.5"]);
  assert.equal(status, 2);
  assert.match(stderr, /the typed matrix, row "0": .* sum to 1.2, not 1.*--normalize/);
});
