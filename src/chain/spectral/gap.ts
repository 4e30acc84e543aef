import { ROUNDOFF } from "../../core/accuracy.js";
import type { Chain } from "../model.js";
import { type Eigenvalue, leadingOf } from "./eigenvalue.js";

/** What the second eigenvalue says of a chain. Each figure is `null` where it is not known well enough. */
export interface Gap {
  /** The second largest modulus of an eigenvalue; `null` in continuous time. */
  slem: number | null;
  /** `1 - slem`, or in continuous time minus the second largest real part. */
  spectralGap: number | null;
  /** `1 / spectralGap`. It is not the mixing time. */
  relaxationTime: number | null;
}

export const UNKNOWN_GAP: Gap = { slem: null, spectralGap: null, relaxationTime: null };

/** A gap is divided by only if its error is at most this share of it. */
const RESOLVED = 1e-4;

/** `all` holds the two leading eigenvalues. `limit` is the error to accept, and `notes` gains the reason for a `null`. */
export function gapOf(all: readonly Eigenvalue[], time: Chain["time"], limit: number, notes: string[]): Gap {
  const { values, error } = leadingOf(all, 2);
  // One state is mixed from the start.
  const second = values[1] ?? { re: 0, im: 0, gap: time === "discrete" ? 1 : Infinity, error: 0 };
  const isExact = second.gap === 0 && second.error === 0;
  if (error > limit && !isExact) {
    notes.push(`The spectral gap is left out. ${SENSITIVE} Its error may be ${error.toPrecision(2)}.`);
    return UNKNOWN_GAP;
  }
  const [re, im] = pairOf(second, time);
  const slem = time === "discrete" ? (second.gap < 0.5 ? 1 - second.gap : Math.hypot(re, im)) : null;
  if (isResolved(second)) {
    const spectralGap = slem === 0 ? 1 : second.gap;
    return { slem, spectralGap, relaxationTime: 1 / spectralGap };
  }
  const most = (second.gap + second.error).toPrecision(2);
  notes.push(`The spectral gap is above 0 and at most ${most}, too small for its digits to be known.`);
  return { ...UNKNOWN_GAP, slem };
}

export const SENSITIVE =
  "The eigenvalues are so sensitive that rounding alone moves them, as happens when one is repeated and short of eigenvectors.";

/** `[re, im]`, with 0 for a part that is within the error of 0, so that rounding is not shown as a rotation. */
export function pairOf({ re, im, error }: Eigenvalue, time: Chain["time"]): [number, number] {
  const blur = error > 0 && time === "discrete" ? error + ROUNDOFF : error;
  return [time === "discrete" && Math.abs(re) <= blur ? 0 : re, Math.abs(im) <= error ? 0 : im];
}

/** The time in which an eigenvalue's mode shrinks by a factor of e; NaN if too few of its digits are known. */
export function timeScaleOf(value: Eigenvalue, time: Chain["time"]): number {
  if (!isResolved(value)) return Number.NaN;
  if (time === "continuous") return 1 / value.gap;
  return 1 / Math.abs(value.gap < 0.5 ? Math.log1p(-value.gap) : Math.log(Math.hypot(...pairOf(value, time))));
}

function isResolved({ gap, error }: Eigenvalue): boolean {
  return error <= RESOLVED * gap;
}
