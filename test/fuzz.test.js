// Sound files are spoilt at random, and each must then be read or refused, quickly. SEED and ROUNDS give other and more cases.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { InputError } from "ergodic";
import * as entry from "ergodic/io";
import { unzipSync, zipSync } from "fflate";
import { ROOT, uniforms } from "./support.js";

const io = { ...entry };
const ROUNDS = Number(process.env.ROUNDS ?? 25);
const [MOST_SECONDS, MOST_MIB] = [2, 256];

const file = (path, lines = 40) => {
  const text = readFileSync(join(ROOT, path), "latin1");
  return [path, /\.(csv|fa|txt)$/.test(path) ? text.split("\n", lines).join("\n") : text];
};
const example = (name) => file(`examples/${name}`);
const fixture = (name) => file(`test/fixtures/${name}`);
const saved = (members) => ["model.json", JSON.stringify({ format: "ergodic/1", ...members })];
const halves = [
  [0.5, 0.5],
  [0.5, 0.5],
];
const edges = { from: [0, 1], to: [1, 0], values: ["1/2", 0.5] };
const hidden = (emission) =>
  saved({ kind: "hmm", states: ["a", "b"], initial: [1, 0], transition: halves, columns: ["x"], id: "i", emission });
const estimator = {
  order: 2,
  lag: 1,
  prior: 0,
  history: { states: ["a", "b"], contexts: [0, 1, 1, 0] },
  shaping: { step: 1 },
};

/** By reader, the name and the content of each file, a character a byte, and its options. */
const SOUND = {
  readChain: [
    ...["rows.npy", "single.npy", "csr.npz", "coo.npz", "snappy.parquet"].map((name) => fixture(`files/${name}`)),
    ["a.mtx", "%%MatrixMarket matrix coordinate real general\n% note\n2 2 3\n1 1 0.5\n1 2 0.5\n2 1 1\n"],
    ["b.mtx", "%%MatrixMarket matrix array real symmetric\n2 2\n0.5\n0.5\n0.5\n", { exact: true }],
    ["a.tra", "2 3\n0 0 0.5\n0 1 0.5\n1 0 1\n"],
    ["b.tra", "ctmc\n0 1 3\n1 0 4.5\n"],
    saved({
      states: 2,
      transition: edges,
      restart: { chance: [0.5, 0.5], to: [1, 0] },
      sets: [{ name: "s", states: [1] }],
    }),
    saved({
      states: ["a > b", "b > a"],
      transition: [
        [0, 1],
        [1, 0],
      ],
      counts: [
        [0, 2],
        [3, 0],
      ],
      estimator,
    }),
    [...saved({ states: 2, rates: edges }), { exact: true }],
    ["nested.json", '{"a": {"a": 0.5, "b": "1/2"}, "b": {"a": 1}}'],
    ["typed", "[[0.9, 0.1], [1/2, 50%]]", { exact: true }],
    ["typed", "0,9 0,1\n1/2 5e-1"],
    [...example("rating-counts.csv"), { normalize: true }],
    example("two-pumps.csv"),
  ],
  readLinks: [example("links.tsv"), ["snap.txt", "# FromNodeId ToNodeId\n0 1\n1 2\n2 0\n2 1\n"]],
  readSchedule: [
    example("seasons.csv"),
    example("ageing.csv"),
    saved({
      kind: "schedule",
      states: 2,
      after: "cycle",
      offset: 1,
      periods: [{ name: "a", steps: 2, transition: halves }],
    }),
  ],
  readHmm: [
    example("casino.json"),
    example("tagger.json"),
    hidden({ kind: "gaussian", means: [[0], [1]], covariances: [[[1]], [[2]]] }),
    hidden({ kind: "poisson", rates: [[1], [2]] }),
  ],
  readLinearModel: [example("cart.json")],
  readTextModel: [example("rhyme.json")],
  readLog: [
    example("made-up.fa"),
    example("subscriptions.csv"),
    ["dates.csv", "id,time,state\n1,25/01/2024 9:30 PM,a\n1,26/01/2024 1:05:07.5 AM,b\n2,2 Jan 2024 10:00,a\n"],
    ["wide.csv", "id,2020,2021,2022\n1,a,b,a\n2,b,b,a\n"],
    ["paths.txt", "a > b > c: 12\nb > c \xc3\x97 3 > a: 4\n"],
    ["log.jsonl", '{"id":1,"time":1,"state":"a"}\n{"id":1,"time":2,"state":"b"}\n'],
  ],
  readJourneys: [[...example("journeys.csv"), { conversions: "conversions", losses: "losses" }]],
  readObservations: [example("made-up.fa"), example("cart.csv"), [...example("earthquakes.csv"), { column: "count" }]],
  readTagged: [
    example("tagged.csv"),
    example("sentences.txt"),
    ["a.txt", "The/DET dog/NOUN\nA/DET cat/NOUN\n"],
    ["a.conll", "The DET\ndog NOUN\n\nA DET\ncat NOUN\n"],
    [
      "a.conllu",
      `# text\n1-2\tIt's${"\t_".repeat(8)}\n1\tIt\t_\tPRON${"\t_".repeat(6)}\n2\t's\t_\tAUX${"\t_".repeat(6)}\n`,
    ],
  ],
  readImage: [["a.pgm", "P5\n# note\n2 2\n255\nabcd"], example("shapes.png")],
  readMdp: [example("machine.csv"), ["a.grid", ". . 2\nS # -1.5\n"], [...example("machine-log.csv"), { log: true }]],
  readPolicy: [["policy.csv", "step,state,action\n1,a,go\n2,a,stop\n"]],
  readFeatures: [example("four-by-three-features.csv")],
  readObservedDefaults: [example("observed-defaults.csv")],
  readDraws: [
    example("draws.csv"),
    fixture("draws/xarray.csv"),
    ["a.json", '{"posterior": {"mu": [[1, 2], [3, 4]], "z": [[[1], [2]], [[3], [4]]]}}'],
  ],
};

