import type { Accuracy } from "../chain/forward.js";
import { counted, unitsOfTime } from "../core/words.js";
import { type Block, bound, note } from "../report/blocks.js";
import { number } from "./option.js";
import { accuracy } from "./sections.js";
import { withUnits } from "./span-option.js";

export const stepsOption = number("how many steps to take, up to 1e15", "N");
export const timeOption = withUnits(
  number("for a chain of rates: how long it runs, in their unit, or as 6mo or 2y if the model names it", "T"),
);

/** `3 steps`, or `1.5 units of time`. */
export function spanWords({ steps, time }: { steps?: number; time?: number }): string {
  return steps === undefined ? unitsOfTime(time as number) : counted(steps, "step");
}

/** `measure` says what the error is of, as in "in all". */
export function stepAccuracy({ errorBound, errorEstimate = 0, method }: Accuracy, measure: string): Block {
  return errorBound === undefined
    ? note("Estimated error, not proved: about ", bound(errorEstimate), ` ${measure}, by ${method}.`)
    : accuracy({ errorBound, method }, measure);
}
