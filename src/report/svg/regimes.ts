import * as Plot from "@observablehq/plot";
import type { Regimes } from "../figure.js";
import { element } from "../markup.js";
import { brief, type Canvas, type Drawing, fitted, widthOf } from "./drawing.js";
import { axis, DASHES, MARGINS, plotted, tickLabel } from "./plot.js";

const [SERIES_HEIGHT, SHARES_HEIGHT] = [170, 150];

export async function drawRegimes(figure: Regimes, { width, words, palette }: Canvas): Promise<Drawing> {
  const { states, edges, names, breaks, path, panels, shares } = figure;
  const bins = [...path.keys()];
  const steps = edges[bins.length];
  const [left, right] = [(bin: number) => edges[bin] - 0.5, (bin: number) => edges[bin + 1] - 0.5];
  const middle = (bin: number) => (left(bin) + right(bin)) / 2;
  const symbols = panels[0]?.symbols?.map((symbol) => fitted(symbol, 90));
  const marginLeft = Math.max(MARGINS.marginLeft, ...(symbols ?? []).map((symbol) => widthOf(symbol) + 12));
  const frame = { width, ...MARGINS, marginLeft };
  const domain = [-0.5, steps - 0.5];
  const rules = () => Plot.ruleX(breaks, { x: (step) => step - 0.5, stroke: palette.ink, strokeDasharray: DASHES });
  const starts = bins.filter((bin) => path[bin] !== path[bin - 1]);
  const charts = panels.map(({ label, low, high }) => {
    const shown = bins.filter((bin) => !Number.isNaN(low[bin]));
    const y = symbols
      ? { domain: [symbols.length - 0.5, -0.5], ticks: [...symbols.keys()], tickFormat: (at: number) => symbols[at] }
      : { nice: 4, ticks: 4, tickFormat: tickLabel };
    return plotted({
      ...frame,
      height: symbols ? 40 + 18 * symbols.length : SERIES_HEIGHT - 20 * (panels.length - 1),
      marginBottom: 6,
      x: { domain, axis: null },
      y: { ...axis(label), ...y, grid: true, labelAnchor: "top" },
      marks: [
        states.map((_, state) => {
          const own = shown.filter((bin) => path[bin] === state);
          const runs = [...starts.keys()].filter((run) => path[starts[run]] === state);
          const [x1, x2] = [
            (run: number) => left(starts[run]),
            (run: number) => right((starts[run + 1] ?? bins.length) - 1),
          ];
          const colour = palette.colour(state);
          const ends = { x: middle, y1: (bin: number) => low[bin], y2: (bin: number) => high[bin] };
          return [
            Plot.rect(runs, { x1, x2, fill: colour, fillOpacity: 0.1 }),
            steps > bins.length
              ? Plot.ruleX(own, {
                  ...ends,
                  stroke: colour,
                  strokeWidth: width / bins.length + 0.2,
                  strokeLinecap: "round",
                })
              : Plot.dot(own, { x: middle, y: ends.y1, fill: colour, r: steps > 200 ? 1.75 : 2.75 }),
          ];
        }),
        steps <= 200 && !symbols
          ? Plot.line(bins, { x: middle, y: (bin) => low[bin], stroke: palette.muted, strokeWidth: 0.6 })
          : null,
        rules(),
      ],
    });
  });
  const room = Math.max(70, ...(names ?? []).map((name) => widthOf(fitted(name, 100)) + 30));
  const every = [1, 2, 5, 10, 20, 25, 50, 100, 200, 600].find((gap) => (gap * (width - 80)) / bins.length >= room) ?? 1;
  const ticks = names
    ? {
        ticks: bins.filter((bin) => bin % every === 0).map(middle),
        tickFormat: (_: number, at: number) => fitted(names[at * every], 100),
      }
    : { ticks: steps <= 10 ? bins : width / 90, tickFormat: tickLabel };
  const below = (state: number, bin: number) => shares.slice(0, state).reduce((sum, own) => sum + own[bin], 0);
  const corners = bins.flatMap((bin) => [left(bin), right(bin)].map((x) => ({ x, bin })));
  charts.push(
    plotted({
      ...frame,
      height: SHARES_HEIGHT,
      x: { ...axis(words.x), domain, ...ticks },
      y: { ...axis(words.y), domain: [0, 1], ticks: [0, 0.5, 1], tickFormat: brief },
      marks: [
        states.map((_, state) =>
          Plot.areaY(corners, {
            x: "x",
            y1: ({ bin }) => below(state, bin),
            y2: ({ bin }) => below(state + 1, bin),
            fill: palette.colour(state),
          }),
        ),
        rules(),
      ],
    }),
  );
  let height = 0;
  const body = (await Promise.all(charts)).map((chart) => {
    height += chart.height;
    return element("g", { transform: `translate(0,${height - chart.height})` }, chart.body);
  });
  const swatch = (state: number) =>
    element("rect", { x: 3, y: -6, width: 12, height: 12, rx: 2, fill: palette.colour(state) });
  return {
    width,
    height,
    body,
    legend: states.map((label, state) => ({ label, sample: swatch(state) })),
    summary: starts.map((bin) => `${names?.[bin] ?? edges[bin]}: ${states[path[bin]]}`),
  };
}
