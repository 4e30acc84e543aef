import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { ROOT } from "./support.js";

/** Solves a large chain again and again in a new process. `sabotage` runs in each worker before the library's own code. */
function solveWith(sabotage, rounds) {
  const program = `
    import threads from "node:worker_threads";
    import { syncBuiltinESMExports } from "node:module";
    const Real = threads.Worker;
    let started = 0;
    threads.Worker = class extends Real {
      constructor(url, options) {
        started++;
        super(${JSON.stringify(sabotage)} + "; import(" + JSON.stringify(url.href) + ")", { ...options, eval: true });
      }
    };
    syncBuiltinESMExports();
    const { setThreads, stationary } = await import("ergodic");
    const { shape } = await import("./test/shapes.js");
    setThreads(2);
    stationary([[0.5, 0.5], [0.5, 0.5]]);
    console.log(started);
    const { model } = shape("random", 60_000);
    try {
      for (let round = 0; round < ${rounds}; round++) stationary(model);
      console.log(started, "done");
    } catch (error) {
      console.log(error.message, stationary(model).errorBound < 1e-9);
    }`;
  const options = { cwd: ROOT, encoding: "utf8", timeout: 100_000 };
  const { status, stdout, stderr } = spawnSync(process.execPath, ["--input-type=module", "-e", program], options);
  assert.equal(status, 0, stderr);
  return stdout;
}

test("a worker starts only for large work, and does not keep the process alive", () => {
  assert.equal(solveWith("", 3), "0\n1 done\n");
});

test("a worker that never starts costs only time", () => {
  assert.equal(solveWith("throw new Error('no start')", 3), "0\n1 done\n");
});

for (const [how, act] of [
  ["traps", "throw new Error('trap')"],
  ["exits", "process.exit(1)"],
]) {
  test(`a worker that ${how} in a kernel is an error, and the next call works`, () => {
    const sabotage = `
      const Real = WebAssembly.Instance;
      let armed = true;
      WebAssembly.Instance = function (...parts) {
        const { exports } = new Real(...parts);
        return { exports: { ...exports, sweepBand(...given) { if (armed) { armed = false; ${act}; } exports.sweepBand(...given); } } };
      }`;
    assert.match(solveWith(sabotage, 1000), /A worker thread failed.* true\n$/);
  });
}
