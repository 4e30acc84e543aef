import { InputError, type Place } from "./errors.js";
import { type Sequences, sequenceStart } from "./sequences.js";
import { counted, quote } from "./words.js";

/** What is seen at one step: a number, a row of numbers, or a symbol. `null` and NaN are missing. */
export type Observation = number | string | null | undefined | ArrayLike<number | null | undefined>;

/** One sequence (a string is one of characters), several of any lengths, or what `readObservations` gives. */
export type Observations = ArrayLike<Observation> | { sequences: readonly ArrayLike<Observation>[] } | Observed;

export type Observed = SeenNumbers | SeenSymbols;

export const CHANGES = ["difference", "log"] as const;
/** How a series of levels becomes one of changes: by differences, or by the logarithms of ratios. */
export type Changes = (typeof CHANGES)[number];

/** Where observations came from, for reports and messages. */
export interface Origin {
  columns?: readonly string[];
  /** The column that told the sequences apart, and the name of each. */
  id?: string;
  ids?: readonly string[];
  /** A column that names each step, such as a year. */
  index?: { name: string; values: readonly string[] };
  /** How the values follow from those in the file. */
  changes?: Changes;
  file?: string;
  /** The line of each step. */
  lines?: Int32Array;
}

/** `values` has a row of `width` numbers for each step, with NaN where one is missing. `ends` counts steps. */
export interface SeenNumbers extends Sequences<Float64Array>, Origin {
  kind: "numbers";
  width: number;
}

/** `values` has a position in `symbols` for each step. The symbol `null` is a missing one. */
export interface SeenSymbols extends Sequences<Uint8Array | Int32Array>, Origin {
  kind: "symbols";
  symbols: readonly (string | null)[];
}

export type ObservedAs<Kind> = Extract<Observed, { kind: Kind }>;

/** Checks observations in any form. Without `kind`, they are symbols if any is text. Logarithms may be -Infinity. */
export function asObserved<Kind extends Observed["kind"]>(
  data: Observations,
  kind?: Kind,
  areLogs = false,
): ObservedAs<Kind> {
  const observed = isObserved(data) ? checked(data) : gathered(data, kind, areLogs);
  if (kind === undefined || observed.kind === kind) return observed as ObservedAs<Kind>;
  const problem = `The observations were read as ${observed.kind}, and the model takes ${kind}.`;
  throw new InputError("not-applicable", problem, `Read them with { as: "${kind}" }.`, { file: observed.file });
}

export function stepCount({ ends }: Pick<Observed, "ends">): number {
  return ends[ends.length - 1];
}

/** The steps from `first` up to `last`, counted through all sequences. It keeps no ids. */
export function stretchOf(seen: Observed, first: number, last: number): Observed {
  const width = seen.kind === "numbers" ? seen.width : 1;
  const ends = Int32Array.from([...seen.ends.filter((end) => end > first && end < last), last], (end) => end - first);
  const [values, lines] = [seen.values.subarray(first * width, last * width), seen.lines?.subarray(first, last)];
  return { ...seen, values, ends, lines, ids: undefined, index: undefined } as Observed;
}

/** The sequence that holds a step, where steps are counted through all sequences. */
function sequenceAt(ends: Int32Array, step: number): number {
  return ends.findIndex((end) => end > step);
}

/** For an error about one observation. */
export function placeOf(seen: Origin, step: number, column = 0): Place {
  const row = seen.lines ? { line: seen.lines[step] } : { row: step + 1 };
  return { file: seen.file, ...row, column: seen.columns?.[column] };
}

/** `step 4`, or `step 4 of sequence "b"`. Each sequence counts its steps from 0. */
export function nameOfStep({ ends, ids }: Pick<Observed, "ends" | "ids">, step: number): string {
  const sequence = sequenceAt(ends, step);
  const within = `step ${step - sequenceStart(ends, sequence)}`;
  return ends.length === 1 ? within : `${within} of sequence ${ids ? quote(ids[sequence]) : sequence}`;
}

/** One step's observation as text. What is missing is left empty. */
export function shownAt(seen: Observed, step: number): string {
  if (seen.kind === "symbols") return seen.symbols[seen.values[step]] ?? "";
  const row = seen.values.subarray(step * seen.width, (step + 1) * seen.width);
  return Array.from(row, (value) => (Number.isNaN(value) ? "" : value)).join(", ");
}

/** Refuses numbers with another number of columns than a model takes. */
export function requireWidth({ width, columns, file }: SeenNumbers, wanted: number): void {
  if (width === wanted) return;
  const names = columns ? ` (${columns.map(quote).join(", ")})` : "";
  const problem = `The observations have ${counted(width, "column")}${names}, and the model takes ${wanted}.`;
  const mend = width < wanted ? "Give a column for each." : "Pick those of the model with `column`.";
  throw new InputError("bad-shape", problem, mend, { file });
}

