import code from "./generated/plain.wasm";
import { MOST_PAGES, type Pool } from "./pool.js";

/** A page without cross-origin isolation has no shared memory, so the caller runs every band. */
export function createPool(): Pool {
  return {
    module: new WebAssembly.Module(code),
    memory: new WebAssembly.Memory({ initial: 1, maximum: MOST_PAGES }),
    cores: 1,
    start() {},
    run({ edges, meanwhile }, _threads, runBand) {
      meanwhile?.();
      for (let band = 0; band < edges.length - 1; band++) runBand(band);
    },
  };
}
