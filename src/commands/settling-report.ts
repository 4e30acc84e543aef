import type { Stationary } from "../chain/stationary.js";
import { counted } from "../core/words.js";
import { arithmeticOf, type Scalar, toNumber, type Vector } from "../linalg/arithmetic.js";
import { forEachEntry } from "../linalg/matrix.js";
import { amounts, type Blocks, counts, note, shares, table } from "../report/blocks.js";

/** One table for all the stationary distributions: they lie on different states, so they share a column. */
export function stationaryBlocks(
  { states, distributions, entrywise, errorBound }: Omit<Stationary<Scalar>, "distribution">,
  returnTimes?: Vector<Scalar>,
): Blocks {
  const probability = arithmeticOf(distributions.values).zeros(states.size);
  const several = distributions.rows > 1;
  const classOf = new Float64Array(several ? states.size : 0).fill(Number.NaN);
  forEachEntry(distributions, (row, state, share) => {
    probability[state] = share;
    if (several) classOf[state] = row + 1;
  });
  const columns = {
    class: several && counts(classOf),
    probability: shares(probability),
    "mean return time": returnTimes && amounts(returnTimes),
  };
  return [
    several &&
      note(
        `There is a distribution for each of the ${counted(distributions.rows, "closed class", "closed classes")}, and every mixture of them is stationary.`,
      ),
    table(states, columns, { rankBy: "probability" }),
    !entrywise &&
      probability.some((share) => share !== 0 && toNumber(share) < errorBound) &&
      note("Some shares are below the error bound, so their digits are not proved."),
  ];
}
