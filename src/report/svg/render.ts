import { checkKeys, numberFrom, oneOf } from "../../core/options.js";
import type { Figure, Words } from "../figure.js";
import { element } from "../markup.js";
import { type Canvas, type Drawing, FONT_SIZE, fitted, widthOf } from "./drawing.js";
import { FONTS, paletteOf, THEMES, type Theme } from "./theme.js";

export interface SvgOptions {
  /** In pixels; by default 640, or 1,600 for a diagram. A diagram or a square figure takes no more than it needs. */
  width?: number;
  /** Of the plot of a series, without its legend. */
  height?: number;
  /** By default `light`. With `page`, the title is left to the page, and colours come from CSS variables. */
  theme?: Theme;
  /** Replaces any of the figure's own words. */
  words?: Partial<Words>;
}

export const SVG_KEYS = ["width", "height", "theme", "words"];
const LINE = 20;
const MOST_DESCRIBED = 24;

/**
 * A figure as the text of an SVG element. The first call loads the library that draws it.
 *
 * @example
 * (await renderSvg(diagramFigure([[0, 1], [1, 0]]))).includes('data-from="0" data-to="1"'); // => true
 */
export async function renderSvg(figure: Figure, options: SvgOptions = {}): Promise<string> {
  checkKeys("renderSvg", options, SVG_KEYS);
  const theme = oneOf(options.theme ?? "light", "theme", THEMES);
  const margin = theme === "page" ? 0 : 16;
  const canvas = {
    width: numberFrom(options.width ?? (figure.kind === "graph" ? 1600 : 640), "width", 200, 4000) - 2 * margin,
    height: options.height === undefined ? undefined : numberFrom(options.height, "height", 100, 4000),
    words: { ...figure.words, ...options.words },
    palette: paletteOf(theme),
  };
  return framed(await draw(figure, canvas), canvas, margin);
}

/** Graphviz and Plot are large, so each is loaded by the first figure that needs it. */
async function draw(figure: Figure, canvas: Canvas): Promise<Drawing> {
  switch (figure.kind) {
    case "graph":
      return (await import("./diagram.js")).drawDiagram(figure, canvas);
    case "series":
      return (await import("./series.js")).drawSeries(figure, canvas);
    case "eigenvalues":
      return (await import("./eigenvalues.js")).drawEigenvalues(figure, canvas);
    case "policy-map":
      return (await import("./policy-map.js")).drawPolicyMap(figure, canvas);
    case "heatmap":
      return (await import("./heatmap.js")).drawHeatmap(figure, canvas);
    case "regimes":
      return (await import("./regimes.js")).drawRegimes(figure, canvas);
    case "trellis":
      return (await import("./trellis.js")).drawTrellis(figure, canvas);
    case "pictures":
      return (await import("./pictures.js")).drawPictures(figure, canvas);
    case "unrolling":
      return (await import("./unrolling.js")).drawUnrolling(figure, canvas);
    case "bars":
      return (await import("./bars.js")).drawBars(figure, canvas);
  }
}

/** Puts the title above a drawing, and the legend and the note below. A figure with a margin stands alone. */
function framed(drawing: Drawing, { words, palette, width: room }: Canvas, margin: number): string {
  const title = margin > 0 ? words.title : "";
  const entries = drawing.legend.map(({ label, sample }) => ({
    label: fitted(label, Math.min(220, room - 24)),
    sample,
  }));
  const legendWidth = entries.reduce((sum, { label }) => sum + widthOf(label) + 40, 0);
  const wanted = Math.max(1.3 * widthOf(title), widthOf(words.note ?? ""), legendWidth);
  const width = Math.max(drawing.width, Math.min(room, wanted));
  const top = title ? 30 : 0;
  let [x, y] = [Infinity, top + drawing.height - 4];
  const legend = entries.map(({ label, sample }) => {
    if (x + 24 + widthOf(label) > width) [x, y] = [0, y + LINE];
    const transform = `translate(${Math.round(x)},${Math.round(y)})`;
    x += widthOf(label) + 40;
    return element("g", { transform }, sample, element("text", { x: 24, y: 4 }, label));
  });
  if (words.note) y += LINE;
  const [outerWidth, outerHeight] = [width, y + 10].map((side) => Math.ceil(side + 2 * margin));
  const { summary } = drawing;
  const values = [...summary.slice(0, MOST_DESCRIBED), ...(summary.length > MOST_DESCRIBED ? ["…"] : [])].join("; ");
  const attributes = {
    xmlns: "http://www.w3.org/2000/svg",
    width: outerWidth,
    height: outerHeight,
    viewBox: `${-margin} ${-margin} ${outerWidth} ${outerHeight}`,
    role: "img",
    "aria-label": words.description ?? `${words.title}: ${values}`,
    "font-family": margin > 0 && FONTS,
    "font-size": FONT_SIZE,
    fill: palette.ink,
    color: palette.muted,
    ...drawing.attributes,
  };
  const paper = { x: -margin, y: -margin, width: outerWidth, height: outerHeight, fill: palette.paper };
  const transform = `translate(${Math.round((width - drawing.width) / 2)},${top})`;
  return element(
    "svg",
    attributes,
    margin > 0 && element("rect", paper),
    title && element("text", { y: 14, "font-size": 15, "font-weight": 600 }, fitted(title, width / 1.3 + 1)),
    element("g", { transform, "text-anchor": "middle", "aria-hidden": "true" }, drawing.body),
    legend,
    words.note && element("text", { y: y + 4, fill: palette.muted }, fitted(words.note, width + 1)),
  ).text;
}
