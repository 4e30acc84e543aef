import { InputError } from "../core/errors.js";
import { type Changes, type Observed, placeOf } from "../core/observations.js";

/** Each value as its change since the step before. A sequence's first step has none, and is then missing. */
export function changesIn(seen: Observed, changes: Changes): Observed {
  if (seen.kind !== "numbers")
    throw new InputError("not-applicable", "`changes` is for numbers, and these are symbols.", "Leave it out.");
  const { width, ends, values: levels } = seen;
  const low = changes === "log" ? levels.findIndex((level) => level <= 0) : -1;
  if (low >= 0) {
    const place = placeOf(seen, Math.floor(low / width), low % width);
    throw new InputError(
      "bad-number",
      `${levels[low]} has no logarithm.`,
      "Give `changes: difference`, or `changes: none` if these are changes already.",
      place,
    );
  }
  const values = levels.map((level, at) =>
    changes === "log" ? Math.log(level / levels[at - width]) : level - levels[at - width],
  );
  for (const end of ends) values.fill(Number.NaN, end * width, (end + 1) * width);
  return { ...seen, values, changes };
}
