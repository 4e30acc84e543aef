export { type Estimates, type Forecast, filter, forecast, smooth } from "./filter.js";
export { type FitOptions, type Fitted, fit } from "./fit.js";
export { analyze, type LongRun } from "./long-run.js";
export { type FullModel, type LinearModel, linearModel } from "./model.js";
export { simulate, type Trajectory } from "./simulate.js";
