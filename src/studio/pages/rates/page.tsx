import { pageOf } from "../chain/bench.js";

// The bench of the chain page, with examples and a model of its own.
export const title = { en: "Rates", zh: "连续时间" };
export const { View, stored, restore, open } = pageOf("continuous");
