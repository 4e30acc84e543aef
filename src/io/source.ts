/** The bytes of an input, and what messages call it. The name's ending tells the format. */
export interface Source {
  name: string;
  bytes: Uint8Array;
  /** The file beside this one with another ending, such as `.lab`, if there is one. */
  beside?(extension: string): Promise<Source | undefined>;
}

/** Output in pieces, so that its size is not bounded by memory. */
export type Chunks = Iterable<string | Uint8Array>;
