import type { Watched } from "../../core/progress.js";

/** The work that a search may still do, in the nanoseconds of `Bands.work`. It is counted, so results repeat. */
export interface Budget extends Watched {
  work: number;
}

/** Runs `search` on no more than `most` of a budget, and charges what it used. */
export function withinBudget<T>(budget: Budget, most: number, search: (part: Budget) => T): T {
  const allowed = Math.min(most, budget.work);
  const part = { ...budget, work: allowed };
  const found = search(part);
  budget.work -= allowed - part.work;
  return found;
}

/** Pays for `work` if it can be afforded. */
export function spend(budget: Budget, work: number): boolean {
  if (work > budget.work) return false;
  budget.work -= work;
  return true;
}
