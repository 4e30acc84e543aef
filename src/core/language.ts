import { grouped } from "./words.js";

export const LANGUAGES = ["en", "zh"] as const;
export type Language = (typeof LANGUAGES)[number];

/** What `listed` is to English. */
export function listedInChinese(items: readonly string[], most = 6): string {
  return items.length > most
    ? `${items.slice(0, most - 1).join("、")} 等 ${grouped(items.length)} 个`
    : items.join("、");
}
