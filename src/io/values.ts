import { exactAmount } from "../chain/amount.js";
import { placed } from "../chain/draft.js";
import { InputError } from "../core/errors.js";
import { quote } from "../core/words.js";
import type { Fraction } from "../exact/fraction.js";
import { opened } from "./opening.js";
import type { FileOptions } from "./reading.js";
import type { Source } from "./source.js";
import { isComment, isNumeric, labelIn, ragged, type Table, usedWidth } from "./table/cells.js";
import { numberSpeller } from "./table/numbers.js";
import { textTable } from "./table/separator.js";
import { toUtf8 } from "./text.js";

/** A text table of two columns, a state and a number, such as rewards. Titles and a header may stand above it. */
export function readValues(source: Source, { encoding, decimal }: FileOptions): Promise<Map<string, Fraction>> {
  return opened(source, async ({ bytes }) => valuesIn(textTable(await toUtf8(bytes, encoding)), decimal));
}

function valuesIn(table: Table, decimal: FileOptions["decimal"]): Map<string, Fraction> {
  const rows = [...table.rows()].filter((row) => !isComment(row));
  // A cell with a digit is meant as a number, so a slip in the first row is refused and not taken for a header.
  const first = rows.findIndex(
    ({ cells }) => cells[0] !== "" && (isNumeric(cells[1] ?? "") || /^\W*\d/.test(cells[1] ?? "")),
  );
  if (first < 0)
    throw new InputError("bad-shape", "No row holds a state and a number.", "Give two columns, such as state,reward.");
  const body = rows.slice(first);
  const spell = numberSpeller(() => body.map(({ cells }) => cells[1] ?? ""), table.separator, decimal);
  const values = new Map<string, Fraction>();
  for (const row of body) {
    const label = labelIn(row.cells[0]);
    try {
      if (usedWidth(row.cells) !== 2) throw ragged(row, 2);
      if (values.has(label)) throw new InputError("bad-label", `${quote(label)} has two rows.`, "Give each state one.");
      values.set(label, exactAmount(spell(row.cells[1])));
    } catch (error) {
      throw placed(error, { line: row.line });
    }
  }
  return values;
}
