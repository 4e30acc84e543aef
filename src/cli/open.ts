import { existsSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import type { Open } from "../commands/command.js";
import { InputError } from "../core/errors.js";
import type { Source } from "../io/source.js";
import { isSameFile, openFile } from "../node/files.js";

/** Opens a command's inputs, and refuses one that `output` would overwrite. */
export function opener(output: string | undefined): Open {
  const guarded = (source: Source, path = source.name): Source => {
    if (output === undefined || !isSameFile(path, output)) return source;
    throw new InputError("bad-option", "The output would overwrite an input.", "Write to another file.", {
      file: output,
    });
  };
  return async (argument) => {
    if (argument === "-") return guarded({ name: "standard input", bytes: await buffer(process.stdin) }, "/dev/stdin");
    if (isTypedMatrix(argument))
      return { name: "the typed matrix", bytes: new TextEncoder().encode(asLines(argument)) };
    const source = guarded(openFile(argument));
    const beside = async (extension: string) => {
      const other = await source.beside?.(extension);
      return other && guarded(other);
    };
    return { ...source, beside };
  };
}

function isTypedMatrix(argument: string): boolean {
  return /[;\n]|^\s*\[.*\]\s*$|^[\d.\s,/%]*\d%?[\s,]+[\d.\s,/%]+$/.test(argument) && !existsSync(argument);
}

/** Rows may end in `;`, as in MATLAB, or stand in brackets, as in Python. */
function asLines(matrix: string): string {
  return matrix.replace(/\]\s*,?\s*\[|;/g, "\n").replace(/^[\s[]+|[\s\]]+$/g, "");
}
