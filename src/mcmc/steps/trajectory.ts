// One transition of the No-U-Turn sampler (Hoffman and Gelman 2014), with multinomial draws (Betancourt 2017).
// Momenta and forces are in the coordinates in which the metric is the identity.
import { InputError } from "../../core/errors.js";
import { quote } from "../../core/words.js";
import type { Metric } from "../metric.js";
import type { Space } from "../space.js";
import { describeState } from "../target.js";

/** An error in the energy above this is a divergence, as in Stan. */
const MOST_ERROR = 1000;
/** A kinetic energy that has grown by this much shows that the steps were already blowing up. */
const BLOWING_UP = 100;

/** A point of a trajectory. */
class Phase {
  readonly position: Float64Array;
  readonly momentum: Float64Array;
  readonly gradient: Float64Array;
  readonly force: Float64Array;
  logDensity = Number.NaN;
  energy = Number.NaN;

  constructor(size: number) {
    [this.position, this.momentum, this.gradient, this.force] = [0, 0, 0, 0].map(() => new Float64Array(size));
  }

  copy(other: Phase): void {
    const { position, momentum, gradient, force } = this;
    for (let i = 0; i < position.length; i++) {
      position[i] = other.position[i];
      momentum[i] = other.momentum[i];
      gradient[i] = other.gradient[i];
      force[i] = other.force[i];
    }
    this.logDensity = other.logDensity;
    this.energy = other.energy;
  }
}

/** A stretch of a trajectory: the momenta at its ends, and the sum of them all. */
class Stretch {
  first: Float64Array;
  last: Float64Array;
  readonly sum: Float64Array;

  constructor(size: number) {
    [this.first, this.last, this.sum] = [0, 0, 0].map(() => new Float64Array(size));
  }

  begin(momentum: Float64Array): void {
    const { first, last, sum } = this;
    for (let i = 0; i < sum.length; i++) first[i] = last[i] = sum[i] = momentum[i];
  }

  turn(): void {
    const { first } = this;
    this.first = this.last;
    this.last = first;
  }

  /** Takes in the stretch that follows. It is false if the whole has turned back, or either with the other's next point. */
  join(next: Stretch): boolean {
    const { first, last, sum } = this;
    let wholeFirst = 0;
    let wholeLast = 0;
    let earlyFirst = 0;
    let earlyLast = 0;
    let lateFirst = 0;
    let lateLast = 0;
    for (let i = 0; i < sum.length; i++) {
      const early = sum[i] + next.first[i];
      const late = next.sum[i] + last[i];
      const whole = sum[i] + next.sum[i];
      wholeFirst += whole * first[i];
      wholeLast += whole * next.last[i];
      earlyFirst += early * first[i];
      earlyLast += early * next.first[i];
      lateFirst += late * last[i];
      lateLast += late * next.last[i];
      sum[i] = whole;
      last[i] = next.last[i];
    }
    return Math.min(wholeFirst, wholeLast, earlyFirst, earlyLast, lateFirst, lateLast) > 0;
  }
}

export class Trajectory {
  /** Where the chain is. */
  readonly present: Phase;
  /** Of the last transition: the mean chance that Metropolis would have given its points. */
  acceptance = 0.5;
  hasDiverged = false;
  /** Whether it ended where the density is zero. */
  hasMetEdge = false;
  private readonly candidate: Phase;
  private readonly ends: [Phase, Phase];
  private readonly stretches: Stretch[];
  private startingEnergy = 0.5;
  private startingKinetic = 0.5;
  private logWeight = 0.5;
  private leaps = 0;

  constructor(
    private readonly space: Space,
    private metric: Metric,
    maxDepth: number,
  ) {
    this.stretches = Array.from({ length: maxDepth + 2 }, () => new Stretch(space.size));
    const phase = () => new Phase(space.size);
    [this.present, this.candidate, this.ends] = [phase(), phase(), [phase(), phase()]];
  }

  /** Starts afresh from where the walk is. */
  restart(metric: Metric): void {
    const { present, space } = this;
    this.metric = metric;
    present.position.set(space.position);
    present.logDensity = space.gradientInto(present.gradient, present.position);
    metric.forceInto(present.force, present.gradient);
  }

  /** The chance that one leap of this length is accepted. The chain stays where it is. */
  tryLeap(stepSize: number): number {
    this.launch();
    this.leap(this.ends[0], stepSize);
    return Math.min(1, Math.exp(this.startingEnergy - this.ends[0].energy));
  }

