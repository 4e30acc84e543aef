import { computed, signal } from "@preact/signals";

const MOST_KEPT = 200;

/** A value with a past. Changes in a row that have the same `topic`, such as the keys typed in one cell, are undone as one. */
export function undoable<T>(first: T) {
  const line = signal<{ versions: T[]; at: number; topic?: string }>({ versions: [first], at: 0 });
  const move = (by: number) => {
    const { versions, at } = line.value;
    if (at + by in versions) line.value = { versions, at: at + by };
  };
  return {
    present: computed(() => line.value.versions[line.value.at]),
    canUndo: computed(() => line.value.at > 0),
    canRedo: computed(() => line.value.at < line.value.versions.length - 1),
    undo: () => move(-1),
    redo: () => move(1),
    change(next: T, topic?: string) {
      const { versions, at, topic: last } = line.value;
      const past = versions.slice(0, topic && topic === last ? at : at + 1).slice(-MOST_KEPT);
      line.value = { versions: [...past, next], at: past.length, topic };
    },
  };
}
