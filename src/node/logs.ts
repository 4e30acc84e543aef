import { statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { InputError } from "../core/errors.js";
import { checkKeys, oneOf } from "../core/options.js";
import { type Fit, type FitOptions, fitTallies, withTransitionIntervals } from "../estimate/fit.js";
import { inherited } from "../estimate/merge.js";
import { type Tallies, talliesOf } from "../estimate/tallies.js";
import { LOG_KEYS, type LogOptions } from "../io/log/options.js";
import { type ReadLog, readLog } from "../io/log/read.js";
import type { CountingOptions } from "./counting/table.js";
import type { TrinoOptions } from "./counting/trino.js";
import { openFile } from "./files.js";

export const ENGINES = ["memory", "duckdb"] as const;

export interface EngineOptions extends Partial<TrinoOptions> {
  /** Where to count. By default, DuckDB takes the long logs that are large enough to repay its start. */
  engine?: (typeof ENGINES)[number];
}

export type FitLogOptions = LogOptions &
  EngineOptions &
  Pick<FitOptions, "order" | "lag" | "prior" | "reversible" | "merge" | "level">;

/** In bytes of text. A packed file counts for more. */
const [LARGE, TOO_LARGE_FOR_MEMORY, PACKING] = [2 ** 22, 2 ** 30, 4];

/** The sequences in the files at `paths`, in memory. See `readLog`. */
export async function loadLog(paths: string | readonly string[], options?: LogOptions): Promise<ReadLog> {
  return readLog(
    [paths].flat().map((path) => openFile(path)),
    options,
  );
}

/**
 * The chain of the logs at `paths`, of any size, or with no paths that of a table on Trino. See `fit` and `readLog`.
 *
 * @example
 * const model = await fitLog("examples/alofi-rainfall.csv", { state: "rain" });
 * toRows(model.counts)[0]; // => [362, 126, 60]
 */
export async function fitLog(paths: string | readonly string[], options: FitLogOptions = {}): Promise<Fit> {
  const own = ["order", "lag", "prior", "reversible", "merge", "level", "engine", "trino", "table", "trinoTimeout"];
  checkKeys("fitLog", options, [...LOG_KEYS, ...own]);
  const settings = inherited(options, [options.merge ?? []].flat());
  const reading = Object.fromEntries(Object.entries(settings).filter(([key]) => LOG_KEYS.includes(key)));
  const tallies = await tallyOutside([paths].flat(), settings);
  const model = fitTallies(tallies ?? talliesOf(await loadLog(paths, reading), settings), settings);
  return withTransitionIntervals(model, options.level);
}

/** The tallies from Trino or DuckDB, or nothing if the logs are better read into memory. */
export async function tallyOutside(
  paths: string[],
  options: CountingOptions & EngineOptions,
  threads = availableParallelism(),
): Promise<Tallies | undefined> {
  const { engine, trino, table } = options;
  if (trino !== undefined || table !== undefined) {
    if (paths.length === 0 && engine === undefined) return (await import("./counting/trino.js")).tallyOnTrino(options);
    throw new InputError(
      "bad-option",
      "`trino` and `table` take the place of files and `engine`.",
      "Give one or the other.",
    );
  }
  if (engine !== undefined && oneOf(engine, "engine", ENGINES) === "memory") return undefined;
  const sizes = paths.map((path) => {
    const found = statSync(path, { throwIfNoEntry: false });
    return found?.isFile() ? found.size * (/\.(gz|parquet|pq)$/i.test(path) ? PACKING : 1) : Number.NaN;
  });
  const size = sizes.reduce((sum, each) => sum + each, 0);
  if (!(size > (engine ? 0 : LARGE))) return undefined;
  const found = await (await import("./counting/files.js")).tallyFiles(paths, options, threads);
  if (typeof found !== "string") return found;
  if (!engine && size < TOO_LARGE_FOR_MEMORY) return undefined;
  const mend = "Save it as CSV in UTF-8 or as Parquet, with a row for each event, or give `engine: memory`.";
  throw new InputError("bad-file", `DuckDB cannot count this log (${JSON.stringify(found)}).`, mend, {
    file: paths[0],
  });
}
