import type { Kernels } from "./generated/signatures.js";

export const PAGE_BYTES = 2 ** 16;
export const MOST_PAGES = 2 ** 16;

/** What a platform lends the kernels: their code, their memory and, where it can, more threads. */
export interface Pool {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  /** How many threads can run at once, the caller's included. */
  cores: number;
  /** Starts workers until there are `threads` in all. It does not wait for them: they join when they are ready. */
  start(threads: number): void;
  /** Runs every band of a job and returns when all are done. `runBand` is how the caller takes its share. */
  run(job: Job, threads: number, runBand: (band: number) => void): void;
}

export interface Job {
  kernel: string;
  /** Band `b` is `[edges[b], edges[b + 1])`. */
  edges: ArrayLike<number>;
  parameters: readonly number[];
  /** What the caller does before it takes a share. Bands may wait for it. */
  meanwhile?(): void;
}

export function instantiate(module: WebAssembly.Module, memory: WebAssembly.Memory): Kernels {
  return new WebAssembly.Instance(module, { env: { memory } }).exports as unknown as Kernels;
}
