import type { Command } from "./command.js";

/** What the commands that share a first word are for. */
export const families = new Map([
  ["text", "n-gram models of words or characters"],
  ["credit", "rating migration: generators, matrices for part of a year, default tables"],
  ["hmm", "hidden Markov models: fit, decode, smooth, tag"],
  ["kalman", "linear dynamical systems: filter, smooth, fit"],
  ["mdp", "decision processes: solve, evaluate, learn"],
  ["field", "Ising and Potts models on grids and graphs"],
]);

/** Every command, in the order of the help. Each is loaded only when it is wanted. */
export const commands = new Map<string, () => Promise<{ default: unknown }>>([
  ["analyze", () => import("./analyze.js")],
  ["classify", () => import("./classify.js")],
  ["stationary", () => import("./stationary.js")],
  ["limit", () => import("./limit.js")],
  ["hit", () => import("./hit.js")],
  ["evolve", () => import("./evolve.js")],
  ["power", () => import("./power.js")],
  ["path", () => import("./path.js")],
  ["simulate", () => import("./simulate.js")],
  ["absorb", () => import("./absorb.js")],
  ["passage", () => import("./passage.js")],
  ["reward", () => import("./reward.js")],
  ["sensitivity", () => import("./sensitivity.js")],
  ["rank", () => import("./rank.js")],
  ["lump", () => import("./lump.js")],
  ["watch", () => import("./watch.js")],
  ["reverse", () => import("./reverse.js")],
  ["plot", () => import("./plot.js")],
  ["convert", () => import("./convert.js")],
  ["mixing", () => import("./mixing.js")],
  ["spectrum", () => import("./spectrum.js")],
  ["sweep", () => import("./sweep.js")],
  ["metastable", () => import("./metastable.js")],
  // From data
  ["fit", () => import("./fit.js")],

  // Uncertainty and checks
  ["check", () => import("./check.js")],
  ["compare", () => import("./compare.js")],
  ["predict", () => import("./predict.js")],
  ["score", () => import("./score.js")],
  ["tune", () => import("./tune.js")],

  // Attribution and text
  ["attribute", () => import("./attribute.js")],
  ["text train", () => import("./text/train.js")],
  ["text generate", () => import("./text/generate.js")],
  ["text predict", () => import("./text/predict.js")],
  ["text score", () => import("./text/score.js")],

  // Continuous time
  ["jumps", () => import("./jumps.js")],
  ["discretize", () => import("./discretize.js")],
  ["generator", () => import("./generator.js")],
  ["credit generator", () => import("./credit/generator.js")],
  ["credit matrix", () => import("./credit/matrix.js")],
  ["credit defaults", () => import("./credit/defaults.js")],

  // Queues and changing time
  ["queue", () => import("./queue/queue.js")],
  ["queue staff", () => import("./queue/staff.js")],
  ["queue simulate", () => import("./queue/simulate.js")],
  ["queue network", () => import("./queue/network.js")],
  ["poisson", () => import("./poisson/counts.js")],
  ["poisson simulate", () => import("./poisson/simulate.js")],
  ["poisson fit", () => import("./poisson/fit.js")],
  ["poisson test", () => import("./poisson/test.js")],
  ["cohort", () => import("./schedule/cohort.js")],
  ["flatten", () => import("./schedule/flatten.js")],

  // Hidden states
  ["hmm fit", () => import("./hmm/fit.js")],
  ["hmm decode", () => import("./hmm/decode.js")],
  ["hmm smooth", () => import("./hmm/smooth.js")],
  ["hmm filter", () => import("./hmm/filter.js")],
  ["hmm score", () => import("./hmm/score.js")],
  ["hmm forecast", () => import("./hmm/forecast.js")],
  ["hmm sample", () => import("./hmm/sample.js")],
  ["hmm train", () => import("./hmm/train.js")],
  ["hmm tag", () => import("./hmm/tag.js")],

  // Linear systems
  ["kalman filter", () => import("./kalman/filter.js")],
  ["kalman smooth", () => import("./kalman/smooth.js")],
  ["kalman forecast", () => import("./kalman/forecast.js")],
  ["kalman fit", () => import("./kalman/fit.js")],
  ["kalman analyze", () => import("./kalman/analyze.js")],
  ["kalman simulate", () => import("./kalman/simulate.js")],

  // Decisions
  ["mdp solve", () => import("./mdp/solve.js")],
  ["mdp evaluate", () => import("./mdp/evaluate.js")],
  ["mdp chain", () => import("./mdp/chain.js")],
  ["mdp learn", () => import("./mdp/learn.js")],
  ["mdp infer-reward", () => import("./mdp/infer-reward.js")],

  // Sampling and fields

  ["mcmc", () => import("./mcmc/sample.js")],
  ["diagnose", () => import("./mcmc/diagnose.js")],
  ["metropolis", () => import("./mcmc/metropolis.js")],
  ["perfect", () => import("./mcmc/perfect.js")],
  ["segment", () => import("./segment.js")],
  ["field sample", () => import("./field/sample.js")],
  ["field minimize", () => import("./field/minimize.js")],
  ["unroll", () => import("./unroll.js")],
]) as Map<string, () => Promise<{ default: Command }>>;
