export { type Counts, type PoissonOptions, poisson } from "./counts.js";
export { type FitOptions, fit, type PoissonFit, type RateEstimate } from "./fit.js";
export type { RateTable } from "./intensity.js";
export {
  type Arrivals,
  type PoissonSimulation,
  type SimulateOptions,
  type Spread,
  type StreamOptions,
  simulate,
  simulateStream,
} from "./simulate.js";
export type { Size } from "./sizes.js";
export { type Check, type PoissonTest, type TestOptions, test } from "./test.js";
export type { CountData } from "./window.js";
