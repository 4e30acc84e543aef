import { realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import manifest from "../../package.json" with { type: "json" };
import { InputError } from "../core/errors.js";
import { isSameFile } from "../node/files.js";
import type { Blocks } from "../report/blocks.js";
import { renderReport } from "../report/document.js";
import { requireFolderOf } from "./open.js";

export * as pictures from "../report/pictures.js";

/** Refuses a place for the report before any work is done. The ending keeps a slip from replacing a data file. */
export function checkPlace(file: string, output: string | undefined): void {
  const refusal = (problem: string, mend: string) => new InputError("bad-option", problem, mend, { file });
  if (!/\.html?$/i.test(file)) throw refusal("`report` writes a web page.", "End the name in .html.");
  requireFolderOf(file);
  if (output === undefined) return;
  // Neither file need exist yet, and some file systems ignore letter case.
  const place = (path: string) => join(realpathSync(dirname(path)), basename(path).toLowerCase());
  if (place(file) === place(output) || isSameFile(file, output))
    throw refusal("The report would overwrite the output.", "Give `report` another file.");
}

interface Origin {
  summary: string;
  /** The command's name, its arguments, and the options that bear on the answer. */
  typed: string[];
  /** The names of the inputs that were opened. */
  sources: string[];
  top?: number;
}

/** A report is mailed, so it names files without their folders. */
export function reportOf(
  findings: Blocks,
  remarks: string[],
  { summary, typed, sources, top }: Origin,
): Promise<string> {
  const bare = (text: string) => sources.reduce((rest, path) => rest.replaceAll(path, () => basename(path)), text);
  const quoted = (word: string) => (/^[\p{L}\p{N}_=./:+-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  const notes: Blocks = [{ kind: "section", title: "Notes", blocks: [{ kind: "list", items: remarks.map(bare) }] }];
  return renderReport([...findings, ...(remarks.length > 0 ? notes : [])], {
    title: sources.map(bare).join(", ") || typed[0],
    subtitle: summary[0].toUpperCase() + summary.slice(1),
    footer: `Made by ergodic ${manifest.version}: ergodic ${typed.map(bare).map(quoted).join(" ")}`,
    top,
  });
}
