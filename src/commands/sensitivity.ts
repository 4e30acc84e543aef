import { ANSWERS, sensitivity } from "../chain/sensitivity.js";
import { listed } from "../core/words.js";
import { amount, amounts, bound, note, table } from "../report/blocks.js";
import { chainFile } from "./chain-input.js";
import { command } from "./command.js";
import { choice, fromOption, list, number, solveOptions, startFrom } from "./option.js";
import { accuracy } from "./sections.js";

export default command({
  summary: "the transitions that move an answer most",
  examples: [
    "sensitivity examples/weather.csv --to rainy",
    "sensitivity examples/gamblers-ruin.csv --of probability --from 2 --to 4",
  ],
  inputs: { model: chainFile },
  options: {
    of: choice("the long-run share of --to (default), or the probability or mean time of reaching it", ANSWERS),
    to: list("a state or label of the answer's set", "STATE"),
    avoid: list("a state that ends the attempt", "STATE"),
    from: fromOption,
    top: number("how many transitions to list (default: 10)", "K"),
    ...solveOptions,
  },
  run: ({ model }, options) => sensitivity(model, { ...options, from: startFrom(model.states, options.from) }),
  figures: ["value"],
  describe(result, { model }, { to }, draw) {
    const { transitions } = result;
    const set = to ? listed(to) : "a closed class";
    const answer = {
      share: `long-run share of ${set}`,
      probability: `probability of reaching ${set}`,
      time: `mean time to reach ${set}`,
    }[result.of];
    const weight = model.time === "discrete" ? "probability" : "rate";
    const column = (key: "weight" | "derivative" | "elasticity") => amounts(transitions.map((each) => each[key]));
    const rows = { size: transitions.length, names: transitions.map((each) => `${each.from} → ${each.to}`) };
    return [
      note(
        `The ${answer} is `,
        amount(result.value),
        transitions.length > 0 ? "." : ", and no small change to a transition moves it.",
      ),
      transitions.length > 0 &&
        draw?.barsFigure(
          rows,
          transitions.map((each) => each.elasticity),
          { title: "How much each transition matters", x: "elasticity" },
        ),
      transitions.length > 0 &&
        table(
          rows,
          { [weight]: column("weight"), derivative: column("derivative"), elasticity: column("elasticity") },
          { head: "transition" },
        ),
      transitions.length > 0 &&
        note(
          `The derivative is the answer's change per unit of ${weight} added`,
          model.time === "discrete" && ", taken from the rest of the row in proportion",
          ". The elasticity is its per cent change for one per cent more. The derivatives are right to about ",
          bound(result.errorEstimate),
          ".",
        ),
      accuracy(result, result.of === "share" ? "in the share itself" : "of the answer itself"),
    ];
  },
});
