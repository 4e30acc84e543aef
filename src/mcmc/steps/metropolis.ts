import { checkKeys, wholeNumber } from "../../core/options.js";
import { counted } from "../../core/words.js";
import type { Random } from "../../random/generator.js";
import { badModel, describeState, isList } from "../target.js";
import { type Sampler, Tally, type Walk } from "../walk.js";

export interface Proposal<State> {
  /** The state to try next. An array is given as a copy, which may be changed and returned. */
  propose(state: State, random: Random): State;
  /** The log density of proposing `to` from `from`, up to a constant. Leave it out only if the proposal is symmetric. */
  logProposal?(to: State, from: State): number;
}

export interface MetropolisOptions<State> extends Proposal<State> {
  /** How many proposals make one step; by default 1. */
  repeat?: number;
}

/** For so many rejections, the present state is checked to be as it was. */
const WATCHED = 50;

/**
 * Metropolis-Hastings, with any proposal and states of any type.
 *
 * @example
 * const weights = { rock: 1, paper: 2, scissors: 7 };
 * const target = { start: "rock", logDensity: (hand) => Math.log(weights[hand]), derived: (hand) => ({ cuts: hand === "scissors" }) };
 * const sampler = metropolis({ propose: (_, random) => Object.keys(weights)[random.below(3)], repeat: 5 });
 * Math.abs(sample(target, { sampler, seed: 1 }).mean[0] - 0.7) < 0.03; // => true
 */
export function metropolis<State = Float64Array>(options: MetropolisOptions<State>): Sampler<State> {
  checkKeys("metropolis", options, ["propose", "logProposal", "repeat"]);
  const { propose, logProposal } = options;
  if (typeof propose !== "function") throw badModel("There is no proposal.", "Give propose(state, random).");
  const repeat = wholeNumber(options.repeat ?? 1, "repeat", 1);
  return {
    init(walk) {
      const acceptance = new Tally(walk);
      // A noisy estimate of the density is valid here (Andrieu and Roberts 2009), but then nothing can be checked.
      let watched = walk.logDensity === walk.evaluate(walk.copyOfState()) ? WATCHED : 0;

      const hastings = (to: State, from: State) => {
        if (!logProposal) return 0;
        const [forth, back] = walk.call("logProposal", () => [logProposal(to, from), logProposal(from, to)]);
        if (Number.isFinite(forth) && back < Infinity) return back - forth;
        const mend = "Return the log density of proposing its first argument from its second.";
        throw walk.returned("logProposal", Number.isFinite(forth) ? back : forth, from, mend);
      };

      const once = () => {
        const present = walk.logDensity;
        const proposed = admitted(
          walk,
          walk.call("propose", () => propose(walk.copyOfState(), walk.random)),
        );
        const logDensity = proposed === undefined ? -Infinity : walk.logDensityAt(proposed);
        const logRatio =
          logDensity > -Infinity ? logDensity - present + hastings(proposed as State, walk.state) : -Infinity;
        const chance = Math.min(1, Math.exp(logRatio));
        acceptance.add(chance);
        if (walk.random.uniform() < chance) walk.moveTo(proposed as State, logDensity);
        else if (watched > 0) {
          watched--;
          if (Math.abs(walk.evaluate(walk.copyOfState()) - present) <= 1e-9 * (1 + Math.abs(present))) return;
          const problem = `propose changed the state that it was given, to ${describeState(walk.problem, walk.state)}.`;
          throw badModel(problem, "Copy what it changes, so that a rejected proposal leaves no trace.");
        }
      };

      return {
        step() {
          for (let done = 0; done < repeat; done++) once();
        },
        tuning: () => [{ sampler: "Metropolis-Hastings", acceptance: acceptance.mean }],
      };
    },
  };
}

/** The proposal as a state of the walk's own, or `undefined` if it is out of bounds. */
function admitted<State>(walk: Walk<State>, proposed: State): State | undefined {
  const { names, lower, upper } = walk.problem;
  if (proposed === undefined) throw walk.returned("propose", proposed, walk.state, "Return the state to try.");
  if (names.length === 0) return proposed;
  const x = isList(proposed) && proposed.length === names.length ? new Float64Array(proposed) : undefined;
  if (!x?.every(Number.isFinite))
    throw walk.returned("propose", proposed, walk.state, `Return an array of ${counted(names.length, "number")}.`);
  return x.every((value, at) => value >= lower[at] && value <= upper[at]) ? (x as State) : undefined;
}
