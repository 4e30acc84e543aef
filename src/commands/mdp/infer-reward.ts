import { placed } from "../../chain/draft.js";
import { selectOne } from "../../core/labels.js";
import { counted } from "../../core/words.js";
import { readFeatures, readSteps } from "../../io/mdp/steps.js";
import { writeMdp } from "../../io/mdp/write.js";
import { separatorFor } from "../../io/source.js";
import { doubles } from "../../linalg/arithmetic.js";
import { inferReward } from "../../mdp/infer-reward.js";
import { forEachStep, type LoggedStep } from "../../mdp/log.js";
import type { Mdp } from "../../mdp/model.js";
import { namedChoice } from "../../mdp/policy.js";
import { amount, amounts, counts, facts, section, share, table, texts } from "../../report/blocks.js";
import { command, type Input } from "../command.js";
import { number, picked, text } from "../option.js";
import { tableOptions } from "../table-input.js";
import { processFile } from "./input.js";
import { arrowTable } from "./report.js";

/** Under this key, the fitted process stays out of the JSON. */
const MODEL = Symbol("model");

type Shown = { file: string; steps: LoggedStep[]; table?: Awaited<ReturnType<typeof readFeatures>> & { file: string } };

const demonstrations: Input<Shown> = {
  help: "a table of the steps that were shown, with the columns state and action",
  options: { features: text("a table of a state, perhaps an action, and a number for each feature", "FILE") },
  async read([argument], given, open) {
    const options = { ...picked(given, tableOptions), sheet: undefined };
    const source = await open(argument);
    const { steps, notes } = await readSteps(source, options);
    const file = given.features as string | undefined;
    const table = file === undefined ? undefined : { ...(await readFeatures(await open(file), options)), file };
    return { value: { file: source.name, steps, table }, notes: [...notes, ...(table?.notes ?? [])] };
  },
};

export default command({
  summary: "the rewards that explain what a demonstrator did",
  examples: [
    "mdp infer-reward examples/four-by-three.grid examples/four-by-three-walks.csv --slip 0.2 --discount 0.95 --features examples/four-by-three-features.csv",
    "mdp infer-reward examples/machine.csv examples/machine-log.csv --discount 0.95 -o inferred.csv",
  ],
  inputs: { model: processFile({ unpaid: true }), demonstrations },
  options: {
    discount: number("what a reward one step later was worth to the demonstrator, below 1", "G"),
    penalty: number("how strongly the weights are drawn toward 0 (default: 0.01)", "L"),
  },
  run({ model, demonstrations: { file, steps, table } }, options) {
    checkLabels(model, steps, file);
    if (table) checkLabels(model, table.labels, table.file);
    const { model: fitted, ...result } = inferReward(model, steps, {
      ...options,
      discount: options.discount as number,
      features: table?.features,
    });
    return { ...result, [MODEL]: fitted };
  },
  describe(result, { model }, _options, draw) {
    const { states, features, weights, policy, shown } = result;
    const map =
      model.grid &&
      draw?.policyFigure(model.grid, result, { title: "Values and best moves under the inferred rewards" });
    return [
      facts({
        Shown: counted(doubles.sum(shown), "step"),
        Agreement: [share(result.agreement), " of them are what the best policy for these rewards does"],
        "Log-likelihood": amount(result.logLikelihood),
      }),
      section("Rewards", [
        draw?.barsFigure(
          features,
          weights,
          { title: "Inferred reward of each feature", x: "reward" },
          { ranked: true },
        ),
        table(
          features,
          { reward: amounts(weights), size: features.size > 20 && amounts(weights.map(Math.abs)) },
          { head: "feature", rankBy: features.size > 20 ? "size" : undefined },
        ),
      ]),
      section("Their best policy", [
        map ?? (model.grid && arrowTable(model.grid, policy)),
        table(states, { action: texts(policy), "times shown": counts(shown) }, { rankBy: "times shown" }),
      ]),
    ];
  },
  output: {
    help: "write the process with the inferred rewards to a .csv or .tsv file",
    write: (result, file) => writeMdp(result[MODEL], separatorFor(file)),
  },
});

/** Names the file in which a state or an action is not the process's. */
function checkLabels(model: Mdp, rows: LoggedStep[], file: string): void {
  try {
    forEachStep(rows, ({ state, action }) => {
      const at = selectOne(model.states, state, "This row");
      if (action !== undefined && action !== null) namedChoice(model, at, action);
    });
  } catch (error) {
    throw placed(error, { file });
  }
}
