import * as Plot from "@observablehq/plot";
import type { Eigenvalues } from "../figure.js";
import { brief, type Canvas, type Drawing } from "./drawing.js";
import { axis, DASHES, MARGINS, plotted, stroke } from "./plot.js";

export async function drawEigenvalues({ values, gap, time }: Eigenvalues, canvas: Canvas): Promise<Drawing> {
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
    // A rate may have six digits and a sign.
    ...(radius >= 1e4 && { marginLeft: MARGINS.marginLeft + 16 }),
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
