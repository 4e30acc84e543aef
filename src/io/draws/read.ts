import { InputError } from "../../core/errors.js";
import { checkKeys, wholeNumber } from "../../core/options.js";
import { counted, grouped, quote } from "../../core/words.js";
import { opened, startOf } from "../opening.js";
import { type Records, readRecords, type TableOptions } from "../records.js";
import { parseJson } from "../saved.js";
import type { Source } from "../source.js";
import { decode } from "../text.js";
import { isHdf5, jsonChains, netcdfChains } from "./arrays.js";
import { type Choice, DIVERGENT, ENERGY, type ReadChain } from "./columns.js";
import { isDrawsHeader } from "./layout.js";
import { tableChains } from "./table.js";

export interface DrawOptions extends TableOptions, Choice {
  /** The column that tells the chains apart, if it has an unusual name. */
  chain?: string;
  /** Drops so many draws from the start of each chain. */
  warmup?: number;
  /** Then keeps only the last so many. */
  draws?: number;
}

/** What `diagnose` takes: the draws, and its options `divergent` and `energy`. */
export interface ReadDraws {
  draws: Map<string, Float64Array[]>;
  statistics: { divergent?: Float64Array[]; energy?: Float64Array[] };
  notes: string[];
}

/** Stan's settings stand in so many bytes at the top of its file. */
const STAN_HEAD = 16_384;

/**
 * The draws in one or more files, as Stan, PyMC, ArviZ, R or `ergodic mcmc` wrote them. Each file adds its chains.
 *
 * @example
 * const bytes = new TextEncoder().encode("mu,.chain,.iteration\n0.5,1,1\n0.7,1,2\n0.1,2,1\n0.2,2,2\n");
 * (await readDraws({ name: "draws.csv", bytes })).draws.get("mu"); // => [[0.5, 0.7], [0.1, 0.2]]
 *
 * @throws {InputError} if a value is no finite number, or the chains differ in their length or their columns.
 */
export async function readDraws(sources: Source | readonly Source[], options: DrawOptions = {}): Promise<ReadDraws> {
  checkKeys("readDraws", options, ["parameter", "omit", "chain", "warmup", "draws", "encoding", "sheet", "decimal"]);
  const files = [sources].flat();
  if (files.length === 0) throw new InputError("bad-option", "No draws are given.", "Name one or more files.");
  const notes = new Set<string>();
  const chains: ReadChain[] = [];
  for (const source of files) {
    const read = await opened(source, (whole) => chainsIn(whole, options, notes));
    const label = (own: string) => (read.length > 1 ? `${own} of ${source.name}` : source.name);
    chains.push(...read.map((chain) => (files.length > 1 ? { ...chain, label: label(chain.label) } : chain)));
  }
  try {
    const draws = aligned(chains, options);
    const statistics = { divergent: draws.get(DIVERGENT), energy: draws.get(ENERGY) };
    for (const name of [DIVERGENT, ENERGY]) draws.delete(name);
    return { draws, statistics, notes: [...notes] };
  } catch (error) {
    throw files.length === 1 && error instanceof InputError ? error.at({ file: files[0].name }) : error;
  }
}

async function chainsIn(source: Source, options: DrawOptions, notes: Set<string>): Promise<ReadChain[]> {
  const start = startOf(source.bytes);
  if (isHdf5(start)) return netcdfChains(source.bytes, options);
  if (/^\s*\{\s*"(posterior|sample_stats|observed_data|prior|log_likelihood)\w*"\s*:\s*\{/.test(start)) {
    // Python writes NaN and Infinity, which JSON lacks.
    const text = decode(source.bytes).replace(/([[,:]\s*)(?:NaN|-?Infinity)(?=\s*[\],}])/g, "$1null");
    return jsonChains(parseJson(text) as Parameters<typeof jsonChains>[0], options);
  }
  const { encoding, sheet, decimal } = options;
  const table = await readRecords(source, { encoding, sheet, decimal }, isDrawsHeader);
  const firstLine = afterStanWarmup(source, table);
  if (firstLine) notes.add("Left out the warm-up that Stan saved.");
  const chains = tableChains(table, options, firstLine);
  // Stan's own comments are no news.
  if (!table.names.includes("lp__")) for (const note of table.notes) notes.add(note);
  return chains;
}

/** With `save_warmup`, Stan's draws begin below the comments that report its adaptation. */
function afterStanWarmup({ bytes }: Source, table: Records): number | undefined {
  if (!/^#\s*save_warmup\s*=\s*(1|true)/im.test(new TextDecoder().decode(bytes.subarray(0, STAN_HEAD))))
    return undefined;
  let last = table.headerLine ?? 0;
  for (const { line } of table.rows()) if (line > ++last) return line;
  const mend = "Wait for the run to end; or, if it did not adapt, delete the line save_warmup and give `warmup`.";
  throw new InputError("ambiguous", "Stan saved its warm-up here, and nothing marks where that ends.", mend);
}

function aligned(chains: ReadChain[], options: DrawOptions): Map<string, Float64Array[]> {
  const warmup = wholeNumber(options.warmup ?? 0, "warmup");
  const names = [...new Set(chains.flatMap(({ columns }) => [...columns.keys()]))];
  const lengths = chains.flatMap(({ label, columns }) =>
    names.map((name) => {
      const length = columns.get(name)?.length;
      if (length) return { label, length: length - warmup };
      throw new InputError("bad-shape", `There is no ${quote(name)} in ${label}.`, "Give chains of one model.");
    }),
  );
  const shortest = lengths.reduce((least, each) => (each.length < least.length ? each : least));
  if (shortest.length <= 0)
    throw new InputError("bad-option", `\`warmup\` leaves no draws in ${shortest.label}.`, "Drop fewer.");
  const kept = wholeNumber(options.draws ?? shortest.length, "draws", 1, shortest.length);
  const longer = lengths.find(({ length }) => length > kept);
  if (longer && options.draws === undefined) {
    const problem = `The chains differ in length: ${shortest.label} has ${counted(kept, "draw")}, and ${longer.label} has ${grouped(longer.length)}.`;
    throw new InputError("bad-shape", problem, `Give \`draws: ${kept}\` to keep the last ${grouped(kept)} of each.`);
  }
  return new Map(
    names.map((name) => [name, chains.map(({ columns }) => (columns.get(name) as Float64Array).subarray(-kept))]),
  );
}
