import { batch, effect, signal } from "@preact/signals";
import type { LearningMethod } from "../../../mdp/learning/learner.js";
import { engineFor } from "../../engine.js";
import { undoable } from "../../undo.js";
import type * as jobs from "./jobs.js";
import { type Brush, EXAMPLES, type World } from "./world.js";

export const engine = engineFor<typeof jobs>("decisions");

export const versions = undoable<World>(EXAMPLES.classic);
export const world = versions.present;
export const brush = signal<Brush>("#");
/** A file that was opened, until it is dismissed or turns out to be a grid. */
export const file = signal<File | undefined>();

export const MODES = ["best", "sweeps", "learner"] as const;
export const mode = signal<(typeof MODES)[number]>("best");
export const method = signal<LearningMethod>("q-learning");
export const seed = signal(1);
export const step = signal(0);
export const isPlaying = signal(false);

/** Changes with one `topic` in a row are undone together. */
export function change(changes: Partial<World>, topic?: string): void {
  versions.change({ ...world.value, ...changes }, topic);
}

// Steps belong to one world and one method.
effect(() => {
  void [world.value, mode.value, method.value, seed.value];
  batch(() => {
    step.value = 0;
    isPlaying.value = false;
  });
});
