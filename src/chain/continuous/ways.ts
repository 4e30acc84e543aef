import { demand, type Goal, ROUNDOFF, unlessOutOfReach } from "../../core/accuracy.js";
import type { Moved } from "../forward.js";
import type { Chain } from "../model.js";
import { MOST_WORK, PROOF_WORK, SLIGHT_WORK } from "../pace.js";
import { type Squaring, squaringFor } from "./exponential.js";
import { termWork } from "./series.js";
import { fastestOf } from "./time.js";
import { FULL_DEPTH, mostTicks } from "./weights.js";

/** Three ways to one answer. One that gives up has an infinite error. */
export interface Ways<Answer extends Moved> {
  /** By products with a vector, for at most about `patience` nanoseconds. */
  series(patience: number): Answer;
  squaring(plan: Squaring): Answer;
  implicit(): Answer;
}

/** Implicit steps cost about as much as this many products with a vector. */
const IMPLICIT_TERMS = 10_000;
/** They never estimate a smaller error. */
const IMPLICIT_ERROR = 1e-12;
/** A series that cannot reach the end goes on for this many, in case the chain settles. */
export const TRIAL_TERMS = IMPLICIT_TERMS / 5;

/** Covers the rising `times` by the cheapest way that meets the goal, and with a proof if one is in reach, unless an estimate will do. */
export function firstWay<Answer extends Moved>(
  chain: Chain,
  times: readonly number[],
  goal: Goal,
  ways: Ways<Answer>,
  mayEstimate = false,
): Answer {
  const [last, each] = [times[times.length - 1], termWork(chain)];
  const ticks = last * fastestOf(chain);
  const plan = ticks > 0 ? squaringFor(chain, last, goal, times.length, mayEstimate) : undefined;
  const isCheap = plan !== undefined && plan.work <= PROOF_WORK;
  const isSure = isCheap && (plan.isProved || mayEstimate);
  // A proof is worth some seconds, unless an estimate will do.
  const worth = mayEstimate ? SLIGHT_WORK : PROOF_WORK;
  const patience = isSure ? plan.work : Math.min(MOST_WORK, Math.max(worth, isCheap ? 0 : IMPLICIT_TERMS * each));
  const skipsSeries =
    isSure &&
    ((plan.work <= SLIGHT_WORK && plan.work < poissonTerms(chain, times) * each) ||
      ticks * (chain.moves.values.length / chain.states.size + 20) * ROUNDOFF > Math.max(goal.aim, plan.error));
  const inOrder = [
    () => !skipsSeries && ways.series(patience),
    () => isCheap && ways.squaring(plan),
    () => !isCheap && goal.limit >= IMPLICIT_ERROR && unlessOutOfReach(ways.implicit),
    () => !isCheap && plan && ways.squaring(plan),
    () => !plan && patience < MOST_WORK && ways.series(MOST_WORK),
  ];
  let least = Infinity;
  for (const way of inOrder) {
    const answer = way();
    if (answer && answer.error <= goal.limit) return answer;
    if (answer && answer.error < least) least = answer.error;
  }
  const cause = plan
    ? "Rounding builds up over so long a time."
    : "The chain is too large to square, and could not be followed that far. Ask for a shorter time, or use limit for the long run.";
  return demand(goal, least, cause) as never;
}

/** The products that uniformization takes to pass all the times, with every tiny probability right. */
export function poissonTerms(chain: Chain, times: readonly number[]): number {
  const rate = fastestOf(chain);
  return times.reduce((sum, time, at) => sum + mostTicks(rate * (time - (times[at - 1] ?? 0)), FULL_DEPTH), 0);
}
