/**
 * Blocks and figures are plain data, so a worker can make them and a page can draw them.
 *
 * - In one call, from a model to SVG: `await plot("diagram", model)`.
 * - Make a figure, synchronously: `diagramFigure(model)`, `evolutionFigure(byStep, limit?)`,
 *   `distanceFigure({ distances, spectralGap?, mixingTime? }, time?)`, `spectrumFigure(spectrum, time?)`,
 *   `heatmapFigure({ rows, matrix }, words?)`, `barsFigure(states, values, words, { levels?, reach? }?)` and
 *   `sweepFigures(sweep, mark?)`. A figure is also a block.
 * - Draw it: `await renderSvg(figure, { width, theme: "page", words })`. `words` replaces the English ones.
 * - Draw any blocks: `await renderHtml(blocks)`, inside `class="blocks"`, styled by `BLOCK_STYLE` and by
 *   `themeVariables("light" | "dark")`, which declares `--ergodic-paper`, `-ink`, `-muted`, `-rule`, `-color-0` to `-7`.
 *
 * For animation, a diagram's `g.diagram` holds a `g.node[data-state][data-x][data-y]` for each state, with its outline
 * `.shape` about the origin, and a `g.edge[data-from][data-to]` for each transition, with its curve as the only `path`.
 * Its layout is kept while only the weights change. Bars and lines carry `data-state`. The `svg` of a series has
 * `data-frame="left top right bottom"`, where left and right are its first and last x.
 */
export type { Block, Blocks } from "./blocks.js";
export { learningFigure, policyFigure } from "./decision-figures.js";
export { BLOCK_STYLE, type ReportOptions, renderReport } from "./document.js";
export { autocorrelationFigure, rankFigure, traceFigure } from "./draw-figures.js";
export type { Figure, Words } from "./figure.js";
export {
  barsFigure,
  DIAGRAM_LIMITS,
  diagramFigure,
  distanceFigure,
  evolutionFigure,
  heatmapFigure,
  hittingFigure,
  powerFigure,
  seriesFigure,
  spectrumFigure,
  stationaryFigure,
  sweepFigures,
} from "./figures.js";
export { regimesFigure, trellisFigure } from "./hidden-figures.js";
export { type HtmlOptions, renderHtml } from "./html.js";
export { renderJson } from "./json.js";
export { plot } from "./plot.js";
export { renderPng } from "./png.js";
export { renderSteps } from "./steps.js";
export { renderSvg, type SvgOptions } from "./svg/render.js";
export { themeVariables } from "./svg/theme.js";
export { renderText, type TextOptions } from "./text.js";
export type { ViewName, ViewOptions } from "./views.js";
