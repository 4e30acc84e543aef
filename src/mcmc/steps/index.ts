export { cycle, mixture } from "./combine.js";
export { gibbs } from "./gibbs.js";
export { metropolis } from "./metropolis.js";
export { nuts } from "./nuts.js";
export { randomWalk } from "./random-walk.js";
export { slice } from "./slice.js";
