import { ROUNDOFF } from "../../core/accuracy.js";
import { lazy } from "../../core/cache.js";
import { progress, type Watched } from "../../core/progress.js";
import { kernels } from "../../kernels/engine.js";
import type { Doubles } from "../../kernels/span.js";
import { withSolver } from "../../linalg/solver/solve.js";
import type { Choices } from "../model.js";
import type { Bellman, Sweep } from "./bellman.js";
import { chosenBy, distancesTo, policyDown, terminalStates } from "./graph.js";
import { policySystem, solveSigned } from "./policy-system.js";
import { RoughEvaluation } from "./rough.js";

export const METHODS = ["auto", "value", "policy", "modified"] as const;
export type Method = (typeof METHODS)[number];

export interface Task {
  rewards: Doubles;
  discount: number;
  /** The Bellman residual that is small enough, for values of this size. */
  target(size: number): number;
  /** The task is only worth a short try, which also ends if the values pass this. */
  ceiling?: number;
  /** Start from the last value, not from 0. */
  resumes?: boolean;
}

const NAMES = { value: "value iteration", policy: "policy iteration", modified: "modified policy iteration" };
/** Up to these, elimination takes a few milliseconds, and keeps every digit. */
const [FEW_STATES, FEW_OUTCOMES] = [1000, 200_000];
/** Some 20 sweeps settle so steep a discount. */
const STEEP_DISCOUNT = 0.3;
const [MOST_ROUNDS, SHORT_TRY] = [2000, 100];
/** Value iteration gives up after reading this many outcomes, some 20 s of work. A sweep costs 1,000 beside its own. */
const MOST_READ = 1e10;
/** A rough evaluation cuts the residual by the first of these, and never by more than the second. */
const [REDUCTION, DEEPEST] = [0.02, 1e-7];
/** After so many rounds that neither halve the residual nor change fewer actions: spread values; evaluate less roughly; evaluate exactly. */
const [SPREAD, TIGHTEN, ELIMINATE] = [3, 10, 40];
/** States in one call of a kernel, which is optimised only between calls. */
const STATES_AT_A_TIME = 16_384;

/** Searches for the best policy and its value, in plain doubles. Nothing that it finds is trusted. */
export class Optimizer {
  /** It ran out of rounds, so asking again is no use. */
  gaveUp = false;
  private readonly used = new Set<string>();
  private readonly rough = lazy(() => new RoughEvaluation(this.bellman));
  private readonly order = lazy(() => this.bellman.arena.integers(this.bellman.value.length));
  private readonly ends = lazy(() => terminalStates(this.bellman.process));
  private readonly method: Method;
  /** The shared solver has turned to elimination, and need not try iterating again. */
  private eliminates = false;
  /** Rough evaluation rests for longer each time that it fails. */
  private rest = { left: 0, next: 2 };

  constructor(
    private readonly bellman: Bellman,
    private readonly options: Watched & { method?: Method },
  ) {
    const isSmall = bellman.value.length <= FEW_STATES && bellman.process.outcomes.values.length <= FEW_OUTCOMES;
    const { method = "auto" } = options;
    this.method = method === "auto" && isSmall ? "policy" : method;
  }

  /** The methods that have been used, in words. */
  get name(): string {
    return [...this.used].join(", then ") || "the rewards alone";
  }

  /** Starts from a value of 0 and the current policy. With no discount, that must be sure to end, and stays so. */
  run(task: Task): void {
    if (!task.resumes) this.bellman.value.view().fill(0);
    const isSteep = this.method === "auto" && task.discount <= STEEP_DISCOUNT;
    if (this.method === "value" || isSteep) this.iterateValues(task);
    else this.iteratePolicies(task);
  }

