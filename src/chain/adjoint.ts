import { ROUNDOFF } from "../core/accuracy.js";
import { InputError } from "../core/errors.js";
import { labelOf, maskOf, select } from "../core/labels.js";
import { required } from "../core/options.js";
import { groupCount } from "../graph/graph.js";
import { dot, doubles, vectorOf } from "../linalg/arithmetic.js";
import { rowOf, rowSums } from "../linalg/matrix.js";
import { withSolver } from "../linalg/solver/solve.js";
import type { Proof, Solution, SolveOptions, System } from "../linalg/solver/system.js";
import type { Chain } from "./model.js";
import { networkOf, overNetwork } from "./network.js";
import { outlookOf } from "./outlook.js";
import { finiteMeans, hitProbabilities, isOpen, isSure, onTheWay, passageOf, type TargetOptions } from "./passage.js";
import { type Start, startOf } from "./start.js";
import { sharesWithinClasses } from "./stationary.js";
import { steppedWorth } from "./stepped-worth.js";
import { structureOf } from "./structure.js";

/**
 * An answer changes by `visits_i · (worth_j - worth_k)` for each unit of state `i`'s moves that goes to `j` in place
 * of `k` (Schweitzer 1968). In a stiff chain the states' own answers agree to more digits than doubles have, so worth
 * is measured from the busiest state, by what happens before the chain gets there.
 */
export interface Adjoint extends Proof {
  value: number;
  visits: Float64Array;
  worth: Float64Array;
  /** About the absolute error in each state's worth. */
  doubt: Float64Array;
}

type Question = TargetOptions & SolveOptions & { from?: Start };

export function ofShare(chain: Chain, options: Question): Adjoint {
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
  const to = required(options.to, "to", "the states whose share is wanted");
  const chosen = maskOf(chain.states.size, select(chain.states, to, "to"));
  const shares = sharesWithinClasses(chain, options);
  const [value, rest] = [1, 0].map((side) => doubles.sum(shares.x.filter((_, state) => chosen[state] === side)));
  const found = { value, visits: shares.x, ...withRounding(shares) };
  const anchor = busiest(chain, shares.x);
  const [side, share] = value <= rest ? [1, value] : [0, rest];
  const earned = vectorOf(doubles, chosen.length, (state) => Number(chosen[state] === side));
  // A chain that was eliminated is small or slow.
  const stepped = shares.entrywise ? undefined : steppedWorth(chain, earned, anchor, options);
  if (stepped)
    return { ...found, doubt: stepped.doubt, worth: side ? stepped.worth : stepped.worth.map((each) => -each) };

  const passage = passageOf(chain, { to: labelOf(chain.states, anchor) });
  // Worth is the time on the rarer side, less its share of all the time. That share is added to both terms, since a
  // solve with a source in every state is checked for half the work.
  const [raised, time] = withSolver(passage.systemWhere(isSure), options, (solver) =>
    [(state: number) => share + earned[state], () => 1].map((source) =>
      solver.right(onTheWay(passage, source), "most"),
    ),
  );
  const worth = side ? difference(1, raised, 2 * share, time) : difference(2 * share, time, 1, raised);
  return { ...found, ...worth };
}

export function ofPassage(chain: Chain, of: "probability" | "time", options: Question): Adjoint {
  const passage = passageOf(chain, options);
  const { marks } = passage;
  const start = overNetwork(chain, startOf(chain, options.from));
  if (of === "time" && start.some((chance, state) => chance > 0 && !isSure(marks[state]))) {
    const problem = "The target may be missed from this start, so the mean time is infinite.";
    throw new InputError("not-applicable", problem, "Ask for `of: probability`.");
  }
  const system = passage.systemWhere(of === "time" ? isSure : isOpen);
  const [answer, flow] = withSolver(system, options, (solver) => [
    of === "time" ? finiteMeans(passage, solver) : hitProbabilities(passage, options),
    solver.left(start),
  ]);
  const visits = new Float64Array(start.length);
  for (const state of system.blocks.members) visits[state] = flow.x[state];
  const found = { value: dot(start, answer.x), visits, ...withRounding(answer) };
  if (!visits.some((time) => time > 0)) return { ...found, worth: visits, doubt: visits };

  // Before the anchor, a start gains (time, or the target) or loses (its remaining time, or the target's chance).
  const anchor = busiest(chain, visits);
  const where = (holds: (state: number) => boolean) =>
    Float64Array.from(marks, (_, state) => Number(state !== anchor && holds(state)));
  const givens =
    of === "time"
      ? [onTheWay(passage, (state) => Number(state !== anchor)), where((state) => passage.target[state] === 1)]
      : [where((state) => isSure(marks[state])), where((state) => !isSure(marks[state]) && !isOpen(marks[state]))];
  const [gained, lost] = beforeAnchor(system, anchor, givens, options);
  const [ahead, behind] = [gained, lost].map(({ x }) => dot(rowOf(system.moves, anchor), x));
  const [a, b] = of === "time" ? [1, (1 + ahead) / behind] : [behind / (ahead + behind), ahead / (ahead + behind)];
  return { ...found, ...difference(a, gained, b, lost) };
}

/**
 * Solves for two givens with the anchor as one more stop. Behind it an answer may be 0, which no relative check can
 * prove, so each is solved only where the graph says that it is not.
 */
function beforeAnchor(
  { moves, blocks }: System,
  anchor: number,
  givens: Float64Array[],
  options: SolveOptions,
): Solution[] {
  const stops = maskOf(moves.rows, blocks.members).map((isInside, state) => Number(!isInside || state === anchor));
  const own = stops.map((_, state) => Math.sign(givens[0][state]) + 2 * Math.sign(givens[1][state]));
  const { marks, systemWhere } = outlookOf(moves, stops, own, () => 0);
  const solve = (bit: number, some: Float64Array[]) =>
    withSolver(
      systemWhere((mark) => (mark & bit) > 0),
      options,
      (solver) => some.map((given) => solver.right(given, "most")),
    );
  const isAlike = marks.every((mark, state) => stops[state] || mark === 3);
  return isAlike ? solve(3, givens) : givens.flatMap((given, at) => solve(1 << at, [given]));
}

/** The state, other than a restart, that is left most often. */
function busiest(chain: Chain, time: Float64Array): number {
  const leaving = rowSums(networkOf(chain));
  let best = time.findIndex((each) => each > 0);
  for (let state = 0; state < chain.states.size; state++)
    if (time[state] * leaving[state] > time[best] * leaving[best]) best = state;
  return best;
}

function difference(a: number, first: Solution, b: number, second: Solution): Pick<Adjoint, "worth" | "doubt"> {
  const relative = 2 * Math.max(first.errorBound, second.errorBound, ROUNDOFF);
  return {
    worth: first.x.map((value, state) => a * value - b * second.x[state]),
    doubt: first.x.map((value, state) => relative * (a * value + b * second.x[state])),
  };
}

/** The answer is a weighted sum of a solution's entries. */
function withRounding({ errorBound, method }: Proof): Proof {
  return { errorBound: errorBound + 4 * ROUNDOFF, method };
}
