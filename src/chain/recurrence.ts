import { type Labels, labelOf } from "../core/labels.js";
import { checkKeys } from "../core/options.js";
import { groupAt, groupCount } from "../graph/graph.js";
import { doubles, type Scalar, toNumber, type Vector, vectorOf } from "../linalg/arithmetic.js";
import { forEachEntry, forEachInRow, rowSums } from "../linalg/matrix.js";
import { type Proof, SOLVE_KEYS, type Solution, type SolveOptions } from "../linalg/solver/system.js";
import { asChain, type Model } from "./build.js";
import { type Chain, fieldOf, inDoubles, stepProbability } from "./model.js";
import { isReversibleWithin } from "./reversibility.js";
import { sharesWithinClasses } from "./stationary.js";
import { structureOf } from "./structure.js";

/** The pair of states whose long-run flows, each way, differ most. */
export interface Imbalance<N extends Scalar = number> {
  from: string;
  to: string;
  flow: N;
  flowBack: N;
}

/** What follows from the stationary distributions. The proof is theirs. */
export interface Recurrence<N extends Scalar = number> {
  /**
   * The mean time from one visit to a state to the next; infinite for a transient state. It is NaN where that
   * time is past the range of doubles, or the state's probability is too small for an iteration to have resolved.
   */
  meanReturnTime: Vector<N>;
  /** For each closed class, the mean surprise of a step, in bits. `null` in continuous time. */
  entropyRate: Float64Array | null;
  /** Where detailed balance fails most; `null` if it holds within every closed class. */
  imbalance: Imbalance<N> | null;
}

/**
 * Mean return times, the entropy rate, and the pair of states that is furthest from detailed balance.
 *
 * @example
 * recurrence([[0.5, 0.5], [0.5, 0.5]]); // => { meanReturnTime: [2, 2], entropyRate: [1], imbalance: null }
 */
export function recurrence<N extends Scalar = number>(
  model: Model<N>,
  options: SolveOptions = {},
): { states: Labels } & Recurrence<N> & Proof {
  checkKeys("recurrence", options, SOLVE_KEYS);
  const chain = asChain(model);
  const shares = sharesWithinClasses(chain, options);
  return { states: chain.states, ...recurrenceOf(chain, shares), errorBound: shares.errorBound, method: shares.method };
}

export function recurrenceOf<N extends Scalar>(chain: Chain<N>, shares: Solution<N>): Recurrence<N> {
  return {
    meanReturnTime: returnTimes(chain, shares),
    entropyRate: chain.time === "discrete" ? entropyRates(inDoubles(chain), shares.x) : null,
    imbalance: worstImbalance(chain, shares.x),
  };
}

/** Kac's formula. In continuous time a visit starts on entering, so an absorbing state is never returned to. */
function returnTimes<N extends Scalar>(chain: Chain<N>, { x, errorBound, entrywise }: Solution<N>): Vector<N> {
  const field = fieldOf(chain);
  const { classes, isClosed } = structureOf(chain);
  const leaving = chain.time === "continuous" ? rowSums(chain.moves) : undefined;
  const least = entrywise ? 1e-300 : 100 * errorBound;
  return vectorOf(field, x.length, (state) => {
    if (!isClosed[classes.componentOf[state]] || (leaving && field.sign(leaving[state]) === 0)) return field.infinity;
    if (!field.exact && field.toNumber(x[state]) < least) return Number.NaN as N;
    return field.divide(field.one, leaving ? field.multiply(x[state], leaving[state]) : x[state]);
  });
}

function entropyRates(chain: Chain, shares: Vector<Scalar>): Float64Array {
  const { closed } = structureOf(chain);
  const { restart, states } = chain;
  const surprise = (chance: number) => (chance > 0 ? -chance * Math.log2(chance) : 0);
  const restartEntropy = restart ? doubles.sum(restart.to.map(surprise)) : 0;
  const entropyOf = (state: number) => {
    // As if every step were a restart, then mended where there is a move.
    const chance = restart?.chance[state] ?? 0;
    let entropy = chance * restartEntropy + surprise(chance);
    const add = (next: number, weight: number) => {
      const jump = restart ? chance * restart.to[next] : 0;
      entropy += surprise(weight + jump) - surprise(jump);
    };
    forEachInRow(chain.moves, state, add);
    add(state, (chain.stay as Float64Array)[state]);
    return entropy;
  };
  return vectorOf(doubles, groupCount(closed), (group) =>
    groupAt(closed, group).reduce(
      (sum, state) => (state < states.size ? sum + toNumber(shares[state]) * entropyOf(state) : sum),
      0,
    ),
  );
}

function worstImbalance<N extends Scalar>(chain: Chain<N>, shares: Vector<N>): Imbalance<N> | null {
  const { classes, isClosed } = structureOf(chain);
  const balanced = isReversibleWithin(chain);
  if (isClosed.every((closed, group) => !closed || balanced[group])) return null;
  const { multiply, subtract } = fieldOf(chain);
  const flow = (from: number, to: number) => multiply(shares[from], stepProbability(chain, from, to));
  let [worst, pair] = [-1, [0, 0]];
  forEachEntry(chain.moves, (from, to) => {
    const group = classes.componentOf[from];
    // The excess cannot be above the flow, which spares most moves the search for their way back.
    if (!isClosed[group] || balanced[group] || (!chain.restart && toNumber(flow(from, to)) <= worst)) return;
    const excess = toNumber(subtract(flow(from, to), flow(to, from)));
    if (Math.abs(excess) > worst * (1 + 1e-12))
      [worst, pair] = [Math.abs(excess), excess >= 0 ? [from, to] : [to, from]];
  });
  const [from, to] = pair;
  return {
    from: labelOf(chain.states, from),
    to: labelOf(chain.states, to),
    flow: flow(from, to),
    flowBack: flow(to, from),
  };
}
