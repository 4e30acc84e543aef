import { InputError } from "../core/errors.js";
import { quote } from "../core/words.js";
import { badModel, describeState, FARTHEST, indicesOf, type Problem } from "./target.js";
import type { Sampler, Walk } from "./walk.js";

export interface BlockOptions {
  /** The parameters that the step moves; by default all. */
  on?: string | readonly string[];
}

/** The `moves` of a step that takes the parameters `on` to be continuous. */
export function continuousOn(on: BlockOptions["on"]): NonNullable<Sampler["moves"]> {
  return (names) => {
    const all = on === undefined ? [...names.keys()] : [on].flat().flatMap((name) => indicesOf(names, name, "on"));
    if (all.length > 0) return { all: [...new Set(all)], continuous: all };
    throw badModel("The model names no parameters.", 'Export them, as parameters = ["mu", "sigma"].');
  };
}

/** A value within bounds as one on the whole line: by a logarithm for one bound, and by a logit for two. */
export function freed(x: number, lower: number, upper: number): number {
  if (lower === -Infinity) return upper === Infinity ? x : Math.log(upper - x);
  if (upper === Infinity) return Math.log(x - lower);
  const share = (2 * x - (lower + upper)) / (upper - lower);
  return Math.abs(share) < 0.5 ? 2 * Math.atanh(share) : Math.log(x - lower) - Math.log(upper - x);
}

/** The inverse of `freed`. It measures from the nearest of the bounds and their middle, to keep the digits there. */
export function bounded(u: number, lower: number, upper: number): number {
  if (lower === -Infinity) return upper === Infinity ? u : upper - Math.exp(u);
  if (upper === Infinity) return lower + Math.exp(u);
  if (Math.abs(u) < 1) return (lower + upper + (upper - lower) * Math.tanh(u / 2)) / 2;
  const gap = (upper - lower) / (1 + Math.exp(Math.abs(u)));
  return u < 0 ? lower + gap : upper - gap;
}

/** With this share of the draws in the last digits before a bound, far more of the mass lies beyond them. */
const MOST_CROWDED = 0.02;

/** Refuses a target whose mass lies nearer to a bound than doubles can tell, as the chains would agree on the rest. */
export function requireRoom({ names, lower, upper }: Problem<unknown>, at: number, chains: Float64Array[]): void {
  for (const bound of [lower[at], upper[at]].filter(Number.isFinite)) {
    const reach = Math.max(100 * Number.EPSILON * Math.abs(bound), 1e-250);
    let crowded = 0;
    for (const chain of chains) for (const value of chain) crowded += Number(Math.abs(value - bound) < reach);
    if (crowded <= MOST_CROWDED * chains.length * chains[0].length) continue;
    const problem = `Much of the mass of ${quote(names[at])} lies nearer to its bound ${bound} than a number's digits can tell.`;
    const mend = "Write the model in the logarithm of its distance from there, or give a prior that keeps it away.";
    throw new InputError("not-applicable", problem, mend);
  }
}

/** Some of a walk's parameters, freed of their bounds, with the density that they have there. */
export class Space {
  readonly size: number;
  /** Where the walk is, and its log density with the Jacobian. `follow` brings them up to date. */
  readonly position: Float64Array;
  logDensity = Number.NaN;
  /** The whole point that was last tried, as the user's functions take it. */
  readonly trial: Float64Array;
  private readonly indices: Int32Array;
  /** The places, among `indices`, of the parameters that have a bound. */
  private readonly limited: Int32Array;
  private readonly lent: Float64Array;
  private followed = -1;

  constructor(
    readonly walk: Walk,
    on: BlockOptions["on"],
  ) {
    const { names, lower, upper } = walk.problem;
    const indices = continuousOn(on)(names).all;
    this.indices = Int32Array.from(indices);
    this.limited = Int32Array.from(indices.keys()).filter(
      (place) => lower[indices[place]] > -Infinity || upper[indices[place]] < Infinity,
    );
    this.size = indices.length;
    this.position = new Float64Array(this.size);
    this.trial = new Float64Array(names.length);
    this.lent = new Float64Array(names.length);
    if (walk.logDensity !== walk.evaluate(walk.copyOfState())) {
      const problem = `logDensity gives two different values at ${describeState(walk.problem, walk.state)}.`;
      throw badModel(problem, "Make it depend on its argument alone.");
    }
  }

