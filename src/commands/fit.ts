import { InputError } from "../core/errors.js";
import { listed, quote } from "../core/words.js";
import { widenedByBootstrap } from "../estimate/bootstrap.js";
import { type Fit, fitTallies, withTransitionIntervals } from "../estimate/fit.js";
import { talliesOf } from "../estimate/tallies.js";
import { chainOutput } from "./chain-output.js";
import { command } from "./command.js";
import { fitInput } from "./fit-input.js";
import { withRates } from "./fit-rates.js";
import { fitBlocks } from "./fit-report.js";
import { flag, intervalOptions, list, number, text } from "./option.js";
import { withPeriods } from "./schedule/fit-hook.js";

const fit = command({
  summary: "estimate a chain from a log of events, a panel, paths or FASTA",
  examples: [
    "fit examples/subscriptions.csv --id customer --time month --state state --by channel",
    "fit examples/alofi-rainfall.csv --state rain --order 2 -o rain.json",
  ],
  inputs: { data: fitInput },
  options: {
    order: number("how many past states a move depends on (default: 1)", "K"),
    lag: number("how many events one step spans (default: 1)", "L"),
    prior: number("add this to the count of every move (a Dirichlet prior)", "A"),
    reversible: flag("the likeliest chain among those in detailed balance"),
    merge: list("a saved model whose counts to add, and whose settings to use", "FILE"),
    segment: text("with --by, give only this segment's chain", "NAME"),
    level: intervalOptions.level,
    draws: number(
      "widen the intervals, and a saved model's answers, by this many draws of whole ids, for ids that differ",
      "N",
    ),
    seed: number("of the bootstrap (default: 1)", "N"),
  },
  run({ data: { log, tallies, settings } }, { segment, level, draws, seed, onProgress }): Fit {
    const whole = fitTallies(log ? talliesOf(log, settings) : tallies, settings);
    const chosen = withTransitionIntervals(segment === undefined ? whole : segmentOf(whole, segment), level);
    if (draws === undefined) return chosen;
    if (log && segment === undefined && [settings.merge ?? []].flat().length === 0)
      return widenedByBootstrap(chosen, log, { level, draws, seed, onProgress });
    const problem = "`draws` needs every sequence in memory.";
    throw new InputError("not-applicable", problem, "Give it a log alone, without `merge`, `segment` or a query.");
  },
  describe: (result, _inputs, { mostShown }, draw) => fitBlocks(result, draw, mostShown),
  output: {
    ...chainOutput((result: Fit) => result),
    help: "write the chain to a .json file, which keeps its counts, or to .csv, .tsv, .mtx or .dot",
    brief: undefined,
  },
});

export default withPeriods(withRates(fit));

function segmentOf({ segments, notes }: Fit, name: string): Fit {
  const found = segments?.get(name.trim().normalize("NFC"));
  if (found) return { ...found, notes };
  const mend = segments
    ? `The segments are ${listed([...segments.keys()].map(quote), 12)}.`
    : "Name their column with `by`.";
  throw new InputError("bad-option", `\`segment\` names ${quote(name)}, which is not a segment with moves.`, mend);
}
