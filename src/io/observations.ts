import { mergeTwins } from "../chain/names.js";
import { InputError } from "../core/errors.js";
import {
  type Changes,
  type Observed,
  type ObservedAs,
  positions,
  type SeenNumbers,
  type SeenSymbols,
} from "../core/observations.js";
import { checkKeys, oneOf } from "../core/options.js";
import { counted, listed, quote } from "../core/words.js";
import { headFor, withChanges } from "./changes.js";
import { isFasta, readFasta } from "./fasta.js";
import { opened } from "./opening.js";
import { columnsAre, namedColumn, type Records, readRecords, type TableOptions } from "./records.js";
import type { Source } from "./source.js";
import { headOf, isNumeric, labelIn, simplified } from "./table/cells.js";
import { refuseCounters, refuseForgottenId, refuseMissingId } from "./table/counters.js";
import { refuseNewestFirst } from "./table/direction.js";
import { type StepColumns, sequencesOf } from "./table/steps.js";
import { type Row, toUtf8 } from "./text.js";

type Column = string | number;

export interface ObservationOptions<Kind = Observed["kind"]> extends TableOptions {
  /** The observed columns, by name or by position from 1. By default they are all but `id` and `index`. */
  column?: Column | readonly Column[];
  /** The column that tells the sequences apart. They come in the order of their first rows. */
  id?: Column;
  /** A column that names each step, such as a year. It does not order the rows. */
  index?: Column;
  /** Spellings of a missing value, beside the empty cell. Among numbers, NA, N/A, NaN and null are always missing. */
  missing?: string | readonly string[];
  /** What to do with symbols that differ only in letter case, width or a final full stop, and with one spelt NA. */
  labels?: "keep" | "merge";
  /** Takes each number's change since the step before: its `difference`, or the `log` of its ratio, as for returns. */
  changes?: Changes | "none";
  /** By default, a column of text holds symbols. */
  as?: Kind;
  /** What a model knows: its symbols, and the `column` and `id` to take by default, if the table has them. */
  known?: { columns?: readonly string[]; id?: string; changes?: Changes; symbols?: readonly string[] };
}

