import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { InputError } from "ergodic";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const COMMAND = join(ROOT, "dist/cli.cjs");

/** Settings for fast-check: the same cases on every run, unless SEED asks for others. */
export const seeded = (numRuns) => ({ seed: Number(process.env.SEED ?? 1), numRuns });

/** Runs the command from the package's folder. */
export function ergodic(args, options = {}) {
  return spawnSync(process.execPath, [COMMAND, ...args], {
    cwd: ROOT,
    encoding: "utf8",
    maxBuffer: 2 ** 28,
    ...options,
  });
}

export function ergodicJson(args, options) {
  const { status, stdout, stderr } = ergodic([...args, "--json"], options);
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

/** Starts `ergodic studio` on a free port, and gives the address that it prints. */
export async function serving(args = []) {
  const words = [COMMAND, "studio", ...args, "--no-open", "--port", "0"];
  const server = spawn(process.execPath, words, { cwd: ROOT, stdio: ["ignore", "pipe", "inherit"] });
  for await (const line of createInterface(server.stdout)) {
    const address = /http:\S+/.exec(line)?.[0];
    if (address) return { address, stop: () => server.kill() };
  }
  assert.fail("the server ended without an address");
}

/** A folder with these files in it, removed when the process ends. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "ergodic-"));
  folders.push(folder);
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

const folders = [];
process.on("exit", () => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

/** The paths, from the package's folder, of the files below `folder` with this ending. */
export function filesIn(folder, ending) {
  const names = readdirSync(join(ROOT, folder), { recursive: true }).filter((name) => name.endsWith(ending));
  return names.map((name) => `${folder}/${name.replaceAll("\\", "/")}`).sort();
}

/** Numbers agree within `absolute + relative · |expected|`; arrays, maps and the expected keys of objects item by item. */
export function assertClose(actual, expected, relative = 1e-12, absolute = 0, path = "value") {
  if (typeof expected === "number" && Number.isFinite(expected)) {
    const isClose =
      typeof actual === "number" && Math.abs(actual - expected) <= absolute + relative * Math.abs(expected);
    assert.ok(isClose, `${path} is ${actual}, not ${expected}`);
  } else if (typeof expected !== "object" || expected === null)
    assert.equal(actual, expected, `${path} is ${actual}, not ${expected}`);
  else if (expected instanceof Map) assertClose([...actual], [...expected], relative, absolute, path);
  else {
    if ("length" in expected) assert.equal(actual.length, expected.length, `the length of ${path}`);
    for (const key of Object.keys(expected))
      assertClose(actual[key], expected[key], relative, absolute, `${path}.${key}`);
  }
}

/** `act` throws an `InputError` with this code, whose message matches each pattern. */
export function assertRefuses(act, code, ...patterns) {
  assert.throws(act, (error) => {
    assert.ok(error instanceof InputError, error);
    assert.equal(error.code, code, error.message);
    for (const pattern of patterns) assert.match(error.message, pattern);
    return true;
  });
}

export { uniforms } from "../bench/shapes.js";

/** A module below the public entries, such as `stats/special`. */
export async function internal(path) {
  const { build } = await import("esbuild");
  const { outputFiles } = await build({
    entryPoints: [join(ROOT, `src/${path}.ts`)],
    alias: { "#pool": join(ROOT, "src/kernels/pool-browser.ts") },
    loader: { ".wasm": "binary" },
    bundle: true,
    format: "esm",
    target: "es2023",
    write: false,
  });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}
