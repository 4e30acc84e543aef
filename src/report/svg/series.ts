import * as Plot from "@observablehq/plot";
import type { Series } from "../figure.js";
import { element } from "../markup.js";
import { brief, type Canvas, type Drawing, widthOf } from "./drawing.js";
import { axis, DASHES, MARGINS, plotted, stroke, tagged, tick, tickLabel } from "./plot.js";

/** Up to this many points, each gets a dot. */
const MOST_DOTTED = 33;
const BAND_OPACITY = 0.18;

export async function drawSeries(figure: Series, canvas: Canvas): Promise<Drawing> {
  const { x, lines, reference, mark, log, look } = figure;
  const { width, height = Math.min(340, Math.max(220, width / 2)), words, palette } = canvas;
  const isShown = (value = Number.NaN) => Number.isFinite(value) && (!log || value > 0);
  const heights = lines
    .flatMap(({ values, level, lower = [], upper = [] }) => [
      ...values,
      ...upper,
      ...(look ? lower : []),
      level as number,
    ])
    .filter(isShown);
  const reached = log ? [0.1, 1] : look === "trace" && new Set(heights).size > 1 ? [] : [0];
  const [low, high] = [Math.min(...reached, ...heights), Math.max(...reached, ...heights)];
  const [bottom, top] = log ? [10 ** Math.floor(Math.log10(low)), high] : [low, high > low ? high : 1];
  const decades = Math.round(-Math.log10(bottom));
  const powers = Array.from({ length: log ? decades + 1 : 0 }, (_, power) => Number(`1e-${power}`));
  const points = (values: number[]) => x.map((at, row) => [at, values[row] >= bottom ? values[row] : Number.NaN]);
  const logTicks =
    decades === 1 ? [1, 0.5, 0.2, 0.1] : powers.filter((_, power) => power % Math.ceil(decades / 6) === 0);
  const [first, last] = [x[0], x[x.length - 1]];
  const isWhole = x.every(Number.isInteger) && last - first <= 8;
  const curve = look === "steps" ? "step-after" : "linear";
  const dashed = { strokeDasharray: DASHES, strokeWidth: 1.25 };
  const isThin = look === "trace" && !lines.some(({ dots }) => dots);
  const solid = look ? { strokeWidth: isThin ? 0.8 : 1.5, strokeOpacity: 0.85 } : { strokeWidth: 2 };
  const bands = lines.flatMap(({ lower, upper }, at) =>
    upper?.some((end, row) => end > (lower?.[row] as number))
      ? { lower: lower?.map((end) => Math.max(bottom, end)), upper, at }
      : [],
  );
  // A trace may wander in the late digits of a large number, and its ticks then need more room.
  const digits = Math.min(15, 2 + Math.ceil(Math.log10(Math.max(-bottom, top) / (top - bottom))));
  const traceLabel = (value: number) => (digits > 3 ? String(Number(value.toPrecision(digits + 1))) : brief(value));
  const widest = look === "trace" ? Math.max(...[bottom, top].map((end) => widthOf(traceLabel(end)))) : 0;
  const margins = { ...MARGINS, marginLeft: Math.max(MARGINS.marginLeft, Math.ceil(widest) + 10) };
  const chart = await plotted({
    width,
    height,
    ...margins,
    x: { ...axis(words.x), domain: [first, last], ticks: isWhole ? x : width / 90, tickFormat: tickLabel },
    y: {
      ...axis(words.y),
      type: log ? "log" : "linear",
      domain: [bottom, top],
      nice: !log && 5,
      ticks: log ? logTicks : 5,
      tickFormat: look === "trace" ? traceLabel : brief,
      grid: true,
    },
    marks: [
      mark === undefined ? null : Plot.ruleX([mark], { stroke: palette.colour(lines.length > 1 ? 7 : 1) }),
      reference &&
        Plot.line(log ? downTo(bottom, x, reference) : points(reference), { stroke: palette.muted, curve, ...dashed }),
      bands.map(({ lower, upper, at }) =>
        Plot.areaY(x, { x, y1: lower, y2: upper, fill: palette.colour(at), fillOpacity: BAND_OPACITY }),
      ),
      lines.map(({ values, level, state, dots }, at) => [
        level ? Plot.ruleY([level], { stroke: palette.colour(at), strokeOpacity: 0.7, ...dashed }) : null,
        dots
          ? Plot.dot(points(values), { fill: palette.muted, r: x.length > 200 ? 1.2 : 2 })
          : Plot.line(points(values), { stroke: palette.colour(at), curve, ...solid, render: tagged(() => state) }),
        !look && x.length * lines.length <= 3 * MOST_DOTTED && x.length <= MOST_DOTTED
          ? Plot.dot(points(values), { fill: palette.colour(at), r: 2.5 })
          : null,
      ]),
    ],
  });
  const hasDashes = reference || lines.some(({ level }) => level);
  const { marginLeft, marginTop, marginRight, marginBottom } = margins;
  return {
    ...chart,
    legend: [
      ...lines.map(({ label, dots }, at) => ({
        label,
        sample: dots ? element("circle", { cx: 9, r: 2.5, fill: palette.muted }) : stroke(palette.colour(at)),
      })),
      {
        label: bands.length > 0 ? (words.interval ?? "") : "",
        sample: element("path", { d: "M0,-5h18v10h-18z", fill: palette.muted, "fill-opacity": 2 * BAND_OPACITY }),
      },
      { label: hasDashes ? (words.key ?? "") : "", sample: stroke(palette.muted, DASHES) },
      {
        label: mark !== undefined && words.mark ? `${words.mark} ${brief(mark)}` : "",
        sample: tick(palette.colour(lines.length > 1 ? 7 : 1)),
      },
    ].filter(({ label }) => label),
    summary: lines.map(({ label, values }) =>
      `${label} ${brief(values[0])} → ${brief(values.at(-1) as number)}`.trim(),
    ),
    attributes: { "data-frame": [marginLeft, marginTop, width - marginRight, height - marginBottom].join(" ") },
  };
}

/** A falling curve, cut where it leaves a log scale at `bottom`. */
function downTo(bottom: number, x: number[], values: number[]): number[][] {
  const points = x.map((at, row) => [at, values[row]]);
  const below = values.findIndex((value) => value < bottom);
  if (below < 1) return points;
  const share = Math.log(bottom / values[below - 1]) / Math.log(values[below] / values[below - 1]);
  return [...points.slice(0, below), [x[below - 1] + share * (x[below] - x[below - 1]), bottom]];
}
