import { basename } from "node:path";
import manifest from "../../package.json" with { type: "json" };
import { InputError } from "../core/errors.js";
import type { Blocks } from "../report/blocks.js";
import { renderReport } from "../report/document.js";

export * as pictures from "../report/pictures.js";

/** The ending keeps a slip from replacing a data file. */
export function checkEnding(file: string): void {
  if (/\.html?$/i.test(file)) return;
  const mend = "End the name in .html, or give `export` for one table or picture.";
  throw new InputError("bad-option", "`report` writes a web page.", mend, { file });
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
