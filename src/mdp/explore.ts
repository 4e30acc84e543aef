import { type ExploreOptions as ChainOptions, stateFinder } from "../chain/explore.js";
import { InputError } from "../core/errors.js";
import { badValue, checkKeys } from "../core/options.js";
import { progress } from "../core/progress.js";
import type { Mdp } from "./model.js";
import { type MdpOptions, OutcomeList } from "./outcome-list.js";

export interface ExploreOptions<S, A>
  extends MdpOptions,
    Pick<ChainOptions<S>, "start" | "label" | "sets" | "maxStates" | "onProgress"> {
  /** The actions of every state, or of each. A state with none is terminal. */
  actions: Iterable<A> | ((state: S) => Iterable<A>);
  /** What can follow an action. An action with no outcomes is not open in that state. */
  outcomes(state: S, action: A): Iterable<readonly [next: S, probability: number, reward?: number]>;
}

/**
 * The decision process of all the states that can be reached from `start`, which is its first state.
 * `values` holds the states as `outcomes` gave them.
 *
 * @example
 * const gamble = explore({
 *   start: 1,
 *   actions: (coins) => (coins % 4 === 0 ? [] : coins === 2 ? [1, 2] : [1]),
 *   outcomes: (coins, stake) => [[coins + stake, 0.4], [coins - stake, 0.6]],
 * });
 * solve(gamble, { to: 4 }).value[0]; // => 0.16
 *
 * @throws {InputError} if an action's outcomes do not sum to 1, or there are more than `maxStates` states.
 */
export function explore<S, A>(options: ExploreOptions<S, A>): Mdp & { readonly values: readonly S[] } {
  const keys = ["start", "actions", "outcomes", "costs", "normalize", "label", "sets", "maxStates", "onProgress"];
  checkKeys("explore", options, keys);
  const { outcomes } = options;
  if (typeof outcomes !== "function")
    throw badValue(outcomes, "outcomes", "a function from a state and an action to [next, probability, reward] rows");
  const actionsOf = actionLister(options.actions);
  const [states, actions] = [stateFinder(options), stateFinder<A>({})];
  const list = new OutcomeList();
  for (let state = states.visit(options.start); state < states.values.length; state++) {
    if (state % 1024 === 0) progress(options, "exploring", state);
    for (const action of actionsOf(states.values[state])) {
      const key = actions.visit(action);
      const given = outcomes(states.values[state], action) ?? [];
      for (const outcome of Symbol.iterator in Object(given) ? given : [given]) {
        const [next, probability, reward = 0] = Array.isArray(outcome) ? outcome : [];
        if (!Number.isFinite(probability) || probability < 0 || !Number.isFinite(reward)) {
          const problem = "`outcomes` gave something other than a state, a probability and a finite reward.";
          const where = { row: states.names[state], column: actions.names[key] };
          throw new InputError("bad-number", problem, "Give [next, probability, reward] for each outcome.", where);
        }
        // An outcome that cannot happen must not bring in a state that cannot be reached.
        list.add(state, key, probability > 0 ? states.visit(next) : state, probability, reward);
      }
    }
  }
  const { model } = list.finish(
    { labels: states.labels() },
    { labels: actions.labels() },
    { ...options, unrounded: true },
  );
  return { ...model, start: 0, values: states.values };
}

/** One form for a list of actions and a function that gives one. */
export function actionLister<S, A>(actions: ExploreOptions<S, A>["actions"]): (state: S) => A[] {
  const listed = (given: unknown) => {
    if (typeof given === "object" && Symbol.iterator in Object(given)) return [...(given as Iterable<A>)];
    throw badValue(given, "actions", "a list of actions, or a function from a state to such a list");
  };
  if (typeof actions === "function") return (state) => listed(actions(state) ?? []);
  const fixed = listed(actions);
  return () => fixed;
}