  /** Catches up with other steps. It tells whether they have moved the walk. */
  follow(): boolean {
    const { walk, indices, position } = this;
    if (this.followed === walk.changes) return false;
    const { names, lower, upper } = walk.problem;
    for (let place = 0; place < indices.length; place++) {
      const at = indices[place];
      position[place] = freed(walk.state[at], lower[at], upper[at]);
      if (!Number.isFinite(position[place]))
        throw badModel(`${quote(names[at])} is ${walk.state[at]}, right on its bound.`, "Start it between its bounds.");
    }
    this.trial.set(walk.state);
    this.logDensity = walk.logDensity + this.logJacobian();
    this.followed = walk.changes;
    return true;
  }

  logDensityAt(u: Float64Array): number {
    return this.place(u) ? this.logJacobian() + this.walk.logDensityAt(this.copyOfTrial()) : -Infinity;
  }

  /** Sets `gradient` at `u`, and returns the log density. Either may be NaN: the caller judges whether that is a fault. */
  gradientInto(gradient: Float64Array, u: Float64Array): number {
    const { walk, indices, limited, trial } = this;
    const logDensity = this.place(u) ? this.logJacobian() + walk.evaluate(this.copyOfTrial()) : -Infinity;
    if (!Number.isFinite(logDensity)) return logDensity;
    const given = walk.gradientAt(this.copyOfTrial());
    for (let place = 0; place < indices.length; place++) gradient[place] = given[indices[place]];
    const { lower, upper } = walk.problem;
    for (let k = 0; k < limited.length; k++) {
      const place = limited[k];
      const at = indices[place];
      const above = trial[at] - lower[at];
      const below = upper[at] - trial[at];
      if (below === Infinity) gradient[place] = gradient[place] * above + 1;
      else if (above === Infinity) gradient[place] = 1 - gradient[place] * below;
      else gradient[place] = (gradient[place] * above * below + below - above) / (upper[at] - lower[at]);
    }
    return logDensity;
  }

  /** Moves the walk to `u`, whose log density here is known. */
  accept(u: Float64Array, logDensity: number): void {
    const { walk, indices, trial, position } = this;
    this.place(u);
    for (let place = 0; place < indices.length; place++) {
      const at = indices[place];
      position[place] = u[place];
      walk.state[at] = trial[at];
      if (Math.abs(trial[at]) < FARTHEST) continue;
      const problem = `${quote(walk.problem.names[at])} ran off to ${trial[at].toPrecision(2)}: the density does not fall away.`;
      throw new InputError("not-applicable", problem, "Check the sign of logDensity, or give it a prior or bounds.");
    }
    this.logDensity = logDensity;
    walk.moveTo(walk.state, logDensity - this.logJacobian());
    this.followed = walk.changes;
  }

  /** The user's functions may write to their argument. */
  private copyOfTrial(): Float64Array {
    const { lent, trial } = this;
    for (let at = 0; at < trial.length; at++) lent[at] = trial[at];
    return lent;
  }

  /** Sets `trial`, and tells whether it lies strictly within the bounds, which rounding or overflow can spoil. */
  private place(u: Float64Array): boolean {
    const { indices, limited, trial } = this;
    const { state, problem } = this.walk;
    if (indices.length < trial.length) trial.set(state);
    let sum = 0;
    for (let place = 0; place < indices.length; place++) {
      trial[indices[place]] = u[place];
      sum += u[place];
    }
    const { lower, upper } = problem;
    for (let k = 0; k < limited.length; k++) {
      const at = indices[limited[k]];
      trial[at] = bounded(trial[at], lower[at], upper[at]);
      if (!(trial[at] > lower[at] && trial[at] < upper[at])) return false;
    }
    return Number.isFinite(sum);
  }

  /** Of `trial`, up to a constant. */
  private logJacobian(): number {
    const { indices, limited, trial } = this;
    const { lower, upper } = this.walk.problem;
    let sum = 0;
    for (let k = 0; k < limited.length; k++) {
      const at = indices[limited[k]];
      if (lower[at] > -Infinity) sum += Math.log(trial[at] - lower[at]);
      if (upper[at] < Infinity) sum += Math.log(upper[at] - trial[at]);
    }
    return sum;
  }
}
