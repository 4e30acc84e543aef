export type { Block, Blocks } from "./blocks.js";
export { renderJson } from "./json.js";
export { renderSteps } from "./steps.js";
export { renderText, type TextOptions } from "./text.js";
