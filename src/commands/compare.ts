import { counted } from "../core/words.js";
import { type Change, type Comparison, compare } from "../estimate/compare.js";
import { amount, type Block, note, shares, table, texts } from "../report/blocks.js";
import { intervalColumn, intervalHead } from "../report/intervals.js";
import { chainFile } from "./chain-input.js";
import { command } from "./command.js";
import { intervalOptions, number } from "./option.js";
import { pValues, pValueText, rough, roughly } from "./test-report.js";

/** Rows of the table and bars of the picture. */
const MOST_SHOWN = 12;

export default command({
  summary: "which transitions differ between two models, beyond chance",
  examples: [
    "compare '180 20; 50 55' '140 60; 48 52' --normalize",
    "compare '0.9 0.1; 0.5 0.5' '140 60; 48 52' --normalize",
  ],
  inputs: { first: chainFile, second: { ...chainFile, help: "the model to set beside it" } },
  options: {
    level: intervalOptions.level,
    seed: number("of the random tables that judge sparse counts (default: 1)", "N"),
  },
  run: ({ first, second }, options) => compare(first, second, options),
  describe(result, _inputs, _options, draw) {
    const { transitions, level, test } = result;
    const rows = { size: transitions.length, names: transitions.map(({ from, to }) => `${from} → ${to}`) };
    const column = <Key extends keyof Change>(key: Key) => transitions.map((change) => change[key]);
    const columns = {
      first: shares(column("first")),
      second: shares(column("second")),
      difference: roughly(column("difference"), 3),
      [intervalHead(level)]: test && intervalColumn(column("lower"), column("upper"), "amount"),
      "adjusted p": test && pValues(column("adjustedPValue")),
      "": test && texts(column("differs").map((differs) => (differs ? "differs" : ""))),
    };
    const bars = transitions.slice(0, MOST_SHOWN).map(({ difference, lower, upper }, state) => ({
      label: rows.names[state],
      state,
      value: difference,
      lower: lower ?? undefined,
      upper: upper ?? undefined,
    }));
    const words = { title: "The clearest differences", x: "second less first", interval: intervalHead(level) };
    return [
      verdict(result),
      draw && { kind: "bars", words, bars },
      table(rows, columns, { head: "move", most: MOST_SHOWN }),
    ];
  },
});

function verdict({ test, transitions, level }: Comparison): Block {
  if (!test) return note("Neither model holds counts, so chance cannot be told from a real difference.");
  const marked = transitions.filter(({ differs }) => differs).length;
  const p = test.pValue ?? 1;
  const isDifferent = p <= 1 - level;
  const which =
    marked > 0
      ? ` ${marked} of ${counted(transitions.length, "move")} ${marked === 1 ? "stands" : "stand"} out${isDifferent ? "" : " all the same"}.`
      : isDifferent && " No single move stands out.";
  return note(
    isDifferent ? "The two differ by more than chance" : "As a whole, the two differ by no more than chance would give",
    " (G² ",
    amount(rough(test.statistic, 4)),
    " against ",
    amount(rough(test.expected, 3)),
    ` by chance, p ${pValueText(p)}).`,
    which,
  );
}
