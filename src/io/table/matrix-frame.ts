import { folded } from "../../chain/names.js";
import { InputError } from "../../core/errors.js";
import type { Row } from "../text.js";
import { isComment, isNumeric, isText, unmarked, usedWidth } from "./cells.js";

/** Where a matrix stands in its table. */
export interface Frame {
  /** The line of the header, or the last one before the numbers. */
  after: number;
  /** The label above each cell of a row, if there is a header. */
  header?: string[];
  /** The column of the rows' labels, or -1. */
  labels: number;
  /** The header holds the rows' labels. */
  isMatched: boolean;
  /** The first rows of the matrix. */
  sample: Row[];
  titles: Row[];
}

export function findFrame(head: Row[], separator: string | undefined): Frame {
  const rows = head.filter((row) => !isComment(row));
  const numbers = rows.filter(({ cells }) => cells.some(isNumeric));
  if (numbers.length === 0) {
    const mend = "Give a square matrix of numbers, or edges under the header from,to.";
    throw new InputError("bad-shape", "The table holds no numbers.", mend, { line: rows[0]?.line });
  }
  const length = commonest(numbers.map(({ cells }) => cells.length));
  const full = numbers.filter(({ cells }) => cells.length === length);
  const width = Math.max(...full.map(({ cells }) => usedWidth(cells)));
  const places = [...full[0].cells.keys()];
  const shareOf = (at: number, holds: (cell: string) => boolean) =>
    full.filter(({ cells }) => holds(cells[at])).length / full.length;
  const left = places.find((at) => shareOf(at, Boolean) > 0) as number;
  const texts = places.filter((at) => shareOf(at, isText) > 1 / 2);
  const textual = texts[0] ?? -1;
  // R and pandas leave out the corner. NumPy writes its header as a comment, but so do people their titles.
  const headerIn = (row: Row) => {
    const cells = row.marked && separator === " " ? [] : isComment(row) ? unmarked(row) : row.cells;
    return cells[0] && cells.length === width - 1 ? ["", ...cells] : cells;
  };
  const frame = (top: Row, header: string[] | undefined, labels: number, isMatched: boolean): Frame => {
    const after = header ? top.line : top.line - 1;
    const titles = rows.filter(({ line, marked }) => line < top.line && !marked);
    return { after, header, labels, isMatched, sample: numbers.filter(({ line }) => line > after), titles };
  };

  let best: Frame | undefined;
  let most = 1;
  for (const row of head) {
    const header = headerIn(row);
    const below = numbers.filter(({ line }) => line > row.line);
    for (const labels of new Set([left, ...texts.slice(0, 4)])) {
      const count = matches(header, labels, below);
      if (count >= most) [best, most] = [frame(row, header, labels, true), count];
    }
    if (!row.marked && countOf(row, isNumeric) > 1 && countOf(row, isText) === 0) break;
  }
  if (best) return best;

  // The labels are across only, down only, absent, or at odds.
  const isBody = (row: Row) => {
    const [numeric, text] = [countOf(row, isNumeric), countOf(row, isText)];
    if (textual >= 0 && !row.cells[textual]) return false;
    if (text === 0 && numeric > 1) return true;
    return row.cells.length === length && (numeric + (textual < 0 ? 0 : 1) > text || isNumeric(row.cells[left]));
  };
  const first = numbers.find(isBody) ?? numbers[0];
  const above = head[head.indexOf(first) - 1];
  const header = above && headerIn(above);
  const named = header?.filter(Boolean).length ?? 0;
  const span = width - left;
  if (named < 2 || named < span - 1) return frame(first, undefined, textual, false);
  return frame(above, header, textual >= 0 ? textual : header[left] ? -1 : left, false);
}

/** Whether labels only count their places, as 0, 1, 2 or V1, V2, V3. */
export function areCounters(labels: string[]): boolean {
  const numbers = labels.map((label) => /^[VX]?(\d+)$/.exec(label)?.[1]);
  return [0, 1].some((first) => numbers.every((number, at) => number === String(first + at)));
}

/** How many of the rows `below` have a label that `header` holds, if only in another spelling. */
function matches(header: string[], column: number, below: Row[]): number {
  const keyOf = (label: string) => Number(label) || folded(label.normalize("NFC")).replace(/^0\.0+$/, "0");
  const across = header.filter((name, at) => name !== "" && at !== column);
  const keys = new Set(across.map(keyOf));
  const down = below.map(({ cells }) => cells[column] ?? "");
  const found = new Set(down.filter((label) => keys.has(keyOf(label))));
  if (isText(header[column]) || [...found].some(isText)) return found.size;

  // Numbers under an empty corner may be labels, or a matrix whose first cell is an empty 0.
  const numbers = across.filter(isNumeric);
  const isDistinct = keys.size === across.length && new Set(down).size === down.length && !down.includes("");
  if (header[column] !== "" || numbers.length < 2 || !isDistinct) return 0;
  const sum = numbers.reduce((total, name) => total + Number(name), 0);
  const hasDiagonal = below.some(({ cells }, at) => cells[column + 1 + at]);
  const isRow = Math.abs(sum - 1) < 0.011 || sum === 100 || !hasDiagonal || found.size < down.length / 2;
  return areCounters(numbers) || !isRow ? found.size : 0;
}

function countOf({ cells }: Row, holds: (cell: string) => boolean): number {
  return cells.filter(holds).length;
}

/** The largest of the commonest values. */
function commonest(values: number[]): number {
  const count = (value: number) => values.filter((each) => each === value).length;
  return values.toSorted((a, b) => count(b) - count(a) || b - a)[0];
}
