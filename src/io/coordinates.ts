import { placed } from "../chain/draft.js";
import type { EntryList } from "../chain/entry-list.js";
import { InputError } from "../core/errors.js";
import { grouped, quote } from "../core/words.js";
import type { Scalar } from "../linalg/arithmetic.js";

// What Matrix Market and PRISM files share: lines of two indices and a value, under a header that counts them.

export function readIndex(cell: string | undefined, least: number, most: number, line: number): number {
  const index = cell ? Number(cell) : Number.NaN;
  if (Number.isInteger(index) && index >= least && index <= most) return index;
  const mend = `Give a whole number from ${least}${most < Infinity ? ` to ${grouped(most)}` : " up"}.`;
  throw new InputError("bad-file", `${cell ? quote(cell) : "The end of the line"} is out of place here.`, mend, {
    line,
  });
}

export function addEntry(entries: EntryList<Scalar>, row: number, column: number, cell: unknown, line: number): void {
  try {
    entries.addMove(row, column, cell);
  } catch (error) {
    throw placed(error, { line });
  }
}

export function requireCount(promised: number, found: number): void {
  if (promised === found) return;
  const problem = `The header promises ${grouped(promised)} entries, and the file has ${grouped(found)}.`;
  throw new InputError("bad-file", problem, "Save or download it again, or mend the header.");
}

export function badLine(line: number, form: string): InputError {
  return new InputError("bad-shape", "The line has too many or too few parts.", `Write ${form}.`, { line });
}
