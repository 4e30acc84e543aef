import { InputError } from "../core/errors.js";
import { type Observed, type SeenNumbers, type SeenSymbols, stepCount, stretchOf } from "../core/observations.js";
import { oneOf, wholeNumber } from "../core/options.js";
import { counted, grouped, quote } from "../core/words.js";
import { doubles } from "../linalg/arithmetic.js";
import { countOffsets } from "./emitters/numbers.js";
import { profileOf } from "./profile.js";
import { type Shape, sortedSymbols } from "./starts.js";

export const EMISSIONS = ["categorical", "gaussian", "mixture", "poisson"] as const;
export const COVARIANCES = ["diagonal", "full"] as const;

/** A fit from scratch has a move between every two states. */
export const MOST_STATES = 1000;

export interface ShapeOptions {
  /** By default, text is categorical and fractions are Gaussian. Whole numbers need it. */
  emission?: (typeof EMISSIONS)[number];
  /** Of several Gaussian columns. The default is `full`. */
  covariance?: (typeof COVARIANCES)[number];
  /** Of each state's mixture. The default is 2. */
  components?: number;
}

/** The kind of emission that the options and the observations call for. */
export function shapeOf(seen: Observed, { emission, covariance, components }: ShapeOptions): Omit<Shape, "size"> {
  if (seen.kind === "numbers" && emission === undefined && components === undefined && covariance === undefined) {
    const problem = "The observations are whole numbers, which may be counts, measurements or symbols.";
    const mend = "Give `emission: poisson`, `emission: gaussian` or `emission: categorical`.";
    if (seen.values.every((value) => Number.isInteger(value) || Number.isNaN(value)))
      throw new InputError("ambiguous", problem, mend, { file: seen.file });
  }
  const usual = seen.kind === "symbols" ? "categorical" : components === undefined ? "gaussian" : "mixture";
  const kind = oneOf(emission ?? usual, "emission", EMISSIONS);
  const isGaussian = kind === "gaussian" || kind === "mixture";
  const unused =
    (components !== undefined && kind !== "mixture" && "components") || (covariance && !isGaussian && "covariance");
  if (unused) throw new InputError("bad-option", `\`${unused}\` has no use in a ${kind} emission.`, "Leave it out.");
  if (seen.kind === "numbers") requireVaried(seen, isGaussian);
  else if (sortedSymbols(seen).length === 0) throw nothingSeen(seen, 0);
  const isFull = oneOf(covariance ?? "full", "covariance", COVARIANCES) === "full";
  return {
    kind,
    isFull: isGaussian && isFull && (seen as SeenNumbers).width > 1,
    components: kind === "mixture" ? wholeNumber(components ?? 2, "components", 1, 100) : 1,
  };
}

/** Why the data cannot bear a model of this shape, if they cannot. */
export function overreach(seen: Observed, { size, kind, isFull, components }: Shape): InputError | undefined {
  const refusal = (problem: string) =>
    new InputError(
      "bad-option",
      `${counted(size, "state")} are more than the data can bear: ${problem}.`,
      "Give fewer `states`, or more data.",
      { file: seen.file },
    );
  const width = seen.kind === "numbers" ? seen.width : 1;
  const spreads = kind === "gaussian" || kind === "mixture" ? (isFull ? (width * (width + 1)) / 2 : width) : 0;
  // A large vocabulary has more symbols than any text shows in every state, so symbols count as one column.
  const needed = size * size - 1 + size * (components * (1 + width + spreads) - 1);
  const values = seen.kind === "numbers" ? doubles.sum(profileOf(seen).counts) : seenSteps(seen);
  if (needed > values)
    return refusal(`they have ${counted(values, "value")}, and the model at least ${grouped(needed)} parameters`);
  if (seen.kind === "symbols" && size > 1 && seen.symbols.length >= values && isEachOnce(seen))
    return refusal("no symbol comes twice, as in a column of dates or names");
  if (seen.kind === "symbols" || spreads === 0) return undefined;
  const rows = new Set<string>();
  for (let at = 0; at < seen.values.length && rows.size <= size * components; at += width) {
    const row = seen.values.subarray(at, at + width);
    if (!row.every(Number.isNaN)) rows.add(row.join());
  }
  return rows.size > size * components ? undefined : refusal(`they have only ${rows.size} different values`);
}

function isEachOnce({ values, symbols }: SeenSymbols): boolean {
  const shown = values.filter((code) => symbols[code] !== null);
  return new Set(shown).size === shown.length;
}

/** How many steps from the start hold `count` at which anything was seen. */
export function stepsHolding(seen: Observed, count: number): number {
  let [low, high] = [count, stepCount(seen)];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (seenSteps(stretchOf(seen, 0, middle)) < count) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The steps at which anything was seen. */
export function seenSteps(seen: Observed): number {
  const { values } = seen;
  let count = 0;
  if (seen.kind === "symbols") {
    if (!seen.symbols.includes(null)) return values.length;
    for (let step = 0; step < values.length; step++) if (seen.symbols[values[step]] !== null) count++;
    return count;
  }
  for (let at = 0; at < values.length; at++) {
    if (Number.isNaN(values[at])) continue;
    count++;
    at += seen.width - 1 - (at % seen.width);
  }
  return count;
}

function requireVaried(seen: SeenNumbers, isGaussian: boolean): void {
  if (!isGaussian) countOffsets(seen);
  const { counts, variances } = profileOf(seen);
  if (counts.includes(0)) throw nothingSeen(seen, counts.indexOf(0));
  const column = isGaussian ? variances.findIndex((variance) => !(variance > 1e-300 && variance < 1e300)) : -1;
  if (column < 0) return;
  const [problem, mend] =
    variances[column] === 0
      ? ["never varies, so no Gaussian fits it", "Leave it out."]
      : ["has squares past the range of doubles", "Rescale it."];
  throw new InputError("bad-number", `${nameOf(seen, column)} ${problem}.`, mend, { file: seen.file });
}

function nothingSeen(seen: Observed, column: number): InputError {
  return new InputError("bad-number", `${nameOf(seen, column)} holds no values.`, "Give another.", { file: seen.file });
}

function nameOf({ columns }: Observed, column: number): string {
  return `Column ${columns ? quote(columns[column]) : column + 1}`;
}
