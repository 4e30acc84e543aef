export interface Progress {
  phase: string;
  done: number;
  total?: number;
}

export interface Watched {
  /** Called during long work, at most every 50 ms. To cancel the work, throw from it. */
  onProgress?(progress: Progress): void;
}

const QUIET_MILLISECONDS = 50;
const lastCalled = new WeakMap<object, number>();

/** Call this between kernels, never while one runs: the callback may throw. */
export function progress({ onProgress }: Watched, phase: string, done: number, total?: number): void {
  if (!onProgress) return;
  const now = performance.now();
  if (now - (lastCalled.get(onProgress) ?? -Infinity) < QUIET_MILLISECONDS) return;
  lastCalled.set(onProgress, now);
  onProgress({ phase, done, total });
}
