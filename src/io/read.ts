import type { Draft } from "../chain/draft.js";
import { bothWays } from "../chain/edge-list.js";
import { type Links, linksOf } from "../chain/links.js";
import { type Ends, RULE_KEYS, type Rules, type Settled, settle } from "../chain/settle.js";
import { InputError } from "../core/errors.js";
import { checkKeys, oneOf } from "../core/options.js";
import type { Fraction } from "../exact/fraction.js";
import { type Arithmetic, doubles, rationals, type Scalar } from "../linalg/arithmetic.js";
import { expanded, isParquet, isZip, opened, startOf } from "./opening.js";
import { FILE_KEYS, type FileOptions, type Reading } from "./reading.js";
import { endingOf, type Source } from "./source.js";
import { textTable } from "./table/separator.js";
import { holdsModel, readTable } from "./table/table.js";
import { toUtf8 } from "./text.js";

export interface ReadOptions extends FileOptions, Rules, Ends {
  /** Keep the numbers as fractions: 0.1 is 1/10. */
  exact?: boolean;
}

export const READ_KEYS = [...FILE_KEYS, ...RULE_KEYS, "to", "avoid", "exact"];

/**
 * The chain in a model file of any format, and notes on what was assumed. `to` and `avoid` name states that need no
 * way out, without changing them.
 *
 * @example
 * const bytes = new TextEncoder().encode("from,to,count\nup,up,9\nup,down,1\ndown,up,4\n");
 * const { chain } = await readChain({ name: "counts.csv", bytes });
 * chain.stay; // => [0.9, 0]
 *
 * @throws {InputError} with the place, the cause and the mend, if the file is not a valid chain.
 */
export function readChain(source: Source, options: ReadOptions & { exact: true }): Promise<Settled<Fraction>>;
export function readChain(source: Source, options?: ReadOptions & { exact?: false }): Promise<Settled>;
export function readChain(source: Source, options?: ReadOptions): Promise<Settled<Scalar>>;
export async function readChain(source: Source, options: ReadOptions = {}): Promise<Settled<Scalar>> {
  checkKeys("readChain", options, READ_KEYS);
  const field: Arithmetic<Scalar> = options.exact ? rationals : doubles;
  return read(source, { ...options, field, twins: options.labels ?? "refuse", isGraph: false }, (draft) =>
    settle(draft, options),
  );
}

const RATES_AS_LINKS =
  "Took the rates as the weights of links, so the time spent in a state plays no part. For shares of time, use stationary.";

/** The weighted graph in an edge list or an adjacency matrix of any format, and notes on what was assumed. */
export async function readLinks(source: Source, options: FileOptions = {}): Promise<{ links: Links; notes: string[] }> {
  checkKeys("readLinks", options, FILE_KEYS);
  return read(source, { ...options, field: doubles, twins: options.labels ?? "keep", isGraph: true }, (draft) => ({
    links: linksOf(draft),
    notes: [...(draft.notes ?? []), ...(draft.kind === "rate" ? [RATES_AS_LINKS] : [])],
  }));
}

async function read<N extends Scalar, T>(source: Source, reading: Reading<N>, finish: (draft: Draft<N>) => T) {
  if (reading.labels !== undefined) oneOf(reading.labels, "labels", ["keep", "merge"]);
  if (reading.layout !== undefined) oneOf(reading.layout, "layout", ["matrix", "edges"]);
  if (reading.decimal !== undefined) oneOf(reading.decimal, "decimal", ["point", "comma"]);
  return opened(source, async (whole) => {
    const draft = await draftOf(whole, reading);
    if (reading.weight !== undefined && draft.layout !== "edges") {
      throw new InputError("bad-option", "`weight` names a column of edges, and this is a matrix.", "Leave it out.");
    }
    return finish(reading.undirected ? bothWays(draft) : draft);
  });
}

async function draftOf<N extends Scalar>(source: Source, reading: Reading<N>): Promise<Draft<N>> {
  if (startOf(source.bytes).startsWith("\x93NUMPY")) return (await import("./numpy.js")).readNpy(source, reading);
  if (isParquet(source.bytes))
    return readTable(await (await import("./parquet.js")).parquetTable(source.bytes), reading);
  if (isZip(source.bytes)) {
    const members = await (await import("./archive.js")).unzip(source);
    const isNumPy = members.length > 0 && members.every(({ name }) => name.endsWith(".npy"));
    if (isNumPy) return (await import("./numpy.js")).readNpz(members, reading);
    return readTable(await (await import("./workbook.js")).workbookTable(members, reading.sheet, holdsModel), reading);
  }

  const bytes = await toUtf8(source.bytes, reading.encoding);
  const start = startOf(bytes).trimStart();
  const ending = endingOf(source.name);
  if (ending === "mtx" || /^%+MatrixMarket/i.test(start))
    return (await import("./market.js")).readMarket(bytes, reading);
  if (ending === "tra" || /^([dc]tmc\s*\n|# Transitions \()/.test(start)) {
    const labels = await source.beside?.(".lab");
    return (await import("./prism.js")).readPrism(bytes, labels && (await expanded(labels)), reading);
  }
  if (ending === "json" || /^(\{\s*"|\[\s*[-[{\d.])/.test(start)) {
    const draft = (await import("./json.js")).readJson(bytes, reading, ending === "json");
    if (draft) return draft;
  }
  return readTable(textTable(bytes), reading);
}
