// Which column of a table of draws is which, in the spellings of Stan, ArviZ, xarray, posterior, coda and ggmcmc.
import { columnsLike, namedColumn, type Records } from "../records.js";
import { labelIn, simplified } from "../table/cells.js";
import { STATISTICS } from "./arrays.js";
import { DIVERGENT } from "./columns.js";

export interface Layout {
  chain?: number;
  draw?: number;
  /** In a long table, the column that names the parameter of each row, and the one with its value. */
  long?: { name: number; value: number };
  /** The other columns. `chain` is set where each chain has columns of its own. */
  values: { at: number; name: string; chain?: string }[];
  isStan: boolean;
}

const CHAIN = /^(chains?|chainid|walker)$/;
/** Where both stand, as in R's posterior, the iteration counts within a chain and the draw across all. */
const [ITERATION, DRAW] = [/^iter(ation)?s?$/, /^draws?$/];
/** These may as well be parameters, so their values decide. */
const MAYBE_DRAW = /^(step|sample|index)$/;
const GLANCED_ROWS = 200;
/** The row numbers of pandas and R. */
const ROW_NUMBER = /^(|unnamed:0)$/;

export const isDrawsHeader = (names: string[]) => names.some((name) => CHAIN.test(name) || name === "acceptstat");

export function layoutOf(table: Records, chainName?: string): Layout {
  const { names } = table;
  const like = (pattern: RegExp) => columnsLike(names, pattern);
  const chain = chainName === undefined ? like(CHAIN)[0] : namedColumn(table, chainName, "chain");
  const counters = [...like(ITERATION), ...like(DRAW), ...like(MAYBE_DRAW).filter((at) => countsUp(table, at))];
  const [[name], [value]] = [like(/^(parameter|variable|term)$/), like(/^value$/)];
  const isStan = names.some((each) => each.endsWith("__"));
  const apart = new Set([chain, ...counters, ...like(ROW_NUMBER)]);
  const values = [...names.keys()].flatMap((at) => {
    const parameter = apart.has(at) ? undefined : parameterIn(labelIn(names[at]), isStan);
    return parameter === undefined ? [] : { at, name: parameter };
  });
  // R's data frame of an array has `1.mu`, `2.mu`, or from rstan `chain:1.mu`.
  const split = values.map(({ name }) => /^(?:chain:)?(\d+)\.(.*\p{L}.*)$/u.exec(name));
  return {
    chain,
    draw: counters[0],
    long: name !== undefined && value !== undefined ? { name, value } : undefined,
    values: values.map((each, place) => {
      const parts = chain === undefined && !split.includes(null) && split[place];
      return parts ? { at: each.at, chain: parts[1], name: parts[2] } : each;
    }),
    isStan,
  };
}

/** Whether a column starts with whole numbers that never fall, but to begin again. */
function countsUp(table: Records, column: number): boolean {
  const counts: number[] = [];
  for (const { cells } of table.rows()) if (counts.push(Number(cells[column])) === GLANCED_ROWS) break;
  return counts.every((count, at) => Number.isInteger(count) && (count >= counts[at - 1] || count === counts[0]));
}

/** A column's parameter, as the tool's own summary would call it; nothing for ArviZ's other groups. */
function parameterIn(name: string, isStan: boolean): string | undefined {
  // ArviZ writes tuples: `('posterior', 'theta[0]', 'A')`, or for one group `('theta[0]', 'A')`.
  const [, first, second] = /^\('([^']*)', (?:'([^']*)')?.*\)$/.exec(name) ?? [];
  if (first?.endsWith("]")) return first;
  if (first !== undefined)
    return first === "posterior" ? second : first === "sample_stats" ? STATISTICS.get(second) : undefined;
  if (/^diverg(ing|ent)$/.test(simplified(name))) return DIVERGENT;
  return isStan ? name.replace(/(\.\d+)+$/, (indices) => `[${indices.slice(1).replaceAll(".", ",")}]`) : name;
}
