import { type PlotOptions, plot, type RenderFunction } from "@observablehq/plot";
import { legible } from "../../core/words.js";
import { element, Markup } from "../markup.js";
import { brief } from "./drawing.js";

// Node has no DOM, and this one-file build of linkedom loads fastest. The `browser` field of package.json keeps it out of pages.
const dom = (async () =>
  globalThis.document ?? (await import("linkedom/worker")).parseHTML("<html></html>").document)();

/** The inside of an Observable Plot, without its own frame and style sheet. */
export async function plotted(options: PlotOptions & { width: number; height: number }) {
  const svg = plot({ ...options, document: await dom, figure: false });
  svg.querySelector("style")?.remove();
  return { width: options.width, height: options.height, body: new Markup(svg.innerHTML) };
}

/** Gives each element of a mark a `data-state`, for a page to find it by. */
export function tagged(stateOf: (index: number) => number | undefined): RenderFunction {
  return (indices, scales, values, dimensions, context, next) => {
    const group = next?.(indices, scales, values, dimensions, context) ?? null;
    for (const [at, child] of [...(group?.children ?? [])].entries()) {
      const state = stateOf(indices[at]);
      if (state !== undefined) child.setAttribute("data-state", String(state));
    }
    return group;
  };
}

export const DASHES = "5 4";

/** A legend's sample of a line. */
export function stroke(colour: string, dashes?: string): Markup {
  return element("path", {
    d: "M0,0h18",
    stroke: colour,
    "stroke-width": dashes ? 1.5 : 2.5,
    "stroke-dasharray": dashes,
  });
}

export const MARGINS = { marginTop: 28, marginRight: 16, marginBottom: 40, marginLeft: 48 };

export function axis(label: string | undefined) {
  return { label: label ? legible(label) : null, labelArrow: "none", tickSize: 0, tickPadding: 6 } as const;
}

/** A legend's sample of an upright rule. */
export function tick(colour: string): Markup {
  return element("path", { d: "M9,-7v14", stroke: colour, "stroke-width": 2 });
}

/** A tick's value in full, as a narrow range such as 0.999 to 1 has ticks that differ only in late digits. */
export function tickLabel(value: number): string {
  return Math.abs(value) < 1e-3 || Math.abs(value) >= 1e6 ? brief(value) : String(Number(value.toPrecision(10)));
}
