import { asChain, type Model } from "../chain/build.js";
import { inDoubles } from "../chain/model.js";
import { checkKeys, oneOf } from "../core/options.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { renderSvg, SVG_KEYS, type SvgOptions } from "./svg/render.js";
import { VIEWS, type ViewName, type ViewOptions } from "./views.js";

export const VIEW_NAMES = Object.keys(VIEWS) as ViewName[];

/**
 * A picture of a chain as SVG text, in one call: its `diagram`, `evolution`, `spectrum`, `heatmap`, `mixing`,
 * `stationary` distribution, `hitting` times, or a `sweep` over the damping factor.
 *
 * @example
 * (await plot("evolution", [[0.9, 0.1], [0.5, 0.5]], { from: 1, steps: 8 })).startsWith("<svg"); // => true
 *
 * @throws {InputError} if the chain is too large for that picture, or the picture does not apply to it.
 */
export async function plot(
  view: ViewName,
  model: Model<Scalar>,
  options: ViewOptions & SvgOptions = {},
): Promise<string> {
  const { keys, figure } = VIEWS[oneOf(view, "view", VIEW_NAMES)];
  checkKeys("plot", options, [...keys, ...SVG_KEYS, "onProgress"]);
  const { width, height, theme, words } = options;
  return renderSvg(figure(inDoubles(asChain(model)), options), { width, height, theme, words });
}
