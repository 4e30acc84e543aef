import { createPool } from "#pool";
import type { Kernels } from "./generated/signatures.js";
import { instantiate, type Pool } from "./pool.js";

let started: { pool: Pool; kernels: Kernels } | undefined;

/** The kernels are compiled on first use, so that importing the library costs nothing. */
export function engine(): { pool: Pool; kernels: Kernels } {
  if (!started) {
    const pool = createPool();
    started = { pool, kernels: instantiate(pool.module, pool.memory) };
  }
  return started;
}

export function kernels(): Kernels {
  return engine().kernels;
}
