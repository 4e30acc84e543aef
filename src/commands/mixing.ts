import { mixing } from "../chain/mixing.js";
import { quote } from "../core/words.js";
import { facts, note, section, shares, table } from "../report/blocks.js";
import { formatCell } from "../report/numbers.js";
import { chainFile } from "./chain-input.js";
import { command } from "./command.js";
import { convergenceBlocks, duration } from "./convergence-report.js";
import { number } from "./option.js";

export default command({
  summary: "how long the chain takes to forget its start",
  examples: ["mixing examples/weather.csv", "mixing examples/income-mobility.csv --epsilon 0.01"],
  inputs: { model: chainFile },
  options: {
    epsilon: number("how near counts as mixed, in total variation (default: 0.25)", "E"),
    tolerance: number("the largest estimated error to accept in the eigenvalues (default: 1e-6)", "E"),
  },
  run: ({ model }, options) => mixing(model, options),
  figures: ["mixingTime", "slem", "spectralGap", "relaxationTime"],
  describe(result, { model }, { epsilon }, draw) {
    const { time } = model;
    const { distances, worstStart, mixingTimeAtLeast, spectralLowerBound: lower, spectralUpperBound: upper } = result;
    const times = distances?.map(([at]) => formatCell(at, Number.isSafeInteger(at) ? "count" : "amount"));
    return [
      mixingTimeAtLeast !== undefined &&
        note(
          "The mixing time is at least ",
          ...duration(mixingTimeAtLeast, time),
          `, as the start ${quote(worstStart as string)} shows.`,
        ),
      ...convergenceBlocks(result, time),
      section("Distance from the stationary distribution, from the worst start", [
        distances &&
          (draw?.extra("mixing", model, { epsilon }) ?? draw?.distanceFigure({ ...result, distances }, time)),
        distances &&
          table(
            { size: distances.length, names: times },
            { "total variation": shares(distances.map(([, distance]) => distance)) },
            { head: time === "discrete" ? "step" : "time", most: 80 },
          ),
        distances && worstStart !== null && note(`The last start to come near is ${quote(worstStart)}.`),
      ]),
      section("What the gap alone says of the mixing time", [
        facts({
          "at least": lower !== null && duration(lower, time),
          "at most": upper !== null && duration(upper, time),
        }),
        lower !== null && upper === null && note("The gap gives no upper bound, as the chain is not reversible."),
      ]),
    ];
  },
});
