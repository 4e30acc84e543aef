import { signal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { PlayerButtons } from "../../controls.js";
import { isGrid } from "./model.js";
import { engine, good, isPlaying, rewind, seed, step } from "./state.js";
import type { Frame } from "./work/findings.js";

/** Steps a second. */
const SPEEDS = [1, 2, 10, 100, 1000];
const SHORTEST_TICK = 50;
const LAST_STEP = 100_000;
/** Frames come from the worker in batches. The first is small, as every edit asks for it again. */
const BATCH = { first: 20, edited: 500, held: 100 };

const speed = signal(1);

/** How long a move may take on the screen, or 0 if steps come too fast to follow. */
export const moveMilliseconds = () =>
  isPlaying.value && speed.value > 2 ? 0 : 800 / (isPlaying.value ? speed.value : 1);

/** The frame of the player's step, or the last one until that is ready. The clock waits for it. */
export function useFrame(isDiscrete: boolean): { frame?: Frame; isWaiting: boolean } {
  const { source, damping, from } = good.value;
  const size = step.value < BATCH.edited ? BATCH.first : isGrid(source) ? BATCH.edited : BATCH.held;
  const first = step.value - (step.value % size);
  const {
    value: frames,
    isBusy,
    failure,
  } = engine.useJob("flow", isDiscrete ? { source, damping, from, seed: seed.value, first, count: size } : undefined);
  const last = useRef<Frame | undefined>(undefined);
  last.current = frames?.[step.value - frames[0].step] ?? last.current;

  const tick = Math.max(SHORTEST_TICK, 1000 / speed.value);
  useEffect(() => {
    if (!isPlaying.value || isBusy) return undefined;
    const timer = setTimeout(() => advance(Math.round((speed.value * tick) / 1000)), tick);
    return () => clearTimeout(timer);
  }, [isPlaying.value, isBusy, step.value, speed.value]);
  return { frame: isDiscrete && !failure ? last.current : undefined, isWaiting: isBusy };
}

function advance(steps: number): void {
  step.value = Math.min(LAST_STEP, step.value + steps);
  if (step.value === LAST_STEP) isPlaying.value = false;
}

export function Controls() {
  const reset = () => {
    rewind();
    seed.value++;
  };
  return (
    <PlayerButtons isPlaying={isPlaying} speed={speed} speeds={SPEEDS} onStep={() => advance(1)} onReset={reset} />
  );
}