  /** Relative value iteration from 0, by half steps, which no period can keep from levelling the rewards. */
  relax(rewards: Doubles, sweeps: number): void {
    const { bellman } = this;
    this.used.add(NAMES.value);
    this.gaveUp = 2 * sweeps > this.mostSweeps();
    bellman.value.view().fill(0);
    for (let sweep = 0; sweep < sweeps; sweep++) {
      progress(this.options, "sweeping", sweep);
      bellman.advance(sweep > 0 ? 0.5 : 0);
      bellman.improve(rewards, 1);
    }
  }

  private mostSweeps(): number {
    return MOST_READ / (this.bellman.process.outcomes.values.length + 1000);
  }

  private iterateValues(task: Task): void {
    const { bellman } = this;
    const { discount } = task;
    this.used.add(NAMES.value);
    const sure = discount === 1 && bellman.policy.copy();
    // From below, the greedy policy is sure to end too.
    if (sure) this.evaluateExactly(task);
    // By then news has crossed the process many times over, and the span falls at its lasting rate.
    const trial = 50_000 + 10 * bellman.value.length;
    for (let sweep = 0, peak = 0, span = 0; !this.gaveUp; sweep++) {
      progress(this.options, "sweeping", sweep);
      const { least, largest, size } = bellman.improve(task.rewards, discount);
      bellman.advance();
      peak = Math.max(peak, size);
      // What all states gain alike they go on gaining, so only the span must be small (MacQueen 1966).
      const common = discount < 1 && least * largest > 0 ? (least + largest) / 2 : 0;
      const rest = (discount * common) / (1 - discount) || 0;
      if (!(Math.max(largest - common, common - least) > enough(task, peak))) {
        for (let state = 0, value = bellman.value.view(); state < value.length; state++) value[state] += rest;
        break;
      }
      if (sweep === trial) span = largest - least;
      const isHopeless =
        sweep === 2 * trial && discount < 1 && ((largest - least) / span) ** (this.mostSweeps() / trial) > 0.5;
      this.gaveUp = isHopeless || sweep > this.mostSweeps();
    }
    if (sure) this.keepSure(sure);
  }

  private iteratePolicies(task: Task): void {
    const { bellman } = this;
    let sure = task.discount === 1 && bellman.policy.copy();
    const pace = new Pace();
    /** The sum of the policy's values, if they were found exactly. */
    let total = sure ? this.evaluate(task, REDUCTION) : undefined;
    for (let round = 0; round < MOST_ROUNDS; round++) {
      progress(this.options, "improving the policy", round);
      const sweep = bellman.improve(task.rewards, task.discount);
      if (task.ceiling !== undefined && (sweep.size > task.ceiling || round > SHORT_TRY)) return;
      const residual = Math.max(sweep.largest, -sweep.least);
      const stalls = round > 0 ? pace.stalls(residual, sweep.changes) : 0;
      const isExact = total !== undefined;
      const wanted = this.method === "policy" && !isExact ? 0 : enough(task, sweep.size);
      const isAtRounding = isExact ? sweep.changes === 0 : stalls >= SPREAD && residual < 1e-13 * sweep.size;
      const isDone = isAtRounding || !(residual > wanted);
      if (!isDone && (isExact || stalls >= SPREAD)) this.spread(task, sweep, isExact ? 8 : 2);
      const isUnchanged = sure && this.keepSure(sure);
      if (isDone || (isExact && isUnchanged)) return;
      sure &&= bellman.policy.copy();

      // A policy that has stopped changing is worth evaluating in one go.
      const usual = sweep.changes > 0 ? REDUCTION : Math.max(DEEPEST, Math.min(REDUCTION, (0.1 * wanted) / residual));
      const before = total;
      total = this.evaluate(task, stalls >= ELIMINATE ? 0 : stalls >= TIGHTEN ? REDUCTION ** 2 : usual);
      // In exact arithmetic each policy is better than the last.
      if (total !== undefined && !(total > (before ?? -Infinity) && total < Infinity)) return;
    }
    this.gaveUp = true;
  }

