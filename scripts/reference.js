// Writes docs/reference/ from the code. `npm run reference` runs it, and a test fails while the pages are stale.
import { mkdirSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { readCommands, readLibrary } from "./surface.js";

const MADE = "<!-- Written by `npm run reference`. To change it, change the help or the doc comments in src/. -->";
/** A type that is longer than this is left to the editor. */
const LONGEST_TYPE = 60;

const code = (text) => `\`${text}\``;
const paragraphs = (parts) => parts.flat(Infinity).filter(Boolean).join("\n\n");
const sentenceOf = (text) => (text ? `${text[0].toUpperCase()}${text.slice(1)}.` : "");
const pageOf = (entry) => `${entry.split("/")[1] ?? "chains"}.md`;
const linkTo = (name, page = "") => `[${code(name)}](${page}#${name.toLowerCase().replaceAll(" ", "-")})`;
/** Keeps `<b>` and `a * b` in plain words from being taken for markup. */
const plain = (text) => text.replace(/(`[^`]*`)|[<*]/g, (sign, quoted) => quoted ?? `\\${sign}`);

/** The text of each page, by its path. */
export function referencePages(commands, library) {
  const entries = [...new Set(library.map(({ entry }) => entry))];
  const pages = [
    ["README.md", contentsPage(entries, library, commands)],
    ["commands.md", commandsPage(commands)],
    ...entries.map((entry) => [pageOf(entry), libraryPage(entry, library, commands)]),
  ];
  return new Map(pages.map(([name, text]) => [`docs/reference/${name}`, `${MADE}\n\n${text}\n`]));
}

/**
 * Gives a function that makes a list of items. An item is explained where its `key` first comes up, and after that
 * only named, with a link to there. So is one with no `line`, without the link.
 */
function explainingOnce() {
  const homes = new Map();
  return (items, link) => {
    const [lines, named] = [[], new Map()];
    for (const { name, key, line } of items) {
      const home = homes.get(key);
      if (home || !line) named.set(home, [...(named.get(home) ?? []), code(name)]);
      else lines.push(line);
      if (!home && line && key) homes.set(key, link);
    }
    for (const [home, names] of named) lines.push(`${names.join(", ")}${home ? `: see ${home}` : ""}`);
    return lines.map((line) => `- ${line}`).join("\n");
  };
}

function contentsPage(entries, library, commands) {
  const namesIn = (entry) => valuesOf(entry, library, commands).map(({ name }) => name);
  return paragraphs([
    "# Reference",
    "[Commands](commands.md) has every command and flag. A flag is its function's option, so that `--burn-in` is `burnIn`, and `--json` prints the keys of the function's result. A command adds `notes`, and where they apply `intervals`, `unit` and `output`. It gives a path of states as labels, where a function gives positions.",
    "A long call also takes `onProgress`. A result that is a chain with more keys can be given wherever a chain can; in JSON it has `states`, `time` and `matrix`. An editor shows an example of each function.",
    entries
      .toSorted()
      .map((entry) => `- [${code(entry)}](${pageOf(entry)}): ${namesIn(entry).join(", ")}`)
      .join("\n"),
  ]);
}

function commandsPage(commands) {
  const list = explainingOnce();
  const isCommon = ({ group }) => group === "Every command";
  const itemOf = ({ spelling, option, group }) => {
    const line = `${code(spelling)}: ${plain(option.help)}`;
    return { name: spelling.split(" <")[0], line, key: group !== "Options" && line };
  };
  const sections = commands.map(({ name, summary, inputs, flags, examples, calls }) => {
    const given = Object.entries(inputs)
      .filter(([, { isOption }]) => !isOption)
      .map(([input, { many, help }]) => {
        const name = `${input.toUpperCase()}${many ? "..." : ""}`;
        return { name, key: `${name} ${help}`, line: `${code(name)}: ${plain(help)}` };
      });
    return [
      `## ${name}`,
      `${plain(sentenceOf(summary))}${calls ? ` In the library: ${linkTo(calls[1], pageOf(calls[0]))}.` : ""}`,
      `\`\`\`sh\nergodic ${examples[0]}\n\`\`\``,
      list([...given, ...flags.filter((flag) => !isCommon(flag)).map(itemOf)], linkTo(name)),
    ];
  });
  return paragraphs([
    "# Commands",
    commands.map(({ name }) => linkTo(name)).join(" ·\n"),
    "`ergodic studio` opens the [workbench](../workbench.md), and `ergodic examples` copies the files of the examples into the current folder. All the others take:",
    list(commands[0].flags.filter(isCommon).map(itemOf)),
    sections,
  ]);
}

/** First the functions that have a `command`, in the order of the help, and then the rest by name. */
function valuesOf(entry, library, commands) {
  const own = library
    .filter((value) => value.entry === entry && !value.isType)
    .sort((a, b) => a.name.localeCompare(b.name, "en"));
  const called = commands.flatMap(({ name, calls, flags }) =>
    own
      .filter((value) => calls?.[0] === entry && calls[1] === value.name)
      .map((value) => ({ ...value, command: name, flags })),
  );
  return [...called, ...own.filter(({ name }) => !called.some((value) => value.name === name))];
}

function libraryPage(entry, library, commands) {
  const list = explainingOnce();
  const itemOf = ({ name, type, doc, declared }) => {
    const typed = type.length <= LONGEST_TYPE && !type.includes("`") ? ` (${code(type)})` : "";
    return { name, key: declared, line: `${code(name)}${typed}${doc && `: ${plain(doc)}`}` };
  };
  const sectionsOf = (each) =>
    valuesOf(each, library, commands).map(
      ({ name, command, flags = [], doc, parameters, returns, options = [], result = [] }) => {
        const link = linkTo(name, each === entry ? "" : pageOf(each));
        // An option without a doc comment is explained by the help of its flag, unless that speaks of the command line.
        const helpOf = ({ name }) =>
          flags.find((flag) => flag.name === name && !/=|--|repeat for/.test(flag.option.help))?.option.help;
        const explained = (field) => ({ ...field, doc: field.doc || sentenceOf(helpOf(field)) });
        const keys = result.map((field) => (field.doc ? itemOf(field) : { name: field.name }));
        return [
          `## ${name}`,
          parameters &&
            code(`${name}(${parameters.join(", ")})${returns.length <= LONGEST_TYPE ? `: ${returns}` : ""}`),
          `${plain(doc)}${command ? ` The command is ${linkTo(command, "commands.md")}.` : ""}`,
          options.length > 0 && ["Options:", list(options.map(explained).map(itemOf), link)],
          keys.length > 0 && ["Result:", list(keys, link)],
        ];
      },
    );
  // What the chains' page explains, the others point to.
  if (entry !== "ergodic") sectionsOf("ergodic");
  const types = library
    .filter((each) => each.entry === entry && each.isType && each.doc)
    .map(({ name, doc }) => `- ${code(name)}: ${plain(doc)}`);
  return paragraphs([`# ${entry}`, sectionsOf(entry), types.length > 0 && ["## Types", types.sort().join("\n")]]);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  mkdirSync(new URL("../docs/reference", import.meta.url), { recursive: true });
  for (const [path, text] of referencePages(await readCommands(), readLibrary()))
    writeFileSync(new URL(`../${path}`, import.meta.url), text);
}
