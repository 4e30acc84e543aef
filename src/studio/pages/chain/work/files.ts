import { type Chain, transitionMatrix } from "../../../../chain/model.js";
import { labelOf, labelsOf } from "../../../../core/labels.js";
import { type Fraction, formatFraction, fractionToNumber } from "../../../../exact/fraction.js";
import { isNumeric } from "../../../../io/table/cells.js";
import { numberSpeller } from "../../../../io/table/numbers.js";
import { textTable } from "../../../../io/table/separator.js";
import { writeChain } from "../../../../io/write.js";
import { toRows } from "../../../../linalg/matrix.js";
import { type Grid, type Held, isGrid, MOST_EDITED, type Model } from "../model.js";
import { chainOf, exactChainOf, keep, readHeld } from "./chains.js";

/** No larger chain would be squeezed into a link. */
const MOST_LINKED_ENTRIES = 20_000;
const LONGEST_FRACTION = 15;

/** A file as the editor's cells, or if it is too large for them, as it is. */
export async function read(held: Held): Promise<{ model: Model; notes: string[] }> {
  const { chain, name, notes } = await readHeld(held);
  const { size, sets } = chain.states;
  const last = labelOf(chain.states, size - 1);
  // PRISM marks where a model starts.
  const start = sets?.get("init")?.length ? "init" : undefined;
  if (size <= MOST_EDITED) {
    const source = gridOf((await readHeld(held, { exact: true })).chain as Chain<Fraction>);
    return { model: { source, name, damping: 1, from: start ?? 0, to: size - 1 }, notes };
  }
  keep(held.id, chain as Chain);
  const mayFit = chain.moves.values.length + size <= MOST_LINKED_ENTRIES;
  const source = { ...held, json: mayFit ? [...writeChain(chain, "json")].join("") : undefined };
  return { model: { source, name, damping: 1, from: start ?? labelOf(chain.states, 0), to: last }, notes };
}

function gridOf(chain: Chain<Fraction>): Grid {
  const { states, time } = chain;
  const cells = toRows(time === "discrete" ? transitionMatrix(chain) : chain.moves).map((row) => row.map(cellText));
  const sets = states.sets?.size
    ? [...states.sets].map(([name, set]): [string, number[]] => [name, [...set]])
    : undefined;
  return { states: labelsOf(states), cells, time, sets };
}

/** 7/10 as 0.7, and 1/3 as it is. */
function cellText(value: Fraction): string {
  const [decimal, fraction] = [String(fractionToNumber(value)), formatFraction(value)];
  return decimal.length <= 8 || fraction.length > LONGEST_FRACTION ? decimal : fraction;
}

/** The cells of pasted text, if they are all numbers. */
export function pasted(text: string): string[][] | undefined {
  const table = textTable(new TextEncoder().encode(text));
  const rows = [...table.rows()].map(({ cells }) => cells);
  if (rows.length === 0 || !rows.flat().every((cell) => cell === "" || isNumeric(cell))) return undefined;
  const spell = numberSpeller(() => rows.flat(), table.separator);
  return rows.map((cells) => cells.map((cell) => spell(cell)));
}

/** JSON keeps fractions. CSV has decimals, as a spreadsheet would take 1/3 for a date. */
export async function exported({ source, format }: { source: Model["source"]; format: "csv" | "json" }): Promise<Blob> {
  const chain = format === "json" && isGrid(source) ? exactChainOf(source) : await chainOf({ source, damping: 1 });
  return new Blob([...writeChain(chain, format)]);
}
