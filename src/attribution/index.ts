export { type AttributeOptions, type Attribution, attribute } from "./attribute.js";
export { type EventOptions, journeysOf } from "./events.js";
export type { Journey, Journeys } from "./journeys.js";
