import type { Goal } from "../../core/accuracy.js";
import { groupCount } from "../../graph/graph.js";
import { doubles, smallestOf } from "../../linalg/arithmetic.js";
import type { Budget } from "../../linalg/eigen/budget.js";
import { dense, rescaled, rowStart } from "../../linalg/matrix.js";
import { lengthAt } from "../../linalg/solver/plan.js";
import { type Chain, chainOfMatrix, stepProbability, transitionMatrix } from "../model.js";
import { isReversible } from "../reversibility.js";
import { structureOf } from "../structure.js";
import { type Eigenvalue, leadingOf, unitRoots } from "./eigenvalue.js";
import { eigenvaluesOfPart } from "./methods.js";
import { partsOf } from "./part.js";

/** Cutting out a class, and looking at it, takes about this many nanoseconds. */
const PART_WORK = 30_000;

/**
 * Eigenvalues of a chain, in no order, among which are the `count` leading ones; `undefined` if the budget does not
 * reach.
 */
export function eigenvaluesOf(chain: Chain, count: number, goal: Goal, budget: Budget): Eigenvalue[] | undefined {
  const jump = withoutJump(chain);
  if (jump) {
    const rest = eigenvaluesOf(jump.base, count, goal, budget);
    return rest && damped(rest, jump.forget);
  }
  const { classes, isClosed } = structureOf(chain);
  const partAt = partsOf(chain);
  let found: Eigenvalue[] = [];
  let widestGap = Infinity;
  const add = (values: Eigenvalue[]) => {
    for (const value of values) if (value.gap - value.error <= widestGap) found.push(value);
    if (found.length < (widestGap === Infinity ? count : 2 * count + 64)) return;
    const leading = leadingOf(found, count).values;
    widestGap = leading[count - 1].gap;
    const known = new Set(leading);
    found = found.filter((value) => known.has(value) || value.gap - value.error < widestGap);
  };

  // Single states cost nothing, and closed classes hold the largest, so both go before what they may rule out.
  const larger: number[] = [];
  let closedCount = 0;
  for (let group = 0; group < groupCount(classes); group++) {
    const state = classes.members[classes.starts[group]];
    if (lengthAt(classes, group) > 1) larger.push(group);
    else if (state < chain.states.size) add([ofSingleState(chain, state)]);
    closedCount += isClosed[group];
  }
  for (const group of larger.sort((a, b) => isClosed[b] - isClosed[a])) {
    if (widestGap === 0) break;
    budget.work -= PART_WORK;
    const part = partAt(group);
    // No eigenvalue of a class decays more slowly than the class is left from its least leaky state.
    if (!part.closed && !part.restart && smallestOf(part.exit()) > widestGap) continue;
    const own = Math.min(part.size, Math.max(1, count - closedCount + isClosed[group]));
    const values = budget.work > 0 ? eigenvaluesOfPart(part, { count: own, widestGap, goal }, budget) : undefined;
    if (!values) return undefined;
    add(values);
  }
  return found;
}

/** The eigenvalues of a chain that forgets with probability `forget`: 1, and its others times `1 - forget`. */
export function damped(values: readonly Eigenvalue[], forget: number): Eigenvalue[] {
  const keep = 1 - forget;
  const one = values.findIndex(({ re, gap, error }) => re === 1 && gap === 0 && error === 0);
  const scaled = values.map(({ re, im, gap, error }) => ({
    re: keep * re + 0,
    im: keep * im + 0,
    gap: forget + keep * gap,
    error: keep * error,
  }));
  return scaled.with(one, unitRoots(1)[0]);
}

function ofSingleState(chain: Chain, state: number): Eigenvalue {
  const { moves, restart } = chain;
  const gap =
    doubles.sum(moves.values, rowStart(moves, state), rowStart(moves, state + 1)) + (restart?.chance[state] ?? 0);
  const re = chain.time === "continuous" ? 0 - gap : gap === 0 ? 1 : stepProbability(chain, state, state);
  return { re, im: 0, gap, error: 0 };
}

/**
 * A chain that restarts alike from every state, as the chain that it follows otherwise. The restart joins all the
 * classes, and so hides what is known of their eigenvalues. Written out, it is an entry that each row has as its least.
 */
function withoutJump(chain: Chain): { base: Chain; forget: number } | undefined {
  const { moves, stay, restart, states } = chain;
  if (!stay) return undefined;
  if (restart) {
    const [forget] = restart.chance;
    if (restart.chance.some((chance) => chance !== forget)) return undefined;
    const base = { time: chain.time, states, moves: rescaled(moves, (_row, _column, value) => value / (1 - forget)) };
    return { base: { ...base, stay: stay.map((value) => (forget < 1 ? value / (1 - forget) : 1)) }, forget };
  }
  if (moves.kind === "sparse" || stay.includes(0)) return undefined;
  const { values } = transitionMatrix(chain);
  let [least, ties] = [Infinity, 0];
  for (let at = 0; at < values.length && least > 0; at++) {
    if (values[at] < least) [least, ties] = [values[at], 0];
    if (values[at] === least) ties++;
  }
  const forget = least * states.size;
  if (least === 0 || ties < states.size || !(forget < 0.999) || isReversible(chain)) return undefined;
  const rest = dense(
    states.size,
    states.size,
    values.map((value) => (value - least) / (1 - forget)),
  );
  return { base: chainOfMatrix(rest, states, "discrete"), forget };
}
