import { InputError } from "../core/errors.js";

/** The bytes of an input, and what messages call it. The content tells the format, and the name's ending helps. */
export interface Source {
  name: string;
  bytes: Uint8Array;
  /** Lets the reader overwrite `bytes` and keep them as the model's arrays, which saves a copy of a large matrix. */
  disposable?: boolean;
  /** The file beside this one with another ending, such as `.lab`, if there is one. */
  beside?(extension: string): Promise<Source | undefined>;
}

/** Output in pieces, so that its size is not bounded by memory. */
export type Chunks = Iterable<string | Uint8Array>;

/** A file name's ending in lower case, without the dot and without `.gz`. */
export function endingOf(name: string): string {
  return /\.([a-z0-9]+)$/.exec(name.toLowerCase().replace(/\.gz$/, ""))?.[1] ?? "";
}

/** The one of `endings` that an output's name has. Nothing is written gzipped. */
export function endingAmong<Ending extends string>(file: string, endings: readonly Ending[]): Ending {
  const ending = endings.find((each) => file.toLowerCase().endsWith(`.${each}`));
  if (ending) return ending;
  const choices = endings
    .map((each) => `.${each}`)
    .join(", ")
    .replace(/, (?=[^,]*$)/, " or ");
  throw new InputError(
    "bad-option",
    "The name does not tell a format in which this can be written.",
    `End the name in ${choices}.`,
    { file },
  );
}

const NO_TABLE =
  /\.(xls[xm]?|ods|parquet|json|jsonl|ndjson|np[yz]|mtx|fa|fasta|fna|conllu|png|jpe?g|svg|pdf|html?|gz|zip)$/i;

/** The separator that an output's name asks for. Under the name of another format, no program would open the table. */
export function separatorFor(file: string): "," | "\t" {
  if (NO_TABLE.test(file)) endingAmong(file, ["csv", "tsv"]);
  return endingOf(file) === "tsv" ? "\t" : ",";
}
