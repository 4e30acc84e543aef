import { labelOf } from "../../core/labels.js";
import { decode } from "../../hmm/infer.js";
import { fitsTrellis, trellis } from "../../hmm/trellis.js";
import { separatorFor } from "../../io/source.js";
import { writeRecords } from "../../io/write-csv.js";
import { amount, facts } from "../../report/blocks.js";
import { command } from "../command.js";
import { flag } from "../option.js";
import { regimesOf, segmentTable, sizeOf } from "./findings.js";
import { hmmFile, seenFile } from "./input.js";
import { namedSegments, pathLabels, WHOLE, writeSteps } from "./steps.js";

export default command({
  summary: "the likeliest path of hidden states, and its segments",
  examples: [
    "hmm decode examples/casino.json examples/throws.csv",
    "hmm decode examples/casino.json examples/throws.csv --segments -o segments.csv",
  ],
  inputs: { model: hmmFile, observations: seenFile },
  options: { segments: flag("give segments in place of the path, in --json and with -o") },
  run({ model, observations }, options) {
    const decoding = decode(model, observations);
    const segments = options.segments ? namedSegments(decoding, observations) : undefined;
    const path = segments ? undefined : pathLabels(decoding);
    return { ...decoding, ids: observations.ids, path, segments, [WHOLE]: decoding };
  },
  describe: ({ logProbability, [WHOLE]: decoding }, { model, observations }, { mostShown }, draw) => [
    facts({ "Log-probability": [amount(logProbability), `, of the path and its ${sizeOf(observations)}`] }),
    draw && regimesOf(draw, model, observations, decoding),
    draw && fitsTrellis(model, observations) && draw.trellisFigure(observations, trellis(model, observations)),
    segmentTable(decoding, observations, { mostShown }),
  ],
  output: {
    help: "write each step's state to a .csv or .tsv file",
    write({ states, segments, ends, [WHOLE]: decoding }, file, { observations }) {
      if (!segments) return writeSteps(file, observations, ["state"], (step) => [labelOf(states, decoding.path[step])]);
      const names = [
        ...(ends.length > 1 || observations.ids ? (["id"] as const) : []),
        "state",
        "start",
        "end",
        "steps",
      ] as const;
      const rows = function* () {
        for (const segment of segments) yield names.map((name) => segment[name] ?? null);
      };
      return writeRecords(names, rows(), separatorFor(file));
    },
    brief: ({ states, logProbability }) => ({ states, logProbability }),
  },
});
