import { allOptions, type Command } from "../commands/command.js";
import { flag, intervalOptions, number, type Option, text } from "../commands/option.js";
import { flagOf } from "./spelling.js";

const COMMON = {
  json: flag("print one JSON object in place of the report"),
  report: text("also write the findings and pictures to one .html file", "FILE"),
  export: text("also write one table of the findings to a .csv or .tsv file, or one picture to a .png or .svg", "FILE"),
  part: number("which table or picture to export (default: 1)", "N"),
  top: number("how many rows of each table to show", "K"),
  seed: number("make anything random repeat exactly", "N"),
  threads: number("how many threads large jobs use (default: all cores)", "N"),
  timing: flag("print the seconds spent reading, computing and writing on standard error"),
};

export interface Flag {
  name: string;
  option: Option<unknown>;
  /** As the help shows it, such as `--burn-in <N>`. */
  spelling: string;
  /** The heading that it stands under. */
  group: string;
}

/** All that a command takes, in the order of its help. */
export function flagsOf(command: Command): Flag[] {
  const options = new Map(allOptions(command));
  if (command.output) options.set("output", text(command.output.help, "FILE"));
  for (const [name, option] of Object.entries(COMMON)) if (!options.has(name)) options.set(name, option);
  return Array.from(options, ([name, option]) => {
    const spelling = `${name === "output" ? "-o, " : ""}${flagOf(name)}${option.placeholder ? ` <${option.placeholder}>` : ""}`;
    return { name, option, spelling, group: groupOf(name, command) };
  });
}

function groupOf(name: string, { options, figures }: Command): string {
  if (name in options || name === "output") return "Options";
  if (name in COMMON) return "Every command";
  return figures && name in intervalOptions ? "Intervals, for a fitted model or one with counts" : "Reading";
}
