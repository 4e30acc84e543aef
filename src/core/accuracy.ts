import { AccuracyError } from "./errors.js";
import { numberBetween } from "./options.js";

/** The unit roundoff of a double: the largest relative error of one operation. */
export const ROUNDOFF = 2 ** -53;

/** The smallest double with full precision. An operation that underflows is off by less than this. */
export const TINY = 2 ** -1022;

/** Work goes on until the error is within `aim`, and an answer is given if it is within `limit`. */
export interface Goal {
  aim: number;
  limit: number;
}

export function goalOf(tolerance: number | undefined): Goal {
  if (tolerance === undefined) return { aim: 1e-9, limit: 1e-6 };
  const strict = numberBetween(tolerance, "tolerance", 0, 1);
  return { aim: strict, limit: strict };
}

/** Throws unless `reached` meets the goal. `cause` is a sentence that says what stood in the way. */
export function demand(goal: Goal, reached: number, cause: string, best?: unknown): void {
  if (reached <= goal.limit) return;
  throw new AccuracyError(cause, { asked: goal.limit, reached: Number.isNaN(reached) ? Infinity : reached, best });
}
