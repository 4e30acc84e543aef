import { doubles, type Scalar } from "../linalg/arithmetic.js";
import { forEachEntry, forEachInRow, type Matrix, rounded, sparseFromRows } from "../linalg/matrix.js";
import type { Draft } from "./draft.js";
import type { Chain } from "./model.js";

/**
 * The counts that a draft's chain is to carry, if any. `matrix` is the draft's, by rows and not yet divided; `scaled`
 * says that its numbers are of no stated kind. The states marked in `stopped` are made absorbing.
 */
export function evidenceOf(
  draft: Draft<Scalar>,
  matrix: Matrix<Scalar>,
  scaled: boolean,
  stopped?: Uint8Array,
): Pick<Chain, "counts" | "estimator" | "resampled"> {
  const {
    counts = (draft.areCounts ?? (scaled && areTallies(matrix))) && rounded(matrix),
    estimator,
    resampled,
  } = draft.evidence ?? {};
  // In these estimates, other rows depend on the one that is replaced.
  if (!counts || (stopped && estimator && (estimator.reversible || estimator.order > 1))) return {};
  const kept = sparseFromRows(doubles, counts.rows, counts.rows, counts.values.length, (row, put) => {
    if (!stopped?.[row]) forEachInRow(counts, row, put);
  });
  return {
    counts: kept,
    ...(estimator && { estimator }),
    ...(resampled && { resampled: withoutRows(resampled, counts, stopped) }),
  };
}

function withoutRows(draws: NonNullable<Chain["resampled"]>, counts: Matrix, stopped?: Uint8Array) {
  const isKept: boolean[] = [];
  forEachEntry(counts, (row) => isKept.push(!stopped?.[row]));
  return draws.map((draw) => draw.filter((_, at) => isKept[at]));
}

/** Zeros and ones alone are the links of a graph. */
export function areTallies(matrix: Matrix<Scalar>): boolean {
  const { values } = rounded(matrix);
  return values.every(Number.isInteger) && values.some((value) => value > 1);
}
