import type { Observed } from "../core/observations.js";
import type { Hmm, HmmParts } from "../hmm/model.js";
import { readHmm, writeHmm } from "../io/hmm.js";
import { type ObservationOptions, readObservations } from "../io/observations.js";
import { openFile, saveFile } from "./files.js";

/**
 * The sequences in the table or the FASTA file at `path`. See `readObservations`.
 *
 * @example
 * (await loadObservations("examples/earthquakes.csv", { column: "count" })).observations.ends; // => [107]
 */
export async function loadObservations<Kind extends Observed["kind"]>(
  path: string,
  options?: ObservationOptions<Kind>,
) {
  return readObservations(openFile(path), options);
}

/** Reads the hidden Markov model in a JSON file. */
export async function loadHmm(path: string): Promise<Hmm> {
  return readHmm(openFile(path));
}

/** Writes a hidden Markov model as JSON, whole or not at all. */
export async function saveHmm(path: string, model: Hmm | HmmParts): Promise<void> {
  await saveFile(path, writeHmm(model));
}
