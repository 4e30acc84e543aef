import type { Step } from "../chain/explain.js";
import { type Block, type Blocks, present } from "./blocks.js";
import type { Figure } from "./figure.js";
import { type Grid, gridOf } from "./grid.js";
import { type Content, element, Markup, markupOf } from "./markup.js";
import { formatPhrase } from "./numbers.js";
import { aligned } from "./steps.js";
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

/** What may be wider than the page scrolls by itself, by keyboard too. */
function scrolling(content: Content): Markup {
  return element("div", { class: "scroll", tabindex: 0 }, content);
}

function tableOf({ columns, omitted }: Grid, hint?: string): Content {
  const cell = (name: string, at: number, text: string, scope?: string) =>
    element(name, { scope, class: columns[at].numeric && "number" }, text);
  const heads = columns.map(({ head }, at) => (head ? cell("th", at, head, "col") : cell("td", at, "")));
  const body = columns[0].cells.map((_, row) => {
    const cells = columns.map(({ cells }, at) => (at ? cell("td", at, cells[row]) : cell("th", at, cells[row], "row")));
    return element("tr", {}, cells);
  });
  return [
    scrolling(element("table", {}, element("thead", {}, element("tr", {}, heads)), element("tbody", {}, body))),
    omitted && element("p", { class: "aside" }, present([omitted, hint]).join(" ")),
  ];
}

async function typeset(steps: readonly Step[]): Promise<Markup> {
  const { default: temml } = await import("temml");
  const formulas = ({ lines }: Step) =>
    new Markup(temml.renderToString(aligned(lines, "aligned"), { displayMode: true }));
  const items = steps.map((step) => [element("p", {}, step.text), step.lines.length > 0 && scrolling(formulas(step))]);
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
