import * as Plot from "@observablehq/plot";
import type { Bars } from "../figure.js";
import { brief, type Canvas, type Drawing, fitted, widthOf } from "./drawing.js";
import { axis, plotted, tagged, tick } from "./plot.js";

export async function drawBars({ bars, reach = 0 }: Bars, { width, words, palette }: Canvas): Promise<Drawing> {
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
  return {
    ...chart,
    legend: hasLevels && words.key ? [{ label: words.key, sample: tick(palette.colour(1)) }] : [],
    summary: bars.map(({ label, value }) => `${label}: ${brief(value)}`),
  };
}
