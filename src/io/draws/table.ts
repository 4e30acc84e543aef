import { InputError } from "../../core/errors.js";
import { quote } from "../../core/words.js";
import type { Records } from "../records.js";
import type { Row } from "../text.js";
import { type Choice, chosen, type ReadChain } from "./columns.js";
import { layoutOf } from "./layout.js";
import { longReading, wideReading } from "./rows.js";

/** One quantity of one chain, in the order of the file. */
interface Series {
  draws: number[];
  values: number[];
}

const TRUTH = new Map([
  ["true", 1],
  ["false", 0],
]);

/** The chains in a table with a row for each draw, or with several as in long tables and xarray's. */
export function tableChains(table: Records, options: Choice & { chain?: string }, firstLine = 0): ReadChain[] {
  const layout = layoutOf(table, options.chain);
  function* rows() {
    for (const row of table.rows()) if (row.line >= firstLine) yield row;
  }
  const { names, cellsOf } = layout.long ? longReading(layout.long, rows) : wideReading(table, layout, rows);
  const wanted = new Set(chosen(names, options));
  const number = numberReader(table);
  const chains = new Map<string, Series[]>();
  let count = 0;
  for (const row of rows()) {
    const label = layout.chain === undefined ? "" : row.cells[layout.chain];
    if (layout.chain !== undefined && label === "")
      throw new InputError("bad-label", "The row has no chain.", "Fill it in.", { line: row.line });
    const draw = layout.draw === undefined ? count++ : number(row, layout.draw);
    const chain = chains.get(label) ?? names.map((): Series => ({ draws: [], values: [] }));
    chains.set(label, chain);
    for (const { place, at } of cellsOf(row)) {
      if (!wanted.has(place)) continue;
      chain[place].draws.push(draw);
      chain[place].values.push(number(row, at));
    }
  }
  if (chains.size === 0) throw new InputError("bad-shape", "The table has no draws.", "Give a row for each draw.");

  const read = new Map<string, ReadChain>();
  for (const [label, series] of chains) {
    for (const place of wanted) {
      const key = layout.values[place]?.chain ?? label;
      const chain = read.get(key) ?? { label: key ? `chain ${quote(key)}` : "its chain", columns: new Map() };
      read.set(key, chain);
      if (chain.columns.has(names[place]))
        throw new InputError("bad-label", `Two columns are called ${quote(names[place])}.`, "Rename one.");
      chain.columns.set(names[place], inOrder(series[place], chain.label));
    }
  }
  return [...read.values()];
}

function numberReader(table: Records): (row: Row, column: number) => number {
  // Between commas, a point can only be a decimal one, and the language's own parser is much the fastest.
  const isPlain = table.separator === ",";
  return (row, column) => {
    const cell = row.cells[column];
    const plain = isPlain && cell !== "" ? Number(cell) : Number.NaN;
    if (Number.isFinite(plain)) return plain;
    const truth = TRUTH.get(cell.toLowerCase());
    if (truth !== undefined) return truth;
    if (/\d/.test(cell)) return table.number(row, column);
    const problem = cell === "" ? "The cell is empty." : `${quote(cell)} is not a finite number.`;
    const where = { line: row.line, column: table.names[column] };
    throw new InputError("bad-number", problem, "Mend it, or leave that column out with `omit`.", where);
  };
}

function inOrder({ draws, values }: Series, chain: string): Float64Array {
  if (draws.every((draw, at) => at === 0 || draw > draws[at - 1])) return new Float64Array(values);
  const order = [...draws.keys()].sort((a, b) => draws[a] - draws[b]);
  const twice = order.find((row, at) => at > 0 && draws[row] === draws[order[at - 1]]);
  if (twice === undefined) return Float64Array.from(order, (row) => values[row]);
  const mend = "Give each draw one row, or name the column that tells the chains apart with `chain`.";
  throw new InputError("ambiguous", `Draw ${draws[twice]} stands twice in ${chain}.`, mend);
}
