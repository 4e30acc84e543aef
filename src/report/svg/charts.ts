import * as Plot from "@observablehq/plot";
import type { Bars, Eigenvalues, Figure, Graph, Heatmap, Series } from "../figure.js";
import { element, legible } from "../markup.js";
import { brief, type Canvas, type Drawing, fitted, widthOf } from "./drawing.js";
import { DASHES, plotted, stroke, tagged } from "./plot.js";

export function drawChart(figure: Exclude<Figure, Graph>, canvas: Canvas): Promise<Drawing> {
  switch (figure.kind) {
    case "series":
      return drawSeries(figure, canvas);
    case "eigenvalues":
      return drawEigenvalues(figure, canvas);
    case "heatmap":
      return drawHeatmap(figure, canvas);
    case "bars":
      return drawBars(figure, canvas);
  }
}

const MARGINS = { marginTop: 28, marginRight: 16, marginBottom: 40, marginLeft: 48 };
/** Up to this many points, each gets a dot. */
const MOST_DOTTED = 33;

function axis(label: string | undefined) {
  return { label: label ? legible(label) : null, labelArrow: "none", tickSize: 0, tickPadding: 6 } as const;
}

async function drawSeries({ x, lines, reference, mark, log }: Series, canvas: Canvas): Promise<Drawing> {
  const { width, height = Math.min(340, Math.max(220, width / 2)), words, palette } = canvas;
  const isShown = (value = Number.NaN) => Number.isFinite(value) && (!log || value > 0);
  const heights = lines.flatMap(({ values, level }) => [...values, level as number]).filter(isShown);
  const [low, high] = [Math.min(log ? 0.1 : 0, ...heights), Math.max(log ? 1 : 0, ...heights)];
  const [bottom, top] = log ? [10 ** Math.floor(Math.log10(low)), high] : [low, high > low ? high : 1];
  const decades = Math.round(-Math.log10(bottom));
  const powers = Array.from({ length: log ? decades + 1 : 0 }, (_, power) => Number(`1e-${power}`));
  const points = (values: number[]) => x.map((at, row) => [at, values[row] >= bottom ? values[row] : Number.NaN]);
  const [first, last] = [x[0], x[x.length - 1]];
  const isWhole = x.every(Number.isInteger) && last - first <= 8;
  const dashed = { strokeDasharray: DASHES, strokeWidth: 1.25 };
  const chart = await plotted({
    width,
    height,
    ...MARGINS,
    x: { ...axis(words.x), domain: [first, last], ticks: isWhole ? x : width / 90, tickFormat: brief },
    y: {
      ...axis(words.y),
      type: log ? "log" : "linear",
      domain: [bottom, top],
      nice: !log && 5,
      ticks: log ? powers.filter((_, power) => power % Math.ceil(decades / 6) === 0) : 5,
      tickFormat: brief,
      grid: true,
    },
    marks: [
      mark === undefined ? null : Plot.ruleX([mark], { stroke: palette.colour(lines.length > 1 ? 7 : 1) }),
      reference && Plot.line(points(reference), { stroke: palette.muted, ...dashed }),
      lines.map(({ values, level, state }, at) => [
        isShown(level) ? Plot.ruleY([level], { stroke: palette.colour(at), strokeOpacity: 0.7, ...dashed }) : null,
        Plot.line(points(values), { stroke: palette.colour(at), strokeWidth: 2, render: tagged(() => state) }),
        x.length * lines.length <= 3 * MOST_DOTTED && x.length <= MOST_DOTTED
          ? Plot.dot(points(values), { fill: palette.colour(at), r: 2.5 })
          : null,
      ]),
    ],
  });
  const hasDashes = reference || lines.some(({ level }) => isShown(level));
  const { marginLeft, marginTop, marginRight, marginBottom } = MARGINS;
  return {
    ...chart,
    legend: [
      ...lines.map(({ label }, at) => ({ label, sample: stroke(palette.colour(at)) })),
      { label: hasDashes ? (words.key ?? "") : "", sample: stroke(palette.muted, DASHES) },
      {
        label: mark !== undefined && words.mark ? `${words.mark} ${brief(mark)}` : "",
        sample: element("path", { d: "M9,-7v14", stroke: palette.colour(lines.length > 1 ? 7 : 1) }),
      },
    ].filter(({ label }) => label),
    summary: lines.map(({ label, values }) =>
      `${label} ${brief(values[0])} → ${brief(values.at(-1) as number)}`.trim(),
    ),
    attributes: { "data-frame": [marginLeft, marginTop, width - marginRight, height - marginBottom].join(" ") },
  };
}

