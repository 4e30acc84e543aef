import type { Labels } from "../core/labels.js";
import type { TextModel } from "./model.js";
import { prompted } from "./prompt.js";

export interface NextToken {
  /** The vocabulary. */
  states: Labels;
  distribution: Float64Array;
  notes: string[];
}

/**
 * The probability of each token after `prompt`, or at the start of a passage.
 *
 * @example
 * const { states, distribution } = predict(train("a b", { ngram: 1, discount: 0.5 }), "a");
 * byState(states, distribution).get("b"); // => 7 / 24
 */
export function predict(model: TextModel, prompt = ""): NextToken {
  const { context, notes } = prompted(model, prompt);
  const { vocabulary } = model;
  const distribution = Float64Array.from(vocabulary, (_, token) => context.probability(token));
  return { states: { size: vocabulary.length, names: vocabulary }, distribution, notes };
}
