export type { Observation, Observations, Observed } from "../core/observations.js";
export type { Prior } from "./baum-welch.js";
export type { Categorical, Custom, Emission, Gaussian, Given, Mixture, Poisson, Words } from "./emission.js";
export { type Candidate, type Fit, type FitOptions, fit } from "./fit.js";
export { type Decoding, decode, filter, type Posterior, type Score, score, smooth } from "./infer.js";
export { type Hmm, type HmmParts, hiddenChain, hmm } from "./model.js";
