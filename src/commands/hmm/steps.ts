import type { Labels } from "../../core/labels.js";
import type { Observed } from "../../core/observations.js";
import { sequenceStart } from "../../core/sequences.js";
import { eachSegment, type Path } from "../../hmm/segments.js";
import { headFor } from "../../io/changes.js";
import { separatorFor } from "../../io/source.js";
import { writeRecords } from "../../io/write-csv.js";

type Cell = string | number | null;

/** Under this key, a result keeps what its report needs and its JSON does not. */
export const WHOLE = Symbol("whole");

/** A report shows no more rows than this, unless it says so. */
export const MOST_LISTED = 1000;

const idOf = ({ ids }: Pick<Observed, "ids">, sequence: number) => ids?.[sequence] ?? String(sequence);

/** The columns that say which step a row is: its sequence if there are several, and its index or its number from 0. */
function stepColumns(seen: Pick<Observed, "ends" | "ids" | "index">, idName = "id") {
  const { ends, index } = seen;
  const isSplit = ends.length > 1;
  function* cells(): Generator<string[]> {
    for (const [sequence, end] of ends.entries()) {
      const first = sequenceStart(ends, sequence);
      for (let step = first; step < end; step++) {
        const name = index?.values[step] ?? String(step - first);
        yield isSplit ? [idOf(seen, sequence), name] : [name];
      }
    }
  }
  return { names: [...(isSplit ? [idName] : []), index?.name ?? "step"], cells };
}

/** The steps as the heads of a report's rows. */
export function stepLabels(
  seen: Pick<Observed, "ends" | "ids" | "index">,
  most = MOST_LISTED,
): { rows: Labels; head: string } {
  const { names: heads, cells } = stepColumns(seen);
  const names: string[] = [];
  for (const row of cells()) if (names.push(row.join(" ")) === most) break;
  return { rows: { size: seen.ends[seen.ends.length - 1], names }, head: heads.join(" ") };
}

/** A table with a row for each step. */
export function writeSteps(
  file: string,
  seen: Pick<Observed, "ends" | "ids" | "index">,
  names: readonly string[],
  rest: (step: number) => Iterable<Cell>,
  idName?: string,
) {
  const columns = stepColumns(seen, idName);
  function* rows() {
    let step = 0;
    for (const cells of columns.cells()) yield [...cells, ...rest(step++)];
  }
  return writeRecords([...columns.names, ...names], rows(), separatorFor(file));
}

/** The heads of observed columns, which may have no names. */
export function valueNames({ columns, changes }: Pick<Observed, "columns" | "changes">, length: number): string[] {
  const name = (at: number) => columns?.[at] ?? (length > 1 ? `value${at + 1}` : "value");
  return Array.from({ length }, (_, at) => headFor(name(at), changes));
}

/** Lazily, so that a long path is not held as text. */
export function pathLabels({ states, path }: { states: Labels; path: Iterable<number> }): Iterable<string> {
  return {
    *[Symbol.iterator]() {
      for (const state of path) yield states.names?.[state] ?? String(state);
    },
  };
}

/** A path's segments, lazily, with their sequence's id and their ends by the index if there is one. */
export function namedSegments(decoding: Path, seen: Observed) {
  return {
    *[Symbol.iterator]() {
      for (const { sequence, state, start, end } of eachSegment(decoding)) {
        const name = (step: number) => seen.index?.values[sequenceStart(seen.ends, sequence) + step] ?? step;
        const id = seen.ids || seen.ends.length > 1 ? idOf(seen, sequence) : undefined;
        yield { id, state, start: name(start), end: name(end), steps: end - start + 1 };
      }
    },
  };
}
