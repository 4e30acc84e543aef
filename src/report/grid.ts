import { labelOf } from "../core/labels.js";
import { largest } from "../core/ranking.js";
import { counted, grouped } from "../core/words.js";
import { toNumber } from "../linalg/arithmetic.js";
import { entryAt } from "../linalg/matrix.js";
import type { Block, Cell, Column } from "./blocks.js";
import { formatCell } from "./numbers.js";

/** A table or a matrix, rounded and cut to size, as any renderer lays it out. */
export interface Grid {
  columns: { head: string; numeric: boolean; cells: string[] }[];
  /** Says what was cut. */
  omitted?: string;
}

export const MOST_ROWS = 30;
export const MOST_COLUMNS = 12;

export function gridOf(block: Extract<Block, { kind: "table" | "matrix" }>, mostRows?: number): Grid {
  const { size } = block.rows;
  const most = Math.min(size, mostRows ?? (block.kind === "table" ? block.most : undefined) ?? MOST_ROWS);
  const ranking = block.kind === "table" && block.columns.find(([name]) => name === block.rankBy)?.[1];
  const ranked = ranking && (most < size || block.most !== undefined);
  const rows = ranked
    ? largest(size, most, (row) => sizeOf(ranking.values[row]))
    : Array.from({ length: most }, (_, row) => row);
  const column = (head: string, style: Column["style"], cell: (row: number) => Cell) => ({
    head,
    numeric: style !== "text",
    cells: rows.map((row) => formatCell(cell(row), style)),
  });
  const labels = column(block.head ?? "", "text", (row) => labelOf(block.rows, row));
  if (block.kind === "table") {
    const columns = block.columns.map(([head, { style, values }]) => column(head, style, (row) => values[row]));
    const which = ranked ? `The ${grouped(most)} largest` : `The first ${grouped(most)}`;
    const { total = size } = block;
    return {
      columns: [labels, ...columns],
      omitted: most < total ? `${which} of ${counted(total, "row")}.` : undefined,
    };
  }
  const width = Math.min(block.columns.size, mostRows ?? MOST_COLUMNS);
  const columns = Array.from({ length: width }, (_, at) =>
    column(labelOf(block.columns, at), block.style, (row) => entryAt(block.matrix, row, at)),
  );
  const whole = most === size && width === block.columns.size;
  const omitted = `The first ${most} by ${width} of ${grouped(size)} by ${grouped(block.columns.size)} entries.`;
  return { columns: [labels, ...columns], omitted: whole ? undefined : omitted };
}

/** The places to add after each right-aligned number, so that they line up at their decimal points. */
export function decimalPadding(cells: string[]): number[] {
  const tails = cells.map((cell) => /[./e][\d.e+-]+$/.exec(cell)?.[0].length ?? 0);
  const longest = tails.reduce((a, b) => Math.max(a, b), 0);
  return tails.map((tail) => longest - tail);
}

/** A cell that is no number comes last. */
function sizeOf(value: Cell): number {
  const size = value === null || typeof value === "string" ? Number.NaN : toNumber(value);
  return Number.isNaN(size) ? -Infinity : size;
}
