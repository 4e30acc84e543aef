// Installs the package outside the checkout, from a tarball and from git, and uses it as a stranger would.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "ergodic-install-"));
const run = (cwd, file, ...args) =>
  execFileSync(file, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });

const PROGRAM = `
import { chain, exactChain, type Fraction, stationary } from "ergodic";
import { renderJson } from "ergodic/report";
const shares: Float64Array | null = stationary(chain([[0.9, 0.1], [0.4, 0.6]])).distribution;
const fractions: Fraction[] | null = stationary(exactChain([[0.9, 0.1], [0.4, 0.6]])).distribution;
console.log([...renderJson([shares?.[1].toFixed(9), fractions])].join(""));
`;

try {
  run(root, "npm", "pack", "--silent", "--pack-destination", scratch);
  const sources = { tarball: join(scratch, readdirSync(scratch)[0]), git: `git+${pathToFileURL(root)}` };
  for (const [name, source] of Object.entries(sources)) {
    const project = join(scratch, name);
    mkdirSync(project);
    writeFileSync(join(project, "package.json"), '{ "private": true, "type": "module" }');
    writeFileSync(join(project, "use.ts"), PROGRAM);
    run(project, "npm", "install", "--no-audit", "--no-fund", "--loglevel=error", source);

    run(project, "node_modules/.bin/ergodic", "examples");
    const report = run(project, "node_modules/.bin/ergodic", "analyze", "examples/weather.csv");
    assert.match(report, /sunny +0\.463415/);
    assert.ok(readdirSync(join(project, "node_modules/ergodic/dist/studio")).includes("licences.txt"));
    run(
      project,
      process.execPath,
      join(root, "node_modules/typescript/bin/tsc"),
      "--strict",
      "--module",
      "nodenext",
      "use.ts",
    );
    assert.equal(run(project, process.execPath, "use.js"), '["0.200000000",["4/5","1/5"]]\n');
    console.log(`Installed from ${name}: the command, the import and the types work.`);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
