import { counted, listed } from "../../core/words.js";
import { writeLinearModel } from "../../io/linear.js";
import { endingAmong } from "../../io/source.js";
import { LEARNABLE, type Learnable } from "../../kalman/coordinates.js";
import { smooth } from "../../kalman/filter.js";
import { type Fitted, fit } from "../../kalman/fit.js";
import { columnsOf, denseOf, statesOf } from "../../kalman/model.js";
import { STRUCTURES } from "../../kalman/starts.js";
import { amount, amounts, facts, matrix, section, table } from "../../report/blocks.js";
import { command, optionFile } from "../command.js";
import { numberSeriesFile } from "../observation-input.js";
import { choice, list, number } from "../option.js";
import { linearFile, signalFigures } from "./parts.js";

export default command({
  summary: "a linear model of a series, by maximum likelihood",
  examples: [
    "kalman fit examples/cart.csv --structure trend -o fitted.json",
    "kalman fit examples/cart.csv --init examples/cart.json --learn observationNoise",
  ],
  inputs: { init: optionFile("init", "start from this model", linearFile), observations: numberSeriesFile },
  options: {
    structure: choice("for each column, a wandering level (the default), or a level and a slope", STRUCTURES),
    states: number("find this many hidden factors, and how they move", "K"),
    learn: list(`what to change, of ${listed(LEARNABLE)}`, "PART"),
    iterations: number("the most passes over the data (default: 3000)", "N"),
  },
  run: ({ init, observations }, { learn, ...options }) =>
    fit(observations, { ...options, init, learn: learn as Learnable[] }),
  describe(result, { observations }, _options, draw) {
    const [states, columns] = [statesOf(result), columnsOf(result)];
    const sides = {
      transition: ["Transition, a row for each part of the next state", states, states],
      processNoise: ["Covariance of the process noise", states, states],
      observation: ["Observation", columns, states],
      observationNoise: ["Covariance of the observation noise", columns, columns],
    } as const;
    const passes = counted(result.iterations, "pass", "passes");
    return [
      facts({
        "log-likelihood": amount(result.logLikelihood),
        converged: `${result.converged ? "yes" : "no"}, after ${passes}`,
      }),
      ...result.learned.map((key) =>
        key === "initialMean"
          ? section("First state", [table(states, { mean: amounts(result[key]) })])
          : section(sides[key][0], [matrix(sides[key][1], sides[key][2], denseOf(result[key]), "amount")]),
      ),
      ...(draw ? signalFigures(smooth(result, observations), { model: result, observations }, draw) : []),
    ];
  },
  output: {
    help: "write the model to a .json file",
    check: (file) => endingAmong(file, ["json"]),
    write: (result: Fitted) => writeLinearModel(result),
  },
});
