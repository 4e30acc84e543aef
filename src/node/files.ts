import {
  closeSync,
  existsSync,
  fsyncSync,
  openSync,
  readFileSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { format, parse } from "node:path";
import { setImmediate } from "node:timers/promises";
import { InputError } from "../core/errors.js";
import type { Chunks, Source } from "../io/source.js";

const REASONS: Record<string, [problem: string, mend: string]> = {
  ENOENT: ["There is no such file or folder.", "Check the path."],
  ENOTDIR: ["A part of the path is not a folder.", "Check the path."],
  EISDIR: ["This is a folder.", "Name a file."],
  EACCES: ["Permission is denied.", "Check who may read and write it."],
  ENOSPC: ["The disk is full.", "Free some space, or write elsewhere."],
  ERR_FS_FILE_TOO_LARGE: ["The file is larger than the limit of 2 GiB.", "Save the model as .npz or .parquet."],
};

/** A file as the readers take it. `allocate` may give the bytes to read a plain file of that size into. */
export function openFile(path: string, allocate?: (size: number) => Uint8Array | undefined): Source {
  return {
    name: path,
    bytes: explained(path, () => readWhole(path, allocate)),
    async beside(extension) {
      const other = format({ ...parse(path.replace(/\.gz$/i, "")), base: undefined, ext: extension });
      return existsSync(other) ? openFile(other) : undefined;
    },
  };
}

/** At most the first `length` bytes of a file. */
export function readStart(path: string, length: number): Uint8Array {
  return explained(path, () => readWhole(path, () => new Uint8Array(length)));
}

/** Writes a file whole or not at all, in constant memory: an existing one is replaced only at the very end. */
export async function saveFile(path: string, chunks: Chunks): Promise<void> {
  const existing = explained(path, () => statSync(path, { throwIfNoEntry: false }));
  // A device or a pipe cannot be replaced, and a link should stay a link.
  const inPlace = existing !== undefined && !existing.isFile();
  const target = existing?.isFile() ? realpathSync(path) : path;
  const draft = inPlace ? target : `${target}.${crypto.randomUUID().slice(0, 8)}.part`;
  const descriptor = explained(path, () => openSync(draft, inPlace ? "w" : "wx", existing?.mode));
  const discard = () => inPlace || rmSync(draft, { force: true });
  process.once("exit", discard);
  try {
    for (const chunk of batched(chunks)) {
      explained(path, () => writeFileSync(descriptor, chunk));
      // Lets a signal's handler run.
      await setImmediate();
    }
    if (inPlace) return;
    explained(path, () => fsyncSync(descriptor));
    explained(path, () => renameSync(draft, target));
  } finally {
    closeSync(descriptor);
    process.off("exit", discard);
    discard();
  }
}

/** Joins small pieces of text, so that each write is worth its system call. */
export function* batched(chunks: Chunks): Generator<string | Uint8Array> {
  let text = "";
  for (const chunk of chunks) {
    if (typeof chunk === "string") text += chunk;
    if (typeof chunk === "string" && text.length < 2 ** 16) continue;
    if (text) yield text;
    if (typeof chunk !== "string") yield chunk;
    text = "";
  }
  if (text) yield text;
}

/** Whether two paths lead to one file, through links too. */
export function isSameFile(first: string, second: string): boolean {
  const [a, b] = [first, second].map((path) => (existsSync(path) ? statSync(path, { bigint: true }) : undefined));
  return a?.isFile() === true && a.ino === b?.ino && a.dev === b.dev;
}

function readWhole(path: string, allocate?: (size: number) => Uint8Array | undefined): Uint8Array {
  const bytes = allocate?.(statSync(path).size);
  if (!bytes) return readFileSync(path);
  const descriptor = openSync(path, "r");
  try {
    let length = 0;
    for (let read = 1; read > 0 && length < bytes.length; length += read)
      read = readSync(descriptor, bytes, length, bytes.length - length, null);
    return bytes.subarray(0, length);
  } finally {
    closeSync(descriptor);
  }
}

function explained<T>(file: string, act: () => T): T {
  try {
    return act();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const [problem, mend] = REASONS[code ?? ""] ?? [`The system refused it (${message}).`, "Check the path."];
    throw new InputError("bad-file", problem, mend, { file });
  }
}
