import { tune } from "../estimate/forgetting.js";
import { amounts, note, share, table } from "../report/blocks.js";
import { command } from "./command.js";
import { logFile } from "./log-input.js";
import { rough } from "./test-report.js";

export default command({
  summary: "the forgetting factor (--damping) that best predicts held-out parts of a log",
  examples: ["tune examples/subscriptions.csv"],
  inputs: { log: logFile },
  options: {},
  run: ({ log }) => tune(log),
  describe({ damping, unseenShare, curve }, _inputs, _options, draw) {
    // Near 1, it is the digits of what is forgotten that matter.
    const spelt = (factor: number) => String(factor > 0.9 ? rough(1 - rough(1 - factor, 3), 15) : rough(factor, 3));
    const names = curve.damping.map((factor) => `${spelt(factor)}${factor === damping ? " (best)" : ""}`);
    const columns = {
      "log-likelihood a move": amounts(curve.logLikelihood),
      perplexity: amounts(curve.logLikelihood.map((each) => Math.exp(-each))),
    };
    const words = { title: "Surprise of held-out moves", x: "forgetting factor", y: "bits a move", mark: "best" };
    const lines = [{ label: "", values: curve.logLikelihood.map((each) => -each / Math.LN2) }];
    return [
      note(
        damping === 1
          ? "Held-out moves are likeliest with no forgetting, so leave --damping out."
          : `Held-out moves are likeliest with --damping ${spelt(damping)}.`,
        ...(unseenShare > 0
          ? [" A share of ", share(rough(unseenShare, 2)), " of them never occur in the rest of the log."]
          : []),
      ),
      draw && { kind: "series", words, x: curve.damping, lines, mark: damping },
      table({ size: names.length, names }, columns, { head: "factor" }),
    ];
  },
});
