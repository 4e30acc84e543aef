import { AccuracyError, InputError } from "./errors.js";
import { numberBetween } from "./options.js";

/** The unit roundoff of a double: the largest relative error of one operation. */
export const ROUNDOFF = 2 ** -53;

/** The smallest double with full precision. An operation that underflows is off by less than this. */
export const TINY = 2 ** -1022;

/** Relative bounds hold down to this. Smaller values are held to the absolute error that this one would have. */
export const SMALLEST_BOUNDED = 1e-290;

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

/** `undefined` in place of an `AccuracyError`, for a short cut or a refinement that the answer can do without. */
export function unlessInaccurate<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof AccuracyError) return undefined;
    throw error;
  }
}

/** `undefined` in place of an error for accuracy or size. */
export function unlessOutOfReach<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof AccuracyError || (error instanceof InputError && error.code === "too-large")) return undefined;
    throw error;
  }
}
