import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { stationary } from "ergodic";
import { build } from "esbuild";
import { shape } from "./shapes.js";
import { ROOT } from "./support.js";

test("the core bundles for a browser, and gives the same bits there without shared memory or Node", async () => {
  const { outputFiles } = await build({
    stdin: {
      contents: 'import { stationary } from "ergodic"; globalThis.found = stationary(model);',
      resolveDir: ROOT,
    },
    bundle: true,
    platform: "browser",
    tsconfigRaw: {},
    write: false,
    logLevel: "error",
  });
  assert.doesNotMatch(outputFiles[0].text, /SharedArrayBuffer|node:/);
  for (const name of ["grid", "random"]) {
    const { model } = shape(name, 40_000);
    const page = { model, Float64Array, Int32Array, performance };
    runInNewContext(outputFiles[0].text, page);
    assert.deepEqual(page.found.distribution, stationary(model).distribution);
  }
});
