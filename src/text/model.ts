import { InputError } from "../core/errors.js";

/** The first two tokens of every model. One token both ends a passage and starts the next. */
export const [BOUNDARY, UNKNOWN] = [0, 1];

/** They hold a space, so no word or character is spelt like them. */
export const RESERVED = ["(the end)", "(any other)"];

export const SPLITS = ["lines", "paragraphs"] as const;

/** How text becomes tokens. A model keeps the rules that it was trained with. */
export interface Rules {
  readonly unit: "word" | "character";
  /** What a passage is. No n-gram crosses from one into the next. */
  readonly split: (typeof SPLITS)[number];
  readonly lowercase: boolean;
}

/** The n-grams of one length, in the order of their tokens' numbers. */
export interface Level {
  /** The last token of each. */
  readonly tokens: Int32Array;
  /** How often each was seen, if it is of the top length or starts a passage; else after how many different tokens. */
  readonly counts: Int32Array;
  /** Those that extend n-gram `i` of the level below are `[starts[i], starts[i + 1])`. Unigrams extend an empty one. */
  readonly starts: Int32Array;
  /** What is taken off a count of 1, of 2, and of 3 or more. */
  readonly discounts: readonly number[];
}

/** An n-gram model: plain data that no function changes. */
export interface TextModel extends Rules {
  readonly kind: "text";
  /** The tokens by number, the end of a passage and the unknown token first. */
  readonly vocabulary: readonly string[];
  /** Unigrams, bigrams and so on: a trie. */
  readonly levels: readonly Level[];
  /** The size of the training text. The end of each passage counts as a token. */
  readonly tokens: number;
  readonly passages: number;
}

export function requireTextModel(model: TextModel): void {
  if (model?.kind === "text" && Array.isArray(model.levels)) return;
  throw new InputError("bad-shape", "This is not a text model.", "Give what train() or readTextModel() returned.");
}
