import { writePolicy } from "../../io/mdp/write.js";
import { separatorFor } from "../../io/source.js";
import { actionLabels, firstChoices } from "../../mdp/model.js";
import { type Solution, solve } from "../../mdp/solve.js";
import { amounts, type Block, counts, matrix, note, section, shares, table, texts } from "../../report/blocks.js";
import { command } from "../command.js";
import { accuracy } from "../sections.js";
import { criterionFrom, criterionOptions, processFile } from "./input.js";
import { arrowTable, measureOf, runnersUp } from "./report.js";

export default command({
  summary: "the best policy and what it is worth, with a proved error",
  examples: [
    "mdp solve examples/machine.csv --discount 0.95",
    "mdp solve examples/machine.csv --average -o policy.csv",
    "mdp solve examples/machine.csv --horizon 12 --final new=-400",
    "mdp solve examples/four-by-three.grid --slip 0.2 --step-reward -0.04 --discount 1",
    "mdp solve examples/frozenlake-4x4.csv --to 15",
  ],
  inputs: { model: processFile() },
  options: criterionOptions,
  run: ({ model }, options) => solve(model, criterionFrom(options)),
  describe(result, { model }, options, draw) {
    const { states, policy, value, bias, criterion, minimized } = result;
    const measure = measureOf(model.costs, options);
    const name = { average: "gain", probability: "probability" }[criterion as string] ?? "value";
    const columns = {
      [options.horizon === undefined ? "action" : "first action"]: texts(policy),
      [name]: (criterion === "probability" ? shares : amounts)(value),
      bias: bias && amounts(bias),
      ...runnersUp(result),
    };
    const map = model.grid && draw?.policyFigure(model.grid, result);
    const bars = { title: bias ? "Bias of each state" : "Best value of each state", x: bias ? "bias" : name };
    const mayLoop = criterion === "total" || (criterion === "probability" && !minimized && !options.horizon);
    return [
      note(`The ${minimized ? "least" : "largest"} ${measure}, from each state:`),
      map ?? draw?.barsFigure(states, bias ?? value, bars),
      model.grid && !map && arrowTable(model.grid, policy),
      table(states, columns),
      bias && note("The bias is what starting in a state adds in all, against starting in the one where it is 0."),
      mayLoop &&
        result.ties.some((tie) => tie.length > 0) &&
        note("An action that ties loses nothing once, but taken every time it may never arrive."),
      scheduleSection(result),
      draw &&
        result.actionValues &&
        section("The worth of each action, with the best play after it", [
          matrix(states, result.actions, result.actionValues, "amount"),
        ]),
      accuracy(result, `in any ${name}`),
    ];
  },
  output: {
    help: "write the policy and its values to a .csv or .tsv file",
    write(result, file, { model }) {
      // Any action will do once a target is reached, but a chain needs one.
      const first = actionLabels(model, firstChoices(model));
      const policy = result.policy.map((action, state) => action ?? first[state]);
      return writePolicy({ ...result, policy }, separatorFor(file));
    },
  },
});

function scheduleSection({ schedule }: Solution): Block | undefined {
  if (schedule === undefined) return undefined;
  if (!schedule?.length)
    return note(schedule ? "The policy is the same at every step." : "The policy changes too often to list.");
  const rows = { size: schedule.length, names: schedule.map(({ state }) => state) };
  const columns = {
    "from step": counts(schedule.map(({ step }) => step)),
    action: texts(schedule.map(({ action }) => action)),
  };
  return section("Changes as the end nears", [table(rows, columns)]);
}
