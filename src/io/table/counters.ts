import { InputError } from "../../core/errors.js";
import type { SeenNumbers } from "../../core/observations.js";
import { sequenceStart } from "../../core/sequences.js";
import { quote } from "../../core/words.js";
import { LIKE_MISSING } from "../../estimate/states.js";

/** Whole numbers that never fall over fewer steps than this may do so by chance. */
const LEAST_RISING = 8;

/** Refuses a column that counts up the rows, such as a year: as an observation it would silently spoil the answer. */
export function refuseCounters(seen: SeenNumbers): void {
  const name = seen.columns?.find((_, column) => countsUp(seen, column));
  if (name === undefined) return;
  const problem = `The column ${quote(name)} counts up the rows, so it is hardly an observation.`;
  throw new InputError("ambiguous", problem, "Name the observed columns with `column`, or this one with `index`.");
}

/** Without `id`, a step would be counted from each sequence into the next. */
export function refuseForgottenId(names: string[]): void {
  const name = names.find((each) => /(^|[\s_.-])id$|^(seq|sequence|sentence|subject|session|run)$/i.test(each));
  if (name === undefined) return;
  const mend = "Name it with `id`, or for a single sequence name the observed columns with `column`.";
  throw new InputError("ambiguous", `The column ${quote(name)} seems to tell sequences apart.`, mend);
}

/** All the rows whose id is `NULL` would pass for one sequence. `mendFor` says what to do with them if it is missing. */
export function refuseMissingId(ids: readonly string[], mendFor: (id: string) => string, file?: string): void {
  const id = ids.find((each) => LIKE_MISSING.has(each));
  if (id === undefined) return;
  const mend = `${mendFor(id)}, or \`labels: keep\` if it is an id.`;
  throw new InputError("ambiguous", `The id ${quote(id)} could be a missing value.`, mend, { file });
}

/** Within every sequence it rises in equal steps, or is whole and never falls. */
function countsUp({ values, ends, width }: SeenNumbers, column: number): boolean {
  let [isEven, isWhole, hasRisen, moves, stride] = [true, true, false, 0, Number.NaN];
  for (const [sequence, end] of ends.entries()) {
    for (let step = sequenceStart(ends, sequence) + 1; step < end; step++) {
      const rise = values[step * width + column] - values[(step - 1) * width + column];
      if (Number.isNaN(rise)) continue;
      if (rise < 0) return false;
      if (moves++ === 0) stride = rise;
      isEven &&= Math.abs(rise - stride) <= 1e-6 * stride;
      isWhole &&= Number.isInteger(rise);
      hasRisen ||= rise > 0;
    }
  }
  return hasRisen && ((isEven && moves >= 2) || (isWhole && moves >= LEAST_RISING));
}