  /** Roughly, if `reduction` is above 0 and that works. Otherwise exactly, and then it gives the sum of the values. */
  private evaluate(task: Task, reduction: number): number | undefined {
    if (this.method !== "policy" && reduction > 0 && this.evaluateRoughly(task, reduction)) return undefined;
    this.used.add(NAMES.policy);
    return this.evaluateExactly(task);
  }

  private evaluateRoughly({ rewards, discount }: Task, reduction: number): boolean {
    if (this.rest.left-- > 0) return false;
    let step = 0;
    if (this.rough().improve(rewards, discount, reduction, () => progress(this.options, "evaluating", step++))) {
      this.used.add(NAMES.modified);
      return true;
    }
    this.rest = { left: this.rest.next, next: 4 * this.rest.next };
    return false;
  }

  /** Gives the sum of the values. */
  private evaluateExactly({ rewards, discount }: Task): number {
    const { process, policy, value } = this.bellman;
    const [choices, earned] = [policy.copy(), rewards.view()];
    const given = Float64Array.from(choices, (choice) => (choice < 0 ? 0 : earned[choice]));
    const system = policySystem(process, chosenBy(process, choices), discount);
    const options = { onProgress: this.options.onProgress, method: this.eliminates ? "eliminate" : "auto" } as const;
    const { x, method } = withSolver(system, options, (solver) => solveSigned(solver, "right", given));
    this.eliminates ||= system.blocks.members.length > FEW_STATES && method.startsWith("sparse elimination");
    value.view().set(x);
    return x.reduce((sum, each) => sum + each, 0);
  }

  /**
   * A greedy step carries news one state further, so a corridor would take a round for each state. Gauss-Seidel sweeps,
   * outward from where the news is and back, carry it far. Beyond that all actions still tie, and those that lead toward it are kept.
   */
  private spread({ rewards, discount }: Task, { largest }: Sweep, passes: number): void {
    const { process, record, value, policy, residual } = this.bellman;
    const [order, size] = [this.order(), value.length];
    const news = new Uint8Array(size);
    news[residual.view().indexOf(largest)] = 1;
    const found = distancesTo(process, news);
    order.view().set(found.order);
    // Without a discount, the policy has led toward the end from the start.
    const [toward, choices] = [discount < 1 ? policyDown(process, found.distances) : [], policy.view()];
    for (let state = 0; state < toward.length; state++) if (toward[state] >= 0) choices[state] = toward[state];
    for (let pass = 0; pass < 2 * passes; pass++) {
      for (let done = 0; done < size; done += STATES_AT_A_TIME) {
        const [first, stride] = pass % 2 === 0 ? [done, 1] : [size - 1 - done, -1];
        const count = Math.min(STATES_AT_A_TIME, size - done);
        kernels().spreadValues(record, rewards, discount, value, policy, order.part(first), count, stride);
      }
    }
  }

  /** Gives the states that the policy never lets end their choices in `sure`, which did. True if that is all it has. */
  private keepSure(sure: Choices): boolean {
    const { process } = this.bellman;
    const policy = this.bellman.policy.view();
    const isSame = () => policy.every((choice, state) => choice === sure[state]);
    if (isSame()) return true;
    const { distances } = distancesTo(process, this.ends(), chosenBy(process, policy));
    for (let state = 0; state < policy.length; state++) if (distances[state] < 0) policy[state] = sure[state];
    return isSame();
  }
}

/** Counts the rounds since the last one that halved the residual, or changed clearly fewer actions than any before. */
class Pace {
  private lowest = Infinity;
  private fewest = Infinity;
  private since = 0;

  stalls(residual: number, changes: number): number {
    const [isLower, isFewer] = [residual < this.lowest / 2, changes > 0 && changes < 0.8 * this.fewest];
    if (isLower) this.lowest = residual;
    if (isFewer) this.fewest = changes;
    this.since = isLower || isFewer ? 0 : this.since + 1;
    return this.since;
  }
}

function enough({ target }: Task, size: number): number {
  return Math.max(target(size), 16 * ROUNDOFF * size, 1e-285);
}
