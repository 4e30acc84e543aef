// What runs in the worker.
export { exported, pasted, read } from "./work/files.js";
export { flow, hitting, longRunTable, overview, worked } from "./work/findings.js";
export { approach, curves, diagram, eigenvalues, heat } from "./work/pictures.js";
export { arrival, timeline } from "./work/timeline.js";
