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
// V8 can miss a growth that came while this thread was starting, and its atomics would then trap past the old end.
memory.grow(0);

let isInBand = false;
// However this thread ends, the caller must not be left waiting for its band.
process.on("exit", () => isInBand && endBand(false));

for (;;) {
  const threads = Atomics.load(flags, THREADS);
  const band = thread < threads ? claim(flags, thread) : -1;
  if (band >= 0) runBand(band);
  else if (thread < threads) awaitChange(flags, UNCLAIMED, 0);
  else Atomics.wait(flags, THREADS, threads);
}

function runBand(band: number): void {
  isInBand = true;
  try {
    byNumber[flags[KERNEL]](band, edges[band], edges[band + 1], ...parameters.subarray(0, flags[PARAMETERS]));
    endBand(true);
  } catch {
    endBand(false);
  }
}

function endBand(isDone: boolean): void {
  isInBand = false;
  if (!isDone) Atomics.store(flags, FAILED, 1);
  finish(flags);
}
