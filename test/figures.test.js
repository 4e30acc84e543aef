import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { chain, chainFromEdges, transitionMatrix } from "ergodic";
import { barsFigure, diagramFigure, heatmapFigure, plot, renderSvg } from "ergodic/report";
import { build } from "esbuild";
import { DOMParser } from "linkedom";
import { assertClose, assertRefuses, ergodic, ergodicJson, folderWith, ROOT } from "./support.js";

const VIEWS = ["diagram", "evolution", "spectrum", "heatmap", "mixing", "stationary", "hitting", "sweep"];
/** From state 0, the chance of state 0 is (5 + 0.4^n) / 6. */
const TWO = "0.9 0.1; 0.5 0.5";
const RUIN = [
  [1, 0, 0, 0],
  [0.5, 0, 0.5, 0],
  [0, 0.5, 0, 0.5],
  [0, 0, 0, 1],
];
const parsed = (svg) => new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
const all = (svg, selector, name) => [...parsed(svg).querySelectorAll(selector)].map((each) => each.getAttribute(name));
const ring = (size, strides = [1]) =>
  chainFromEdges(
    Array.from({ length: size }, (_, at) => strides.map((by) => [at, (at + by) % size, 1 / strides.length])).flat(),
  );

test("every view draws one state, a cycle and an absorbing chain, with a text alternative", async () => {
  for (const model of [[[1]], ring(3), RUIN]) {
    for (const view of VIEWS) {
      const svg = await plot(view, model);
      assert.doesNotMatch(svg, /NaN|undefined|Infinity|var\(/, view);
      assert.match(parsed(svg).getAttribute("aria-label"), /: .*\d/, view);
    }
  }
});

test("a diagram marks each state and transition, colours by class, and keeps a row in order", async () => {
  const svg = await plot("diagram", RUIN);
  assert.deepEqual(all(svg, ".node", "data-state"), ["0", "1", "2", "3"]);
  assert.deepEqual(all(svg, ".edge", "data-from").join(""), "011223");
  assert.deepEqual(all(svg, ".edge", "data-to").join(""), "002133");
  const colours = all(svg, ".node .shape", "fill");
  assert.deepEqual([new Set(colours).size, colours[1]], [3, colours[2]]);
  const xs = all(svg, ".node", "data-x").map(Number);
  assert.deepEqual(
    xs,
    xs.toSorted((a, b) => a - b),
  );
});

test("in every layout, an edge runs from its state to its target", async () => {
  for (const model of [RUIN, ring(5, [1, 2]), ring(24, [1, 23]), ring(40, [1, 7])]) {
    const svg = await plot("diagram", model, { width: 640 });
    const [xs, ys] = ["data-x", "data-y"].map((name) => all(svg, ".node", name));
    for (const edge of parsed(svg).querySelectorAll(".edge")) {
      const points = edge
        .querySelector("path")
        .getAttribute("d")
        .match(/-?[\d.]+/g);
      const isNear = (name, [x, y]) =>
        Math.hypot(x - xs[edge.getAttribute(name)], y - ys[edge.getAttribute(name)]) < 40;
      assert.ok(isNear("data-from", points) && isNear("data-to", points.slice(-2)), edge.outerHTML);
    }
  }
});

test("a change of probabilities moves nothing", async () => {
  const draw = (p) =>
    plot("diagram", [
      [1 - p, p],
      [0.5, 0.5],
    ]);
  const [before, after] = [await draw(0.1), await draw(0.00012345)];
  assert.deepEqual(all(after, ".edge path", "d"), all(before, ".edge path", "d"));
  assert.match(after, />1\.23e-4</);
  assert.match(after, />&#62;0\.999</);
});

test("the curves hold the closed forms", () => {
  const figureOf = (...args) => ergodicJson(["plot", ...args]).figure;
  const steps = [0, 1, 2, 3, 4];
  const [line] = figureOf("evolution", TWO, "--steps", "4").lines;
  assertClose(line, { values: steps.map((n) => (5 + 0.4 ** n) / 6), level: 5 / 6 });
  const { x, lines, reference, mark } = figureOf("mixing", TWO);
  const distances = x.map((n) => (5 / 6) * 0.4 ** n);
  assertClose([lines[0].values, reference, mark], [distances, distances, 2], 1e-9);
  assertClose(figureOf("spectrum", TWO), {
    values: [
      [1, 0],
      [0.4, 0],
    ],
    gap: 0.6,
  });
  assertClose(figureOf("heatmap", TWO, "--steps", "2").values, [0.86, 0.14, 0.7, 0.3]);
});

test("a bar's length is in proportion to its value, and an infinite one is named", async () => {
  const svg = await renderSvg(barsFigure({ size: 3 }, [1, 4, Infinity], { title: "Times" }));
  const [one, four, infinite] = all(svg, "rect[data-state]", "width").map(Number);
  assertClose([four / one, infinite], [4, 0]);
  assert.match(svg, />∞</);
});

test("the merged rows of a large heat map still sum to 1", () => {
  const model = ring(2011, [1, 700]);
  const { rows, columns, values, words } = heatmapFigure({ rows: model.states, matrix: transitionMatrix(model) });
  assert.deepEqual([rows.length, words.note], [50, "A cell merges 41 by 41 states."]);
  const sums = rows.map((_, row) => columns.reduce((sum, _, column) => sum + values[row * 50 + column], 0));
  assertClose(sums, Array(50).fill(1));
});

test("a cloned figure takes other words, and on a page its colours from variables", async () => {
  const figure = structuredClone(diagramFigure(RUIN));
  const svg = await renderSvg(figure, { theme: "page", words: { title: "状态图", transient: "暂态" } });
  assert.match(svg, /aria-label="状态图: .*>暂态</);
  assert.match(svg, /var\(--ergodic-color-1, #/);
  assert.doesNotMatch(svg, /transient/);
});

test("a diagram past its limits, or a stray option, is refused", async () => {
  assertRefuses(() => diagramFigure(ring(151)), "too-large", /151 states.*150.*heatmap/);
  assertRefuses(() => diagramFigure(chain(Array(40).fill(Array(40).fill(0.025)))), "too-large", /1,600 transitions/);
  await assert.rejects(plot("diagram", RUIN, { steps: 3 }), /no option "steps"/);
});

test("plot prints SVG, and writes it or a PNG of twice the width", () => {
  const cwd = folderWith();
  const args = ["plot", "evolution", TWO, "--width", "400", "--title", "Two states"];
  const { stdout } = ergodic(args);
  assert.match(stdout, /^<svg xmlns=.*>Two states</);
  for (const file of ["a.svg", "a.PNG"])
    assert.equal(ergodic([...args, "-o", file], { cwd }).stdout, `Wrote ${file}.\n`);
  assert.equal(readFileSync(join(cwd, "a.svg"), "utf8"), stdout);
  const png = readFileSync(join(cwd, "a.PNG"));
  assert.deepEqual([png.toString("latin1", 1, 4), png.readUInt32BE(16)], ["PNG", 800]);
});

test("plot names the cause of a refusal", () => {
  for (const [args, message] of [
    [["pie", TWO], /no picture called "pie".*diagram, evolution/],
    [["diagram", TWO, "-o", "a.pdf"], /a\.pdf.*\.svg or \.png/],
    [["diagram", TWO, "--steps", "3"], /--steps is for evolution and heatmap, not for diagram/],
    [["diagram", TWO, "--width", "5"], /--width cannot be 5/],
    [["evolution", TWO, "--from", "7"], /--from names "7"/],
    [["evolution", "[-1 1; 2 -2]", "--steps", "3"], /rates/],
  ]) {
    const { status, stderr, stdout } = ergodic(["plot", ...args], { cwd: folderWith() });
    assert.deepEqual([status, stdout], [2, ""]);
    assert.match(stderr, message);
  }
});

test("a browser's bundle holds neither the DOM for Node nor the rasteriser", async () => {
  const stdin = { contents: 'export * from "ergodic/report";', resolveDir: ROOT };
  const { metafile } = await build({
    logLevel: "error",
    stdin,
    bundle: true,
    format: "esm",
    tsconfigRaw: {},
    write: false,
    metafile: true,
  });
  const inputs = Object.keys(metafile.inputs).filter((name) => !name.startsWith("(disabled)"));
  assert.ok(inputs.some((name) => name.includes("@observablehq")));
  assert.deepEqual(
    inputs.filter((name) => /linkedom|resvg/.test(name)),
    [],
  );
});
