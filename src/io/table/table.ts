import type { Draft } from "../../chain/draft.js";
import { InputError } from "../../core/errors.js";
import { listed, quote } from "../../core/words.js";
import type { Scalar } from "../../linalg/arithmetic.js";
import type { Reading } from "../reading.js";
import type { Row } from "../text.js";
import { headOf, isComment, isNumeric, isText, type Table, usedWidth } from "./cells.js";
import { edgeColumns, findEdgeHeader, guessEdgeHeader } from "./edge-columns.js";
import { readEdgeTable } from "./edge-table.js";
import { findFrame } from "./matrix-frame.js";
import { readMatrixTable } from "./matrix-table.js";

/** A matrix table or an edge table, whichever the first rows show it to be. */
export function readTable<N extends Scalar>(table: Table, reading: Reading<N>): Draft<N> {
  const draft = readLayout(table, reading);
  const notes = [...(table.notes ?? []), ...(draft.notes ?? [])];
  return { ...draft, notes, ...(table.isSingle && { precision: "single" }) };
}

/** Whether a sheet with these first rows looks like a matrix or edges. */
export function holdsModel(head: Row[]): boolean {
  return Boolean(findEdgeHeader(head)) || head.filter(({ cells }) => cells.some(isNumeric)).length > head.length / 2;
}

function readLayout<N extends Scalar>(table: Table, reading: Reading<N>): Draft<N> {
  const head = headOf(table);
  if (head.every(isComment)) {
    throw new InputError("bad-file", "The file is empty: it holds no table.", "Give a matrix, or edges as from,to.");
  }
  const header = reading.layout === "matrix" ? undefined : findEdgeHeader(head, table.separator);
  const layout = reading.layout ?? (header ? "edges" : guessLayout(head, table, reading));
  if (layout === "matrix") return readMatrixTable(table, findFrame(head, table.separator), reading);
  const guessed = header ? undefined : guessEdgeHeader(head);
  // Any log of events would pass for edges.
  if (guessed && !reading.isGraph && !reading.layout) {
    const problem = `This is no square matrix, and of the columns ${listed(guessed.names.map(quote))} none is from or to.`;
    const mend = "If the rows are edges, rename the columns, or give `layout: edges` to take the first two.";
    throw new InputError("bad-shape", problem, mend, { line: guessed.row.line });
  }
  return readEdgeTable(table, edgeColumns(head, header ?? guessed, reading), reading);
}

/** For a table with no header that says from and to. */
function guessLayout(head: Row[], { separator }: Table, { isGraph, weight }: Reading): "matrix" | "edges" {
  if (weight !== undefined) return "edges";
  const lines = head.filter((row) => !isComment(row) && usedWidth(row.cells) > 1);
  const plain = lines.filter(({ marked }) => !marked);
  const rows = (plain.length > 0 ? plain : lines).map(({ cells }) => cells);
  // The first row may be a header. A graph may have a single edge.
  const body = rows.slice(isGraph && rows.length === 1 ? 0 : 1);
  const isId = (cell: string) => isText(cell) || /^\d+$/.test(cell);
  if (body.length === 0 || !body.every(([from, to]) => isId(from) && isId(to))) return "matrix";

  // A matrix has a row for each column, and perhaps a header, titles and totals.
  const width = Math.max(...body.map(usedWidth));
  const hasNamedTargets = body.filter(([, to]) => isText(to)).length > body.length / 2;
  if (width <= 3 && (hasNamedTargets || rows.length > width + 3)) return "edges";
  if (findFrame(head, separator).isMatched) return "matrix";
  if (rows.length > width + 1) return "edges";
  if (width > 3 || !isGraph) return "matrix";
  if (width === 2 || rows.length !== 3 || rows[0].some(isText)) return "edges";
  if (rows.flat().every((cell) => /^[01]?$/.test(cell))) return "matrix";
  const mend = "Give `layout: edges` or `layout: matrix`, or add the header from,to,weight.";
  throw new InputError("ambiguous", "Three rows of three numbers could be three edges or a matrix.", mend);
}
