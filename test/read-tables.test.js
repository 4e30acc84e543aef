import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { formatFraction, labelsOf, toRows, transitionMatrix } from "ergodic";
import { readLinks } from "ergodic/io";
import fc from "fast-check";
import { assertChain, assertUnread, read, source } from "./files.js";
import { seeded } from "./support.js";

const WEATHER = [
  [0.75, 0.25],
  [0.4, 0.6],
];

const LABELLED = {
  plain: "state,sun,rain\nsun,0.75,0.25\nrain,0.4,0.6",
  "titles, details and a source": "Weather, 2024,,\nRows,2,\n,,\n,sun,rain\nsun,.75,.25\n\nrain,.4,.6\nSource: me,,\n",
  "semicolons and decimal commas": "Wetter, Sommer\r\n;sun;rain\r\nsun;0,75;0,25\r\nrain;0,4;0,6\r\n",
  "a separator line": "sep=;\n;sun;rain\nsun;75 %;25 %\nrain;4E-01;6,0E-01\n",
  "no corner, as R writes": '"sun" "rain"\n"sun" 0.75 0.25\n"rain" 0.4 0.6\n',
  "R's counted rows": '"","sun","rain"\n"1",0.75,0.25\n"2",0.4,0.6\n',
  "pandas' counted columns": ",0,1\nsun,0.75,0.25\nrain,0.4,0.6\n",
  "a printed crosstab": "to    sun   rain\nfrom\nsun   0.75  0.25\nrain  0.40  0.60\n",
  "labels across only": "sun\train\r3/4\t1/4\r2/5\t3/5\r",
  "labels down only": "sun,0.75,0.25,\nrain,0.4,0.6,\n",
  "a header as a comment": "# sun,rain\n0.75,0.25\n0.4,0.6\n",
  "labels last, with remarks": "rain,sun,note,state\n0.25,0.75,ok,sun\n0.6,0.4,,rain\n",
  "by columns, in per cent": ",sun,rain\nsun,75,40\nrain,25,60\nTotal,100,100\n",
  margins: ",sun,rain,All\nsun,0.75,0.25,1\nrain,0.4,0.6,1\nAll,0.6,0.4,1\n",
  Markdown: "```\n| | sun | rain |\n|---|---:|---:|\n| sun | ０.７５ | 0.25 |\n| rain | 0.4 | 0.6 |\n```\n",
  edges:
    "Moves\nTo,From,Probability,note\nsun,sun,0.5,a\nrain,sun,0.25,\nsun,sun,.25\n# b\nsun,rain,0.4\nrain,rain,0.6",
  "counts and their total":
    'from,to,count\nsun,sun,"3,000.0"\nsun,rain,"1,000"\nrain,sun,4\nrain,rain,6\nTotal,,4010\n',
  "thousands with points": "from;to;count\nsun;sun;3.000\nsun;rain;1 000\nrain;sun;0,4\nrain;rain;0,6\n",
  "files joined": "source target weight\nsun sun 3\nsun rain 1\nsource target weight\nrain sun 2\nrain rain 3\n",
  "edges in Markdown": "|from|to|count|\n|---|---|---|\n|sun|sun|3|\n|sun|rain|1|\n|rain|sun|2|\n|rain|rain|3|",
  "nested JSON": '{"sun": {"sun": 0.75, "rain": 0.25}, "rain": {"sun": 0.4, "rain": 0.6}}',
  "JSON records": '[{"from":"sun","sun":0.75,"rain":0.25},{"from":"rain","sun":0.4,"rain":0.6}]',
  "UTF-16": Buffer.from("\ufeff\tsun\train\nsun\t0.75\t0.25\nrain\t0.4\t0.6", "utf16le"),
  gzip: gzipSync("\ufeff,sun,rain\nsun,0.75,0.25\nrain,0.4,0.6"),
};

for (const [form, content] of Object.entries(LABELLED)) {
  test(`a table with labels: ${form}`, async () => {
    assertChain((await read(content)).chain, WEATHER, ["sun", "rain"]);
    const { chain } = await read(content, { exact: true });
    assert.deepEqual(toRows(transitionMatrix(chain)).flat().map(formatFraction), ["3/4", "1/4", "2/5", "3/5"]);
  });
}

