import { pageOf } from "./bench.js";

export const title = { en: "Markov chains", zh: "马尔可夫链" };
export const { View, stored, restore, open } = pageOf("discrete");
