import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, linkSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { promisify } from "node:util";
import { chain, exactChain, explain } from "ergodic";
import { plot, renderHtml, renderPng } from "ergodic/report";
import fc from "fast-check";
import { parseHTML } from "linkedom";
import { COMMAND, ergodic, folderWith, ROOT, seeded } from "./support.js";

const WEATHER = join(ROOT, "examples/weather.csv");
const { version } = JSON.parse(readFileSync(join(ROOT, "package.json")));
const pageOf = (html) => parseHTML(html).document;
const textsOf = (page, selector) => [...page.querySelectorAll(selector)].map((each) => each.textContent);

describe("the first example of every command writes a self-contained report with a picture", { concurrency: 2 }, () => {
  const cwd = folderWith();
  cpSync(join(ROOT, "examples"), join(cwd, "examples"), { recursive: true });
  const run = (...args) => promisify(execFile)(process.execPath, [COMMAND, ...args], { cwd });
  for (const [, name] of ergodic(["--help"]).stdout.matchAll(/^ {2}(?!help |studio )(\w+) \[options\]/gm)) {
    test(name, async () => {
      const [, example] = /^ {2}ergodic (.*)$/m.exec((await run(name, "--help")).stdout);
      await run(...example.match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", "")), "--report", `${name}.html`);
      const html = readFileSync(join(cwd, `${name}.html`), "utf8").replace(/base64,[^"]*/g, "");
      assert.match(html, /<figure>.*<svg /);
      assert.doesNotMatch(html, /<script|src=|url\(|@import|href="(?!data:)|NaN|undefined|examples\//);
    });
  }
});

test("a report holds the findings, the input's name and the version, and leaves --json as it is", () => {
  const file = join(folderWith(), "weather.html");
  const args = ["stationary", WEATHER, "--explain", "--json"];
  assert.equal(ergodic([...args, "--report", file]).stdout, ergodic(args).stdout);
  const html = readFileSync(file, "utf8");
  const page = pageOf(html);
  assert.deepEqual(textsOf(page, "h1"), ["weather.csv"]);
  assert.deepEqual(textsOf(page, "tbody td"), ["19/41", "13/41", "9/41"]);
  assert.deepEqual(textsOf(page, "footer"), [`Made by ergodic ${version}: ergodic stationary weather.csv --explain`]);
  assert.ok(textsOf(page, "math mfrac").includes("1941"));
  assert.ok(!html.includes(ROOT));
});

test("a report replaces neither an input nor the output, and a failed command leaves the old one", () => {
  const files = { "model.html": "0.9,0.1\n0.5,0.5\n", "old.html": "old" };
  const cwd = folderWith(files);
  linkSync(join(cwd, "model.html"), join(cwd, "link.html"));
  for (const [args, message] of [
    [["analyze", "model.html", "--report", "link.html"], /overwrite an input/],
    [["power", WEATHER, "--steps", "2", "-o", "new.html", "--report", "./new.html"], /overwrite the output/],
    [["analyze", WEATHER, "--report", "data.csv"], /End the name in \.html/],
    [["analyze", WEATHER, "--report", "nowhere/a.html"], /no such folder/],
    [["hit", WEATHER, "--to", "snowy", "--report", "old.html"], /not a state/],
  ]) {
    const { status, stderr } = ergodic(args, { cwd });
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
  assert.deepEqual(readdirSync(cwd).sort(), ["link.html", "model.html", "old.html"]);
  for (const [name, content] of Object.entries(files)) assert.equal(readFileSync(join(cwd, name), "utf8"), content);
});

test("without a report, no drawing package is loaded", () => {
  const loaded = (...args) =>
    ergodic(["analyze", WEATHER, ...args], { cwd: folderWith(), env: { ...process.env, NODE_DEBUG: "module" } }).stderr;
  const drawing = /@observablehq|@viz-js|linkedom|temml|resvg/;
  assert.doesNotMatch(loaded(), drawing);
  assert.match(loaded("--report", "a.html"), drawing);
});

const ROWS = [
  [0.5, 0.5],
  [0.25, 0.75],
];
const ODD_LABELS = [
  "<img onerror=x>",
  'a"]; b',
  "</svg></title>",
  "&amp; \\N $x$",
  "}\\href{a}{b}",
  "a^b_c~`|%#",
  "晴天 😀",
];

for (const label of ODD_LABELS) {
  test(`the label ${label} stays text in figures, tables and formulas`, async () => {
    const model = chain(ROWS, { states: [label, "other"] });
    for (const view of ["diagram", "evolution", "heatmap", "stationary"]) {
      const svg = await plot(view, model);
      assert.ok(textsOf(pageOf(`<html>${svg}</html>`), "text").includes(label), view);
    }
    const steps = explain(exactChain(ROWS, { states: [label, "other"] }));
    const matrix = { kind: "matrix", rows: model.states, columns: model.states, matrix: model.moves, style: "share" };
    const page = pageOf(`<html>${await renderHtml([matrix, { kind: "steps", steps }])}</html>`);
    assert.equal(textsOf(page, "th")[0], label);
    assert.ok(textsOf(page, "math")[0].replaceAll("\u00a0", " ").includes(label), textsOf(page, "math")[0]);
    assert.equal(page.querySelector("img, a, [href], [onerror], .temml-error"), null);
  });
}

test("any label gives well-formed SVG, and formulas that can be set", async () => {
  const units = fc.oneof(
    fc.string({ unit: "binary", maxLength: 1 }),
    fc.constantFrom(..."<>&\"'\\{}\0\u0301\u0338\u00a0\uffff", "\ud800"),
  );
  const labels = fc.string({ unit: units, maxLength: 10 }).map((text) => `x${text}x`.normalize("NFC"));
  const property = fc.asyncProperty(labels, fc.constantFrom("diagram", "heatmap"), async (label, view) => {
    const states = [label, "other"];
    // The rasteriser's XML parser is strict.
    await renderPng(await plot(view, chain(ROWS, { states }), { width: 200 }));
    const html = await renderHtml([{ kind: "steps", steps: explain(exactChain(ROWS, { states })) }]);
    assert.doesNotMatch(html, /temml-error|ParseError|#b22222/);
  });
  await fc.assert(property, seeded(10));
});