  /** Doubles a trajectory until it turns back, and moves `present` to one of its points. It is false if `maxDepth` cut it off. */
  move(stepSize: number, maxDepth: number): boolean {
    const { stretches, space } = this;
    const { random } = space.walk;
    const whole = stretches[maxDepth];
    const added = stretches[maxDepth + 1];
    this.launch();
    whole.begin(this.present.momentum);
    let logWeight = 0;
    let depth = 0;
    for (let facing = 0; depth < maxDepth; depth++) {
      const side = random.below(2);
      if (side !== facing) whole.turn();
      facing = side;
      this.logWeight = -Infinity;
      if (!this.grow(added, depth, this.ends[side], side ? stepSize : -stepSize)) break;
      // The new half is favoured, which takes the chain farther.
      if (random.uniform() < Math.exp(this.logWeight - logWeight)) this.present.copy(this.candidate);
      logWeight = logOfSum(logWeight, this.logWeight);
      if (!whole.join(added)) break;
    }
    // No step is short enough to avoid an edge, so only a first leap over it counts against the step size.
    this.acceptance /= this.hasMetEdge && !this.hasDiverged ? Math.max(1, this.leaps - 1) : this.leaps;
    return depth < maxDepth;
  }

  private launch(): void {
    const { present } = this;
    const { momentum } = present;
    const { random } = this.space.walk;
    let squares = 0;
    for (let i = 0; i < momentum.length; i++) {
      momentum[i] = random.normal();
      squares += momentum[i] * momentum[i];
    }
    this.startingKinetic = squares / 2;
    this.startingEnergy = present.energy = squares / 2 - present.logDensity;
    this.ends[0].copy(present);
    this.ends[1].copy(present);
    this.acceptance = 0;
    this.leaps = 0;
    this.hasDiverged = this.hasMetEdge = false;
  }

  /** Takes `2 ** depth` leaps, and keeps one of the points as the candidate. It is false if they diverge or turn back. */
  private grow(stretch: Stretch, depth: number, end: Phase, stepSize: number): boolean {
    if (depth > 0) {
      const next = this.stretches[depth - 1];
      return (
        this.grow(stretch, depth - 1, end, stepSize) && this.grow(next, depth - 1, end, stepSize) && stretch.join(next)
      );
    }
    this.leaps++;
    if (!this.leap(end, stepSize)) return false;
    const logWeight = this.startingEnergy - end.energy;
    this.acceptance += logWeight > 0 ? 1 : Math.exp(logWeight);
    this.logWeight = logOfSum(this.logWeight, logWeight);
    if (this.space.walk.random.uniform() < Math.exp(logWeight - this.logWeight)) this.candidate.copy(end);
    stretch.begin(end.momentum);
    return true;
  }

  /** One leapfrog step. It is false if the trajectory cannot go on. */
  private leap(phase: Phase, stepSize: number): boolean {
    const { position, momentum, gradient, force } = phase;
    const midway = kick(momentum, stepSize / 2, force);
    this.metric.advanceInto(position, stepSize, momentum);
    phase.logDensity = this.space.gradientInto(gradient, position);
    this.metric.forceInto(force, gradient);
    phase.energy = kick(momentum, stepSize / 2, force) - phase.logDensity;
    if (phase.energy - this.startingEnergy <= MOST_ERROR && phase.energy > -Infinity) return true;
    const isBlowingUp = !(midway - this.startingKinetic < BLOWING_UP + momentum.length);
    // To step gently over the edge of the support is a plain rejection, and hides no part of the target.
    this.hasMetEdge = phase.logDensity === -Infinity;
    this.hasDiverged = isBlowingUp || !this.hasMetEdge;
    if (!isBlowingUp && !this.hasMetEdge && !(Math.abs(phase.energy) < Infinity)) this.blame(phase);
    phase.energy = Infinity;
    return false;
  }

  private blame({ logDensity }: Phase): void {
    const { walk, trial } = this.space;
    if (!Number.isFinite(logDensity)) {
      walk.excuse(() => walk.fault(logDensity, trial), trial);
      return;
    }
    const at = Array.from(walk.gradientAt(trial)).findIndex(Number.isNaN);
    if (at < 0) return;
    const problem = `The gradient is NaN for ${quote(walk.problem.names[at])} at ${describeState(walk.problem, trial)}.`;
    walk.excuse(() => new InputError("bad-number", problem, "Mend that derivative, or leave the gradient out."), trial);
  }
}

/** Adds `time · force` to the momentum, and returns the kinetic energy. */
function kick(momentum: Float64Array, time: number, force: Float64Array): number {
  let squares = 0;
  for (let i = 0; i < momentum.length; i++) {
    const next = momentum[i] + time * force[i];
    momentum[i] = next;
    squares += next * next;
  }
  return squares / 2;
}

function logOfSum(a: number, b: number): number {
  return Math.max(a, b) + Math.log1p(Math.exp(-Math.abs(a - b)));
}
