// Each file in cases/ exports a list of cases. A case has:
//
//   name     a function ("stationary", or "hmm.fit" for one of ergodic/hmm) or a command ("ergodic hmm fit")
//   variant  a word or two, if several cases have one name
//   covers   other functions that it times on the way
//   shapes   makers of its input, by name: `size => input`, or `{ make, size, power }` to differ from the case
//   size     the usual size, which should take 30 to 150 ms
//   small    the small size (default: 3)
//   power    the job needs time in proportion to size ** power (default: 1)
//   run      for a function: `(input, size) => result`, which is what is timed. It and the makers may be async
//   files    for a command: `(input, size) => ({ name: text, bytes or pieces of them })`, written to its folder
//   args     for a command: what follows its name, as words with spaces between, or `(input, size) =>` those or a list
import { readdirSync, readFileSync } from "node:fs";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");

export const families = readdirSync(new URL("cases", import.meta.url))
  .filter((file) => file.endsWith(".js"))
  .map((file) => file.slice(0, -3));

export const isCommand = ({ name }) => name.startsWith("ergodic ");

/** A row for each shape of each case. Only a case's first shape is also run small. */
export async function rowsOf(family) {
  const { default: cases } = await import(`./cases/${family}.js`);
  const rows = cases.flatMap(({ shapes, ...common }) =>
    Object.entries(shapes).map(([shape, given], at) => ({
      small: 3,
      power: 1,
      ...common,
      ...(typeof given === "function" ? { make: given } : given),
      title: [common.name, common.variant].filter(Boolean).join(" "),
      shape,
      isFirst: at === 0,
    })),
  );
  return rows.map((row, index) => ({ ...row, family, index }));
}

export const allRows = async () => (await Promise.all(families.map(rowsOf))).flat();

/** Every function of every entry point, and every command. */
export async function publicNames() {
  const names = [...read("../src/commands/index.ts").matchAll(/\["([^"]+)", \(\)/g)].map(
    ([, name]) => `ergodic ${name}`,
  );
  for (const entry of Object.keys(JSON.parse(read("../package.json")).exports)) {
    if (entry.endsWith(".json")) continue;
    for (const [name, value] of Object.entries(await import(`ergodic${entry.slice(1)}`))) {
      if (typeof value !== "function" || value.prototype instanceof Error) continue;
      names.push(entry === "." ? name : `${entry.slice(2)}.${name}`);
    }
  }
  return names;
}

export const namesIn = (rows) => new Set(rows.flatMap(({ name, covers = [] }) => [name, ...covers]));
