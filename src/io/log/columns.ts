import { InputError } from "../../core/errors.js";
import type { Source } from "../source.js";
import { isNumeric, simplified } from "../table/cells.js";
import type { LogOptions } from "./options.js";
import { type ReadLog, readLog } from "./read.js";

/** Like `readLog`, but those of the `numbers` whose keys are in `either` are read as labels if that is what they hold. */
export async function readLogWith(
  sources: Source | readonly Source[],
  options: LogOptions,
  either: readonly string[],
): Promise<ReadLog> {
  try {
    return await readLog(sources, options);
  } catch (error) {
    const column = error instanceof InputError && error.code === "bad-number" ? error.where.column : undefined;
    const isAtFault = (key: string) => simplified(String(options.numbers?.[key])) === simplified(String(column));
    const key = column === undefined ? undefined : either.find((each) => options.numbers?.[each] && isAtFault(each));
    if (key === undefined) throw error;
    const { [key]: name, ...numbers } = options.numbers ?? {};
    const log = await readLogWith(sources, { ...options, numbers, texts: { ...options.texts, [key]: name } }, either);
    // A slip among numbers does not make labels of them.
    const { names = [] } = log.texts[key].labels;
    if (2 * names.filter(isNumeric).length >= names.length) throw error;
    return log;
  }
}
