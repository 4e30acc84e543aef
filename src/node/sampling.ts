import { resolve } from "node:path";
import { Worker } from "node:worker_threads";
import { progress } from "../core/progress.js";
import { threadCount } from "../kernels/bands.js";
import { type Recording, record } from "../mcmc/recording.js";
import { gathered, prepared, type SampleOptions, type Samples } from "../mcmc/sample.js";
import type { SamplerMessage, SamplerSetup } from "./sampler.js";
import { fingerprintOf, importTarget, locatedIn } from "./target-module.js";

/** Doubles in a cache line. */
const SPACING = 8;
const PROGRESS_MILLISECONDS = 100;
const DIFFERS =
  "The module is another model each time it is loaded, as with Math.random(). One thread ran every chain, and the seed will not repeat them.";

/**
 * `sample` for the target that a module exports, with the chains shared among the cores. The draws are those that
 * `sample` gives. Steps of your own belong in the module, as its `sampler`.
 *
 * @example
 * const { parameters } = await sampleModule("examples/eight-schools.mjs", { seed: 1 });
 * parameters.slice(0, 2); // => ["mu", "tau"]
 */
export async function sampleModule(file: string, given: SampleOptions<unknown> = {}): Promise<Samples<unknown>> {
  const target = await importTarget(file);
  const workers: Worker[] = [];
  try {
    const { plan, lengths, steps } = prepared("sampleModule", target, given);
    const { chains } = lengths;
    const recordings = new Map<number, Recording>();
    const next = new Int32Array(new SharedArrayBuffer(4));
    const done = new Float64Array(new SharedArrayBuffer(8 * SPACING * chains));
    const report = () => {
      if (given.onProgress)
        progress(
          given,
          "sampling",
          done.reduce((sum, each) => sum + each),
          steps,
        );
    };
    const run = (chain: number) => {
      done[chain * SPACING] = 0;
      const onStep = () => {
        done[chain * SPACING]++;
        report();
      };
      recordings.set(chain, record(plan, chain, lengths, onStep));
    };

    const notes = new Set<string>();
    // Functions cannot be sent to another thread.
    const helpers = typeof given.sampler === "object" ? 0 : Math.min(threadCount(), chains) - 1;
    const options = { ...given, seed: plan.seed, onProgress: undefined };
    const setup = helpers > 0 && {
      file: resolve(file),
      options,
      fingerprint: fingerprintOf(plan),
      next,
      done,
      spacing: SPACING,
    };
    for (let started = 0; setup && started < helpers; started++) workers.push(...spawned(setup));
    let running = workers.length;
    let wake = () => {};
    for (const worker of workers) {
      worker.on("message", (message: SamplerMessage) => {
        if (message === "differs") notes.add(DIFFERS);
        else recordings.set(message.chain, message.recording);
        wake();
      });
      worker.on("error", () => {}).on("exit", () => running--);
    }

    for (let chain = Atomics.add(next, 0, 1); chain < chains; chain = Atomics.add(next, 0, 1)) run(chain);
    for (await new Promise(setImmediate); running > 0 && recordings.size < chains; report()) {
      await new Promise<void>((resume) => {
        const timer = setTimeout(resume, PROGRESS_MILLISECONDS);
        wake = () => resume(clearTimeout(timer));
      });
    }
    // Whatever a worker did not deliver, through an error or its own end, is run here.
    for (let chain = 0; chain < chains; chain++) if (!recordings.has(chain)) run(chain);
    const inOrder = Array.from({ length: chains }, (_, chain) => recordings.get(chain) as Recording);
    const samples = gathered(plan, lengths, inOrder, given);
    return { ...samples, notes: [...notes, ...samples.notes] };
  } catch (error) {
    throw locatedIn(file, error);
  } finally {
    for (const worker of workers) worker.terminate();
  }
}

function spawned(workerData: SamplerSetup): Worker[] {
  try {
    return [new Worker(new URL("./sampler.cjs", import.meta.url), { workerData })];
  } catch {
    // Threads may be forbidden or used up. The caller then runs every chain, with the same result.
    return [];
  }
}
