import { lazy } from "../core/cache.js";
import { InputError } from "../core/errors.js";
import { labelOf } from "../core/labels.js";
import { counted } from "../core/words.js";
import { type Scalar, toNumber } from "../linalg/arithmetic.js";
import { entryAt, type Matrix, rowSums } from "../linalg/matrix.js";
import { transpose } from "../linalg/rearrange.js";
import type { Draft, Rounding } from "./draft.js";
import { EntryList } from "./entry-list.js";

export type Direction = "rows" | "columns";

/** How well the rows, or the columns, sum to `target`: 1, 100, or 0 for rates. Empty ones are not judged. */
export interface Fit {
  by: Direction;
  target: number;
  sums: Float64Array;
  /** How many are off by what rounding explains, and how many by more. */
  rounded: number;
  missed: number;
  firstMissed: number;
}

/** Any sum may be off by this share, as the noise of its arithmetic. */
const NOISE = 1e-12;
const SINGLE_NOISE = 1e-6;

/** No sum may be off by more than this share, however coarsely it was rounded. */
const MOST_ROUNDING = 0.0101;

/**
 * The best way to read `matrix`, which is the draft's in doubles. An exact fit beats a rounded one, and then the earlier
 * direction and target win. If none fits, the one that misses least is returned.
 */
export function bestFit(draft: Draft<Scalar>, matrix: Matrix, directions: Direction[], targets: number[]): Fit {
  const rounding = lazy(draft.rounding ?? (() => EntryList.of(draft.matrix).rounding(matrix.rows)));
  let best: Fit | undefined;
  for (const by of directions) {
    const sums = sumsOf(draft, matrix, by);
    for (const target of targets) {
      const fit = judge({ by, target, sums, rounded: 0, missed: 0, firstMissed: -1 }, draft, matrix, rounding);
      if (fit.missed + fit.rounded === 0) return fit;
      // A fault is blamed on the columns only if they are clearly nearer.
      if (!best || (fit.missed < best.missed && (by === best.by || 2 * fit.missed <= best.missed))) best = fit;
    }
  }
  return best as Fit;
}

export function sumsOf({ states, restart }: Draft<Scalar>, matrix: Matrix, by: Direction): Float64Array {
  const sums = rowSums(by === "rows" ? matrix : transpose(matrix));
  for (let state = 0; state < sums.length; state++) {
    if (restart) sums[state] += toNumber(restart.chance[state]);
    if (Number.isFinite(sums[state])) continue;
    const where = { [by.slice(0, -1)]: labelOf(states, state) };
    throw new InputError("bad-number", "The sum is past the range of double precision.", "Scale them down.", where);
  }
  return sums;
}

export function badSum({ states, layout }: Draft<Scalar>, { by, target, sums, missed, firstMissed }: Fit): InputError {
  const line = by.slice(0, -1);
  const sum = Number(sums[firstMissed].toPrecision(14));
  const what = `The ${target === 0 ? "rates" : "probabilities"}${layout === "edges" ? " out of this state" : ""}`;
  const others = missed > 1 ? ` ${counted(missed - 1, `other ${line} is`, `other ${line}s are`)} off too.` : "";
  const mend =
    target === 0
      ? `In continuous time, make each diagonal entry minus the rest of its ${line}, or leave the whole diagonal out.`
      : Number.isInteger(sum) && sum > 1 && missed > 1
        ? `If these are counts, give \`normalize\` to divide each row by its sum.`
        : `Mend the ${line}, or give \`normalize\` to divide each row by its sum.`;
  const problem = `${what} sum to ${sum}, not ${target}.${others}`;
  return new InputError("bad-sum", problem, mend, { [line]: labelOf(states, firstMissed) });
}

function judge(fit: Fit, draft: Draft<Scalar>, matrix: Matrix, rounding: () => Rounding): Fit {
  const { by, target, sums } = fit;
  const noise = draft.precision === "single" ? SINGLE_NOISE : NOISE;
  for (let state = 0; state < sums.length; state++) {
    if (sums[state] === 0 || sums[state] === target) continue;
    const scale = target || Math.abs(entryAt(matrix, state, state));
    const off = Math.abs(sums[state] - target);
    if (off <= noise * scale) continue;
    // The sum's own error must not decide a tie: 0.50 + 0.49 is off by just its rounding, and is refused.
    const blur = 1e-14 * scale;
    if (off <= MOST_ROUNDING * scale + blur && off < rounding()[by][state] - blur) fit.rounded++;
    else if (fit.missed++ === 0) fit.firstMissed = state;
  }
  return fit;
}