test("a table of numbers alone", async () => {
  const forms = [
    "0.75 0.25\n0.4 0.6",
    "# transition matrix\n7.5e-01 2.5e-01\n4e-01 6e-01",
    "Table 1,,\n,0.75,0.25\n,0.4,0.6",
    "0,75 0,25\n0,4 0,6",
    ",0,1\n0,0.75,0.25\n1,0.4,0.6",
    "0,1\n0.75,0.25\n0.4,0.6",
    "[[0.75 0.25]\n [0.4  0.6 ]]",
    "[[0.75, 0.25],\n [0.4, 0.6]]",
    "[3/4 1/4; 2/5 3/5]",
  ];
  for (const form of forms) assertChain((await read(form)).chain, WEATHER);
});

test("an empty first cell may be a zero", async () => {
  assertChain((await read(",1\n1,")).chain, [
    [0, 1],
    [1, 0],
  ]);
  assertChain((await read(",0.3,0.7\n0.3,0.7,\n0.7,,0.3")).chain, [
    [0, 0.3, 0.7],
    [0.3, 0.7, 0],
    [0.7, 0, 0.3],
  ]);
  assertChain((await read(",2,5\n2,,3\n5,3,", { continuous: true })).chain, [
    [-7, 2, 5],
    [2, -5, 3],
    [5, 3, -8],
  ]);
  assertChain((await read("1,\n1,")).chain, [
    [1, 0],
    [1, 0],
  ]);
});

test("an agency's table has columns without rows", async () => {
  const { chain, notes } = await read("From/to,A,B,D,NR\nA,90.0,6.0,–,4.0\nB,5.0,80.0,10.0,5.0\n");
  assertChain(
    chain,
    [
      [0.9, 0.06, 0, 0.04],
      [0.05, 0.8, 0.1, 0.05],
      [0, 0, 1, 0],
      [0, 0, 0, 1],
    ],
    ["A", "B", "D", "NR"],
  );
  assert.match(notes.join(" "), /per cent.*"D" and "NR"/);
  await assertUnread("from,to,probability\nC,D,1\n", /no way out of "D"/);
  assertChain(
    (await read("from,to,probability\nC,D,1\n", { to: "D" })).chain,
    [
      [0, 1],
      [0, 1],
    ],
    ["C", "D"],
  );
});

test("a state may be called All", async () => {
  const rows = [
    [0.25, 0.25, 0.5],
    [0.1, 0.4, 0.5],
    [0.2, 0.2, 0.6],
  ];
  const names = ["none", "some", "all"];
  assertChain(
    (await read([["", ...names], ...rows.map((row, at) => [names[at], ...row])].join("\n"))).chain,
    rows,
    names,
  );
});

test("a row is no comment if its label is a column's", async () => {
  assertChain((await read(",a,% b\na,3,1\n% b,2,3\n# end", { normalize: true })).chain, WEATHER, ["a", "% b"]);
});