/** Positions among `count` things, in bytes where those will do. */
export function positions(count: number, length: number): Uint8Array | Int32Array {
  return count <= 256 ? new Uint8Array(length) : new Int32Array(length);
}

function isObserved(data: Observations): data is Observed {
  return (data as Observed)?.ends instanceof Int32Array && "kind" in (data as Observed);
}

/** The kernels check no bounds, so arrays that were put together by hand must fit each other. */
function checked(seen: Observed): Observed {
  const { values, ends } = seen;
  const rise = ends.length > 0 && ends.every((end, at) => end > sequenceStart(ends, at));
  const fits =
    seen.kind === "numbers"
      ? values instanceof Float64Array && Number.isInteger(seen.width) && values.length === stepCount(seen) * seen.width
      : (values instanceof Uint8Array || values instanceof Int32Array) && values.length === stepCount(seen);
  if (rise && fits && values.length > 0) return seen;
  throw new InputError(
    "bad-shape",
    "The ends of the sequences do not fit their values.",
    "Give { sequences } instead.",
  );
}

function gathered(
  data: Exclude<Observations, Observed>,
  kind: Observed["kind"] | undefined,
  areLogs: boolean,
): Observed {
  const given = typeof data === "object" && data !== null && "sequences" in data ? data.sequences : [data];
  if (!Array.isArray(given) || given.length === 0 || !given.every((sequence) => sequence?.length > 0)) {
    const mend = "Give a list with an item for each step, or { sequences } with such a list for each.";
    throw new InputError("bad-shape", "A sequence of observations is empty, or is not a list.", mend);
  }
  const sequences: ArrayLike<Observation>[] = given.map((each) => (typeof each === "string" ? [...each] : each));
  let steps = 0;
  const ends = Int32Array.from(sequences, ({ length }) => {
    steps += length;
    return steps;
  });
  const hasText = () => sequences.some((each) => Array.isArray(each) && each.some((item) => typeof item === "string"));
  return (kind ?? (hasText() ? "symbols" : "numbers")) === "symbols"
    ? coded(sequences, ends)
    : flat(sequences, ends, areLogs);
}

function coded(sequences: ArrayLike<Observation>[], ends: Int32Array): SeenSymbols {
  const codes = new Map<Observation, number>();
  const values = new Int32Array(stepCount({ ends }));
  let step = 0;
  for (const sequence of sequences) {
    for (let at = 0; at < sequence.length; at++, step++) {
      const item = sequence[at];
      if (typeof item === "object" && item !== null) throw notOne("symbol", step);
      if (!codes.has(item)) codes.set(item, codes.size);
      values[step] = codes.get(item) as number;
    }
  }
  const symbols = Array.from(codes.keys(), (item) =>
    item == null || item === "" || Number.isNaN(item) ? null : String(item).normalize("NFC"),
  );
  return { kind: "symbols", symbols, values, ends };
}

function flat(sequences: ArrayLike<Observation>[], ends: Int32Array, areLogs: boolean): SeenNumbers {
  const isRow = (item: Observation): item is ArrayLike<number> => typeof item === "object" && item !== null;
  const isSeen = (item: Observation) => item != null && !Number.isNaN(item);
  const first = sequences.map((each) => Array.prototype.find.call(each, isSeen)).find(isSeen);
  const width = isRow(first) ? first.length || 1 : 1;
  const values = new Float64Array(stepCount({ ends }) * width);
  let step = 0;
  for (const sequence of sequences) {
    for (let at = 0; at < sequence.length; at++, step++) {
      const item = sequence[at];
      if (isRow(item) ? item.length !== width : width > 1 && isSeen(item)) throw notOne(`row of ${width}`, step);
      for (let column = 0; column < width; column++) {
        const value = (isRow(item) ? item[column] : item) ?? Number.NaN;
        if (typeof value !== "number" || value === Infinity || (value === -Infinity && !areLogs)) {
          const problem = `${quote(String(value))} is not a finite number.`;
          throw new InputError("bad-number", problem, "Give null for one that is missing.", { row: step + 1 });
        }
        values[step * width + column] = value;
      }
    }
  }
  return { kind: "numbers", width, values, ends };
}

function notOne(what: string, step: number): InputError {
  const mend = "Give one for each step. Several sequences go in { sequences: [...] }.";
  return new InputError("bad-shape", `This observation is not a ${what}.`, mend, { row: step + 1 });
}
