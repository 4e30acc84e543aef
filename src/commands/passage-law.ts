import type { PassageLaw } from "../chain/passage-law.js";
import { timeLabel } from "../core/words.js";
import { type Scalar, toNumber } from "../linalg/arithmetic.js";
import { dense } from "../linalg/matrix.js";
import { amounts, type Blocks, counts, note, section, share, shares, table } from "../report/blocks.js";
import type { Pictures } from "./command.js";
import { number, numberList } from "./option.js";
import { withUnits } from "./span-option.js";
import { spanWords, stepAccuracy } from "./step-report.js";

export const lawOptions = {
  horizon: withUnits(
    number("the last step or time of the passage time's distribution (default: 99.9% of it, at most 1,000 steps)", "T"),
  ),
  quantiles: numberList("a quantile of the passage time, such as 0.95", "P"),
};

/** The quantiles and the distribution of a passage time. The law's `notes` are the caller's to pass on. */
export function lawSections(law: PassageLaw<Scalar>, draw?: Pictures): Blocks {
  const { probability, cumulative, later, never, quantiles, times, density } = law;
  const levels = quantiles.map(({ level }) => `${Number((100 * level).toPrecision(15))}%`);
  const ends = quantiles.map(({ steps, time }) => steps ?? time ?? null);
  const within = times ? { "within time": amounts(ends) } : { "within steps": counts(ends) };
  const unit = times ? "time" : "step";
  const horizon = times ? { time: times[times.length - 1] } : { steps: probability.length - 1 };
  return [
    section("Quantiles of the passage time", [
      levels.length > 0 && table({ size: levels.length, names: levels }, within, { head: "chance" }),
    ]),
    section("Distribution of the passage time", [
      draw?.seriesFigure(
        times ?? [...cumulative.keys()],
        { size: 1, names: [""] },
        dense(cumulative.length, 1, cumulative),
        {
          title: "Chance of having arrived",
          x: unit,
          y: "probability",
        },
      ),
      table(
        { size: probability.length, names: times?.map(timeLabel) },
        {
          "arrives then": !times && shares(probability),
          "has arrived": shares(cumulative),
          density: density && amounts(density),
        },
        { head: unit, most: times?.length },
      ),
      toNumber(later) > 0 && note(`The chance of needing more than ${spanWords(horizon)} is `, share(later), "."),
      toNumber(never) > 0 && note("The chance of never arriving is ", share(never), "."),
      stepAccuracy(law, times ? "in each chance" : "of each chance"),
    ]),
  ];
}
