import type { Draft } from "../../chain/draft.js";
import { InputError } from "../../core/errors.js";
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
  const head = headOf(table);
  if (head.every(isComment)) {
    throw new InputError("bad-file", "The file is empty: it holds no table.", "Give a matrix, or edges as from,to.");
  }
  const header = reading.layout === "matrix" ? undefined : findEdgeHeader(head, table.separator);
  const layout = reading.layout ?? (header ? "edges" : guessLayout(head, table, reading));
  if (layout === "matrix") return readMatrixTable(table, findFrame(head, table.separator), reading);
  return readEdgeTable(table, edgeColumns(head, header ?? guessEdgeHeader(head), reading), reading);
}

/** For a table with no header that says from and to. */
function guessLayout(head: Row[], { separator }: Table, { isGraph, weight }: Reading): "matrix" | "edges" {
  if (weight !== undefined) return "edges";
  const plain = head.filter((row) => !isComment(row) && usedWidth(row.cells) > 1);
  const rows = (plain.every(({ marked }) => marked) ? plain : plain.filter(({ marked }) => !marked)).map(
    ({ cells }) => cells,
  );
  const body = rows.length > 1 ? rows.slice(1) : rows;
  const width = Math.max(...body.map(usedWidth));
  const isId = (cell: string) => isText(cell) || /^\d+$/.test(cell);
  if (rows.length === 0 || !body.every(([from, to]) => isId(from) && isId(to))) return "matrix";
  const hasNamedTargets = body.filter(([, to]) => isText(to)).length > body.length / 2;
  if (hasNamedTargets && (width <= 3 || rows.length > width + 1)) return "edges";
  if (rows.length > width + 3 && width <= 3) return "edges";
  if (!rows.flat().some(isNumeric)) return "edges";
  if (findFrame(head, separator).isMatched) return "matrix";
  if (rows.length > width + 1) return "edges";
  if (width > 3) return "matrix";
  if (!isGraph) return "matrix";
  if (width === 2 || rows.length !== 3 || rows[0].some(isText)) return "edges";
  if (rows.flat().every((cell) => /^[01]?$/.test(cell))) return "matrix";
  const mend = "Give `layout: edges` or `layout: matrix`, or add the header from,to,weight.";
  throw new InputError("ambiguous", "Three rows of three numbers could be three edges or a matrix.", mend);
}
