import { InputError } from "../../core/errors.js";
import { quote } from "../../core/words.js";
import type { Records } from "../records.js";
import type { Row } from "../text.js";
import type { Layout } from "./layout.js";

/** The quantities in a table, and those that each row holds. */
interface Reading {
  names: string[];
  /** For a row, the place of each of its values among `names`, and the column that holds it. */
  cellsOf(row: Row): { place: number; at: number }[];
}

export function longReading({ name, value }: NonNullable<Layout["long"]>, rows: () => Iterable<Row>): Reading {
  const places = new Map<string, number>();
  for (const { cells } of rows()) if (!places.has(cells[name])) places.set(cells[name], places.size);
  return {
    names: [...places.keys()],
    cellsOf: ({ cells }) => [{ place: places.get(cells[name]) as number, at: value }],
  };
}

/**
 * xarray gives a draw a row for each combination of its indices, in columns that read the same in every draw.
 * A quantity is then named by the indices that it changes with.
 */
export function wideReading(table: Records, { values, chain, draw }: Layout, rows: () => Iterable<Row>): Reading {
  const [first, second] = chain === undefined || draw === undefined ? [] : firstDraws(rows(), [chain, draw]);
  const isIndex = (at: number) =>
    second?.length === first.length &&
    first.every(({ cells }, row) => cells[at] === second[row].cells[at]) &&
    first.some(({ cells }) => cells[at] !== first[0].cells[at]);
  // The indices come first. What looks like one further on is a constant.
  const indices = values.slice(
    0,
    first?.length > 1
      ? Math.max(
          0,
          values.findIndex(({ at }) => !isIndex(at)),
        )
      : 0,
  );
  if (indices.length === 0) {
    const cells = values.map(({ at }, place) => ({ place, at }));
    return { names: values.map(({ name }) => name), cellsOf: () => cells };
  }

  const keyOf = ({ cells }: Row, by: typeof indices) => by.map(({ at }) => cells[at]).join();
  const places = new Map<string, number>();
  const byKey = new Map(first.map((row) => [keyOf(row, indices), [] as { place: number; at: number }[]]));
  const seen = new Map<string, string>();
  const changing = values.map(() => new Set<(typeof indices)[number]>());
  const quantities = [...values.keys()].slice(indices.length);
  for (const row of rows()) {
    if (keyOf(row, indices) === keyOf(first[0], indices)) seen.clear();
    for (const index of indices) {
      const others = `${index.at} ${keyOf(
        row,
        indices.filter((each) => each !== index),
      )}`;
      for (const place of quantities.filter((each) => !changing[each].has(index))) {
        const [key, cell] = [`${place} ${others}`, row.cells[values[place].at]];
        if ((seen.get(key) ?? cell) !== cell) changing[place].add(index);
        seen.set(key, cell);
      }
    }
  }
  for (const place of quantities) {
    const by = indices.filter((index) => changing[place].has(index));
    for (const row of first) {
      const name = by.length > 0 ? `${values[place].name}[${keyOf(row, by)}]` : values[place].name;
      if (places.has(name)) continue;
      byKey.get(keyOf(row, indices))?.push({ place: places.size, at: values[place].at });
      places.set(name, places.size);
    }
  }
  const cellsOf = (row: Row) => {
    const cells = byKey.get(keyOf(row, indices));
    if (cells) return cells;
    const problem = `The indices ${quote(keyOf(row, indices))} are not among those of the first draw.`;
    throw new InputError("bad-shape", problem, "Give every draw the same rows.", { file: table.file, line: row.line });
  };
  return { names: [...places.keys()], cellsOf };
}

/** The rows of the first two draws, which the columns `by` tell apart. */
function firstDraws(rows: Iterable<Row>, by: number[]): Row[][] {
  const groups: Row[][] = [];
  for (const row of rows) {
    const last = groups.at(-1);
    if (last && by.every((at) => last[0].cells[at] === row.cells[at])) last.push(row);
    else if (groups.push([row]) > 2) break;
  }
  return groups;
}
