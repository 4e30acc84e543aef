import * as Plot from "@observablehq/plot";
import type { Bars } from "../figure.js";
import { brief, type Canvas, type Drawing, fitted, widthOf } from "./drawing.js";
import { axis, plotted, stroke, tagged, tick } from "./plot.js";

export async function drawBars({ bars, reach = 0 }: Bars, { width, words, palette }: Canvas): Promise<Drawing> {
  const labels = bars.map(({ label }) => fitted(label, width / 3));
  const finite = (value = 0) => (Number.isFinite(value) ? value : 0);
  const ends = bars.flatMap(({ value, level, lower, upper }) => [value, level, lower, upper].map((end) => finite(end)));
  const [low, high] = [Math.min(0, ...ends), Math.max(0, reach, ...ends)];
  const y = (_: unknown, at: number) => at;
  const hasLevels = bars.some(({ level }) => level !== undefined);
  const spread = ({ lower, upper }: Bars["bars"][number]) => (upper as number) > (lower as number);
  const whisker = (end: "lower" | "upper") => (bar: Bars["bars"][number]) =>
    spread(bar) ? Math.max(low, Math.min(high, bar[end] as number)) : Number.NaN;
  const hasWhiskers = bars.some(spread);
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
      hasWhiskers
        ? Plot.ruleY(bars, { x1: whisker("lower"), x2: whisker("upper"), y, stroke: palette.ink, strokeWidth: 2.5 })
        : null,
      Plot.text(bars, {
        x: (bar) => Math.max(0, finite(bar.value), finite(bar.level), finite(whisker("upper")(bar))),
        y,
        text: ({ value }) => brief(value),
        textAnchor: "start",
        dx: 5,
        fill: palette.ink,
      }),
    ],
  });
  return {
    ...chart,
    legend: [
      ...(hasLevels && words.key ? [{ label: words.key, sample: tick(palette.colour(1)) }] : []),
      ...(hasWhiskers && words.interval ? [{ label: words.interval, sample: stroke(palette.ink) }] : []),
    ],
    summary: bars.map(({ label, value }) => `${label}: ${brief(value)}`),
  };
}
