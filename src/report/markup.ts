import { escapeMarkup } from "../core/words.js";

/** HTML or SVG that is safe to put into more of it. */
export class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[];
export type Attributes = Record<string, string | number | false | undefined>;

/** An element. All users' text reaches HTML and SVG through here: whatever is not `Markup` is escaped. */
export function element(name: string, attributes: Attributes, ...content: Content[]): Markup {
  let opening = name;
  for (const [key, value] of Object.entries(attributes)) {
    if (value === false || value === undefined) continue;
    opening += ` ${key}="${typeof value === "number" ? Number(value.toFixed(2)) : markupOf(value)}"`;
  }
  return new Markup(`<${opening}>${markupOf(content)}</${name}>`);
}

export function markupOf(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (Array.isArray(content)) return content.map(markupOf).join("");
  if (!content && content !== 0) return "";
  const text = String(content);
  // Nearly all text is plain, and the full search is slow.
  if (!/[^ -~]|[&<>"]/.test(text)) return text;
  return escapeMarkup(text);
}
