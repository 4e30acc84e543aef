export { type Absorption, absorption, type Fundamental, fundamentalMatrix } from "./chain/absorption.js";
export { type Analysis, analyze } from "./chain/analyze.js";
export { type ChainOptions, chain, exactChain, type Model, type Rows } from "./chain/build.js";
export { type Class, type Classification, canonicalForm, classify } from "./chain/classify.js";
export {
  type Discretized,
  type DiscretizeOptions,
  discretize,
  type JumpChain,
  jumps,
} from "./chain/continuous/discretize.js";
export type { EventChunk } from "./chain/continuous/events.js";
export { type DefaultOptions, type DefaultTable, defaultTable, type ObservedDefault } from "./chain/credit/defaults.js";
export { type FoundGenerator, type GeneratorOptions, generator } from "./chain/credit/generator.js";
export { spreadWithdrawn, type WithdrawnOptions } from "./chain/credit/ratings.js";
export { damp } from "./chain/damp.js";
export { chainFromEdges, type Edge, type EdgeOptions } from "./chain/edges.js";
export type { Estimator } from "./chain/estimator.js";
export {
  type Evolution,
  type EvolveOptions,
  evolve,
  type TimedEvolution,
  type TimedEvolveOptions,
} from "./chain/evolve.js";
export { explain, type Step } from "./chain/explain.js";
export { type Explored, type ExploreOptions, explore } from "./chain/explore.js";
export { type Hit, type HitOptions, hit } from "./chain/hit.js";
export { type Limit, type LimitOptions, limit } from "./chain/limit.js";
export { type Links, linksFromEdges } from "./chain/links.js";
export { type Lumping, type LumpOptions, lump } from "./chain/lump.js";
export { type Metastable, type MetastableOptions, type MetastableSet, metastable } from "./chain/metastable.js";
export { type Mixing, type MixingOptions, mixing } from "./chain/mixing.js";
export { type Chain, transitionMatrix } from "./chain/model.js";
export { type Passage, passage } from "./chain/passage-times.js";
export { type PathOptions, type PathProbability, path } from "./chain/path.js";
export { type Power, type PowerOptions, power, type TimedPower, type TimedPowerOptions } from "./chain/power.js";
export { type RankOptions, type Ranks, rank } from "./chain/rank.js";
export { type Imbalance, type Recurrence, recurrence } from "./chain/recurrence.js";
export { reverse } from "./chain/reverse.js";
export { type Reward, type RewardOptions, reward } from "./chain/reward.js";
export type { SampleOptions } from "./chain/sampling.js";
export { type Influence, type Sensitivity, type SensitivityOptions, sensitivity } from "./chain/sensitivity.js";
export {
  type PathStream,
  type SimulateOptions,
  type Simulation,
  type SimulationSummary,
  simulate,
  simulateStream,
} from "./chain/simulate.js";
export { type Spectrum, type SpectrumOptions, spectrum } from "./chain/spectrum.js";
export type { PerState, Start } from "./chain/start.js";
export { type Stationary, stationary } from "./chain/stationary.js";
export { type Sweep, type SweepOptions, sweep } from "./chain/sweep.js";
export {
  type Route,
  type TransitionPathOptions,
  type TransitionPaths,
  transitionPaths,
} from "./chain/transition-paths.js";
export { type WatchedChain, type WatchOptions, watch } from "./chain/watch.js";
export { AccuracyError, InputError } from "./core/errors.js";
export { byState, type Labels, labelsOf, type Selection, type State } from "./core/labels.js";
export type { Progress } from "./core/progress.js";
export { type BootstrapOptions, bootstrap } from "./estimate/bootstrap.js";
export { type Assumption, type Check, type CheckOptions, check } from "./estimate/check/check.js";
export { type Change, type CompareOptions, type Comparison, compare } from "./estimate/compare.js";
export { type Fit, type FitOptions, fit } from "./estimate/fit.js";
export { type Forgetting, tune } from "./estimate/forgetting.js";
export type { Log } from "./estimate/log.js";
export type { Observations } from "./estimate/observations.js";
export { type Prediction, type PredictOptions, predict } from "./estimate/predict.js";
export { type FitRatesOptions, fitRates, type RateFit } from "./estimate/rates/fit-rates.js";
export { type ScoreOptions, type Scores, score } from "./estimate/score.js";
export { type TransitionIntervals, transitionIntervals } from "./estimate/transition-intervals.js";
export { type Uncertain, type UncertaintyOptions, uncertainty } from "./estimate/uncertainty.js";
export { type Fraction, formatFraction } from "./exact/fraction.js";
export { setThreads } from "./kernels/bands.js";
export type { Scalar, Vector } from "./linalg/arithmetic.js";
export { type Matrix, rowOf, toRows } from "./linalg/matrix.js";
export type { Proof, SolveOptions } from "./linalg/solver/system.js";
export type { PathChunk } from "./random/walks.js";
