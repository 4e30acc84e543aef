// Runs every example: those in doc comments, in the manual and in each command's help.
// In JavaScript, `expression; // => value` is checked. In a `console` block, the output under each `$` line is
// checked; UPDATE_DOCS=1 writes the current output into the page instead.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { assertClose, COMMAND, ergodic, filesIn, folderWith, ROOT, serving } from "./support.js";

const entries = await Promise.all(["", "/io", "/report", "/node"].map((entry) => import(`ergodic${entry}`)));
const { exports } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const scope = Object.assign({ assertClose }, ...entries);
const AsyncFunction = (async () => {}).constructor;
const read = (file) => readFileSync(join(ROOT, file), "utf8");

const folder = folderWith({ ergodic: `#!/bin/sh\nexec "${process.execPath}" "${COMMAND}" "$@"\n` });
chmodSync(join(folder, "ergodic"), 0o755);
cpSync(join(ROOT, "examples"), join(folder, "examples"), { recursive: true });
process.chdir(folder);

function runScript(code, names = scope) {
  const body = code
    .replace(/^import \{([^}]*)\} from "(ergodic[^"]*)";$/gm, "const {$1} = await load('$2');")
    .replace(/^(\s*)(.+); \/\/ => (.+)$/gm, "$1assertClose($2, $3, 1e-9, 1e-15);");
  return new AsyncFunction(...Object.keys(names), "load", "console", `{${body}\n}`)(
    ...Object.values(names),
    (name) => import(name),
    { log() {} },
  );
}

function runShell(line) {
  const env = { ...process.env, PATH: `${folder}${delimiter}${process.env.PATH}` };
  return spawnSync("sh", ["-c", `exec 2>&1; ${line}`], { cwd: folder, encoding: "utf8", env });
}

for (const file of filesIn("src", ".ts")) {
  const examples = [...read(file).matchAll(/^ *\* @example\n((?: *\* (?!@).*\n)+)/gm)];
  if (examples.length === 0) continue;
  test(`examples in ${file}`, async () => {
    // A family's own names come first, since several say `fit` or `simulate`.
    const family = `/${file.split("/")[1]}`;
    const names = { ...scope, ...(`.${family}` in exports && (await import(`ergodic${family}`))) };
    for (const [, lines] of examples) await runScript(lines.replace(/^ *\* /gm, ""), names);
  });
}

for (const file of ["README.md", ...filesIn("docs", ".md")]) {
  const page = read(file);
  if (!/^```(js|console)$/m.test(page)) continue;
  test(`examples in ${file}`, async () => {
    for (const [, code] of page.matchAll(/^```js\n(.*?)^```/gms)) await runScript(code);
    const current = page.replace(/(?<=^```console\n).*?(?=^```)/gms, (block) =>
      [...block.matchAll(/^\$ (.*)$/gm)].map(([line, command]) => `${line}\n${runShell(command).stdout}`).join(""),
    );
    if (process.env.UPDATE_DOCS) writeFileSync(join(ROOT, file), current);
    else assert.equal(current, page);
  });
}

/** The commands that the help lists, with those of each family. */
function commandsBelow(words) {
  const help = ergodic([...words, "--help"]).stdout.split("Examples:")[0];
  const listed = help.split(words.length > 0 ? "Commands:" : "Chains:")[1] ?? "";
  return [...listed.matchAll(/^ {2}(?!help )([\w-]+)( \[options\])?/gm)].flatMap(([, word, hasOptions]) => [
    ...(hasOptions ? [[...words, word].join(" ")] : []),
    ...(words.length === 0 && read("src/commands/index.ts").includes(`["${word} `) ? commandsBelow([word]) : []),
  ]);
}

const names = commandsBelow([]);
test("the help lists every command once", () => {
  const known = [...read("src/commands/index.ts").matchAll(/\["([^"]+)", \(\)/g)].map(([, name]) => name);
  assert.deepEqual(names.toSorted(), [...known, "studio"].sort());
});

for (const name of names) {
  test(`examples in the help of ${name}`, async () => {
    const examples = [...ergodic([...name.split(" "), "--help"]).stdout.matchAll(/^ {2}(ergodic .*)$/gm)];
    assert.ok(examples.length > 0);
    for (const [, example] of examples) {
      // A server never ends, so it passes once it has printed its address.
      if (name === "studio") {
        (await serving(example.split(" ").slice(2))).stop();
        continue;
      }
      const { status, stdout } = runShell(example);
      assert.equal(status, 0, `${example}: ${stdout}`);
    }
  });
}
