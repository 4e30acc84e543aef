import { labelOf } from "../../core/labels.js";
import { shownAt } from "../../core/observations.js";
import { sequenceStart } from "../../core/sequences.js";
import { counted } from "../../core/words.js";
import { type Accuracy, tag } from "../../hmm/tag.js";
import { note } from "../../report/blocks.js";
import { command } from "../command.js";
import { accuracyFacts, segmentTable } from "./findings.js";
import { hmmFile, taggedFile } from "./input.js";
import { pathLabels, WHOLE, writeSteps } from "./steps.js";

/** A report shows so many sentences, and of each so many words. */
const [SHOWN_SENTENCES, SHOWN_WORDS] = [10, 200];

export default command({
  summary: "tag text with a trained model, and score the tags where the file has its own",
  examples: [
    "hmm tag examples/tagger.json examples/sentences.txt",
    "hmm tag examples/tagger.json examples/tagged.csv -o tags.csv",
  ],
  inputs: {
    model: hmmFile,
    text: { ...taggedFile, help: "CoNLL-U, a table, or a .txt file with a sentence on each line" },
  },
  options: {},
  run({ model, text: { observations, tags } }) {
    const tagging = tag(model, observations, tags);
    return { ...tagging, path: pathLabels(tagging), [WHOLE]: tagging };
  },
  describe({ [WHOLE]: tagging }, { text: { observations } }) {
    const { states, path, ends } = tagging;
    const accuracy = tagging.accuracy !== undefined && accuracyFacts(tagging as Accuracy);
    if (observations.kind === "numbers") return [accuracy, segmentTable(tagging, observations)];
    const items = Array.from(ends.subarray(0, SHOWN_SENTENCES), (end, sentence) => {
      const first = sequenceStart(ends, sentence);
      const word = (_: unknown, at: number) =>
        `${shownAt(observations, first + at)}/${labelOf(states, path[first + at])}`;
      return (
        Array.from({ length: Math.min(end - first, SHOWN_WORDS) }, word).join(" ") +
        (end - first > SHOWN_WORDS ? " …" : "")
      );
    });
    return [
      accuracy,
      { kind: "list", items },
      ends.length > items.length &&
        note(`The first ${items.length} of ${counted(ends.length, "sentence")}. -o writes all.`),
    ];
  },
  output: {
    help: "write each word and its tag to a .csv or .tsv file",
    write: ({ states, [WHOLE]: { path } }, file, { text: { observations } }) =>
      writeSteps(file, observations, [observations.columns?.join(", ") ?? "word", "tag"], (step) => [
        shownAt(observations, step),
        labelOf(states, path[step]),
      ]),
  },
});
