import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { gzipSync } from "node:zlib";
import { simulate, stationary } from "ergodic";
import { build } from "esbuild";
import { entryPoints } from "../scripts/library.js";
import { shifting } from "./dynamics.js";
import { permuting, shape } from "./shapes.js";
import { ROOT } from "./support.js";

/** Gzipped bytes. The kernels of every family are one WebAssembly module, which a bundler cannot cut. */
const MOST = { script: 33_000, withKernels: 80_000 };

async function bundle(contents, options) {
  const { outputFiles, warnings } = await build({
    stdin: { contents, resolveDir: ROOT },
    bundle: true,
    platform: "browser",
    target: "es2022",
    tsconfigRaw: {},
    write: false,
    logLevel: "silent",
    ...options,
  });
  assert.deepEqual(warnings, []);
  return outputFiles[0].text;
}

test("`stationary` bundles small for a browser, and gives the same bits there without shared memory or Node", async () => {
  const code = await bundle('import { stationary } from "ergodic"; globalThis.found = stationary(model);', {
    minify: true,
  });
  assert.doesNotMatch(code, /SharedArrayBuffer|node:|\bprocess\./);
  const sizes = { script: gzipSync(code.replace(/"AGFzbQ[^"]+"/, "")).length, withKernels: gzipSync(code).length };
  for (const [part, size] of Object.entries(sizes)) assert.ok(size <= MOST[part], `${part} takes ${size} bytes`);
  for (const { model } of [
    shape("grid", 40_000),
    shape("random", 40_000),
    permuting(200_003, 8, (at) => 1 + (at % 3)),
  ]) {
    const page = { model, Float64Array, Int32Array, performance };
    runInNewContext(code, page);
    assert.deepEqual(page.found.distribution, stationary(model).distribution);
  }
});

test("a long path on a large chain is the same without shared memory", async () => {
  const page = { model: shifting(8), options: { from: 0, steps: 600_000, seed: 1, summary: true } };
  const code = await bundle('import { simulate } from "ergodic"; globalThis.found = simulate(model, options);');
  runInNewContext(code, Object.assign(page, { Float64Array, Int32Array, performance }));
  assert.deepEqual(page.found.occupancy, simulate(page.model, page.options).occupancy);
});

test("every entry point but `ergodic/node` bundles for a browser, without a warning", async () => {
  const names = Object.keys(entryPoints).filter((name) => name !== "ergodic/node");
  await bundle(names.map((name, at) => `export * as entry${at} from "${name}";`).join("\n"), { format: "esm" });
});
