import { InputError } from "../../core/errors.js";
import { areNumbers, datesIn } from "../log/times.js";
import { columnsLike, type Records } from "../records.js";
import { headOf } from "./cells.js";

const TIME = /^(date|datetime|timestamp|time|day|month|year)$/;
const YEAR = /^[12]\d{3}$/;

/** Refuses rows that stand newest first, as many downloads of prices do: the past would be forecast from the future. */
export async function refuseNewestFirst(table: Records, id?: number, index?: number): Promise<void> {
  const [column] = index === undefined ? columnsLike(table.names, TIME) : [index];
  if (column === undefined) return;
  const head = headOf(table);
  const rows = head.filter(({ cells }) => id === undefined || cells[id] === head[0].cells[id]);
  const cells = rows.map((row) => row.cells[column]);
  if (cells.length < 3) return;
  const falls = (times: number[]) => times.every((time, at) => at === 0 || time < times[at - 1]);
  if (areNumbers(cells)) {
    // Other numbers, such as a depth, may rightly fall.
    if (!cells.every((cell) => YEAR.test(cell)) || !/year|date/i.test(table.names[column])) return;
    if (!falls(cells.map(Number))) return;
  } else {
    const readings = await datesIn(cells);
    if (typeof readings === "number" || !readings.every(({ dated, values }) => dated && falls([...values]))) return;
  }
  const where = { line: rows[1].line, column: table.names[column] };
  throw new InputError(
    "bad-file",
    "The rows run back in time, and steps are read in order.",
    "Sort them oldest first.",
    where,
  );
}
