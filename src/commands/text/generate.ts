import { printable } from "../../core/words.js";
import { note } from "../../report/blocks.js";
import { generate } from "../../text/generate.js";
import { command } from "../command.js";
import { flag, number, text } from "../option.js";
import { textModelFile } from "./input.js";

export default command({
  summary: "write random text from an n-gram model",
  examples: [
    "text generate examples/rhyme.json --length 30 --seed 1",
    "text generate examples/rhyme.json --prompt 'This is the dog' --passages 1 --temperature 0.5",
  ],
  inputs: { model: textModelFile },
  options: {
    length: number("how many tokens to draw (default: 100 words or 500 characters)", "N"),
    passages: number("stop after this many lines or paragraphs", "N"),
    prompt: text("the text to continue", "TEXT"),
    temperature: number("below 1 favours likely tokens, and 0 always takes the likeliest (default: 1)", "T"),
    unsmoothed: flag("draw only what followed in the training text: reads better, copies more"),
    seed: number("make the text repeat exactly", "N"),
  },
  run({ model }, options) {
    const result = generate(model, options);
    if (options.seed === undefined && options.temperature !== 0) {
      result.notes.push(`\`seed: ${result.seed}\` gives the same text again.`);
    }
    return result;
  },
  describe: ({ text }) => text.split(/\n+/).map((line) => note(line)),
  stream: ({ text }) => [`${text.trimEnd().replace(/[^\n\t]+/g, printable)}\n`],
  output: {
    help: "write the text to a file",
    check: () => true,
    write: ({ text }) => [text, "\n"],
    brief: ({ tokens, seed }) => ({ tokens, seed }),
  },
});
