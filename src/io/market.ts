import { type Draft, requireSize, requireSquare } from "../chain/draft.js";
import { EntryList } from "../chain/entry-list.js";
import { InputError } from "../core/errors.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { addEntry, badLine, readIndex, requireCount } from "./coordinates.js";
import { damaged, type Reading } from "./reading.js";
import { splitRows } from "./text.js";

const BANNER = /^%+matrixmarket matrix (coordinate|array) (real|double|integer|pattern) (general|symmetric)$/;

/** Matrix Market, as in NIST IR 5935. A pattern's entries are weights of 1. */
export function readMarket<N extends Scalar>(bytes: Uint8Array, { field }: Reading<N>): Draft<N> {
  const rows = splitRows(bytes, " ");
  const [, storage, type, symmetry] = BANNER.exec(rows.next().value?.cells.join(" ").toLowerCase() ?? "") ?? [];
  if (!storage) {
    const mend = 'Start with a line such as "%%MatrixMarket matrix coordinate real general".';
    throw new InputError("bad-file", "This is no general or symmetric matrix of real numbers.", mend, { line: 1 });
  }
  const [isArray, isPattern, isSymmetric] = [storage === "array", type === "pattern", symmetry === "symmetric"];
  const parts = isArray ? ["a value"] : ["a row", "a column", "a value"].slice(0, isPattern ? 2 : 3);
  const entries = new EntryList(field);
  let [size, promised, found] = [0, 0, 0];
  let [row, column] = [-1, 0];
  for (const { cells, line, marked } of rows) {
    if (marked) continue;
    if (size === 0) {
      size = readIndex(cells[0], 1, Infinity, line);
      requireSquare(size, readIndex(cells[1], 1, Infinity, line));
      promised = isArray
        ? isSymmetric
          ? (size * (size + 1)) / 2
          : size * size
        : readIndex(cells[2], 0, Infinity, line);
      requireSize(size, promised, field.exact);
      continue;
    }
    if (cells.length !== parts.length) throw badLine(line, parts.join(", "));
    if (++found > promised) continue;
    if (!isArray) {
      row = readIndex(cells[0], 1, size, line) - 1;
      column = readIndex(cells[1], 1, size, line) - 1;
    } else if (++row === size) {
      column++;
      row = isSymmetric ? column : 0;
    }
    const cell = isPattern ? 1 : cells[cells.length - 1];
    addEntry(entries, row, column, cell, line);
    if (isSymmetric && row !== column) addEntry(entries, column, row, cell, line);
  }
  if (size === 0) throw damaged("Matrix Market file", "it gives no size");
  requireCount(promised, found);
  return { states: { size }, ...entries.finish(size), kind: isPattern ? "weight" : undefined, layout: "matrix" };
}
