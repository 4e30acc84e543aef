import { InputError } from "../core/errors.js";
import { counted } from "../core/words.js";
import type { Random } from "../random/generator.js";
import { badModel, describeState, type Problem, said, shown } from "./target.js";

export const USUAL_WARMUP = 1000;

/**
 * A way to move that leaves the target unchanged. `init` is called once for each chain, and what it returns holds
 * that chain's tuning. Samplers combine with `cycle` and `mixture`.
 */
export interface Sampler<State = Float64Array> {
  init(walk: Walk<State>): Stepper;
  /** The warm-up that it needs, if less than the usual 1,000 steps. */
  warmup?: number;
  /** The parameters that it moves, and of those, the ones that it takes to be continuous. By default all, and none. */
  moves?(names: readonly string[]): { all: number[]; continuous: number[] };
}

export interface Stepper {
  /** Moves the walk, or leaves it where it is. It may tune itself only while `walk.isWarmingUp`. */
  step(): void;
  tuning?(): Tuning[];
}

/** What a step settled on in the warm-up, and how it fared afterward. */
export interface Tuning {
  sampler: string;
  /** The mean chance that a proposal had. */
  acceptance?: number;
  stepSize?: number;
  metric?: "unit" | "diagonal" | "dense";
  /** How many NUTS trajectories were cut off at `maxDepth`. */
  atMaxDepth?: number;
  /** Whether they ran so often into zero density that slice steps were added. */
  hasEdges?: boolean;
}

/** One chain as it runs: where it is, and the checked ways to call the user's functions. */
export class Walk<State = Float64Array> {
  iteration = 0;
  /** Rises whenever the state changes, so that a step can tell whether another has moved it. */
  changes = 0;
  evaluations = 0;
  /** Set by NUTS, and cleared by whoever records the draw. */
  hasDiverged = false;
  energy = Number.NaN;
  /** The first trial point of the warm-up at which the density was no number. */
  firstFault?: string;
  private known = Number.NaN;

  constructor(
    readonly problem: Problem<State>,
    public state: State,
    readonly random: Random,
    readonly warmup: number,
  ) {}

  get isWarmingUp(): boolean {
    return this.iteration < this.warmup;
  }

  /** At the present state. */
  get logDensity(): number {
    if (!Number.isNaN(this.known)) return this.known;
    const value = this.evaluate(this.copyOfState());
    if (!Number.isFinite(value)) throw this.fault(value, this.state);
    this.known = value;
    return value;
  }

  /** Without `logDensity`, it is found when it is next wanted. */
  moveTo(state: State, logDensity = Number.NaN): void {
    this.state = state;
    this.known = logDensity;
    this.changes++;
  }

  /** What the user's functions are given, so that one that writes to an array does no harm. */
  copyOfState(): State {
    const { state } = this;
    return Array.isArray(state) || ArrayBuffer.isView(state) ? ((state as unknown[]).slice() as State) : state;
  }

  /** At a proposed state. Untuned steps overshoot into overflow, so in the warm-up NaN is a rejection, not an error. */
  logDensityAt(state: State): number {
    const value = this.evaluate(state);
    return value < Infinity ? value : this.excuse(this.fault.bind(this, value, state), state);
  }

  /** Throws `fault()`, unless the walk is warming up. */
  excuse(fault: () => InputError, state: State): number {
    if (!this.isWarmingUp) throw fault();
    this.firstFault ??= describeState(this.problem, state);
    return -Infinity;
  }

  /** The user's log density, which may be NaN or infinite. */
  evaluate(state: State): number {
    const { target } = this.problem;
    if (!target.logDensity) throw badModel("The model has no logDensity.", "Only Gibbs steps can do without one.");
    let value: number;
    try {
      value = target.logDensity(state);
    } catch (error) {
      throw this.threw("logDensity", error, state);
    }
    this.evaluations++;
    if (typeof value === "number") return value;
    throw this.returned("logDensity", value, state, "Return a number, at once.");
  }

  /** The user's gradient, which may hold NaN. */
  gradientAt(state: State): ArrayLike<number> {
    const { target, names } = this.problem;
    let gradient: ArrayLike<number> | undefined;
    try {
      gradient = target.gradient?.(state);
    } catch (error) {
      throw this.threw("gradient", error, state);
    }
    if (gradient?.length === names.length) return gradient;
    throw this.returned("gradient", gradient, state, `Return an array of ${counted(names.length, "number")}.`);
  }

  /** Runs another of the user's functions. */
  call<T>(name: string, act: () => T): T {
    try {
      return act();
    } catch (error) {
      throw this.threw(name, error, this.state);
    }
  }

  returned(name: string, value: unknown, state: State, mend: string): InputError {
    const problem = `${name} returned ${shown(value)} at ${describeState(this.problem, state)}.`;
    return new InputError("bad-number", problem, mend);
  }

  /** For a log density that is not finite. */
  fault(value: number, state: State): InputError {
    if (value !== -Infinity) {
      const mend = "Give bounds for a parameter that has them, or return -Infinity where the density is zero.";
      const hint =
        this.changes === 0 && this.problem.names.length > 0 ? " Its argument is an array, in that order." : "";
      return this.returned("logDensity", value, state, mend + hint);
    }
    const place = describeState(this.problem, state);
    return this.changes === 0
      ? new InputError("bad-number", `The density is zero at the start, ${place}.`, "Give a start where it is not.")
      : new InputError("bad-number", `A step led to ${place}, where the density is zero.`, "Check the conditionals.");
  }

  private threw(name: string, error: unknown, state: State): InputError {
    const problem = `${name} threw ${said(error)} at ${describeState(this.problem, state)}.`;
    const refusal = new InputError("bad-number", problem, "Mend the function, or give bounds that keep it from there.");
    refusal.cause = error;
    return refusal;
  }
}

/** The mean of what is added after the warm-up. */
export class Tally {
  private sum = 0;
  private count = 0;

  constructor(private readonly walk: Pick<Walk, "isWarmingUp">) {}

  add(value: number): void {
    if (this.walk.isWarmingUp) return;
    this.sum += value;
    this.count++;
  }

  get mean(): number {
    return this.sum / this.count;
  }
}
