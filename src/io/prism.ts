import { type Draft, type Kind, MOST_STATES, placed, requireSize } from "../chain/draft.js";
import { EntryList } from "../chain/entry-list.js";
import { InputError } from "../core/errors.js";
import { counted, quote } from "../core/words.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { addEntry, badLine, readIndex, requireCount } from "./coordinates.js";
import type { Reading } from "./reading.js";
import type { Source } from "./source.js";
import { splitRows, toUtf8 } from "./text.js";

/** The explicit files of PRISM, which start with two counts, and of Storm, which start with the type of model. */
export async function readPrism<N extends Scalar>(
  bytes: Uint8Array,
  labels: Source | undefined,
  { field, continuous }: Reading<N> & { continuous?: boolean },
): Promise<Draft<N>> {
  const entries = new EntryList(field);
  let kind: Kind = continuous ? "rate" : "probability";
  let header: { size?: number; count?: number } | undefined;
  let [found, loops, largest] = [0, 0, -1];
  for (const { cells, line, marked } of splitRows(bytes, " ")) {
    if (!header && /^(# Transitions \()?ctmc\)?$/i.test(cells.join(" "))) kind = "rate";
    if (marked) continue;
    if (!header) {
      header = readHeader(cells, line);
      continue;
    }
    // PRISM may add the name of an action.
    if (cells.length !== 3 && (cells.length !== 4 || /^[\d.]/.test(cells[3]))) throw badLine(line, "from, to, value");
    const from = readIndex(cells[0], 0, (header.size ?? MOST_STATES) - 1, line);
    const to = readIndex(cells[1], 0, (header.size ?? MOST_STATES) - 1, line);
    if (kind === "rate" && from === to) loops++;
    else addEntry(entries, from, to, cells[2], line);
    largest = Math.max(largest, from, to);
    found++;
  }
  requireCount(header?.count ?? found, found);
  const size = header?.size ?? largest + 1;
  const states = labels ? { size, sets: await readSets(labels, size) } : { size };
  const notes = loops > 0 ? [`Dropped ${counted(loops, "self-loop")}, which mean nothing in continuous time.`] : [];
  return { states, ...entries.finish(size), kind, layout: "edges", notes };
}

function readHeader(cells: string[], line: number): { size?: number; count?: number } {
  if (/^[dc]tmc$/i.test(cells.join(" "))) return {};
  if (cells.length !== 2) {
    const mend = 'Export a DTMC or a CTMC: its file starts with two counts, or with "dtmc" or "ctmc".';
    throw new InputError("bad-file", `${quote(cells.join(" "))} is not the header of a Markov chain.`, mend, { line });
  }
  const [size, count] = cells.map((cell) => readIndex(cell, 0, Infinity, line));
  requireSize(size, count);
  return { size, count };
}

/** PRISM declares `0="init"` and lists `7: 0`. Storm declares `init` between two marked lines, and lists `7 init`. */
async function readSets({ name, bytes }: Source, size: number): Promise<Map<string, Int32Array>> {
  const declared = new Map<string, { name: string; states: Set<number> }>();
  try {
    for (const { cells, line, marked } of splitRows(await toUtf8(bytes), " ")) {
      if (marked) continue;
      if (!/^\d+:?$/.test(cells[0])) {
        for (const cell of cells) {
          const [, key = cell, name = cell] = /^(\d+)="(.*)"$/.exec(cell) ?? [];
          declared.set(key, { name, states: new Set() });
        }
        continue;
      }
      const state = readIndex(cells[0].replace(":", ""), 0, size - 1, line);
      for (const key of cells.slice(1)) {
        if (declared.get(key)?.states.add(state)) continue;
        throw new InputError("bad-label", `The label ${quote(key)} is not declared.`, "Declare it first.", { line });
      }
    }
  } catch (error) {
    throw placed(error, { file: name });
  }
  return new Map([...declared.values()].map(({ name, states }) => [name, Int32Array.from(states).sort()]));
}
