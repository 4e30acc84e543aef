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
