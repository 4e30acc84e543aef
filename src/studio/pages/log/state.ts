import { computed, signal } from "@preact/signals";
import { engineFor } from "../../engine.js";
import type * as jobs from "./jobs.js";
import { exampleModel, type Model, type Setting } from "./model.js";

export const engine = engineFor<typeof jobs>("log");
export const model = signal(exampleModel("subscriptions"));

/** The counts of the files in `model`, once they are known. `json` is missing if they are too many for a link. */
export const counted = signal<{ of: Model; json?: string } | undefined>();

/** A link holds a log's counts, and never its rows. */
export const stored = computed(() => {
  const { data, ...rest } = model.value;
  if (!("files" in data)) return { ...data, ...rest };
  if (counted.value?.of !== model.value) return {};
  return counted.value.json && { json: counted.value.json, name: data.files[0].name };
});

export function change(fields: Partial<Model>): void {
  model.value = { ...model.value, ...fields };
}

export function set(setting: Setting, value: string): void {
  const { [setting]: _, ...others } = model.value.settings;
  change({ settings: value.trim() ? { ...others, [setting]: value } : others, segment: undefined });
}

export function open(files: File[]): void {
  model.value = { data: { files, key: Math.random() }, settings: {}, order: 1 };
}
