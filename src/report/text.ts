import stringWidth from "string-width";
import { printable } from "../core/words.js";
import { type Block, type Blocks, present } from "./blocks.js";
import { isFigure } from "./figure.js";
import { decimalPadding, type Grid, gridOf } from "./grid.js";
import { formatPhrase } from "./numbers.js";
import { plainLines } from "./steps.js";

export interface TextOptions {
  /** How many rows of a table to show. */
  top?: number;
  /** Added to the line that says what a table leaves out. */
  hint?: string;
}

const WIDTH = 94;
/** A wider table goes on below, where a terminal would break each of its lines. */
const WIDEST_TABLE = 130;

/** A report as plain text, with tables aligned for any script. */
export function renderText(blocks: Blocks, options: TextOptions = {}): string {
  return `${present(blocks)
    .filter((block) => !isFigure(block))
    .map((block) => linesOf(block, options).join("\n"))
    .join("\n\n")}\n`;
}

function linesOf(block: Block, options: TextOptions): string[] {
  switch (block.kind) {
    case "section": {
      const body = renderText(block.blocks, options).slice(0, -1).split("\n");
      return [printable(block.title), ...body.map((line) => line && `  ${line}`)];
    }
    case "note":
      return wrapped(printable(formatPhrase(block.phrase)));
    case "list":
      return block.items.flatMap((item) => hanging("- ", item));
    case "steps":
      return block.steps.flatMap((step, at) => [
        ...(at > 0 ? [""] : []),
        ...hanging(`${at + 1}. `, step.text),
        ...plainLines(step),
      ]);
    case "facts": {
      const width = Math.max(...block.facts.map(([name]) => name.length));
      return block.facts.map(([name, phrase]) => printable(`${name.padEnd(width)}  ${formatPhrase(phrase)}`));
    }
    case "table":
    case "matrix": {
      const grid = gridOf(block, options.top);
      return [...aligned(grid), ...(grid.omitted ? [present([grid.omitted, options.hint]).join(" ")] : [])];
    }
    default:
      return [];
  }
}

function hanging(mark: string, text: string): string[] {
  return wrapped(printable(text)).map((line, row) => (row > 0 ? " ".repeat(mark.length) : mark) + line);
}

function wrapped(text: string): string[] {
  return text.match(new RegExp(`\\S.{0,${WIDTH - 1}}(?= |$)|\\S+`, "gu")) ?? [];
}

function aligned({ columns }: Grid): string[] {
  const padded = columns.map(({ head, numeric, cells }) => {
    const padding = numeric ? decimalPadding(cells) : [];
    const texts = [head, ...cells.map((cell, row) => cell + " ".repeat(padding[row] ?? 0))].map(printable);
    // Measuring a width is slow, and plain text needs none.
    const widths = texts.map((text) => (/^[ -~]*$/.test(text) ? text.length : stringWidth(text)));
    const widest = widths.reduce((a, b) => Math.max(a, b));
    return texts.map((text, row) => (numeric ? "" : text) + " ".repeat(widest - widths[row]) + (numeric ? text : ""));
  });
  const [labels, ...rest] = padded;
  const bands = [[labels]];
  for (const column of rest) {
    const band = bands[bands.length - 1];
    const width = [...band, column].reduce((sum, [head]) => sum + head.length + 2, 0);
    if (width > WIDEST_TABLE && band.length > 1) bands.push([labels, column]);
    else band.push(column);
  }
  const line = (band: string[][], row: number) =>
    band
      .map((column) => column[row])
      .join("  ")
      .trimEnd();
  return bands.flatMap((band, at) => [...(at > 0 ? [""] : []), ...labels.map((_, row) => line(band, row))]);
}
