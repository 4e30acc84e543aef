import * as Plot from "@observablehq/plot";
import type { Heatmap } from "../figure.js";
import { element } from "../markup.js";
import { brief, type Canvas, type Drawing, fitted, widthOf } from "./drawing.js";
import { axis, plotted } from "./plot.js";

export async function drawHeatmap({ rows, columns, values }: Heatmap, canvas: Canvas): Promise<Drawing> {
  const { words, palette } = canvas;
  const [down, across] = [rows, columns].map((all) =>
    all.map((label) => fitted(label, Math.min(120, canvas.width / 4))),
  );
  const marginLeft = Math.max(...down.map(widthOf)) + 28;
  const side = Math.min(64, (Math.min(canvas.width, 560) - marginLeft - 16) / columns.length);
  const tall = Math.min(side, 480 / rows.length, 44);
  const longest = Math.max(...across.map(widthOf));
  const isTurned = longest > side - 4 && longest > 32;
  const marginTop = (isTurned ? longest : 12) + 28;
  const every = (labels: string[], need: number, have: number) =>
    [...labels.keys()].filter((at) => at % Math.ceil(need / have) === 0);
  const cells = [...values.keys()].filter((at) => values[at] !== 0);
  const most = Math.max(0, ...values.filter(Number.isFinite)) || 1;
  // The root keeps small values in sight. The shade stops short of full, so that numbers can be read on it.
  const isNumbered = tall >= 16 && side >= 24 && cells.every((at) => 0.85 * widthOf(brief(values[at])) <= side);
  const colourOf = (value: number) => (value === Infinity ? palette.rule : palette.colour(0));
  const shade = (value: number) =>
    value === Infinity ? 1 : Number((Math.sqrt(value / most) * (isNumbered ? 0.62 : 1)).toFixed(2));
  const place = { x: (at: number) => at % columns.length, y: (at: number) => Math.floor(at / columns.length) };
  const chart = await plotted({
    width: marginLeft + side * columns.length + 16,
    height: marginTop + tall * rows.length + 2,
    marginLeft,
    marginTop,
    marginRight: 16,
    marginBottom: 2,
    padding: side > 12 ? 0.04 : 0,
    round: false,
    color: { type: "identity" },
    opacity: { type: "identity" },
    x: {
      ...axis(words.x),
      axis: "top",
      domain: columns.keys(),
      ticks: every(across, isTurned ? 14 : longest + 4, side),
      tickFormat: (at) => across[at],
      tickRotate: isTurned ? -90 : 0,
    },
    y: { ...axis(words.y), domain: rows.keys(), ticks: every(down, 14, tall), tickFormat: (at) => down[at] },
    marks: [
      Plot.frame({ stroke: palette.rule }),
      Plot.cell(cells, {
        ...place,
        fill: (at) => colourOf(values[at]),
        fillOpacity: (at) => shade(values[at]),
        shapeRendering: "crispEdges",
      }),
      isNumbered
        ? Plot.text(cells, { ...place, text: (at) => brief(values[at]), fill: palette.ink, fontSize: 11 })
        : null,
    ],
  });
  const swatch = (value: number) => ({
    label: brief(value),
    sample: element("rect", { y: -7, width: 18, height: 14, fill: colourOf(value), "fill-opacity": shade(value) }),
  });
  const strongest = cells.toSorted((a, b) => values[b] - values[a]).slice(0, 12);
  return {
    ...chart,
    legend: isNumbered
      ? []
      : [most / 100, most / 10, most / 2, most, ...values.filter((value) => value === Infinity).slice(0, 1)].map(
          swatch,
        ),
    summary: strongest.map((at) => `${rows[place.y(at)]} → ${columns[place.x(at)]}: ${brief(values[at])}`),
  };
}
