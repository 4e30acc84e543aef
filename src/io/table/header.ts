import { InputError } from "../../core/errors.js";
import { startOf } from "../opening.js";
import type { Row } from "../text.js";
import { headOf, isNumeric, simplified, skipped, type Table, usedWidth } from "./cells.js";
import { textTable } from "./separator.js";

/** Whether these names, as `simplified` leaves them, are those of the table that is wanted. */
export type IsHeader = (names: string[]) => boolean;

export interface Header {
  names: string[];
  headerLine?: number;
  /** The records start at this line, or after it. */
  firstLine: number;
  notes: string[];
}

/** Text as a table of records. A single column may hold spaces and decimal commas, which then part nothing. */
export function textRecords(bytes: Uint8Array, isHeader?: IsHeader): Table {
  const table = textTable(bytes);
  if (table.separator !== " " && table.separator !== ",") return table;
  // Beside labels, decimal commas and the spaces in dates can outscore the mark that parts every row alike.
  const start = startOf(bytes);
  const better = ["\t", ";", "|"]
    .map((mark) => start.includes(mark) && textTable(bytes, mark))
    .find((other) => other && evenFrom(other) < evenFrom(table));
  if (better) return better;
  const head = headOf(table).filter((row) => !isRemark(row));
  const header = head.length > 0 ? headerAmong(head, isHeader) : undefined;
  if (!header) return table;
  const [above, below] = [head.slice(0, head.indexOf(header)), head.slice(head.indexOf(header))];
  const isUneven = below.some(({ cells }) => cells.length !== header.cells.length);
  const isNumber = ({ cells }: Row) => cells.length <= 2 && /^[-+]?[\d.]+(,\d+)?(e[-+]?\d+)?$/i.test(cells.join(","));
  const hasOneName = (above.at(-1) ?? header).cells.length === 1;
  const isOneColumn =
    table.separator === " "
      ? isUneven || (hasOneName && above.length > 0 && !isHeader?.(header.cells.map(simplified)))
      : hasOneName && below.slice(above.length > 0 ? 0 : 1).every(isNumber);
  return isOneColumn ? textTable(bytes, "\t") : table;
}

/** How many titles stand above rows that all have the same number of cells; infinite if the rows are uneven. */
function evenFrom(table: Table): number {
  try {
    const widths = headOf(table).flatMap((row) => (isRemark(row) ? [] : row.cells.length));
    const first = widths.findIndex((width) => width > 1);
    return first >= 0 && first < 4 && widths.slice(first).every((width) => width === widths[first]) ? first : Infinity;
  } catch (error) {
    if (error instanceof InputError) return Infinity;
    throw error;
  }
}

/** The row that names the columns, below any titles. A first row of numbers alone is a record. */
export function findHeader(table: Table, isHeader?: IsHeader): Header {
  const head = headOf(table).filter((row) => table.isHeaded || !isRemark(row));
  if (head.length === 0) throw new InputError("bad-file", "The file is empty: it holds no table.", "Give a table.");
  const row = table.isHeaded ? head[0] : headerAmong(head, isHeader);
  const notes = [...(table.notes ?? []), ...skipped(head.filter(({ line }) => line < row.line))];
  const cells = row.cells.slice(0, Math.max(usedWidth(row.cells), table.isHeaded ? row.cells.length : 1));
  if (!table.isHeaded && cells.every((cell) => cell === "" || isNumeric(cell)) && cells[0] !== "") {
    return { names: cells.map((_, at) => String(at + 1)), firstLine: row.line, notes };
  }
  return { names: cells.map((cell) => cell.normalize("NFC")), headerLine: row.line, firstLine: row.line + 1, notes };
}

/** A comment, as against a record whose first cell starts with `#` or `%`. */
export function isRemark({ cells, marked }: Row, width?: number): boolean {
  if (!marked) return false;
  const isShort =
    width === undefined
      ? usedWidth(cells) < 2
      : cells.length < width || usedWidth(cells) > width || (width > 1 && usedWidth(cells) < 2);
  return isShort || /^[#%]+\s/.test(cells[0]);
}

function headerAmong(head: Row[], isHeader?: IsHeader): Row {
  const named = isHeader && head.find(({ cells }) => isHeader(cells.map(simplified)));
  if (named) return named;
  // Titles are narrower than the usual row.
  const widths = head.map(({ cells }) => usedWidth(cells));
  const usual = widths.toSorted((a, b) => a - b)[widths.length >> 1];
  let at = widths.findIndex((width) => width >= usual);
  const hasNumbers = (row?: Row) => row?.cells.some(isNumeric) ?? false;
  const isWider = (index: number) => widths[index + 1] > widths[index] && !hasNumbers(head[index + 1]);
  // One as wide shows by the gap below it, or by a second row of names that stands above numbers.
  const isTitle = (index: number) =>
    index + 2 < head.length &&
    !hasNumbers(head[index + 1]) &&
    (isWider(index) ||
      (head[index + 1].line > head[index].line + 1 &&
        head[index + 2].line === head[index + 1].line + 1 &&
        usual === 1) ||
      (usual === 1 &&
        !/^(na|n\/a|nan|null)$/i.test(head[index + 1].cells[0]) &&
        head.slice(index + 2).every(hasNumbers)));
  while (isTitle(at)) at++;
  return head[at];
}
