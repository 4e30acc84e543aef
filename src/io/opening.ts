import { placed } from "../chain/draft.js";
import { InputError } from "../core/errors.js";
import type { Source } from "./source.js";

/** What every reader starts with: `read` gets the source without its gzip, and its errors get the file's name. */
export async function opened<T>(source: Source, read: (whole: Source) => T | Promise<T>): Promise<T> {
  if (!(source?.bytes instanceof Uint8Array) || typeof source.name !== "string") {
    throw new InputError("bad-file", "This is not a source of bytes.", "Give { name, bytes }, with a Uint8Array.");
  }
  try {
    return await read(await expanded(source));
  } catch (error) {
    throw placed(error, { file: source.name });
  }
}

export async function expanded(source: Source): Promise<Source> {
  if (!isGzip(source.bytes)) return source;
  return { ...source, bytes: await (await import("./archive.js")).gunzip(source.bytes), disposable: true };
}

export const isGzip = (bytes: Uint8Array) => startOf(bytes).startsWith("\x1f\x8b");
export const isParquet = (bytes: Uint8Array) => startOf(bytes).startsWith("PAR1\x15");
export const isZip = (bytes: Uint8Array) => startOf(bytes).startsWith("PK\x03\x04");

/** The first bytes, a character each, which tell the format. */
export function startOf(bytes: Uint8Array): string {
  return String.fromCharCode(...bytes.subarray(0, 200));
}
