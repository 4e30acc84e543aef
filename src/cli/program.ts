import { Command as Program, Option as ProgramOption } from "commander";
import manifest from "../../package.json" with { type: "json" };
import type { Command } from "../commands/command.js";
import { commands, families, headings } from "../commands/index.js";
import { InputError } from "../core/errors.js";
import { execute } from "./execute.js";
import { type Flag, flagsOf } from "./flags.js";
import { examplesHelp, flagOf } from "./spelling.js";

/** Options that say where the answer goes, and have no bearing on what it is. */
const DELIVERY = ["output", "report", "export", "part", "json", "timing", "threads"];

/** The commands whose first examples the overall help shows. */
const FIRST_STEPS = ["analyze", "hit", "fit"];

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
    .configureHelp({ subcommandTerm: (command) => command.name(), minWidthToWrap: 20 })
    .exitOverride();
  // Only help and slips need every command.
  const wanted = [args.slice(0, 2).join(" "), args[0]].find((name) => commands.has(name));
  const firstExamples = new Map<string, string>();
  for (const [name, load] of commands) {
    if (headings.has(name)) program.commandsGroup(headings.get(name) as string);
    // A command's help also lists those that add a word to it.
    const isListed = name.startsWith(`${wanted} `) && args.some((word) => word === "--help" || word === "-h");
    if (name !== (wanted ?? name) && !isListed) continue;
    const command = (await load()).default;
    define(placeFor(program, name), name, command);
    firstExamples.set(name, command.examples[0]);
  }
  if (wanted === undefined) {
    program.commandsGroup("Workbench and help:").helpCommand(true);
    (await import("./studio.js")).defineStudio(program);
    (await import("./examples.js")).defineExamples(program);
    const examplesOf = (isShown: (name: string) => boolean) =>
      examplesHelp([...firstExamples].filter(([name]) => isShown(name)).map(([, example]) => example));
    program.addHelpText(
      "after",
      examplesOf((name) => FIRST_STEPS.includes(name)),
    );
    for (const family of program.commands.filter((each) => families.has(each.name())))
      family.addHelpText(
        "after",
        examplesOf((name) => name.startsWith(`${family.name()} `)),
      );
  }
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
  program.description(command.summary).addHelpText("after", examplesHelp(command.examples));
  const inputs = Object.entries(command.inputs);
  for (const [name, { help, many, isOption }] of inputs) {
    if (!isOption) program.argument(many ? `[${name}...]` : `<${name}>`, help);
  }
  const taken = flagsOf(command);
  for (const flag of taken) program.addOption(toOption(flag).helpGroup(`${flag.group}:`));
  const options = new Map(taken.map(({ name, option }) => [name, option]));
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

function toOption({ name, spelling, option: { help, placeholder, repeats } }: Flag): ProgramOption {
  if (!placeholder) return new ProgramOption(spelling, help);
  return new ProgramOption(spelling, help).argParser((value, earlier: string[] = []) => {
    if (earlier.length > 0 && !repeats)
      throw new InputError("bad-option", `\`${name}\` is given twice.`, "Give it once.");
    return [...earlier, value];
  });
}
