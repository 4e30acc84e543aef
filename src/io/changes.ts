import { InputError } from "../core/errors.js";
import { CHANGES, type Changes, type Observed, placeOf } from "../core/observations.js";
import { oneOf } from "../core/options.js";

interface Asked {
  changes?: Changes | "none";
  known?: { changes?: Changes };
}

/** The head of a column that holds changes, which tells a reader not to take them again. */
export function headFor(column: string, changes?: Changes): string {
  return changes ? `${column} (${changes === "log" ? "log change" : "change"})` : column;
}

/** The changes that were asked for, or else those that a model was fitted to. */
export function withChanges(seen: Observed, { changes: asked, known }: Asked, notes: string[]): Observed {
  const changes = oneOf(asked ?? known?.changes ?? "none", "changes", [...CHANGES, "none"]);
  if (changes === "none") return seen;
  const ending = headFor("", changes);
  if (seen.columns?.every((name) => name.endsWith(ending)))
    return { ...seen, changes, columns: seen.columns.map((name) => name.slice(0, -ending.length)) };
  if (!asked) notes.push(`Took \`changes: ${changes}\`, as when the model was fitted.`);
  return changesIn(seen, changes);
}

/** Each value as its change since the step before. A sequence's first step has none, and is then missing. */
function changesIn(seen: Observed, changes: Changes): Observed {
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
