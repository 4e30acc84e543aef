import type { Line, Step } from "../chain/explain.js";
import { type Block, type Blocks, present } from "./blocks.js";
import type { Figure } from "./figure.js";
import { decimalPadding, type Grid, gridOf } from "./grid.js";
import { type Content, element, Markup, markupOf } from "./markup.js";
import { formatPhrase } from "./numbers.js";
import { latexSides } from "./steps.js";
import { renderSvg } from "./svg/render.js";

export interface HtmlOptions {
  /** How many rows of a table to show. */
  top?: number;
  /** Added to the line that says what a table leaves out. */
  hint?: string;
  /** The level of the outermost headings; by default 2. */
  level?: number;
  /** Of figures, in pixels; by default 640. */
  width?: number;
  /** Draws each figure again at this width, with the class `narrow`, for a style sheet to choose. */
  narrowWidth?: number;
}

/**
 * Blocks as a fragment of HTML, with figures as SVG and worked steps as MathML. `BLOCK_STYLE` is its style sheet.
 *
 * @example
 * await renderHtml([{ kind: "list", items: ["a < b"] }]); // => "<ul><li>a &#60; b</li></ul>"
 */
export async function renderHtml(blocks: Blocks, options: HtmlOptions = {}): Promise<string> {
  return markupOf(await Promise.all(present(blocks).map((block) => contentOf(block, options))));
}

async function contentOf(block: Block, options: HtmlOptions): Promise<Content> {
  switch (block.kind) {
    case "section": {
      const { level = 2 } = options;
      const body = await renderHtml(block.blocks, { ...options, level: level + 1 });
      return element("section", {}, element(`h${Math.min(level, 6)}`, {}, block.title), new Markup(body));
    }
    case "note":
      return element("p", {}, formatPhrase(block.phrase));
    case "list":
      return element("ul", {}, each("li", block.items));
    case "steps":
      return typeset(block.steps);
    case "facts": {
      const pairs = block.facts.map(([name, phrase]) => [each("dt", [name]), each("dd", [formatPhrase(phrase)])]);
      return element("dl", { class: "facts" }, pairs);
    }
    case "table":
    case "matrix":
      return tableOf(gridOf(block, options.top), options.hint);
    default:
      return figureOf(block, options);
  }
}

function each(name: string, items: readonly Content[]): Markup[] {
  return items.map((item) => element(name, {}, item));
}

/** A longer number is a fraction of many digits, which may wrap. */
const LONGEST_NUMBER = 24;

function tableOf({ columns, omitted }: Grid, hint?: string): Content {
  const heads = columns.map(({ head, numeric }) =>
    head ? element("th", { scope: "col", class: numeric && "number" }, head) : element("td", {}),
  );
  const cells = columns.map(({ numeric, cells }, at) => {
    if (!numeric) return cells.map((text) => element(at > 0 ? "td" : "th", { scope: at === 0 && "row" }, text));
    if (cells.some((text) => text.length > LONGEST_NUMBER))
      return cells.map((text) => element("td", { class: "long" }, text));
    // The style sheet sets this padding unseen, so it is not copied with the numbers.
    const padding = (places: number, text: string) => places > 0 && (/[./]/.test(text) ? "0" : ".").padEnd(places, "0");
    return decimalPadding(cells).map((places, row) =>
      element("td", { class: "number", "data-pad": padding(places, cells[row]) }, cells[row]),
    );
  });
  const rows = cells[0].map((_, row) => cells.map((column) => column[row]));
  const table = element("table", {}, element("thead", {}, each("tr", [heads])), element("tbody", {}, each("tr", rows)));
  return [
    // A wide table scrolls by itself, by keyboard too.
    element("div", { class: "scroll", tabindex: 0 }, table),
    omitted && element("p", { class: "aside" }, present([omitted, hint]).join(" ")),
  ];
}

async function typeset(steps: readonly Step[]): Promise<Markup> {
  const { default: temml } = await import("temml");
  // Each equation stands alone, so that it can wrap on a phone or on paper.
  const formula = (line: Line) => {
    // Temml cannot set every character, so it is given a number in place of each label.
    const labels: string[] = [];
    const latex = latexSides(line, (label) => `@${labels.push(label) - 1}`).join(" = ");
    const math = temml.renderToString(latex, { wrap: "tex" }).replace(/@(\d+)/g, (_, at) => markupOf(labels[at]));
    return element("div", { class: "formula" }, new Markup(math));
  };
  const items = steps.map(({ text, lines }) => [element("p", {}, text), lines.map(formula)]);
  return element("ol", { class: "steps" }, each("li", items));
}

async function figureOf(figure: Figure, { width = 640, narrowWidth }: HtmlOptions): Promise<Markup> {
  const drawn = async (width?: number) => new Markup(await renderSvg(figure, { width, theme: "page" }));
  const pictures =
    narrowWidth === undefined
      ? await drawn(width)
      : [
          element("div", { class: "wide" }, await drawn(width)),
          element("div", { class: "narrow" }, await drawn(narrowWidth)),
        ];
  return element("figure", {}, element("figcaption", {}, figure.words.title), pictures);
}
