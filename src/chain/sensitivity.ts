import { InputError } from "../core/errors.js";
import { labelOf, maskOf, select } from "../core/labels.js";
import { checkKeys, oneOf, required, wholeNumber } from "../core/options.js";
import { Ranking } from "../core/ranking.js";
import { groupCount } from "../graph/graph.js";
import { dot, type Scalar } from "../linalg/arithmetic.js";
import { forEachInRow } from "../linalg/matrix.js";
import { withSolver } from "../linalg/solver/solve.js";
import { jointProof, type Proof, SOLVE_KEYS, type SolveOptions } from "../linalg/solver/system.js";
import { asChain, type Model } from "./build.js";
import { type Chain, inDoubles, stepProbability } from "./model.js";
import { networkOf, overNetwork } from "./network.js";
import { finiteMeans, hitProbabilities, isOpen, isSure, onTheWay, passageOf, type TargetOptions } from "./passage.js";
import { type Start, startOf } from "./start.js";
import { sharesWithinClasses } from "./stationary.js";
import { structureOf } from "./structure.js";

export const ANSWERS = ["share", "probability", "time"] as const;

export interface SensitivityOptions extends TargetOptions, SolveOptions {
  /** The long-run `share` of time in `to` (the default), or the `probability` or the mean `time` of reaching it from `from`. */
  of?: (typeof ANSWERS)[number];
  from?: Start;
  /** How many transitions to list. The default is 10. */
  top?: number;
}

export interface Influence {
  from: string;
  to: string;
  /** The transition's probability or rate. */
  weight: number;
  /** The change in the answer for each unit added to the weight. The rest of a row of probabilities shrinks in proportion. */
  derivative: number;
  /** The per cent change in the answer for one per cent more weight. */
  elasticity: number;
}

export interface Sensitivity extends Proof {
  of: (typeof ANSWERS)[number];
  /** The answer itself. `errorBound` is on this, as `stationary` or `hit` gives it. */
  value: number;
  /** By falling size of the derivative. */
  transitions: Influence[];
  /** About the largest absolute error in a listed derivative. */
  errorEstimate: number;
}

/**
 * An answer changes by `visits_i · (worth_j - worth_k)` for each unit of state `i`'s moves that goes to `j` in
 * place of `k` (Schweitzer 1968). So two solves give the derivatives for all transitions.
 */
interface Adjoint extends Proof {
  value: number;
  visits: Float64Array;
  worth: Float64Array;
  /** About the absolute error in a state's worth. */
  doubt(state: number): number;
}

/**
 * The transitions that move an answer most, by its derivative. Only transitions that the chain has are listed.
 *
 * @example
 * const rare = sensitivity([[0.9, 0.1], [0.4, 0.6]], { to: 1 });
 * rare.value; // => 0.2
 * Math.abs(rare.transitions[0].derivative); // => 1.6
 */
export function sensitivity(model: Model<Scalar>, options: SensitivityOptions): Sensitivity {
  checkKeys("sensitivity", options, ["of", "to", "avoid", "from", "top", ...SOLVE_KEYS]);
  const chain = inDoubles(asChain(model));
  const of = oneOf(options.of ?? "share", "of", ANSWERS);
  const ranking = new Ranking<[from: number, to: number, derivative: number]>(wholeNumber(options.top ?? 10, "top", 1));
  const adjoint = of === "share" ? ofShare(chain, options) : ofPassage(chain, of, options);
  const { value, visits, doubt, errorBound, method } = adjoint;
  for (let from = 0; from < chain.states.size; from++) {
    if (visits[from] === 0) continue;
    forEachSlope(chain, from, adjoint.worth, (to, slope) => {
      const derivative = visits[from] * slope;
      if (!(Math.abs(derivative) <= ranking.floor)) ranking.offer([from, to, derivative], Math.abs(derivative));
    });
  }
  let errorEstimate = 0;
  const transitions = ranking.largest().map(([from, to, derivative]) => {
    errorEstimate = Math.max(
      errorEstimate,
      visits[from] * (doubt(from) + doubt(to)) + errorBound * Math.abs(derivative),
    );
    const weight = stepProbability(chain, from, to);
    return {
      from: labelOf(chain.states, from),
      to: labelOf(chain.states, to),
      weight,
      derivative,
      elasticity: (derivative * weight) / value,
    };
  });
  return { of, value, transitions, errorBound, errorEstimate, method };
}

