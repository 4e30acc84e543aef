import { batch, computed, type ReadonlySignal, signal } from "@preact/signals";
import { cached } from "../../../core/cache.js";
import type { ReadOptions } from "../../../io/read.js";
import { engineFor, type Failure } from "../../engine.js";
import { language } from "../../settings.js";
import { undoable } from "../../undo.js";
import { exampleModel, translatedStates } from "./gallery.js";
import type * as jobs from "./jobs.js";
import { check, type Grid, type Held, isGrid, type Model, withCells } from "./model.js";

/** Two workers, so that no slow picture holds up the numbers or the player. */
export const [engine, painter] = [engineFor<typeof jobs>("chain"), engineFor<typeof jobs>("chain")];

export const defaultModel = (time: Grid["time"]) =>
  exampleModel(time === "discrete" ? "weather" : "pumps", language.value);

/** Which of the two pages is on the bench. Each has its own line of versions. */
export const shelf = signal<Grid["time"]>("discrete");
const lines = { discrete: undoable(defaultModel("discrete")), continuous: undoable(defaultModel("continuous")) };
const line = computed(() => lines[shelf.value]);
export const versions = {
  canUndo: computed(() => line.value.canUndo.value),
  canRedo: computed(() => line.value.canRedo.value),
  undo: () => line.value.undo(),
  redo: () => line.value.redo(),
  change: (next: Model, topic?: string) => line.value.change(next, topic),
};
export const model = computed(() => line.value.present.value);

const faultsOf = cached((source: Model["source"]) => (isGrid(source) ? check(source) : []));
export const checked = computed(() => faultsOf(model.value.source));

function lastGoodOf(present: ReadonlySignal<Model>): ReadonlySignal<Model> {
  let lastGood = present.value;
  return computed(() => {
    const { source, damping } = present.value;
    lastGood = faultsOf(source).some(({ fault }) => fault) ? { ...lastGood, damping } : present.value;
    return lastGood;
  });
}

export const goodOn = {
  discrete: lastGoodOf(lines.discrete.present),
  continuous: lastGoodOf(lines.continuous.present),
};
/** The model that the results are about. While the editor holds a fault, it is the last that had none. */
export const good = computed(() => goodOn[shelf.value].value);

export const step = signal(0);
export const isPlaying = signal(false);
export const seed = signal(1);

export function rewind(): void {
  step.value = 0;
  isPlaying.value = false;
}

export function change(fields: Partial<Model>, topic?: string): void {
  versions.change({ ...model.value, ...fields }, topic);
}

language.subscribe((chosen) => {
  for (const { present, change } of Object.values(lines)) {
    const states = translatedStates(present.peek(), chosen);
    if (states) change({ ...present.peek(), source: { ...(present.peek().source as Grid), states } });
  }
});

/** The last file that was opened: being read, refused, or read with notes. */
export const opening = signal<{ held: Held; failure?: Failure; notes?: string[] } | undefined>();
let reading: AbortController | undefined;

export function enter(time: Grid["time"]): void {
  if (shelf.value !== time)
    afresh(() => {
      shelf.value = time;
    });
}

export function show(next: Model): void {
  afresh(() => versions.change(next));
}

function afresh(act: () => void): void {
  reading?.abort();
  batch(() => {
    act();
    opening.value = undefined;
    rewind();
  });
}

/** `states` labels a matrix of as many rows that has no labels of its own. */
export async function open(files: File[], options: ReadOptions = {}, states?: string[]): Promise<void> {
  const held = { id: Math.random(), files, options };
  reading?.abort();
  reading = new AbortController();
  opening.value = { held };
  const { value, failure } = await engine.ask("read", held, reading.signal);
  if (opening.value?.held !== held) return;
  batch(() => {
    if (value) {
      const { source } = value.model;
      show(
        isGrid(source) && source.states.length === states?.length
          ? { ...value.model, source: { ...source, states } }
          : value.model,
      );
    }
    opening.value = failure || value?.notes.length ? { held, failure, notes: value?.notes } : undefined;
  });
}

/** A block of numbers goes into the cells from `place` on, if it fits. A whole matrix or table is read as a file is. */
export async function paste(text: string, name: string, place?: [row: number, column: number]): Promise<void> {
  const { value: block } = await engine.ask("pasted", text);
  const grid = model.value.source as Grid;
  if (block && place) {
    const [top, left] = place;
    const [height, width] = [block.length, Math.max(...block.map((row) => row.length))];
    const isWhole = top + left === 0 && height === width && height > 1;
    if (!isWhole && Math.max(top + height, left + width) <= grid.states.length)
      return change({ source: withCells(grid, top, left, block) });
  }
  return open(
    [new File([text], name)],
    { normalize: true, ...(block && grid.time === "continuous" && { continuous: true }) },
    block && grid.states,
  );
}
