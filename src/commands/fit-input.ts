import { placed } from "../chain/draft.js";
import type { Chain } from "../chain/model.js";
import { countsOf } from "../estimate/estimate.js";
import type { FitOptions } from "../estimate/fit.js";
import { inherited } from "../estimate/merge.js";
import type { Tallies } from "../estimate/tallies.js";
import { type ReadLog, readLog } from "../io/log/read.js";
import { ENGINES, type FitLogOptions, tallyOutside } from "../node/logs.js";
import type { Input, Open } from "./command.js";
import { givenLogOptions, logFile, openAll } from "./log-input.js";
import { choice, number, text } from "./option.js";

/** A log in memory, or only the counts of one that a query counted, or neither if models are merged alone. */
export interface FitData {
  log?: ReadLog;
  tallies?: Tallies;
  /** With the defaults that the models in `merge` bring. */
  settings: Pick<FitOptions, "order" | "lag" | "prior" | "reversible" | "merge" | "labels">;
}

export const fitInput: Input<FitData> = {
  ...logFile,
  options: {
    ...logFile.options,
    engine: choice("where to count (default: duckdb for large logs)", ENGINES),
    trino: text("count on the Trino cluster at this address", "URL"),
    table: text("the table on Trino, as catalog.schema.table", "TABLE"),
    trinoTimeout: number("the seconds that Trino may make no progress (default: 300)", "S"),
  },
  async read(words, typed, open) {
    const merge = await savedModels((typed.merge as string[]) ?? [], open);
    const given = inherited(typed, merge);
    const settings = { ...given, merge };
    for (const word of words) open.claim?.(word);
    const engine = typed.engine ?? (typed.draws !== undefined && words.length > 0 ? "memory" : undefined);
    const tallies = await tallyOutside(
      words,
      { ...given, engine } as FitLogOptions,
      typed.threads as number | undefined,
    );
    if (tallies) return { value: { tallies, settings } };
    if (words.length === 0 && merge.length > 0) return { value: { settings } };
    const log = await readLog(await openAll(words, open), givenLogOptions(given));
    return { value: { log: { ...log, notes: [] }, settings }, notes: log.notes };
  },
};

async function savedModels(files: string[], open: Open): Promise<Chain[]> {
  const models: Chain[] = [];
  for (const file of files) {
    const { readChain } = await import("../io/read.js");
    const { chain } = await readChain(await open(file), { normalize: true, labels: "keep" });
    try {
      countsOf(chain);
    } catch (error) {
      throw placed(error, { file });
    }
    models.push(chain);
  }
  return models;
}