test("options settle what a file leaves open", async () => {
  const twins = "from,to,count\nopen,OPEN,1\nopen,shut,3\nshut,open,1\n";
  await assertUnread(twins, /"open" and "OPEN".*`labels: merge`/);
  assert.equal((await read(twins, { labels: "keep" })).chain.states.size, 3);
  assertChain(
    (await read(twins, { labels: "merge" })).chain,
    [
      [0.25, 0.75],
      [1, 0],
    ],
    ["open", "shut"],
  );
  assertChain((await read(",A,B\na,.75,.25\nb,.4,.6", { labels: "merge" })).chain, WEATHER, ["a", "b"]);

  const thousands = "from;to;n\na;a;1.200\na;b;400\nb;a;1\n";
  await assertUnread(thousands, /"n".*`weight`/);
  await assertUnread(thousands, /line 2.*"1.200".*`decimal: comma`/, { weight: "N" });
  assertChain(
    (await read(thousands, { weight: 3, decimal: "comma" })).chain,
    [
      [0.75, 0.25],
      [1, 0],
    ],
    ["a", "b"],
  );

  const western = Buffer.from(",\x80\n\x80,1", "latin1");
  await assertUnread(western, /`encoding: /);
  assertChain((await read(western, { encoding: "windows-1252" })).chain, [[1]], ["€"]);
  await assertUnread(western, /`encoding` cannot be "klingon"/, { encoding: "klingon" });
});

test("a fault is named with its place", async () => {
  const faults = [
    ["", /model: The file is empty/],
    ["state,a,b\n", /no numbers/],
    ["from,to\n", /no edges/],
    [Buffer.from([137, 80, 78, 71, 0, 0]), /binary/],
    [",a,b\na,0.5,0.5\nb,0.5\n", /line 3.*2 cells/],
    [",a,b\na,0.5,0.5\nb,0.5,0,5\n", /line 3.*4 cells/],
    ["0.5,0.5,0\n0.5,0.5,0", /not square.*2 by 3/],
    ["0.5,O.5\n0.5,0.5", /"O.5" is not a number/],
    ["#REF!,0.5,0.5\n0,1,0\n0,0,1", /line 1.*"#REF!" is not a number/],
    [",sunny,rain\nsuny,0.5,0.5\nrain,1,0", /line 2.*Did you mean "sunny"/],
    [",a,b\na,0.5,0.5\na,1,0", /line 3.*Two rows are called "a"/],
    [",a,b\na,0.5,0.5\nb,-1,2", /row "b", column "a".*negative/],
    [",2,3,4\n1,5,1,0\n2,7,1,1\n3,2,9,4", /row "1" has no column/, { normalize: true }],
    [",1,2\n1.0,5,1\n2.0,7,1", /row "1.0" has no column/, { normalize: true }],
    ['from,to\na,"b\nb,a\n', /line 2.*never closed/],
    ["from,to\na,b\nb,a\nb", /line 4.*1 cell/],
    ["from,to,count\na,b,0,5\n", /line 2.*4 cells/],
    ["from,to,count\na,b,\n", /line 2.*empty/],
    ["from,to,count,probability\na,a,3,1\n", /"count" and "probability".*`weight`/],
    ["from,to\na,b\n#b,c\nb,a\n", /line 3.*comment/],
    ["visitor,page\n1,home\n1,cart\n2,home\n", /"visitor" and "page".*`layout: edges`/],
    ["[[1, null], [0, 1]]", /"null" is not a number/, { normalize: true }],
  ];
  for (const [content, message, options] of faults) await assertUnread(content, message, options);
});

test("edge lists as people download them", async () => {
  const expected = [
    [1, 2, 0],
    [0, 0, 1],
    [0, 0, 0],
  ];
  const forms = [
    "# Directed graph: links from one page to another\n# Nodes: 3 Edges: 4\n# FromNodeId\tToNodeId\n1\t2\n0\t1\n0\t1\n0\t0\n",
    "% asym positive\n% 4 3 3\n0 0 1\n0 1 2\n1 2 1\n2 0 0\n",
    "id_1,id_2\n0,0\n0,1\n0,1\n1,2\n",
    "# from to\n0 0\n0  1\n0\t1\n1 2 \n",
    "0 0 {}\n0 1 {}\n0 1 {}\n1 2 {}\n",
    ",from,to,weight\n0,0,0,1\n1,0,1,2\n2,1,2,1\n",
    ",0,1,2\n0,1,2,0\n1,0,0,1\n2,0,0,0\n",
    "%%MatrixMarket matrix coordinate integer general\n3 3 3\n1 1 1\n1 2 2\n2 3 1\n",
    gzipSync("0 0\n0 1\n0 1\n1 2\n"),
  ];
  for (const form of forms) {
    const { states, links } = (await readLinks(source(form))).links;
    assert.deepEqual([states, toRows(links)], [{ size: 3 }, expected], String(form));
  }
  const namesIn = async (text, options) => labelsOf((await readLinks(source(text), options)).links.states);
  assert.deepEqual(await namesIn("#a #b\n#b #A\n# no more\n"), ["#a", "#b", "#A"]);
  assert.deepEqual(await namesIn('"Weird Al" Yankovic\tRoute 66\nRoute 66\tA, B\n'), [
    '"Weird Al" Yankovic',
    "Route 66",
    "A, B",
  ]);
  assert.deepEqual(await namesIn("a b\n"), ["a", "b"]);
  assert.deepEqual(await namesIn("1 2\n2 3\n3 1\n"), ["1", "2", "3"]);
  await assert.rejects(namesIn("page,link\na,b\nb,c\nc,a\n"), /"page" and "link".*header/);
  await assert.rejects(namesIn("0 1 5\n1 2 3\n2 0 1\n"), /`layout: edges`/);
  await assert.rejects(namesIn("a b {'weight':3}\nb a {'weight':1}\n"), /`weight: none`/);
});

test("quoted cells come back as they were written", async () => {
  const label = fc.string({ unit: fc.constantFrom(...'ab,;"\n\t é'), maxLength: 6 }).map((text) => `x${text}y`);
  const edges = fc.array(fc.tuple(label, label), { minLength: 1 });
  const property = fc.asyncProperty(
    edges,
    fc.constantFrom(",", ";", "\t"),
    fc.constantFrom("\n", "\r\n", "\r"),
    async (pairs, delimiter, end) => {
      const cell = (text) =>
        /["\n]/.test(text) || text.includes(delimiter) ? `"${text.replaceAll('"', '""')}"` : text;
      const text = [["from", "to"], ...pairs].map((row) => row.map(cell).join(delimiter)).join(end);

      const { states, links } = (await readLinks(source(text))).links;
      const found = toRows(links).flatMap((row, from) =>
        row.flatMap((count, to) => Array(count).fill([states.names[from], states.names[to]])),
      );
      assert.deepEqual(found.sort(), pairs.toSorted());
    },
  );
  await fc.assert(property, seeded(300));
});

