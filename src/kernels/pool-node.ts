import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import {
  awaitChange,
  claim,
  createBoard,
  FAILED,
  FINISHED,
  finish,
  KERNEL,
  PARAMETERS,
  THREADS,
  UNCLAIMED,
  withdraw,
} from "./board.js";
import code from "./generated/shared.wasm";
import { MOST_PAGES, type Pool } from "./pool.js";
import type { WorkerSetup } from "./worker.js";

/** No band takes this long, so a worker that finishes none in this many seconds is gone. */
const PATIENCE_SECONDS = 120;

/** Workers on shared memory. The caller claims bands too, so a worker that is late or never starts costs only time. */
export function createPool(): Pool {
  const module = new WebAssembly.Module(code);
  const memory = new WebAssembly.Memory({ initial: 1, maximum: MOST_PAGES, shared: true });
  const names = WebAssembly.Module.exports(module).map(({ name }) => name);
  const board = createBoard();
  const { flags } = board;
  let started = 1;

  return {
    module,
    memory,
    cores: availableParallelism(),
    start(threads) {
      for (; started < threads; started++) spawn({ module, memory, board, thread: started });
    },
    run({ kernel, edges, parameters, meanwhile }, threads, runBand) {
      const bands = edges.length - 1;
      board.edges.set(edges);
      board.parameters.set(parameters);
      flags[KERNEL] = names.indexOf(kernel);
      flags[PARAMETERS] = parameters.length;
      flags[FINISHED] = flags[FAILED] = 0;
      if (Atomics.exchange(flags, THREADS, threads) !== threads) Atomics.notify(flags, THREADS);
      Atomics.store(flags, UNCLAIMED, bands);
      Atomics.notify(flags, UNCLAIMED);
      try {
        meanwhile?.();
        for (let band = claim(flags, 0); band >= 0; band = claim(flags, 0)) {
          try {
            runBand(band);
          } finally {
            finish(flags);
          }
        }
      } finally {
        // Even after a failure, no worker may be left writing to memory that the caller is about to release.
        awaitBands(flags, bands - withdraw(flags));
      }
      if (Atomics.load(flags, FAILED)) throw new Error(`A worker thread failed in the kernel ${kernel}.`);
    },
  };
}

function spawn(workerData: WorkerSetup): void {
  try {
    const worker = new Worker(new URL("./worker.cjs", import.meta.url), { workerData, execArgv: [], env: {} });
    worker.on("error", () => {}).unref();
  } catch {
    // Threads may be forbidden or used up. The caller then runs every band, with the same result.
  }
}

function awaitBands(flags: Int32Array, claimed: number): void {
  // Counting one-second waits, not clock time, lets a suspended process resume.
  for (let silent = 0, done = Atomics.load(flags, FINISHED); done < claimed; done = Atomics.load(flags, FINISHED)) {
    silent = awaitChange(flags, FINISHED, done, 1000) ? 0 : silent + 1;
    if (silent >= PATIENCE_SECONDS) throw new Error("A worker thread stopped before it finished its share.");
  }
}
