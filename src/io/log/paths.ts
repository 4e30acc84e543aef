import { isParquet, isZip, startOf } from "../opening.js";
import type { Source } from "../source.js";
import { headOf, skipped, type Table } from "../table/cells.js";
import { textTable } from "../table/separator.js";
import { type Row, toUtf8 } from "../text.js";
import { HAS_ARROW, isPlainName, wantedLayout } from "./layout.js";
import type { LogOptions } from "./options.js";

const HEAD_LINES = 40;

/** Text with a sequence a line as a table. Its spaces, and perhaps its commas, part no columns. */
export async function linesOfPaths({ bytes }: Source, options: LogOptions): Promise<Table | undefined> {
  const wanted = wantedLayout(options);
  if ((wanted ?? "paths") !== "paths" || isParquet(bytes) || isZip(bytes)) return undefined;
  const text = await toUtf8(bytes, options.encoding);
  if (/^\s*[[{]\s*["{[]/.test(startOf(text))) return undefined;
  const start = new TextDecoder().decode(text.subarray(0, 2 ** 16));
  const whole = text.length > 2 ** 16 && start.includes("\n") ? start.slice(0, start.lastIndexOf("\n")) : start;
  const lines = whole.split(/[\r\n]+/, HEAD_LINES).filter((line) => /^[^#]/.test(line));
  const paths = lines.filter((line) => HAS_ARROW.test(line));
  if (!wanted && paths.length <= lines.length / 4) return undefined;
  const isName = (cell: string) =>
    isPlainName(cell) || cell.trim().toLowerCase() === String(options.path).toLowerCase();
  const header = lines.slice(0, 5).find((line) => line.split(/["\t;,]/).some(isName));
  const telling = header ? [header] : paths;
  const separator = ["\t", ";", ","].find(
    (mark) => mark !== options.separator && telling.length > 0 && telling.every((line) => line.includes(mark)),
  );
  const table = textTable(text, separator ?? "\t");
  return separator || header || lines.length === 0 ? table : underHeader(table, paths.length > 0);
}

/** Bare lines, under the header that they lack. */
function underHeader(table: Table, hasArrows: boolean): Table {
  const head = headOf(table).filter(({ marked }) => !marked);
  const lineOf = ({ cells }: Row) => cells.join("\t");
  const first = hasArrows ? head.findIndex((row) => HAS_ARROW.test(lineOf(row))) : 0;
  const below = head.slice(first).map(lineOf);
  // A line above the first arrow is a title, unless it is a state that the paths hold too.
  const titles = head
    .slice(0, first)
    .filter((row) => !below.some((line) => line.includes(lineOf(row).replace(COUNT, ""))));
  // As in `a > b > c: 12`, unless the states before it end in a number too.
  const hasCounts = hasArrows && below.every((line) => COUNT.test(line) && !/\s\d+\s*[-=>→]/.test(line));
  function* rows(): Generator<Row> {
    yield { cells: hasCounts ? ["path", "count"] : ["path"], line: 0, marked: false };
    for (const row of table.rows()) {
      if (titles.some(({ line }) => line === row.line)) continue;
      const line = lineOf(row);
      const count = hasCounts ? COUNT.exec(line) : null;
      yield { ...row, cells: count ? [line.slice(0, count.index), count[1]] : [line] };
    }
  }
  return { rows, isHeaded: true, notes: skipped(titles) };
}

const COUNT = /(?<=[^\s>→])[\s:]+(\d+)$/;

/** Among arrows with spaces around them, a label such as `>50` stays whole. */
const SPACED_ARROW = /\s+[-=]?>(?:\s+|$)|[-=]?>(?=\s|\p{L})|→/u;
/** A list as JSON, Python or a database writes it, and one of its items. */
const LIST = /^[[{]([^>→]*)[\]}]$/;
const ITEM = /\s*(?:"[^"]*"|'[^']*'|[^,]+)/g;
/** As analytics tools shorten a run: Direct × 3. */
const REPEATED = /^(.*\p{L}.*) × ([1-9]\d{0,3})\s*$/u;
const MARKS = [/[-=]?>|→/, /\t/, /;/, /,/, /\|/, /\s+/];

/** What cuts a path into its states: `separator`, or else the first kind of mark that the sample holds. */
export function splitter(sample: string[], { separator, phrases }: LogOptions): (path: string) => string[] {
  if (separator === "none") return (path) => [...path.replace(/\s/g, "")];
  if (separator === undefined && sample.some(Boolean) && sample.every((path) => path === "" || LIST.test(path)))
    return (path) =>
      (path.replace(LIST, "$1").match(ITEM) ?? []).map((item) => item.trim().replace(/^(["'])(.*)\1$/, "$2"));
  const holds = (mark: RegExp) => sample.some((path) => mark.test(path));
  const found = holds(/\s[-=]?>\s/) ? SPACED_ARROW : ((phrases ? MARKS.slice(0, -1) : MARKS).find(holds) ?? MARKS[0]);
  const mark = separator === undefined ? found : separator.trim() || /\s+/;
  const repeats = (state: string) => {
    const [, name, times] = REPEATED.exec(state) ?? [];
    return name ? new Array<string>(Number(times)).fill(name) : state;
  };
  return (path) => (path.includes("×") ? path.split(mark).flatMap(repeats) : path.split(mark));
}
