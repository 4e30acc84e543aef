import { unlessOutOfReach } from "../core/accuracy.js";
import { checkKeys } from "../core/options.js";
import { groupCount } from "../graph/graph.js";
import type { Scalar } from "../linalg/arithmetic.js";
import type { Dense } from "../linalg/matrix.js";
import { SOLVE_KEYS, type Solution, type SolveOptions } from "../linalg/solver/system.js";
import { type Absorption, absorption } from "./absorption.js";
import { asChain, type Model } from "./build.js";
import { type Classification, classify } from "./classify.js";
import { type Convergence, convergenceOf } from "./mixing.js";
import { type Chain, fieldOf } from "./model.js";
import { passageGiven } from "./passage-times.js";
import { type Recurrence, recurrenceOf } from "./recurrence.js";
import { distributionsOf, type Stationary, sharesWithinClasses } from "./stationary.js";
import { structureOf } from "./structure.js";

/** A side result that does not apply is `null`. So is one that would take long or miss the tolerance, which `notes` then says. */
export interface Analysis<N extends Scalar = number> extends Classification, Stationary<N>, Recurrence<N>, Convergence {
  /** For an irreducible chain, the mean time from each row's state to each column's, and Kemeny's constant. */
  passageTime: Dense<N> | null;
  kemeny: N | null;
  /** For a chain with transient states, where they end and when. */
  absorption: Absorption<N> | null;
}

/** All passage times take some 50 ms at these sizes. */
const MOST_PASSAGE_STATES = { doubles: 300, fractions: 15 };
/** A solve for each closed class takes a second or two in all when the classes times the moves are this many. */
const MOST_ABSORPTION_WORK = 2e7;

/**
 * What kind of chain this is, where it settles, how fast, and how long things take. `errorBound` is that of the
 * stationary distributions.
 *
 * @example
 * const { irreducible, distribution, mixingTime } = analyze([[0.9, 0.1], [0.4, 0.6]]);
 * [irreducible, distribution, mixingTime]; // => [true, [0.8, 0.2], 2]
 *
 * @throws {AccuracyError} if the stationary distributions cannot be proved to be within `tolerance`.
 */
export function analyze<N extends Scalar = number>(model: Model<N>, options: SolveOptions = {}): Analysis<N> {
  checkKeys("analyze", options, SOLVE_KEYS);
  const chain = asChain(model);
  const { states, ...kind } = classify(chain);
  const shares = sharesWithinClasses(chain, options);
  const { notes, ...convergence } = convergenceOf(chain, options, shares);
  const passage = kind.irreducible ? sidePassage(chain, shares, options, notes) : undefined;
  return {
    states,
    ...kind,
    ...distributionsOf(chain, shares.x),
    errorBound: shares.errorBound,
    method: shares.method,
    entrywise: shares.entrywise,
    ...recurrenceOf(chain, shares),
    ...convergence,
    passageTime: passage?.meanTime ?? null,
    kemeny: passage?.kemeny ?? null,
    absorption: structureOf(chain).isClosed.includes(0) ? sideAbsorption(chain, options, notes) : null,
    notes,
  };
}

function sidePassage<N extends Scalar>(chain: Chain<N>, shares: Solution<N>, options: SolveOptions, notes: string[]) {
  const most = MOST_PASSAGE_STATES[fieldOf(chain).exact ? "fractions" : "doubles"];
  const found = chain.states.size <= most ? unlessOutOfReach(() => passageGiven(chain, options, shares)) : undefined;
  const reason =
    chain.states.size > most ? `above ${most} states` : "as they miss the tolerance or the range of doubles";
  if (!found)
    notes.push(`The passage times and Kemeny's constant are left out ${reason}; see the passage and hit commands.`);
  return found;
}

function sideAbsorption<N extends Scalar>(
  chain: Chain<N>,
  options: SolveOptions,
  notes: string[],
): Absorption<N> | null {
  const ends = groupCount(structureOf(chain).closed);
  const isCheap = ends <= 2 || ends * (chain.moves.values.length + chain.states.size) <= MOST_ABSORPTION_WORK;
  const found = isCheap ? unlessOutOfReach(() => absorption(chain, options)) : undefined;
  const reason = isCheap ? "they miss the tolerance or a limit of size" : "there are too many closed classes";
  if (!found)
    notes.push(`The chances of each end are left out, as ${reason}; the limit command gives them from one start.`);
  return found ?? null;
}
