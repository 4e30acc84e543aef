export type { Settled } from "../chain/settle.js";
export { type ReadOptions, readChain, readLinks } from "./read.js";
export type { FileOptions } from "./reading.js";
export { type Records, readRecords, type TableOptions } from "./records.js";
export type { Chunks, Source } from "./source.js";
export { readText, readTextModel, writeTextModel } from "./text-model.js";
export { type Format, writeChain } from "./write.js";
export { writeMatrix, writeRecords } from "./write-csv.js";
export { writePaths } from "./write-paths.js";
