import type { PassageLaw } from "../chain/passage-law.js";
import { counted } from "../core/words.js";
import { type Scalar, toNumber } from "../linalg/arithmetic.js";
import { dense } from "../linalg/matrix.js";
import { type Blocks, counts, note, section, share, shares, table } from "../report/blocks.js";
import type { Pictures } from "./command.js";
import { number, numberList } from "./option.js";
import { accuracy } from "./sections.js";

export const lawOptions = {
  horizon: number("the last step of the passage time's distribution (default: 99.9% of it, at most 1,000)", "T"),
  quantiles: numberList("a quantile of the passage time, such as 0.95", "P"),
};

/** The quantiles and the distribution of a passage time. The law's `notes` are the caller's to pass on. */
export function lawSections(law: PassageLaw<Scalar>, draw?: Pictures): Blocks {
  const { probability, cumulative, later, never, quantiles } = law;
  const levels = quantiles.map(({ level }) => `${Number((100 * level).toPrecision(15))}%`);
  const steps = counts(quantiles.map(({ steps }) => steps));
  return [
    section("Quantiles of the passage time", [
      levels.length > 0 && table({ size: levels.length, names: levels }, { "within steps": steps }, { head: "chance" }),
    ]),
    section("Distribution of the passage time", [
      draw?.seriesFigure([...cumulative.keys()], { size: 1, names: [""] }, dense(cumulative.length, 1, cumulative), {
        title: "Chance of having arrived",
        x: "step",
        y: "probability",
      }),
      table(
        { size: probability.length },
        { "arrives then": shares(probability), "has arrived": shares(cumulative) },
        { head: "step" },
      ),
      toNumber(later) > 0 &&
        note(`The chance of needing more than ${counted(probability.length - 1, "step")} is `, share(later), "."),
      toNumber(never) > 0 && note("The chance of never arriving is ", share(never), "."),
      accuracy(law, "of each chance"),
    ]),
  ];
}
