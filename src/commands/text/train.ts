import { counted } from "../../core/words.js";
import { writeTextModel } from "../../io/text-model.js";
import { amounts, count, counts, facts, note, table } from "../../report/blocks.js";
import type { TextModel } from "../../text/model.js";
import { FALLBACK_DISCOUNTS } from "../../text/smoothing.js";
import { train } from "../../text/train.js";
import { command } from "../command.js";
import { flag, number } from "../option.js";
import { splitOption, textFiles } from "./input.js";

/** The result is a summary, so that `--json` does not print every n-gram. */
const models = new WeakMap<object, TextModel>();

export default command({
  summary: "learn an n-gram model of words or characters",
  examples: [
    "text train examples/alice.txt -o alice.json",
    "text train examples/tang-poems.txt --characters --ngram 2 -o poems.json",
  ],
  inputs: { files: textFiles },
  options: {
    ngram: number("the length of the n-grams (default: 3, or 5 for the characters of an alphabet)", "N"),
    characters: flag("make each character a token, in place of each word"),
    lowercase: flag("ignore letter case"),
    split: splitOption("paragraphs where empty lines are common, else lines"),
    discount: number("one Kneser-Ney discount, between 0 and 1 (default: estimated from the text)", "D"),
  },
  run({ files }, options) {
    const model = train(files, options);
    const { unit, split, tokens, passages, vocabulary, levels } = model;
    const result = {
      ngram: levels.length,
      unit,
      split,
      tokens,
      passages,
      vocabularySize: vocabulary.length - 2,
      ngrams: levels.map((level) => level.tokens.length),
      discounts: levels.map((level) => level.discounts),
    };
    models.set(result, model);
    return result;
  },
  describe({ ngram, unit, split, tokens, passages, vocabularySize, ngrams, discounts }, _inputs, _options, draw) {
    const lengths = { size: ngram, names: ngrams.map((_, at) => String(at + 1)) };
    const discount = (at: number) => amounts(discounts.map((three) => three[at]));
    return [
      facts({
        Model: `${ngram}-grams of ${unit}s, with interpolated Kneser-Ney smoothing`,
        Text: `${counted(tokens - passages, "token")} in ${counted(passages, split.slice(0, -1))}`,
        Vocabulary: count(vocabularySize),
      }),
      draw?.barsFigure(lengths, ngrams, { title: "Different n-grams of each length", x: "n-grams" }),
      table(
        lengths,
        { "n-grams": counts(ngrams), "discount of 1": discount(0), "of 2": discount(1), "of 3 or more": discount(2) },
        { head: "length" },
      ),
      discounts.includes(FALLBACK_DISCOUNTS) &&
        note("Discounts of 0.5, 1 and 1.5 stand in where the counts give no estimate."),
    ];
  },
  output: {
    help: "save the model, for text generate, text predict and text score",
    check: () => true,
    write: (result) => writeTextModel(models.get(result) as TextModel),
  },
});
