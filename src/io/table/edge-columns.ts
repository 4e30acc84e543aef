import type { Kind } from "../../chain/draft.js";
import { KIND_BY_NAME } from "../../chain/edges.js";
import { InputError } from "../../core/errors.js";
import { listed, quote } from "../../core/words.js";
import type { Reading } from "../reading.js";
import type { Row } from "../text.js";
import { splitUnit } from "../units.js";
import { isComment, isNumeric, isText, PERIOD_NAME, simplified, skipped, unmarked, usedWidth } from "./cells.js";

export interface EdgeHeader {
  row: Row;
  names: string[];
  from: number;
  to: number;
}

/** Where an edge table keeps what. */
export interface EdgeColumns {
  /** The line of the header, or the last one before the edges. */
  after: number;
  header?: EdgeHeader;
  from: number;
  to: number;
  /** -1 if all edges weigh 1. */
  value: number;
  kind: Kind;
  /** A column of periods beside rates or probabilities. */
  period?: number;
  width: number;
  /** A line that starts with `#` is an edge, since targets are spelt so too. */
  hasMarkedLabels: boolean;
  notes: string[];
}

/** The names for the two ends of an edge, best first, as `simplified` leaves them. */
const ENDS = [
  [/^from(state|node)?(id)?$|^(state|node)from$/, /^to(state|node)?(id)?$|^(state|node)to$/],
  [/^(source|src|origin)(state|node)?(id)?$/, /^(target|dst|dest|destination)(state|node)?(id)?$/],
  [/^(state|current|currentstate)$/, /^next(state)?$/],
];

const kindOf = (name: string) =>
  KIND_BY_NAME.get(
    simplified(name)
      .replace(/^prob(abilities)?$/, "probability")
      .replace(/s$/, ""),
  );

/** A name such as `rate (per hour)` or `failure_rate_per_year`. */
function isRateWithUnit(name: string): boolean {
  const { rest, unit } = splitUnit(name);
  return unit !== undefined && /(^|[\s_.-])rates?$/i.test(rest);
}

/** The row that names the two ends of an edge. It may be a comment, as in SNAP's files. */
export function findEdgeHeader(head: Row[], separator?: string): EdgeHeader | undefined {
  let found: EdgeHeader | undefined;
  for (const [at, row] of head.entries()) {
    const written = unmarked(row, separator);
    const names = row.marked && written.length === 1 ? written[0].split(/\s+/) : written;
    const simple = names.length < 200 ? names.map(simplified) : [];
    const ends = ENDS.map((pair) => pair.map((end) => simple.findIndex((name) => end.test(name))));
    const [from, to] = ends.find((pair) => !pair.includes(-1)) ?? [];
    if (from === undefined) continue;
    const below = head.slice(at + 1).filter((each) => !isComment(each));
    // Prose such as "links from one page to another" is no header, and nor is that of a matrix with such states.
    const isProse = row.marked || separator === " " ? Math.abs(from - to) !== 1 : false;
    const fits = !row.marked || usedWidth(below[0]?.cells ?? []) === usedWidth(names);
    const isMatrix =
      from > 0 && to > 0 && below.length > 0 && below.every(({ cells }) => cells[0] && names.includes(cells[0], 1));
    if (isProse || !fits || isMatrix) continue;
    found = { row, names, from, to };
    if (!row.marked) break;
  }
  return found;
}

/** A first row with other names, which shows by being text above numbers. */
export function guessEdgeHeader(head: Row[]): EdgeHeader | undefined {
  const [row, ...below] = head.filter((each) => !each.marked && usedWidth(each.cells) > 1);
  const heads = (name: string, at: number) => isText(name) && below.every(({ cells }) => isNumeric(cells[at] ?? ""));
  if (below.length === 0 || row.cells.some(isNumeric) || !row.cells.some(heads)) return undefined;
  return { row, names: row.cells, from: 0, to: 1 };
}

