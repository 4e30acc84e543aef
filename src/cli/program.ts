import { Option as Flag, Command as Program } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { allOptions, type Command } from "../commands/command.js";
import { commands, families, headings } from "../commands/index.js";
import { flag, intervalOptions, number, type Option, text } from "../commands/option.js";
import { InputError } from "../core/errors.js";
import { execute } from "./execute.js";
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

/** Options that say where the answer goes, and have no bearing on what it is. */
const DELIVERY = ["output", "report", "export", "part", "json", "timing", "threads"];

export async function runProgram(args: string[]): Promise<void> {
  const program = new Program("ergodic")
    .description("Markov chains: where they settle, how fast, how long things take, and how sure that is.")
    .version(manifest.version)
    .configureOutput({
      outputError: (message, write) =>
        write(
          message
            .replace(/^error:/, "ergodic:")
            .replace("\n(", " (")
            .replace(
              /unknown option '(-o|--output)'.*/,
              "unknown option '$1' (--export FILE writes a table or a picture)",
            ),
        ),
    })
    .exitOverride();
  // Only help and slips need every command.
  const wanted = [args.slice(0, 2).join(" "), args[0]].find((name) => commands.has(name));
  for (const [name, load] of commands) {
    if (headings.has(name)) program.commandsGroup(headings.get(name) as string);
    // A command's help also lists those that add a word to it.
    const isListed = name.startsWith(`${wanted} `) && args.some((word) => word === "--help" || word === "-h");
    if (name === (wanted ?? name) || isListed) define(placeFor(program, name), name, (await load()).default);
  }
  if (wanted === undefined)
    (await import("./studio.js")).defineStudio(program.commandsGroup("Workbench and help:").helpCommand(true));
  // A typed matrix of rates starts with a minus, and a space before it keeps it from being taken for a flag.
  await program.parseAsync(
    args.map((word) => (/^-[\d.].*[\s;]/.test(word) ? ` ${word}` : word)),
    { from: "user" },
  );
}

function placeFor(program: Program, name: string): Program {
  const [first, second] = name.split(" ");
  if (second === undefined) return program.command(first);
  const family = program.commands.find((each) => each.name() === first);
  return (family ?? program.command(first).description(families.get(first) ?? "")).command(second);
}

function define(program: Program, name: string, command: Command): void {
  const examples = command.examples.map((example) => `  ergodic ${example}`).join("\n");
  program.description(command.summary).addHelpText("after", `\nExamples:\n${examples}`);
  const inputs = Object.entries(command.inputs);
  for (const [name, { help, many, isOption }] of inputs) {
    if (!isOption) program.argument(many ? `[${name}...]` : `<${name}>`, help);
  }
  const options = new Map(allOptions(command));
  if (command.output) options.set("output", text(command.output.help, "FILE"));
  for (const [name, option] of Object.entries(COMMON)) if (!options.has(name)) options.set(name, option);
  for (const [name, option] of options) {
    const shared =
      name in intervalOptions && command.figures ? "Intervals, for a fitted model or one with counts:" : "Reading:";
    const group =
      name in command.options || name === "output" ? "Options:" : name in COMMON ? "Every command:" : shared;
    program.addOption(toFlag(name, option).helpGroup(group));
  }
  program.action(() => {
    const given = Object.entries(program.opts<Record<string, string[] | true>>());
    const values = given.map(([name, texts]) => [name, options.get(name)?.parse(texts === true ? [] : texts, name)]);
    const rest = [...program.processedArgs];
    const words: string[][] = inputs.map(([, { isOption }]) => (isOption ? [] : [rest.shift()].flat()));
    const flags = given
      .filter(([name]) => !DELIVERY.includes(name))
      .flatMap(([name, texts]) => (texts === true ? flagOf(name) : texts.flatMap((each) => [flagOf(name), each])));
    return execute(command, words, Object.fromEntries(values), [...name.split(" "), ...words.flat(), ...flags]);
  });
}

function toFlag(name: string, { help, placeholder, repeats }: Option<unknown>): Flag {
  const spelling = `${name === "output" ? "-o, " : ""}${flagOf(name)}`;
  if (!placeholder) return new Flag(spelling, help);
  return new Flag(`${spelling} <${placeholder}>`, help).argParser((value, earlier: string[] = []) => {
    if (earlier.length > 0 && !repeats)
      throw new InputError("bad-option", `\`${name}\` is given twice.`, "Give it once.");
    return [...earlier, value];
  });
}
