import { workerData } from "node:worker_threads";
import { awaitChange, type Board, claim, FAILED, finish, KERNEL, PARAMETERS, THREADS, UNCLAIMED } from "./board.js";
import { instantiate } from "./pool.js";

export interface WorkerSetup {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  board: Board;
  thread: number;
}

const { module, memory, board, thread } = workerData as WorkerSetup;
const { flags, edges, parameters } = board;
const kernels = instantiate(module, memory);
const byNumber = Object.values(kernels) as ((...parameters: number[]) => void)[];
kernels.setThread(thread);

for (;;) {
  const threads = Atomics.load(flags, THREADS);
  if (thread >= threads) {
    Atomics.wait(flags, THREADS, threads);
    continue;
  }
  const band = claim(flags);
  if (band < 0) {
    awaitChange(flags, UNCLAIMED, 0);
    continue;
  }
  try {
    byNumber[flags[KERNEL]](band, edges[band], edges[band + 1], ...parameters.subarray(0, flags[PARAMETERS]));
  } catch {
    Atomics.store(flags, FAILED, 1);
  } finally {
    finish(flags);
  }
}
