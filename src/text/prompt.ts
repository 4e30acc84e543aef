import { badValue } from "../core/options.js";
import { listed, quote } from "../core/words.js";
import { requireTextModel, type TextModel } from "./model.js";
import { forEachPassage } from "./passages.js";
import { Context } from "./smoothing.js";
import { tokenizerOf } from "./tokens.js";

/** The model after reading `prompt`, whose last passage is still open. `notes` names the tokens that it lacks. */
export function prompted(model: TextModel, prompt: string): { context: Context; notes: string[] } {
  requireTextModel(model);
  if (typeof prompt !== "string") throw badValue(prompt, "prompt", "some text");
  let open = "";
  // One more character keeps the spaces at the end, and starts a passage if the prompt ended one.
  forEachPassage(`${prompt}.`, model.split, (passage) => {
    open = passage.slice(0, -1);
  });
  const unknown = new Set<string>();
  const tokenizer = tokenizerOf(model, (token) => unknown.add(token));
  tokenizer.add(open);
  const context = new Context(model);
  for (let at = 0; at < tokenizer.size; at++) context.read(tokenizer.numbers[at]);
  const notes = unknown.size > 0 ? [`The model has never seen ${listed([...unknown].map(quote))}.`] : [];
  return { context, notes };
}
