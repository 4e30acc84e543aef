import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Command as Program } from "commander";
import { InputError } from "../core/errors.js";
import { counted, listed, printable } from "../core/words.js";
import { openFile, saveFile } from "../node/files.js";
import { examplesHelp } from "./spelling.js";

/** `examples` gives no result, so it is not among the commands that are values. */
export function defineExamples(program: Program): void {
  program
    .command("examples")
    .description("copy the files that the help and the manual use into ./examples")
    .addHelpText("after", examplesHelp(["examples"]))
    .action(copyExamples);
}

async function copyExamples(): Promise<void> {
  const own = fileURLToPath(new URL("../examples", import.meta.url));
  try {
    mkdirSync("examples", { recursive: true });
  } catch (error) {
    const problem = `The folder cannot be made (${(error as NodeJS.ErrnoException).code}).`;
    throw new InputError("bad-file", problem, "Run this in another folder.", { file: "examples" });
  }
  const names = readdirSync(own);
  const kept = names.filter((name) => existsSync(join("examples", name)));
  for (const name of names) {
    if (!kept.includes(name)) await saveFile(join("examples", name), [openFile(join(own, name)).bytes]);
  }
  console.log(`Copied ${counted(names.length - kept.length, "file")} into examples/, where README.md describes them.`);
  if (kept.length > 0) console.log(printable(`These were there already, and are left as they are: ${listed(kept)}.`));
}
