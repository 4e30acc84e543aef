export type { Image } from "../core/image.js";
export { type MinimizeOptions, type Minimum, minimize } from "./minimize.js";
export { energy, type Field, ising, type Lattice, potts } from "./model.js";
export { type FieldSample, type SampleOptions, sample } from "./sample.js";
export { type Segmentation, type SegmentOptions, segment } from "./segment.js";