const NUMBERS = [
  "0",
  "-1",
  "0.5",
  "65536",
  "2147483648",
  "4000000000",
  "99999999999999999999",
  "1e308",
  "1e999",
  "1e-400",
  "1e99999999",
  "1/0",
  "NaN",
  "",
];
const MARKS = [..." \t\n\r,;\"'#%>-.:/[]{}()0a\0\xff", "\xc3\xa9", "__proto__", "Total", "a ", "1 ", "1,", "a\n"];
const VALUES = [
  null,
  true,
  -1,
  0,
  1.5,
  2 ** 31,
  1e308,
  "",
  "a",
  "__proto__",
  [],
  [[]],
  [null],
  [[null]],
  {},
  { length: 2 ** 31 },
  { toString: 1 },
  undefined,
];

function spoilt(text, random) {
  const below = (count) => Math.floor(random() * count);
  const pick = (items) => items[below(items.length)];
  const at = below(random() < 0.5 ? text.length : Math.min(text.length, 130));
  const put = (part, from = at, to = from) => text.slice(0, from) + part + text.slice(to);
  const swap = (pattern, by) => {
    const { 0: old = "", index = 0 } = pick([...text.matchAll(pattern)].slice(0, pick([4, 999]))) ?? {};
    return put(by(old), index, index + old.length);
  };
  const inJson = (value) => {
    if (typeof value !== "object" || value === null || random() < 0.2) return pick(VALUES);
    const key = pick(Object.keys(value));
    return Object.assign(value, { [key]: inJson(value[key]) });
  };
  if (text.startsWith("PK") && random() < 0.7) {
    const members = unzipSync(Buffer.from(text, "latin1"));
    const name = pick(Object.keys(members));
    members[name] = Buffer.from(spoilt(Buffer.from(members[name]).toString("latin1"), random), "latin1");
    return Buffer.from(zipSync(members)).toString("latin1");
  }
  if (/^\{.*\}\s*$/s.test(text) && !text.includes("}\n{") && random() < 0.6)
    return JSON.stringify(inJson(JSON.parse(text))) ?? "";
  return pick([
    () => text.slice(0, at),
    () => put(String.fromCharCode(below(256)), at, at + 1),
    () => put(pick(MARKS), at, at + below(3)),
    () => put(pick(MARKS).repeat(pick([30, 5000]))),
    () => swap(/\d+/g, () => pick(NUMBERS)),
    () => text.replaceAll(pick(text.match(/\d+/g) ?? ["a"]), pick(NUMBERS)),
    () => swap(/.*\n/g, (line) => line.repeat(pick([0, 2]))),
  ])();
}

for (const [reader, files] of Object.entries(SOUND)) {
  test(`${reader} reads or refuses whatever it is given`, async () => {
    const random = uniforms(Number(process.env.SEED ?? 1));
    const faults = new Map();
    for (const [name, text, options] of files) {
      const read = (content) => io[reader]({ name, bytes: Buffer.from(content, "latin1") }, options);
      await read(text);
      for (let round = 0; round < ROUNDS; round++) {
        const content = spoilt(text, random);
        const [before, held] = [process.cpuUsage(), process.memoryUsage().arrayBuffers];
        const error = await read(content).then(
          () => undefined,
          (error) => error,
        );
        const fault =
          (error && !(error instanceof InputError) && error.stack.split("\n", 2).join()) ||
          (error &&
            (error.message.length > 2000 || error.where.file !== name) &&
            `the message ${error.message.slice(0, 50)}`) ||
          (process.cpuUsage(before).user > 1e6 * MOST_SECONDS && `slow in round ${round}`) ||
          (process.memoryUsage().arrayBuffers - held > 2 ** 20 * MOST_MIB && `large in round ${round}`);
        if (fault) faults.set(`${name}: ${fault}`, content.replace(/(.{1,9}?)\1{99,}/gs, "($1…)").slice(0, 400));
      }
    }
    assert.deepEqual(faults, new Map());
  });
}
