export { type GeneratedText, type GenerateOptions, generate } from "./generate.js";
export type { TextModel } from "./model.js";
export type { Texts } from "./passages.js";
export { type NextToken, predict } from "./predict.js";
export { type ScoreOptions, score, type TextScore } from "./score.js";
export { type TrainOptions, train } from "./train.js";
