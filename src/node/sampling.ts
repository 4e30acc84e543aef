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
/** In milliseconds. A worker compiles everything afresh, so it is started only for a run that looks this long after a glance. */
const [GLANCE, WORTH_SHARING] = [100, 1500];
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
export async function sampleModule(file: string, options: SampleOptions<unknown> = {}): Promise<Samples<unknown>> {
  const target = await importTarget(file);
  let crew: Crew | undefined;
  try {
    const { plan, lengths, steps } = prepared("sampleModule", target, options);
    const { chains } = lengths;
    const recordings = new Map<number, Recording>();
    const next = new Int32Array(new SharedArrayBuffer(4));
    const done = new Float64Array(new SharedArrayBuffer(8 * SPACING * chains));
    // Functions cannot be sent to another thread.
    const helpers = typeof options.sampler === "object" ? 0 : Math.min(threadCount(), chains) - 1;
    const started = performance.now();

    const watch = () => {
      const elapsed = performance.now() - started;
      if (!crew && helpers > 0 && elapsed > GLANCE && (elapsed * steps) / total(done) > WORTH_SHARING) {
        const sent = { ...options, seed: plan.seed, onProgress: undefined };
        const setup = { file: resolve(file), options: sent, fingerprint: fingerprintOf(plan), next, done };
        crew = new Crew(helpers, { ...setup, spacing: SPACING }, recordings);
      }
      if (options.onProgress) progress(options, "sampling", total(done), steps);
    };
    const run = (chain: number) => {
      done[chain * SPACING] = 0;
      const onStep = () => {
        done[chain * SPACING]++;
        watch();
      };
      recordings.set(chain, record(plan, chain, lengths, onStep));
    };

    for (let chain = Atomics.add(next, 0, 1); chain < chains; chain = Atomics.add(next, 0, 1)) run(chain);
    while ((await crew?.isBusy()) && recordings.size < chains) watch();
    // Whatever a worker did not deliver, through an error or its own end, is run here.
    for (let chain = 0; chain < chains; chain++) if (!recordings.has(chain)) run(chain);
    const inOrder = Array.from({ length: chains }, (_, chain) => recordings.get(chain) as Recording);
    const samples = gathered(plan, lengths, inOrder, options);
    return crew?.differs ? { ...samples, notes: [DIFFERS, ...samples.notes] } : samples;
  } catch (error) {
    throw locatedIn(file, error);
  } finally {
    crew?.dismiss();
  }
}

/** The other threads. What they record goes into `recordings`. */
class Crew {
  differs = false;
  private readonly workers = new Set<Worker>();
  private wake = () => {};

  constructor(count: number, workerData: SamplerSetup, recordings: Map<number, Recording>) {
    try {
      while (this.workers.size < count) {
        const worker = new Worker(new URL("./sampler.cjs", import.meta.url), { workerData });
        this.workers.add(worker);
        worker.on("error", () => {}).on("exit", () => this.workers.delete(worker));
        worker.on("message", (message: SamplerMessage) => {
          if (message === "differs") this.differs = true;
          else recordings.set(message.chain, message.recording);
          this.wake();
        });
      }
    } catch {
      // Threads may be forbidden or used up. The caller then runs more of the chains, with the same result.
    }
  }

  /** Waits a moment for news, and tells whether any worker is left. */
  async isBusy(): Promise<boolean> {
    await new Promise<void>((resume) => {
      const timer = setTimeout(resume, GLANCE);
      this.wake = () => resume(clearTimeout(timer));
    });
    return this.workers.size > 0;
  }

  dismiss(): void {
    for (const worker of this.workers) worker.terminate();
  }
}

function total(done: Float64Array): number {
  let sum = 0;
  for (let at = 0; at < done.length; at += SPACING) sum += done[at];
  return sum;
}
