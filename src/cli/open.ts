import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Open } from "../commands/command.js";
import { InputError } from "../core/errors.js";
import type { Source } from "../io/source.js";
import { lastingBytes } from "../kernels/arena.js";
import { isSameFile, openFile } from "../node/files.js";

/** Opens a command's inputs, and refuses one that any of `outputs` would overwrite. */
export function opener(outputs: string[]): Open {
  const guarded = (source: Source, path = source.name): Source => {
    refuseOverwriting(path, outputs);
    return source;
  };
  return async (argument) => {
    if (argument === "-") {
      const { buffer } = await import("node:stream/consumers");
      return guarded({ name: "standard input", bytes: await buffer(process.stdin), disposable: true }, "/dev/stdin");
    }
    if (isTypedMatrix(argument))
      return { name: "the typed matrix", bytes: new TextEncoder().encode(asLines(argument)) };
    const source = guarded(openFile(argument, argument.endsWith(".npy") ? besideKernels : undefined));
    const beside = async (extension: string) => {
      const other = await source.beside?.(extension);
      return other && guarded(other);
    };
    return { ...source, beside, disposable: true };
  };
}

export function refuseOverwriting(input: string, outputs: string[]): void {
  const file = outputs.find((output) => isSameFile(input, output));
  if (file === undefined) return;
  throw new InputError("bad-option", "The output would overwrite an input.", "Write to another file.", { file });
}

/** A large dense matrix is used just as it lies in its file, so it is read straight into the kernels' memory. */
function besideKernels(size: number): Uint8Array | undefined {
  return size > 2 ** 20 && size < 2 ** 31 ? lastingBytes(size) : undefined;
}

function isTypedMatrix(argument: string): boolean {
  return /[;\n]|^\s*\[.*\]\s*$|^[\d.\s,/%]*\d%?[\s,]+[\d.\s,/%]+$/.test(argument) && !existsSync(argument);
}

/** Rows may end in `;`, as in MATLAB. Rows in brackets, as in Python, are read as they are. */
function asLines(matrix: string): string {
  return /^\s*\[\s*\[/.test(matrix) ? matrix : matrix.replace(/^\s*\[|\]\s*$/g, "").replaceAll(";", "\n");
}

/** Refuses places to write before the work is done, which would otherwise be lost. */
export function checkPlaces(files: string[]): void {
  // No file need exist yet, and some file systems ignore letter case.
  const place = (path: string) => join(realpathSync(dirname(path)), basename(path).toLowerCase());
  for (const [at, file] of files.entries()) {
    if (!existsSync(dirname(file)))
      throw new InputError("bad-file", "There is no such folder.", "Check the path.", { file });
    if (files.slice(0, at).some((other) => place(other) === place(file) || isSameFile(other, file)))
      throw new InputError("bad-option", "This would overwrite the output.", "Give each file its own name.", { file });
  }
}
