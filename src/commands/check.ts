import { type Check, check } from "../estimate/check/check.js";
import { assumptionName } from "../estimate/check/verdict.js";
import { type Blocks, count, counts, facts, note, section, table, texts } from "../report/blocks.js";
import { command, type Pictures } from "./command.js";
import { logInput } from "./log-input.js";
import { number } from "./option.js";
import { pValues, roughly } from "./test-report.js";

export default command({
  summary: "whether a Markov chain describes a log: its order, and changes over time or between segments",
  examples: ["check examples/alofi-rainfall.csv", "check examples/subscriptions.csv --by channel"],
  inputs: { log: logInput(() => ({ timed: true })) },
  options: {
    maxOrder: number("the highest order to try (default: 3)", "K"),
    parts: number("into how many periods to part the log (default: 4)", "K"),
    significance: number("the chance of any false alarm (default: 0.05)", "A"),
    seed: number("of the random tables that judge sparse counts (default: 1)", "N"),
  },
  run: ({ log }, options) => check(log, options),
  describe: (result, _inputs, _options, draw) => [
    note(result.summary),
    result.findings.length > 0 && { kind: "list", items: result.findings },
    facts({ states: count(result.states.size), sequences: count(result.sequences), moves: count(result.transitions) }),
    section("Tests", testBlocks(result)),
    section("Order", orderBlocks(result, draw)),
  ],
});

function testBlocks({ tests, significance }: Check): Blocks {
  if (tests.length === 0) return [];
  const columns = {
    "G²": roughly(
      tests.map(({ statistic }) => statistic),
      4,
    ),
    "by chance": roughly(
      tests.map(({ expected }) => expected),
      3,
    ),
    p: pValues(tests.map(({ pValue }) => pValue)),
    "adjusted p": pValues(tests.map(({ adjustedPValue }) => adjustedPValue)),
    effect: roughly(
      tests.map(({ effect, rejected }) => (rejected ? effect : null)),
      2,
      "share",
    ),
    "": texts(tests.map(({ rejected }) => (rejected ? "rejected" : ""))),
  };
  return [
    table({ size: tests.length, names: tests.map(assumptionName) }, columns, { head: "assumption" }),
    note(
      `An assumption is rejected if its p-value, adjusted for all these tests, is ${significance} or less. `,
      "The effect is the share of a move's surprise that the departure explains.",
      tests.some(({ kind }) => kind === "chapman-kolmogorov") && " The tests of steps are Chapman-Kolmogorov's.",
    ),
  ];
}

function orderBlocks({ orders, order }: Check, draw?: Pictures): Blocks {
  const columns = {
    "G²": roughly(
      orders.map(({ statistic }) => statistic ?? null),
      4,
    ),
    degrees: counts(orders.map(({ degrees }) => degrees ?? null)),
    p: pValues(orders.map(({ pValue }) => pValue ?? null)),
    AIC: roughly(
      orders.map(({ aic }) => aic),
      4,
    ),
    BIC: roughly(
      orders.map(({ bic }) => bic),
      4,
    ),
    "held-out bits": roughly(
      orders.map(({ heldOut }) => heldOut),
      5,
    ),
  };
  const names = orders.map((each) => `order ${each.order}`);
  const saved = orders.map(({ heldOut }) => orders[0].heldOut - heldOut);
  return [
    table({ size: orders.length }, columns, { head: "order" }),
    note(
      `The likelihood ratio picks order ${order.likelihoodRatio}, AIC ${order.aic}, BIC ${order.bic} and held-out likelihood ${order.heldOut}. `,
      "G² tests each order against the one below. AIC and BIC are above the best order's, and less is better.",
    ),
    draw?.barsFigure({ size: names.length, names }, saved, {
      title: "What each order saves on held-out moves",
      x: "bits a move, against order 0",
    }),
  ];
}
