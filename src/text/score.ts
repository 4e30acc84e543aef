import { InputError } from "../core/errors.js";
import { checkKeys, oneOf } from "../core/options.js";
import { progress, type Watched } from "../core/progress.js";
import { type Rules, requireTextModel, SPLITS, type TextModel, UNKNOWN } from "./model.js";
import { forEachPassage, listOf, type Texts } from "./passages.js";
import { Context } from "./smoothing.js";
import { tokenizerOf } from "./tokens.js";

export interface ScoreOptions extends Watched {
  /** What a passage is (default: as in training). */
  split?: Rules["split"];
}

export interface TextScore {
  /** `exp(-logProbability / tokens)`: the model was as unsure as if it chose among this many tokens evenly. */
  perplexity: number;
  /** The same without the tokens that training never met. */
  knownPerplexity: number;
  bitsPerToken: number;
  /** The natural logarithm. */
  logProbability: number;
  /** The end of each passage counts as one. */
  tokens: number;
  unknownTokens: number;
  /** An entry for each passage. `opening` is its first few words. */
  passages: { opening: string[]; tokens: number[]; logProbability: number[]; perplexity: number[] };
}

const OPENING = 48;

/**
 * How well a model predicts a text, in all and passage by passage.
 *
 * @example
 * const model = train("a b", { ngram: 1, discount: 0.5 });
 * score(model, "b a").perplexity; // => 24 / 7
 */
export function score(model: TextModel, texts: Texts, options: ScoreOptions = {}): TextScore {
  checkKeys("score", options, ["split", "onProgress"]);
  requireTextModel(model);
  const split = oneOf(options.split ?? model.split, "split", SPLITS);
  const [tokenizer, context] = [tokenizerOf(model), new Context(model)];
  const passages: TextScore["passages"] = { opening: [], tokens: [], logProbability: [], perplexity: [] };
  let [tokens, logProbability, unknownTokens, unknownPart] = [0, 0, 0, 0];
  const score = (passage: string) => {
    tokenizer.size = 0;
    tokenizer.add(passage);
    if (tokenizer.size === 0) return;
    tokenizer.addBoundary();
    const { numbers, size } = tokenizer;
    let sum = 0;
    for (let at = 0; at < size; at++) {
      const term = Math.log(context.read(numbers[at]));
      sum += term;
      if (numbers[at] !== UNKNOWN) continue;
      unknownTokens++;
      unknownPart += term;
    }
    passages.opening.push(openingOf(passage));
    passages.tokens.push(size);
    passages.logProbability.push(sum);
    passages.perplexity.push(Math.exp(-sum / size));
    tokens += size;
    logProbability += sum;
    progress(options, "scoring", tokens);
  };
  for (const text of listOf(texts)) forEachPassage(text, split, score);
  if (tokens === 0) throw new InputError("bad-shape", "There is no text to score.", "Give some text.");
  return {
    perplexity: Math.exp(-logProbability / tokens),
    knownPerplexity: Math.exp((unknownPart - logProbability) / (tokens - unknownTokens)),
    bitsPerToken: -logProbability / tokens / Math.LN2,
    logProbability,
    tokens,
    unknownTokens,
    passages,
  };
}

function openingOf(passage: string): string {
  const line = /^[^\r\n]*/.exec(passage.slice(0, OPENING).replace(/[\ud800-\udbff]$/, ""))?.[0] ?? "";
  return line.length < passage.length ? `${line}…` : line;
}