const KEYS = ["column", "id", "index", "missing", "labels", "changes", "as", "known", "sheet", "decimal", "encoding"];
const NOT_AVAILABLE = /^(#?n\/?a|<na>|nan|null)$/i;

/**
 * The sequences in a table with a row for each step, or in a FASTA file, and notes on what was assumed.
 *
 * @example
 * const bytes = new TextEncoder().encode("year,count\n1900,13\n1901,\n1902,8\n");
 * const { observations } = await readObservations({ name: "quakes.csv", bytes }, { column: "count" });
 * observations.values; // => [13, NaN, 8]
 */
export function readObservations<Kind extends Observed["kind"]>(
  source: Source,
  options: ObservationOptions<Kind> = {},
): Promise<{ observations: ObservedAs<Kind>; notes: string[] }> {
  checkKeys("readObservations", options, KEYS);
  if (options.as !== undefined) oneOf(options.as, "as", ["numbers", "symbols"]);
  if (options.labels !== undefined) oneOf(options.labels, "labels", ["keep", "merge"]);
  return opened(source, async (whole) => {
    const notes: string[] = [];
    const seen = isFasta(whole.name, whole.bytes)
      ? lettersOf(await toUtf8(whole.bytes, options.encoding), options, notes)
      : await tableOf(await readRecords(whole, options, headerTest(options)), options, notes);
    const observations = withChanges(seen, options, notes);
    return { observations: { ...observations, file: source.name } as ObservedAs<Kind>, notes };
  });
}

function headerTest({ column, id }: ObservationOptions) {
  const wanted = [column ?? [], id ?? []]
    .flat()
    .flatMap((name) => (/^\d+$/.test(`${name}`) ? [] : simplified(`${name}`)));
  return wanted.length > 0 ? (names: string[]) => wanted.every((name) => names.includes(name)) : undefined;
}

async function tableOf(table: Records, given: ObservationOptions, notes: string[]): Promise<Observed> {
  const usual = given.id === undefined && table.names.find((name) => name === given.known?.id);
  if (usual) notes.push(`Took the column ${quote(usual)} to tell sequences apart, as when the model was fitted.`);
  const options = usual ? { ...given, id: usual } : given;
  const [id, index] = (["id", "index"] as const).map((key) =>
    options[key] === undefined ? undefined : namedColumn(table, options[key], key),
  );
  const named = namedColumns(table, options);
  const observed = named ?? [...table.names.keys()].filter((at) => at !== id && at !== index);
  if (observed.length === 0 || new Set([...observed, id]).size <= observed.length) {
    const problem = "Each observed column must be named once, and differ from `id`.";
    throw new InputError("bad-option", problem, columnsAre(table.names));
  }
  if (id === undefined && options.column === undefined && table.names.length > 1) {
    refuseForgottenId(table.names.filter((_, at) => at !== index));
  }
  const spellings = new Set(["", ...[options.missing ?? []].flat()]);
  const head = headOf(table);
  const textual = observed.filter((column) => {
    const cells = head.map((row) => row.cells[column]).filter((cell) => !isMissing(cell, spellings));
    return 2 * cells.filter(isNumeric).length < cells.length;
  });
  const kind = options.as ?? (textual.length > 0 ? "symbols" : "numbers");
  if (observed.length > 1 && (kind === "symbols" || (!named && textual.length > 0))) {
    const problem =
      options.as === "symbols" || named
        ? `Symbols stand in one column, and there are ${observed.length}.`
        : `The column ${quote(table.names[textual[0]])} holds text, beside other columns.`;
    const mend = "Name what was observed with `column`, and what tells sequences apart with `id`.";
    throw new InputError("ambiguous", problem, `${mend} ${columnsAre(table.names)}`);
  }
  await refuseNewestFirst(table, id, index);
  const columns = { observed, id, index };
  const seen = kind === "symbols" ? symbolsOf(table, columns, spellings) : numbersOf(table, columns, spellings);
  if (options.labels !== "keep") refuseMissingId(seen.ids ?? [], () => "Give its rows their ids");
  notes.push(...table.notes, ...missingNote(seen));
  if (seen.kind === "numbers" && !named && observed.length > 1) refuseCounters(seen);
  if (!named) notes.push(...matchedByPosition(seen.columns, options.known?.columns));
  return seen.kind === "symbols" ? settled(seen, table, options, notes) : seen;
}

/** Where a model's columns stand, under their own names or those of their changes; -1 where they do not. */
export function knownColumns(names: string[], known: ObservationOptions["known"]): number[] | undefined {
  const place = (name: string) => names.findIndex((each) => simplified(each) === simplified(name));
  const levels = known?.columns?.map(place);
  return levels?.includes(-1) ? known?.columns?.map((name) => place(headFor(name, known.changes))) : levels;
}

function namedColumns(table: Records, { column, known }: ObservationOptions): number[] | undefined {
  const asked = column === undefined ? undefined : [column].flat().map((name) => namedColumn(table, name, "column"));
  const found = knownColumns(table.names, known);
  const own = table.headerLine === undefined || found?.includes(-1) ? undefined : found;
  // The model's own columns keep the model's order, in whichever they were named.
  return !asked || (own?.length === asked.length && own.every((at) => asked.includes(at))) ? own : asked;
}

/** Columns with other names than the model's stand for those in order, unless a name says otherwise. */
function matchedByPosition(taken?: readonly string[], known?: readonly string[]): string[] {
  if (!taken || taken.length !== known?.length) return [];
  const [mine, theirs] = [taken, known].map((names) => listed(names.map(quote)));
  const places = taken.map((name) => known.findIndex((each) => simplified(each) === simplified(name)));
  if (places.every((place, at) => place < 0 || place === at)) return [`Took ${mine} for the model's ${theirs}.`];
  const problem = `The model takes ${theirs}, and the table has ${mine}.`;
  throw new InputError("ambiguous", problem, "Name each with `column`, in the model's order.");
}

function isMissing(cell: string, spellings: Set<string>): boolean {
  return cell === "" || (spellings.size > 1 && spellings.has(cell)) || (cell.length < 5 && NOT_AVAILABLE.test(cell));
}

function numbersOf(table: Records, columns: StepColumns, spellings: Set<string>): SeenNumbers {
  // A code such as -999 may be written -999.0.
  const codes = [...spellings].filter(Boolean).map(Number);
  const read = (row: Row, column: number) => {
    const value = isMissing(row.cells[column], spellings) ? Number.NaN : table.number(row, column);
    return codes.includes(value) ? Number.NaN : value;
  };
  return { kind: "numbers", width: columns.observed.length, ...sequencesOf(table, columns, read) };
}

function symbolsOf(table: Records, columns: StepColumns, spellings: Set<string>): SeenSymbols {
  const [codes, symbols] = [new Map<string, number>(), new Map<string | null, number>()];
  const steps = sequencesOf(table, columns, ({ cells, line }, column) => {
    const cell = cells[column];
    const known = codes.get(cell);
    if (known !== undefined) return known;
    if (cell.includes("\n")) {
      const mend = 'Remove the stray quotation mark, or if it is a symbol write it as """".';
      throw new InputError("bad-file", "A quotation mark joins this line to those after it.", mend, { line });
    }
    const symbol = spellings.has(cell) ? null : labelIn(cell);
    const code = symbols.get(symbol) ?? symbols.size;
    symbols.set(symbol, code);
    codes.set(cell, code);
    return code;
  });
  const values = positions(symbols.size, steps.values.length);
  values.set(steps.values);
  return { kind: "symbols", symbols: [...symbols.keys()], ...steps, values };
}

/** Refuses symbols that are likely slips, unless a model says which there are. */
function settled(seen: SeenSymbols, table: Records, { known, labels, column }: ObservationOptions, notes: string[]) {
  const name = seen.columns?.[0];
  const isConfirmed =
    column === undefined ? table.names.length > 1 : !/^\d+$/.test(`${column}`) || `${column}` === name;
  if (name !== undefined && !isConfirmed && known?.columns?.[0] !== name) {
    const problem = `The first line, ${quote(name)}, is a symbol, so the table seems to have no header.`;
    if (seen.symbols.includes(name) || known?.symbols?.includes(name))
      throw new InputError("ambiguous", problem, "Add a line that names the column, or confirm it with `column`.");
  }
  if (known?.symbols && labels !== "merge") return seen;
  const spelt = [...new Set([...(known?.symbols ?? []), ...seen.symbols])].filter((symbol) => symbol !== null);
  const absent = labels === "keep" || known?.symbols ? undefined : spelt.find((symbol) => NOT_AVAILABLE.test(symbol));
  if (absent) {
    const mend = `Give \`missing: ${absent}\` if it is missing, or \`labels: keep\` if it is a symbol.`;
    throw new InputError("ambiguous", `${quote(absent)} may be a symbol or a missing value.`, mend);
  }
  const merged = mergeTwins(spelt, labels ?? "refuse");
  notes.push(...merged.notes);
  const spelling = new Map(spelt.map((symbol, at) => [symbol, merged.names[merged.places[at]]]));
  return {
    ...seen,
    symbols: seen.symbols.map((symbol) => (symbol === null ? null : (spelling.get(symbol) as string))),
  };
}

function missingNote(seen: Observed): string[] {
  const { values } = seen;
  const isAbsent = seen.kind === "symbols" ? seen.symbols.map((symbol) => symbol === null) : undefined;
  let count = 0;
  for (let at = 0; at < values.length; at++) if (isAbsent ? isAbsent[values[at]] : Number.isNaN(values[at])) count++;
  if (count === values.length)
    throw new InputError("bad-file", "Every observation is missing.", "Name a column that holds values with `column`.");
  return count > 0 ? [`Took ${counted(count, "value")} as missing.`] : [];
}

function lettersOf(bytes: Uint8Array, options: ObservationOptions, notes: string[]): SeenSymbols {
  if (options.as === "numbers" || (options.column ?? options.id ?? options.index) !== undefined) {
    const mend = "Give a model of symbols, and leave out `column`, `id` and `index`.";
    throw new InputError("not-applicable", "A FASTA file holds letters, and has no columns.", mend);
  }
  const records = readFasta(bytes).filter(({ letters }) => letters.length > 0);
  const ends = new Int32Array(records.length);
  const values = new Uint8Array(records.reduce((sum, { letters }) => sum + letters.length, 0));
  const codes = new Int16Array(128).fill(-1);
  const found: string[] = [];
  let step = 0;
  for (const [at, { letters }] of records.entries()) {
    for (const letter of letters) {
      if (codes[letter] < 0) codes[letter] = found.push(String.fromCharCode(letter)) - 1;
      values[step++] = codes[letter];
    }
    ends[at] = step;
  }
  // Only proteins have these letters. Among bases N is the unknown one, and among amino acids X.
  const unknown = found.some((letter) => "EFILPQ".includes(letter)) ? "X" : "N";
  const missing = [options.missing ?? []].flat().map((letter) => letter.toUpperCase());
  const symbols = found.map((letter) => {
    const known = options.known?.symbols?.find((symbol) => symbol.toUpperCase() === letter);
    return missing.includes(letter) ? null : (known ?? (letter === unknown ? null : letter));
  });
  const seen: SeenSymbols = { kind: "symbols", symbols, values, ends, ids: records.map(({ name }) => name) };
  notes.push(...missingNote(seen));
  return seen;
}
