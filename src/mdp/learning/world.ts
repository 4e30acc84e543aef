import { widened } from "../../chain/entry-list.js";
import { stateFinder } from "../../chain/explore.js";
import { InputError } from "../../core/errors.js";
import type { Labels } from "../../core/labels.js";
import { quote } from "../../core/words.js";
import type { Random } from "../../random/generator.js";
import { actionLister } from "../explore.js";
import type { Mdp } from "../model.js";
import { isIdle } from "../policy.js";

/** Anything that can be acted in. Draw from `random`, and a seed repeats the whole run. */
export interface Environment<S = unknown, A = unknown> {
  /** The actions of every state, or of each. A state with none ends the episode. */
  actions: Iterable<A> | ((state: S) => Iterable<A>);
  /** Starts an episode, and gives its first state. */
  reset(random: () => number): S;
  /** `done` says that nothing more can be earned, and `truncated` that the episode is merely cut short. */
  step(action: A, random: () => number): { state: S; reward?: number; done?: boolean; truncated?: boolean };
  /** A state's label; states with one label are one state. The default suits numbers, text, arrays and plain objects. */
  label?(state: S): string;
}

/** What a learner may know of where it acts. States and choices are numbers, and `END` follows the last step. */
export interface World {
  /** These grow as states are met. `capacity` is above the numbers of both states and choices. */
  choiceStarts: Int32Array;
  actionOf: Int32Array;
  size: number;
  capacity: number;
  /** Of the last step. Costs are negative. */
  reward: number;
  truncated: boolean;
  reset(): number;
  step(choice: number): number;
  labels(): { states: Labels; actions: Labels };
}

export const END = -1;

/** Draws steps from a known process. */
export class TableWorld implements World {
  readonly choiceStarts: Int32Array;
  readonly actionOf: Int32Array;
  readonly size: number;
  readonly capacity: number;
  readonly truncated = false;
  reward = 0.5;
  /** Where the last step led, even if that was an end. */
  reached = 0;
  private readonly starts: Int32Array;
  private readonly nexts: Int32Array;
  /** The chance of an outcome or an earlier one of its choice. */
  private readonly levels: Float64Array;
  private readonly payments: Float64Array;
  private readonly idle: Uint8Array;
  private readonly firsts: { states: number[]; levels: number[] } = { states: [], levels: [] };

  /** `from` is the chance of starting in each state, of which some that is not idle has more than 0. */
  constructor(
    private readonly model: Mdp,
    from: Float64Array,
    sign: number,
    private readonly random: Random,
  ) {
    const { outcomes, outcomeRewards, rewards } = model;
    [this.choiceStarts, this.actionOf, this.size] = [model.choiceStarts, model.actionOf, model.states.size];
    this.capacity = Math.max(this.size, rewards.length);
    [this.starts, this.nexts] = [outcomes.starts, outcomes.indices];
    [this.levels, this.payments] = [new Float64Array(this.nexts.length), new Float64Array(this.nexts.length)];
    for (let choice = 0, at = 0; choice < rewards.length; choice++) {
      for (let level = 0; at < this.starts[choice + 1]; at++) {
        level += outcomes.values[at];
        this.levels[at] = level;
        this.payments[at] = sign * (outcomeRewards ? outcomeRewards[at] : rewards[choice]);
      }
    }
    this.idle = Uint8Array.from(from, (_, state) => Number(isIdle(model, state)));
    for (let state = 0, level = 0; state < this.size; state++) {
      if (from[state] === 0 || this.idle[state]) continue;
      level += from[state];
      this.firsts.states.push(state);
      this.firsts.levels.push(level);
    }
  }

  reset(): number {
    const { states, levels } = this.firsts;
    const drawn = this.random.uniform() * levels[levels.length - 1];
    let [low, high] = [0, states.length - 1];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (levels[middle] < drawn) low = middle + 1;
      else high = middle;
    }
    this.reached = states[low];
    return states[low];
  }

  step(choice: number): number {
    const { levels } = this;
    const drawn = this.random.uniform();
    let at = this.starts[choice];
    // Bisection by arithmetic: a branch on a random number would be mispredicted half the time.
    for (let left = this.starts[choice + 1] - at; left > 1; left -= left >> 1)
      at += (left >> 1) & -Number(levels[at + (left >> 1) - 1] < drawn);
    this.reward = this.payments[at];
    this.reached = this.nexts[at];
    return this.idle[this.reached] ? END : this.reached;
  }

  labels() {
    return this.model;
  }
}

/** Numbers the states and actions of a user's environment as they are met. */
export class OpenWorld<S, A> implements World {
  capacity = 64;
  choiceStarts = new Int32Array(this.capacity);
  actionOf = new Int32Array(this.capacity);
  size = 0;
  reward = 0;
  truncated = false;
  private readonly states: ReturnType<typeof stateFinder<S>>;
  private readonly actions = stateFinder<A>({});
  private readonly actionsOf: (state: S) => A[];
  private readonly draw: () => number;

  constructor(
    private readonly environment: Environment<S, A>,
    private readonly sign: number,
    random: Random,
  ) {
    const { actions, label } = environment;
    this.states = stateFinder<S>({ label: label?.bind(environment) });
    this.actionsOf = actionLister(typeof actions === "function" ? actions.bind(environment) : actions);
    this.draw = () => random.uniform();
  }

  reset(): number {
    const first = this.environment.reset(this.draw);
    if (first === undefined)
      throw new InputError("bad-shape", "`reset` gave nothing.", "Return the first state from it.");
    const state = this.enter(first);
    if (state !== END) return state;
    throw new InputError("bad-shape", "`reset` gave a state without actions.", "Start where there is something to do.");
  }

  step(choice: number): number {
    const action = this.actionOf[choice];
    const result = this.environment.step(this.actions.values[action], this.draw);
    const { state, reward = 0, done, truncated } = result ?? {};
    if (!Number.isFinite(reward) || (state === undefined && !done)) {
      const problem = `For ${quote(this.actions.names[action])}, \`step\` gave something other than a state and a finite reward.`;
      throw new InputError("bad-number", problem, "Return { state, reward, done }.");
    }
    this.reward = this.sign * reward;
    this.truncated = Boolean(truncated);
    return done ? END : this.enter(state);
  }

  labels() {
    return { states: this.states.labels(), actions: this.actions.labels() };
  }

  private enter(value: S): number {
    const state = this.states.visit(value);
    if (state === this.size) {
      const actions = Int32Array.from(new Set(this.actionsOf(value).map(this.actions.visit))).sort();
      const end = this.choiceStarts[state] + actions.length;
      if (Math.max(end, ++this.size) >= this.capacity) {
        this.capacity = 2 * Math.max(end, this.size);
        [this.choiceStarts, this.actionOf] = [
          widened(this.choiceStarts, this.capacity),
          widened(this.actionOf, this.capacity),
        ];
      }
      this.actionOf.set(actions, this.choiceStarts[state]);
      this.choiceStarts[state + 1] = end;
    }
    return this.choiceStarts[state] === this.choiceStarts[state + 1] ? END : state;
  }
}
