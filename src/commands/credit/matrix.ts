import { generator } from "../../chain/credit/generator.js";
import { power, type TimedPower } from "../../chain/power.js";
import { InputError } from "../../core/errors.js";
import { numberBetween } from "../../core/options.js";
import { matrix, section } from "../../report/blocks.js";
import { matrixOutput } from "../chain-output.js";
import { command } from "../command.js";
import { number } from "../option.js";
import { stepAccuracy } from "../step-report.js";
import { fitBlocks } from "./generator.js";
import { ratingsFile, repairOption } from "./input.js";

export default command({
  summary: "the migration matrix of a month, a quarter or any other period",
  examples: [
    "credit matrix examples/ratings.csv --months 3",
    "credit matrix examples/ratings.csv --withdrawn spread --months 1 -o monthly.csv",
  ],
  inputs: { model: ratingsFile },
  options: {
    months: number("the period, in months", "M"),
    years: number("the period, in years", "Y"),
    repair: repairOption,
  },
  run({ model }, { months, years: given, repair, onProgress }) {
    if ((months === undefined) === (given === undefined))
      throw new InputError(
        "bad-option",
        "The period takes one of `months` and `years`.",
        "For a quarter, give `months: 3`.",
      );
    const years =
      given === undefined ? numberBetween(months, "months", 0, 1e15) / 12 : numberBetween(given, "years", 0, 1e15);
    // Whole years need no generator, and keep the given matrix to the digit.
    const isWhole = model.time === "discrete" && Number.isInteger(years);
    const rates = isWhole || model.time === "continuous" ? undefined : generator(model, { repair, onProgress });
    const {
      time: _,
      steps: __,
      ...found
    } = power(rates ?? model, { [isWhole ? "steps" : "time"]: years, onProgress }) as TimedPower & {
      steps?: number;
    };
    return { ...found, years, generator: rates, notes: rates?.notes };
  },
  figures: ["matrix"],
  describe(result, _inputs, { months }, draw) {
    const [length, unit] = months === undefined ? [result.years, "year"] : [months, "month"];
    const title = `Migration in ${length} ${unit}${length === 1 ? "" : "s"}`;
    return [
      section(title, [
        matrix(result.states, result.states, result.matrix),
        draw?.heatmapFigure({ rows: result.states, matrix: result.matrix }, { title }),
        stepAccuracy(result, result.generator ? "of each entry, given the rates" : "of each entry"),
      ]),
      section("The rates behind it", result.generator ? fitBlocks(result.generator) : []),
    ];
  },
  output: matrixOutput("the matrix", ({ matrix, states }: Pick<TimedPower, "matrix" | "states">) => ({
    matrix,
    rows: states,
  })),
});
