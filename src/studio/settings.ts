import { computed, effect, type ReadonlySignal, type Signal, signal } from "@preact/signals";
import { LANGUAGES, type Language } from "../core/language.js";

const prefers = (query: string) => matchMedia(`(${query})`).matches;

export const language = remembered("language", LANGUAGES, navigator.language.startsWith("zh") ? "zh" : "en");
export const theme = remembered("theme", ["light", "dark"], prefers("prefers-color-scheme: dark") ? "dark" : "light");
export const mayMove = () => !prefers("prefers-reduced-motion: reduce");

/** A table of words that follows the language. */
export function translated<Words>(tables: Record<Language, Words>): ReadonlySignal<Words> {
  return computed(() => tables[language.value]);
}

effect(() => {
  document.documentElement.lang = language.value === "zh" ? "zh-Hans" : "en";
  document.documentElement.dataset.theme = theme.value;
});

/** A choice is kept once it is made. Until then the browser's preference holds. */
function remembered<T extends string>(name: string, choices: readonly T[], preferred: T): Signal<T> {
  const key = `ergodic.${name}`;
  const kept = withStorage((storage) => storage.getItem(key));
  const choice = signal(choices.find((each) => each === kept) ?? preferred);
  choice.subscribe((value) =>
    withStorage((storage) => (kept || value !== preferred ? storage.setItem(key, value) : storage.removeItem(key))),
  );
  return choice;
}

function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    // A browser may refuse storage, and the choice then lasts for this visit.
    return undefined;
  }
}
