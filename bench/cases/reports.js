// Figures, and the ways to render a report.
import { evolve, exactChain, explain, hit, mixing, power, spectrum, stationary, sweep } from "ergodic";
import { decode, smooth, trellis } from "ergodic/hmm";
import { writeChain } from "ergodic/io";
import { diagnose } from "ergodic/mcmc";
import { gridWorld, learn, solve } from "ergodic/mdp";
import * as report from "ergodic/report";
import { dense, longLabels, path, range, sparse, star, uniforms } from "../shapes.js";

const covering = (...names) => names.map((name) => `report.${name}`);
const modelFile = (model) => ({ "model.csv": writeChain(model, "csv") });

function findings(size) {
  const result = stationary(longLabels(size));
  const columns = [["probability", { style: "share", values: result.distribution }]];
  return [
    { kind: "table", head: "state", rows: result.states, columns, rankBy: "probability" },
    report.stationaryFigure(result),
  ];
}

function draws(size) {
  const random = uniforms();
  return range(4).map(() => new Float64Array(size).map(random));
}

function regimes(size) {
  const random = uniforms();
  const model = {
    initial: [0.5, 0.5],
    transition: [
      [0.99, 0.01],
      [0.01, 0.99],
    ],
    emission: { kind: "poisson", rates: [2, 9] },
  };
  const seen = range(size).map((step) => Math.floor(random() * (step % 200 < 100 ? 5 : 18)));
  const first = seen.slice(0, 3);
  return { seen, found: { ...decode(model, seen), ...smooth(model, seen) }, first, working: trellis(model, first) };
}

function world(side) {
  const model = gridWorld(
    range(side)
      .map((row) => (row > 0 ? "" : "S").padEnd(side - 1, ".") + (row < side - 1 ? "." : "G"))
      .join("\n"),
  );
  return {
    grid: model.grid,
    solved: solve(model, { discount: 0.9 }),
    learned: learn(model, { method: "q-learning", discount: 0.9, steps: 2000 }),
  };
}

export default [
  {
    name: "report.plot",
    variant: "diagram",
    covers: covering("diagramFigure", "renderSvg"),
    shapes: { sparse, path },
    size: 14,
    power: 2,
    run: (model) => report.plot("diagram", model),
  },
  {
    name: "report.plot",
    variant: "evolution",
    covers: covering("evolutionFigure", "seriesFigure"),
    shapes: { sparse, star },
    size: 20_000,
    run: (model) => report.plot("evolution", model),
  },
  {
    name: "report.plot",
    variant: "heatmap",
    covers: covering("heatmapFigure"),
    shapes: { "long labels": longLabels },
    size: 30_000,
    run: (model) => report.plot("heatmap", model),
  },
  {
    name: "report.stationaryFigure",
    covers: covering("barsFigure", "hittingFigure"),
    shapes: { path: (size) => [stationary(path(size)), hit(path(size), { to: 0 })] },
    size: 30_000,
    run: ([settled, reached]) => [report.stationaryFigure(settled), report.hittingFigure(reached)],
  },
  {
    name: "report.spectrumFigure",
    covers: covering("distanceFigure", "powerFigure", "sweepFigures"),
    shapes: {
      dense: (size) => [spectrum, mixing, (model) => power(model, { steps: 2 }), sweep].map((ask) => ask(dense(size))),
    },
    size: 20,
    power: 2,
    run: ([values, mixed, squared, swept]) =>
      Promise.all(
        [
          report.spectrumFigure(values),
          report.distanceFigure(mixed),
          report.powerFigure(squared),
          ...report.sweepFigures(swept),
        ].map((figure) => report.renderSvg(figure)),
      ),
  },
  {
    name: "report.traceFigure",
    covers: covering("rankFigure", "autocorrelationFigure"),
    shapes: { draws: (size) => [draws(size), diagnose({ x: draws(size) })] },
    size: 25_000,
    small: 20,
    run: ([chains, found]) => [
      report.traceFigure("x", chains),
      report.rankFigure("x", chains),
      report.autocorrelationFigure(found),
    ],
  },
  {
    name: "report.regimesFigure",
    covers: covering("trellisFigure"),
    shapes: { regimes },
    size: 100_000,
    run: ({ seen, found, first, working }) =>
      Promise.all(
        [report.regimesFigure(seen, found), report.trellisFigure(first, working)].map((figure) =>
          report.renderSvg(figure),
        ),
      ),
  },
  {
    name: "report.policyFigure",
    covers: covering("learningFigure"),
    shapes: { world },
    size: 6,
    power: 2,
    run: ({ grid, solved, learned }) =>
      Promise.all(
        [report.policyFigure(grid, solved), report.learningFigure(learned.curve)].map((figure) =>
          report.renderSvg(figure),
        ),
      ),
  },
  {
    name: "report.renderText",
    shapes: { findings },
    size: 5000,
    run: (blocks, size) => report.renderText(blocks, { top: size }),
  },
  {
    name: "report.renderReport",
    covers: covering("renderHtml", "themeVariables"),
    shapes: { findings },
    size: 5000,
    run: (blocks, size) => report.renderReport(blocks, { title: "Findings", top: size }),
  },
  {
    name: "report.renderJson",
    shapes: { sparse: (size) => evolve(sparse(size), { from: 0, steps: 30 }) },
    size: 50_000,
    run: (result) => [...report.renderJson(result)],
  },
  {
    name: "report.renderSteps",
    shapes: {
      copies: (size) =>
        range(size)
          .fill(
            explain(
              exactChain([
                ["1/2", "1/2"],
                ["1/3", "2/3"],
              ]),
            ),
          )
          .flat(),
    },
    size: 1000,
    run: (steps) => report.renderSteps(steps, "latex"),
  },
  {
    name: "report.renderPng",
    shapes: { heatmap: (size) => report.plot("heatmap", dense(size)) },
    size: 30,
    run: (svg) => report.renderPng(svg),
  },

  {
    name: "ergodic plot",
    shapes: { sparse },
    size: 5000,
    files: modelFile,
    args: "evolution model.csv -o picture.png",
  },
  {
    name: "ergodic analyze",
    variant: "report",
    shapes: { sparse },
    size: 30,
    power: 3,
    files: modelFile,
    args: "model.csv --report page.html",
  },
  {
    name: "ergodic stationary",
    variant: "export",
    shapes: { path },
    size: 20_000,
    files: modelFile,
    args: "model.csv --export table.csv",
  },
];
