export type { Image } from "../core/image.js";
export { type FieldSample, type GibbsOptions, gibbs } from "./gibbs.js";
export { type MinimizeOptions, type Minimum, minimize } from "./minimize.js";
export { energy, type Field, ising, type Lattice, potts } from "./model.js";
export { type Segmentation, type SegmentOptions, segment } from "./segment.js";
