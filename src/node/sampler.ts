// A thread that loads a model for itself, and runs the chains that it can claim.
import { Console } from "node:console";
import { Writable } from "node:stream";
import { parentPort, workerData } from "node:worker_threads";
import { type Recording, record } from "../mcmc/recording.js";
import { prepared, type SampleOptions } from "../mcmc/sample.js";
import { fingerprintOf, importTarget } from "./target-module.js";

export interface SamplerSetup {
  file: string;
  options: SampleOptions<unknown>;
  fingerprint: string;
  /** The number of the next chain to claim. */
  next: Int32Array;
  /** How many steps each chain has taken, `spacing` apart, so that no two threads write to one cache line. */
  done: Float64Array;
  spacing: number;
}

export type SamplerMessage = { chain: number; recording: Recording } | "differs";

async function work({ file, options, fingerprint, next, done, spacing }: SamplerSetup): Promise<void> {
  // What the module prints has been seen once already.
  globalThis.console = new Console(new Writable({ write: (_chunk, _encoding, written) => written() }));
  const post = (message: SamplerMessage, moved: ArrayBuffer[] = []) => parentPort?.postMessage(message, moved);
  const { plan, lengths } = prepared("sample", await importTarget(file), options);
  if (fingerprintOf(plan) !== fingerprint) return post("differs");
  for (let chain = Atomics.add(next, 0, 1); chain < lengths.chains; chain = Atomics.add(next, 0, 1)) {
    try {
      const recording = record(plan, chain, lengths, () => done[chain * spacing]++);
      post({ chain, recording }, [recording.values.buffer as ArrayBuffer]);
    } catch {
      // The caller runs this chain again, and meets the same error itself.
      Atomics.store(next, 0, lengths.chains);
    }
  }
}

work(workerData).finally(() => process.exit());
