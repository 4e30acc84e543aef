import type { Absorption } from "../chain/absorption.js";
import { labelOf } from "../core/labels.js";
import { arithmeticOf, type Scalar, vectorOf } from "../linalg/arithmetic.js";
import { entryAt } from "../linalg/matrix.js";
import { amounts, type Blocks, matrix, shares, table } from "../report/blocks.js";

/** More ends than this get a matrix of their own, which can be cut. */
const MOST_ENDS = 8;

export function absorptionBlocks({ states, ends, probabilities, meanTime }: Absorption<Scalar>): Blocks {
  const column = (end: number) =>
    shares(vectorOf(arithmeticOf(meanTime), states.size, (row) => entryAt(probabilities, row, end)));
  const shown = ends.size > 1 && ends.size <= MOST_ENDS ? ends.size : 0;
  const chances = Array.from({ length: shown }, (_, end) => [`ends in ${labelOf(ends, end)}`, column(end)] as const);
  return [
    table(states, [["mean time", amounts(meanTime)], ...chances], { head: "from" }),
    ends.size > MOST_ENDS && matrix(states, ends, probabilities),
  ];
}