export function edgeColumns(head: Row[], header: EdgeHeader | undefined, { weight }: Reading): EdgeColumns {
  const { from = 0, to = 1 } = header ?? {};
  const isMarkedLabel = (cell = "") => /^[#%][^\s#%]/.test(cell);
  const hasMarkedLabels = head.some((row) => !isComment(row) && isMarkedLabel(row.cells[to]) && row !== header?.row);
  const isEdge = (row: Row) => usedWidth(row.cells) > 1 && (hasMarkedLabels ? !isComment(row) : !row.marked);
  const first = header?.row ?? head.find(isEdge);
  if (!first) throw new InputError("bad-shape", "The file holds no edges.", "Give a from and a to on each line.");
  const after = header ? first.line : first.line - 1;
  const sample = head.filter((row) => row.line > after && isEdge(row));
  const names = header?.names ?? first.cells.slice(0, usedWidth(first.cells)).map((_, at) => String(at + 1));
  const others = [...names.keys()].filter((at) => at !== from && at !== to && names[at] !== "");
  const value = weight === undefined ? valueColumn(names, others, sample, header) : namedColumn(names, others, weight);
  const notes = skipped(head.filter((row) => row.line < first.line && !row.marked));
  if (!header) notes.push(`Read each line as an edge: from, to${value < 0 ? "" : " and weight"}.`);
  else if (!findEdgeHeader([first], undefined) && !first.marked) {
    notes.push(`Read each line as an edge from ${quote(names[from])} to ${quote(names[to])}.`);
  }
  const hasUnit = isRateWithUnit(names[value] ?? "");
  if (hasUnit) notes.push(`Read ${quote(names[value])} as rates.`);
  const kind = kindOf(names[value] ?? "") ?? (hasUnit ? "rate" : "weight");
  const period = kind !== "weight" ? others.find((at) => PERIOD_NAME.test(simplified(names[at]))) : undefined;
  return { after, header, from, to, value, kind, period, width: names.length, hasMarkedLabels, notes };
}

function valueColumn(names: string[], others: number[], sample: Row[], header: EdgeHeader | undefined): number {
  const where = { line: (header?.row ?? sample[0]).line };
  const some = (columns: number[]) => listed(columns.map((at) => (header ? quote(names[at]) : names[at])));
  const plain = others.filter((at) => kindOf(names[at]));
  const known = plain.length > 0 ? plain : others.filter((at) => isRateWithUnit(names[at]));
  if (known.length > 1) {
    throw new InputError("ambiguous", `The columns ${some(known)} each hold values.`, "Name one with `weight`.", where);
  }
  if (known.length === 1) return known[0];
  if (!header && others.length === 1 && sample.some(({ cells }) => isNumeric(cells[2] ?? ""))) return others[0];
  // Without a header, text may be a weight too, as in NetworkX's {'weight': 3}.
  const holdsValues = (cell = "") => (header ? isNumeric(cell) : /\d/.test(cell));
  const numeric = others.filter((at) => sample.some(({ cells }) => holdsValues(cells[at])));
  if (numeric.length === 0) return -1;
  const problem = `There are numbers in column ${some(numeric)}, and no column is called probability, rate, weight or count.`;
  const mend =
    "Rename the one that holds the values, or name it with `weight`, and add `continuous` if they are rates. With `weight: none` each edge weighs 1.";
  throw new InputError("ambiguous", problem, mend, where);
}

function namedColumn(names: string[], others: number[], weight: string | number): number {
  const wanted = String(weight).trim().normalize("NFC");
  const column =
    others.find((at) => names[at].normalize("NFC").toLowerCase() === wanted.toLowerCase()) ??
    others.find((at) => at + 1 === Number(wanted));
  if (column !== undefined || wanted === "none") return column ?? -1;
  const mend = `Besides from and to, the table has ${listed(
    others.map((at) => quote(names[at])),
    12,
  )}.`;
  throw new InputError("bad-option", `\`weight\` names ${quote(wanted)}, which is not a column of values.`, mend);
}
