export type { Block, Blocks } from "./blocks.js";
export { renderJson } from "./json.js";
export { renderText, type TextOptions } from "./text.js";
