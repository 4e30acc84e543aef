import type { ReadonlySignal } from "@preact/signals";
import type { ComponentType } from "preact";
import type { Language } from "../core/language.js";

/** What `pages/NAME/page.tsx` exports. The `jobs.ts` beside it exports the functions that run in the worker. */
export interface Page {
  title: Record<Language, string>;
  View: ComponentType;
  /** The model as a link holds it, in JSON's values; `undefined` if it is too large for one. */
  stored: ReadonlySignal<unknown>;
  /** Shows what any version has stored, or with `undefined` the default model. It throws if `stored` is damaged. */
  restore(stored: unknown): void;
  /** Takes files that were dropped, chosen, or named on the command line. */
  open(files: File[]): void;
}
