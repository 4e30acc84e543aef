import { InputError } from "../core/errors.js";
import type { Source } from "../io/source.js";

/** A file that was dropped or chosen, as the readers take it. */
export async function sourceOf(file: File): Promise<Source> {
  try {
    return { name: file.name, bytes: new Uint8Array(await file.arrayBuffer()), disposable: true };
  } catch {
    const problem = "This is a folder, or a file that has changed since it was opened.";
    throw new InputError("bad-file", problem, "Open the file again.", { file: file.name });
  }
}
