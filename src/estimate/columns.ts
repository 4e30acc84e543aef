import { InputError } from "../core/errors.js";
import { quote } from "../core/words.js";
import { Coder } from "./coder.js";
import type { Coded, Log } from "./log.js";
import type { Observations } from "./observations.js";
import { gathered } from "./order.js";

/** A value for each event of a log: numbers with NaN where one is missing, or labels. */
export type Column = Float64Array | Coded;

/** A further column of `data`, whose log is `log`: a key of its rows, or one of a read log's `numbers` and `texts`. */
export function columnOf(data: Observations, log: Log, key: string): Column {
  const read = log as { numbers?: Record<string, Column>; texts?: Record<string, Column> };
  const holder = [read.numbers, read.texts].find((columns) => columns && Object.hasOwn(columns, key));
  if (holder) return holder[key];
  const cells: unknown[] = Array.isArray(data) ? data.map((row) => row?.[key] ?? "") : [];
  if (cells.every((cell) => cell === "")) {
    const mend = "Give it as a key of the rows, or in `numbers` or `texts` when the log is read.";
    throw new InputError("bad-option", `The data have no column ${quote(key)}.`, mend);
  }
  const rows = log.rows as Int32Array;
  if (cells.every((cell) => typeof cell !== "string" || !Number.isNaN(Number(cell)))) {
    return Float64Array.from(rows, (row) => (cells[row] === "" ? Number.NaN : Number(cells[row])));
  }
  const coder = new Coder();
  for (const cell of cells) coder.add(String(cell));
  const { labels, codes } = coder.finish();
  return { labels, codes: gathered(codes, rows) };
}