test("stray quotes, spaces before quotes and quoted marks are read as people mean them", async () => {
  const namesIn = async (text) => (await readLinks(source(text))).links.states.names;
  assert.deepEqual(await namesIn('from\tto\n"Weird Al" Yankovic\tb\n"b"\t"c"\n'), ['"Weird Al" Yankovic', "b", "c"]);
  assert.deepEqual(await namesIn('from, to\n# one, "open\n"#a", "b, c"\n'), ["#a", "b, c"]);
  await assertUnread('from,to\na,b\n"b,a\n', /line 3.*never closed/);
});

test("a long file is read across the pieces that it is decoded in", async () => {
  const size = 60_000;
  const name = (state) => `"état\r\n${state % size}"`;
  const lines = Array.from({ length: size }, (_, state) => `${name(state)},${name(state + 1)}\r\n`);
  const { chain } = await read(`from,to\r\n${lines.join("")}`);
  assert.equal(chain.states.size, size);
  assert.ok(chain.moves.indices.every((to, from) => to === (from + 1) % size));
  await assertUnread(`from,to\r\n${lines.join("")}a,b,c`, new RegExp(`line ${3 * size + 2}:`));
});

test("whole numbers under normalize are counts, also where each row sums to 100", async () => {
  for (const last of [80, 81]) {
    const text = `,a,b\na,90,10\nb,20,${last}\n`;
    const { chain, notes } = await read(text, { normalize: true });
    assert.deepEqual(toRows(chain.counts).flat(), [90, 10, 20, last]);
    assert.doesNotMatch(notes.join(), /as per cent/);
  }
  assert.equal((await read(",a,b\na,90,10\nb,20,80\n")).chain.counts, undefined);
  for (const row of ["90%,10%", "89.5,10.5"])
    assert.equal((await read(`,a,b\na,${row}\nb,${row}\n`, { normalize: true })).chain.counts, undefined);
});

test("a column of rates may carry its unit", async () => {
  for (const name of ["rate (per hour)", "Rate/h", "rate [1/d]", "failure_rate_per_year"]) {
    for (const options of [{}, { weight: name }]) {
      const { chain } = await read(`from,to,${name}\na,b,0.1\nb,a,2\n`, options);
      assert.equal(chain.time, "continuous");
      assert.deepEqual(toRows(chain.moves).flat(), [0, 0.1, 2, 0]);
    }
  }
  await assertUnread("from,to,lambda\na,b,0.1\nb,a,2\n", /add `continuous` if they are rates/);
});

test("the rates of two periods do not add up", async () => {
  await assertUnread("season,from,to,rate\nwet,a,b,1\nwet,b,a,2\ndry,a,b,3\n", /line 4.*"wet" and another in "dry"/);
  const { chain } = await read("year,cause,from,to,rate\n1,wear,a,b,1\n1,shock,a,b,2\n2,repair,b,a,4\n");
  assert.deepEqual(toRows(chain.moves).flat(), [0, 3, 4, 0]);
  await assertUnread("season,from,a,b\nwet,a,1,0\nwet,b,0,1\ndry,a,1,0\ndry,b,0,1\n", /a matrix for each period/);
});

test("an agency's column of issuers is no state, and its ends have several spellings", async () => {
  const rows = [
    [0.9, 0.05, 0, 0.05],
    [0.02, 0.88, 0.04, 0.06],
    [0, 0, 1, 0],
    [0, 0, 0, 1],
  ];
  for (const [text, normalize] of [
    [",Issuers,A,B,Def,N.R.\nA,200,90,5,0,5\nB,300,2,88,4,6\n", false],
    [",A,B,Def,N.R.,No. of obligors\nA,.9,.05,0,.05,200\nB,.02,.88,.04,.06,300\n", true],
    [",N,A,B,Def,N.R.\nA,200,180,10,0,10\nB,300,6,264,12,18\n", true],
  ])
    assertChain((await read(text, { normalize })).chain, rows, ["A", "B", "Def", "N.R."]);
  const { chain } = await read(",A,B,N\nA,30,10,10\nB,10,20,20\n", { normalize: true });
  assert.deepEqual(chain.states.names, ["A", "B", "N"]);
});
