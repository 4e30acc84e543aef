export type { Chunks, Source } from "./source.js";
