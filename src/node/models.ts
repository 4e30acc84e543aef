import type { Model } from "../chain/build.js";
import type { Links } from "../chain/links.js";
import type { Settled } from "../chain/settle.js";
import type { Fraction } from "../exact/fraction.js";
import { type ReadOptions, readChain, readLinks } from "../io/read.js";
import type { FileOptions } from "../io/reading.js";
import { type Format, formatOf, writeChain } from "../io/write.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { openFile, saveFile } from "./files.js";

/**
 * The chain in the file at `path`, and notes on what was assumed. See `readChain`.
 *
 * @example
 * const { chain } = await loadChain("examples/weather.csv");
 * chain.states.names; // => ["sunny", "cloudy", "rainy"]
 */
export function loadChain(path: string, options: ReadOptions & { exact: true }): Promise<Settled<Fraction>>;
export function loadChain(path: string, options?: ReadOptions & { exact?: false }): Promise<Settled>;
export function loadChain(path: string, options?: ReadOptions): Promise<Settled<Scalar>>;
export async function loadChain(path: string, options?: ReadOptions): Promise<Settled<Scalar>> {
  return readChain({ ...openFile(path), disposable: true }, options);
}

/** The weighted graph in the file at `path`. See `readLinks`. */
export async function loadLinks(path: string, options?: FileOptions): Promise<{ links: Links; notes: string[] }> {
  return readLinks({ ...openFile(path), disposable: true }, options);
}

/** Writes a chain, whole or not at all, in the format that the ending of `path` names. */
export async function saveChain(path: string, model: Model<Scalar>, format: Format = formatOf(path)): Promise<void> {
  await saveFile(path, writeChain(model, format));
}
