export { type GeneratedText, type GenerateTextOptions, generateText } from "./generate.js";
export type { TextModel } from "./model.js";
export type { Texts } from "./passages.js";
export { type NextToken, predictText } from "./predict.js";
export { type ScoreTextOptions, scoreText, type TextScore } from "./score.js";
export { type TrainTextOptions, trainText } from "./train.js";