/** For each transition from a state, what it gains in worth over the transitions that would give way to it. */
function forEachSlope(
  chain: Chain,
  from: number,
  worth: Float64Array,
  visit: (to: number, slope: number) => void,
): void {
  const gain = (to: number) => worth[to] - worth[from];
  const { stay } = chain;
  if (!stay) {
    forEachInRow(chain.moves, from, (to) => visit(to, gain(to)));
    return;
  }
  const forEachStep = (each: (to: number, chance: number) => void) => {
    forEachInRow(networkOf(chain), from, each);
    if (stay[from] > 0) each(from, stay[from]);
  };
  const others = (but: number) => {
    let [mass, gained] = [0, 0];
    forEachStep((to, chance) => {
      if (to === but) return;
      mass += chance;
      gained += chance * gain(to);
    });
    return { mass, gained };
  };
  const all = others(-1);
  forEachStep((to, chance) => {
    // Taking a row's main transition from the whole would leave only rounding, so the rest is then added up afresh.
    const rest = chance > 0.5 ? others(to) : { mass: all.mass - chance, gained: all.gained - chance * gain(to) };
    if (to < chain.states.size && rest.mass > 0) visit(to, gain(to) - rest.gained / rest.mass);
  });
}

function ofShare(chain: Chain, options: SensitivityOptions): Adjoint {
  if (options.from !== undefined || options.avoid !== undefined) {
    throw new InputError(
      "bad-option",
      "The long-run share takes neither `from` nor `avoid`.",
      "Add `of: probability` or `of: time`.",
    );
  }
  if (groupCount(structureOf(chain).closed) > 1) {
    const problem = "The chain has several closed classes, so its long-run share depends on the start.";
    throw new InputError("not-applicable", problem, "Ask for `of: probability` of reaching one of them, with `from`.");
  }
  const chosen = maskOf(
    chain.states.size,
    select(chain.states, required(options.to, "to", "the states whose share is wanted"), "to"),
  );
  const shares = sharesWithinClasses(chain, options);
  const [value, rest] = [1, 0].map((side) =>
    dot(
      shares.x,
      Float64Array.from(chosen, (mark) => Number(mark === side)),
    ),
  );
  // The worth of a state is the excess time that the chain spends in the set before it reaches its likeliest state.
  const anchor = shares.x.reduce((best, share, state) => (share > shares.x[best] ? state : best), 0);
  const passage = passageOf(chain, { to: labelOf(chain.states, anchor) });
  const [within, without] = withSolver(passage.systemWhere(isSure), options, (solver) =>
    [1, 0].map((side) =>
      solver.right(
        onTheWay(passage, (state) => Number(chosen[state] === side)),
        "most",
      ),
    ),
  );
  const relative = Math.max(within.errorBound, without.errorBound) + (shares.entrywise ? 0 : shares.errorBound);
  return {
    ...jointProof([shares]),
    value,
    visits: shares.x,
    worth: within.x.map((time, state) => rest * time - value * without.x[state]),
    doubt: (state) => relative * (rest * within.x[state] + value * without.x[state]),
  };
}

function ofPassage(chain: Chain, of: "probability" | "time", options: SensitivityOptions): Adjoint {
  const passage = passageOf(chain, options);
  const start = overNetwork(chain, startOf(chain, options.from));
  if (of === "time" && start.some((chance, state) => chance > 0 && !isSure(passage.marks[state]))) {
    throw new InputError(
      "not-applicable",
      "The target may be missed from this start, so the mean time is infinite.",
      "Ask for `of: probability`.",
    );
  }
  const system = passage.systemWhere(of === "time" ? isSure : isOpen);
  const [worth, flow] = withSolver(system, options, (solver) => [
    of === "time" ? finiteMeans(passage, solver, "most") : hitProbabilities(passage, options, "most"),
    solver.left(start),
  ]);
  const visits = new Float64Array(start.length);
  for (const state of system.blocks.members) visits[state] = flow.x[state];
  return {
    ...jointProof([worth]),
    value: dot(start, worth.x),
    visits,
    worth: worth.x,
    doubt: (state) => worth.errorBound * worth.x[state],
  };
}
