// Runs every example: those in doc comments, in the manual and in each command's help.
// In JavaScript, `expression; // => value` is checked. In a `console` block, the output under each `$` line is
// checked; UPDATE_DOCS=1 writes the current output into the page instead. In Python and R, the `# => line` comments
// are what the page's blocks print together.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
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
// The examples come here as they do for a user of the installed package.
assert.equal(ergodic(["examples"], { cwd: folder }).status, 0);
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

const env = { ...process.env, PATH: `${folder}${delimiter}${process.env.PATH}` };
const runShell = (line) => spawnSync("sh", ["-c", `exec 2>&1; ${line}`], { cwd: folder, encoding: "utf8", env });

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

for (const [language, program, probe] of [
  ["python", "python3", "-c 'import json'"],
  ["r", "Rscript", "-e 'library(jsonlite)'"],
]) {
  const skip = runShell(`${program} ${probe}`).status !== 0 && `this needs ${program} ${probe} to work`;
  test(`examples in ${language}`, { skip }, () => {
    const blocks = [...read("docs/python-and-r.md").matchAll(new RegExp(`^\`{3}${language}\n(.*?)^\`{3}`, "gms"))];
    const code = blocks.map(([, lines]) => lines).join("");
    writeFileSync(`example.${language}`, code);
    const { stdout, stderr } = spawnSync(program, [`example.${language}`], { encoding: "utf8", env });
    const expected = [...code.matchAll(/# => (.*)$/gm)].map(([, line]) => line);
    assert.ok(expected.length > 0);
    assert.deepEqual(stdout.trimEnd().split(/ *\n/), expected, stderr);
  });
}

const known = [...read("src/commands/index.ts").matchAll(/\["([^"]+)", \(\)/g)].map(([, name]) => name.split(" "));
const firstWords = [...new Set([...known.map(([first]) => first), "studio", "examples"])];
const done = new Set();

for (const name of new Set(["", ...firstWords, ...known.map((words) => words.join(" "))])) {
  test(`examples in the help of ${name || "ergodic"}`, async () => {
    const help = ergodic([...name.split(" ").filter(Boolean), "--help"]).stdout;
    const listed = help.split("Examples:")[0].split(name ? "Commands:" : "Chains:")[1] ?? "";
    assert.deepEqual(
      [...listed.matchAll(/^ {2}(?!help )([\w-]+)/gm)].map(([, word]) => word),
      name ? known.filter(([first, second]) => first === name && second).map(([, second]) => second) : firstWords,
    );
    const examples = [...help.matchAll(/^ {2}(ergodic .*)$/gm)].map(([, example]) => example);
    assert.ok(examples.length > 0);
    for (const example of examples.filter((each) => !done.has(each))) {
      // A server never ends, so it passes once it has printed its address.
      if (name === "studio") (await serving(example.split(" ").slice(2))).stop();
      else {
        const { status, stdout } = runShell(example);
        assert.equal(status, 0, `${example}: ${stdout}`);
      }
      done.add(example);
    }
  });
}

test("`ergodic examples` leaves a file that is there, and is suggested where the folder is missing", () => {
  const cwd = folderWith();
  assert.match(ergodic(["analyze", "examples/weather.csv"], { cwd }).stderr, /run: ergodic examples/);
  mkdirSync(join(cwd, "examples"));
  writeFileSync(join(cwd, "examples/weather.csv"), "mine");
  assert.match(ergodic(["examples"], { cwd }).stdout, /left as they are: weather\.csv\./);
  assert.equal(readFileSync(join(cwd, "examples/weather.csv"), "utf8"), "mine");
  assert.deepEqual(readFileSync(join(cwd, "examples/shapes.png")), readFileSync(join(ROOT, "examples/shapes.png")));
});
