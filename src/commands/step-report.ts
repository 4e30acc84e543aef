import type { Accuracy } from "../chain/forward.js";
import { type Block, bound, note } from "../report/blocks.js";
import { number } from "./option.js";
import { accuracy } from "./sections.js";

export const stepsOption = number("how many steps to take, up to 1e15", "N");

/** `measure` says what the error is of, as in "in all". */
export function stepAccuracy({ errorBound, errorEstimate = 0, method }: Accuracy, measure: string): Block {
  return errorBound === undefined
    ? note("Estimated error, not proved: about ", bound(errorEstimate), ` ${measure}, by ${method}.`)
    : accuracy({ errorBound, method }, measure);
}