async function drawEigenvalues({ values, gap, time }: Eigenvalues, canvas: Canvas): Promise<Drawing> {
  const { words, palette } = canvas;
  const width = Math.min(canvas.width, 440);
  const isDiscrete = time === "discrete";
  const reach = values.reduce((most, [re, im]) => Math.max(most, -re / 2, Math.abs(im)), 0) || 1;
  const [centre, radius] = isDiscrete ? [0, 1] : [-reach, reach];
  const about = (middle: number) => [middle - 1.1 * radius, middle + 1.1 * radius];
  const circle = (r: number) =>
    Array.from({ length: 97 }, (_, at) => [r * Math.cos((at * Math.PI) / 48), r * Math.sin((at * Math.PI) / 48)]);
  const hasGap = gap !== null && Number.isFinite(gap);
  const accent = palette.colour(1);
  const [steady, edge] = [isDiscrete ? 1 : 0, (isDiscrete ? 1 : 0) - (gap ?? 0)];
  const band = { fill: accent, fillOpacity: 0.12 };
  const border = { stroke: accent, strokeDasharray: DASHES, strokeWidth: 1.25 };
  const gapMarks = isDiscrete
    ? [
        Plot.line([...circle(1), ...circle(edge).reverse()], { ...band, stroke: "none" }),
        Plot.line(circle(edge), border),
      ]
    : [Plot.rect([0], { x1: edge, x2: 0, ...band }), Plot.ruleX([edge], border)];
  const chart = await plotted({
    width,
    height: width + 4,
    ...MARGINS,
    x: { ...axis(words.x), domain: about(centre), ticks: 4, tickFormat: brief },
    y: { ...axis(words.y), domain: about(0), ticks: 4, tickFormat: brief },
    marks: [
      Plot.ruleX([0], { stroke: isDiscrete ? palette.rule : palette.muted }),
      Plot.ruleY([0], { stroke: palette.rule }),
      hasGap ? [gapMarks, Plot.ruleY([0], { x1: edge, x2: steady, stroke: accent, strokeWidth: 2.5 })] : null,
      isDiscrete ? Plot.line(circle(1), { stroke: palette.muted, strokeWidth: 1 }) : null,
      Plot.dot(values.slice(8), { fill: palette.colour(0), r: values.length > 100 ? 1.5 : 3.5, fillOpacity: 0.8 }),
      Plot.dot(values.slice(0, 8), { fill: palette.colour(0), stroke: palette.paper, strokeWidth: 1, r: 4.5 }),
    ],
  });
  const complex = ([re, im]: number[]) => `${brief(re)}${im ? ` ${im < 0 ? "-" : "+"} ${brief(Math.abs(im))}i` : ""}`;
  const legend = hasGap ? [{ label: `${words.mark} ${brief(gap)}`, sample: stroke(accent) }] : [];
  return { ...chart, legend, summary: [...legend.map(({ label }) => label), ...values.slice(0, 8).map(complex)] };
}

async function drawHeatmap({ rows, columns, values }: Heatmap, canvas: Canvas): Promise<Drawing> {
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
  const isNumbered = side >= 38 && tall >= 16;
  const shade = (value: number) => Number((Math.sqrt(Math.min(1, value / most)) * (isNumbered ? 0.62 : 1)).toFixed(2));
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
        fill: palette.colour(0),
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
    sample: element("rect", { y: -7, width: 18, height: 14, fill: palette.colour(0), "fill-opacity": shade(value) }),
  });
  const strongest = cells.toSorted((a, b) => values[b] - values[a]).slice(0, 12);
  return {
    ...chart,
    legend: isNumbered ? [] : [most / 100, most / 10, most / 2, most].map(swatch),
    summary: strongest.map((at) => `${rows[place.y(at)]} → ${columns[place.x(at)]}: ${brief(values[at])}`),
  };
}

async function drawBars({ bars, reach = 0 }: Bars, { width, words, palette }: Canvas): Promise<Drawing> {
  const labels = bars.map(({ label }) => fitted(label, width / 3));
  const finite = (value = 0) => (Number.isFinite(value) ? value : 0);
  const ends = bars.flatMap(({ value, level }) => [finite(value), finite(level)]);
  const [low, high] = [Math.min(0, ...ends), Math.max(0, reach, ...ends)];
  const y = (_: unknown, at: number) => at;
  const hasLevels = bars.some(({ level }) => level !== undefined);
  const chart = await plotted({
    width,
    height: 42 + bars.length * (bars.length > 12 ? 19 : 26),
    marginTop: 2,
    marginBottom: 40,
    marginLeft: Math.max(...labels.map(widthOf)) + 12,
    marginRight: 58,
    x: { ...axis(words.x), domain: [low, high > low ? high : 1], ticks: width / 130, tickFormat: brief, grid: true },
    y: { ...axis(undefined), type: "band", domain: bars.keys(), padding: 0.28, tickFormat: (at) => labels[at] },
    marks: [
      Plot.barX(bars, {
        x: (bar) => finite(bar.value),
        y,
        fill: palette.colour(0),
        render: tagged((at) => bars[at].state),
      }),
      hasLevels ? Plot.tickX(bars, { x: "level", y, stroke: palette.colour(1), strokeWidth: 2.5, inset: -2 }) : null,
      Plot.text(bars, {
        x: ({ value, level }) => Math.max(0, finite(value), finite(level)),
        y,
        text: ({ value }) => brief(value),
        textAnchor: "start",
        dx: 5,
        fill: palette.ink,
      }),
    ],
  });
  const tick = element("path", { d: "M9,-7v14", stroke: palette.colour(1), "stroke-width": 2.5 });
  return {
    ...chart,
    legend: hasLevels && words.key ? [{ label: words.key, sample: tick }] : [],
    summary: bars.map(({ label, value }) => `${label}: ${brief(value)}`),
  };
}
