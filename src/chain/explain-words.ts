import { listedInChinese } from "../core/language.js";
import { listed, quote } from "../core/words.js";

const all = (states: string[]) => listed(states.map(quote), Infinity);
const allInChinese = (states: string[]) => listedInChinese(states.map(quote), Infinity);

const en = {
  transient: (states: string[]) => `The chain leaves ${all(states)} for good, so π is 0 there.`,
  absorbing: (state: string[]) => `${all(state)} is absorbing, so the distribution that is 1 there is stationary.`,
  closed: (states: string[]) => `The closed class of ${all(states)} has a distribution of its own.`,
  stepBalance: "Each state's share π is what a step brings to it, and the shares sum to 1.",
  flowBalance: "What flows out of each state flows in, and the shares π sum to 1.",
  weights: "Any one balance follows from the others, so drop the first and work with weights w in proportion to π.",
  normalize: "Divide the weights by their sum.",
  checkBalances: "Check every balance.",
  byArrows: (known: [value: number, states: string[]][]) =>
    `By the arrows alone, the probability h of reaching the target is ${known.map(([value, states]) => `${value} from ${all(states)}`).join(", and ")}.`,
  averageChance: "From the other states, h is its average over the next move.",
  knownTimes: (someInfinite: boolean) =>
    `The mean time m is 0 on the target.${someInfinite ? " It is infinite wherever h is below 1." : ""}`,
  averageTime: "Elsewhere, m is the time of one move and the average of m after it.",
  checkEquations: "Check every equation.",
  eliminate: (state: string[], others: string[]) =>
    `Solve the equation of ${all(state)} for its own unknown${others.length > 0 ? `, put it into the equation${others.length > 1 ? "s" : ""} of ${all(others)}, and solve again` : ""}.`,
  substitute: "Substitute back, from the last to the first.",
};

const zh: typeof en = {
  transient: (states) => `链终将离开 ${allInChinese(states)}，所以 π 在那里为 0。`,
  absorbing: (state) => `${allInChinese(state)} 是吸收态，所以在该状态取 1 的分布是平稳的。`,
  closed: (states) => `由 ${allInChinese(states)} 组成的闭类有自己的平稳分布。`,
  stepBalance: "每个状态的份额 π 等于一步转移带给它的量，且各份额之和为 1。",
  flowBalance: "每个状态的流出量等于流入量，且各份额 π 之和为 1。",
  weights: "任一平衡方程都可由其余方程推出，所以去掉第一个，改用与 π 成比例的权重 w。",
  normalize: "把各权重除以它们的和。",
  checkBalances: "验算每个平衡方程。",
  byArrows: (known) =>
    `仅由箭头可知，到达目标的概率 h ${known.map(([value, states]) => `从 ${allInChinese(states)} 出发为 ${value}`).join("，")}。`,
  averageChance: "从其余状态出发，h 等于它在下一次转移后的平均值。",
  knownTimes: (someInfinite) => `平均时间 m 在目标处为 0。${someInfinite ? "在 h 小于 1 的地方，它是无穷大。" : ""}`,
  averageTime: "在其余状态，m 等于一次转移的时间加上转移后 m 的平均值。",
  checkEquations: "验算每个方程。",
  eliminate: (state, others) =>
    `从 ${allInChinese(state)} 的方程中解出它自己的未知数${others.length > 0 ? `，代入 ${allInChinese(others)} 的方程，再次求解` : ""}。`,
  substitute: "从最后一个到第一个，逐个回代。",
};

/** The sentences of a worked solution. */
export const STEP_WORDS = { en, zh };
export type StepWords = typeof en;
