import { listedInChinese } from "../core/language.js";
import { counted, grouped, listed } from "../core/words.js";

const leaves = (transient: number) =>
  `leaves ${transient === 1 ? "its one transient state" : `its ${counted(transient, "transient state")}`} for good`;

const en = {
  between: " ",
  chain: (size: number, isContinuous: boolean) =>
    `This ${isContinuous ? "continuous-time " : ""}chain of ${counted(size, "state")}`,
  irreducible: (chain: string, kind?: "periodic" | "aperiodic") =>
    `${chain} is irreducible${kind ? ` and ${kind}` : ""}: every state can reach every other.`,
  absorbing: (chain: string, ends: string[]) =>
    `${chain} is absorbing: sooner or later it ends in ${ends.length > 1 ? "one of the states " : ""}${listed(ends)}, and stays there.`,
  oneClass: (chain: string, transient: number) =>
    `${chain} is reducible: it ${leaves(transient)}, and ends in its one closed class.`,
  classes: (chain: string, closed: number, transient: number) =>
    `${chain} is reducible, with ${grouped(closed)} closed classes: it ${transient > 0 ? `${leaves(transient)}, and stays in the class that it enters` : "stays in the one where it starts"}.`,
  settles: "From any start it approaches the same stationary distribution.",
  cycles: (period: number) =>
    `The share of time in each state approaches one stationary distribution, but the distribution after n steps can cycle for ever, with period ${period}.`,
  endsDiffer: "The chance of each end depends on the start.",
  longRunsDiffer: "Each has a stationary distribution of its own, so the long run depends on the start.",
  classCycles: "In a periodic class, the distribution after n steps can cycle for ever.",
  reversible: "It is reversible: in the long run, the flow between any two states is the same each way.",
  irreversible: "It is not reversible.",
  uniform: (isOnly: boolean) =>
    `It is doubly stochastic, so the uniform distribution is ${isOnly ? "the stationary one" : "one of the stationary ones"}.`,
};

const zh: typeof en = {
  between: "",
  chain: (size, isContinuous) => `这条有 ${grouped(size)} 个状态的${isContinuous ? "连续时间" : ""}链`,
  irreducible: (chain, kind) =>
    `${chain}是不可约${kind ? { periodic: "且有周期", aperiodic: "且非周期" }[kind] : ""}的：任意两个状态都可以互相到达。`,
  absorbing: (chain, ends) =>
    `${chain}是吸收链：它迟早会进入 ${listedInChinese(ends)}${ends.length > 1 ? " 中的一个状态" : ""}，并永远停在那里。`,
  oneClass: (chain, transient) => `${chain}是可约的：它终将离开 ${grouped(transient)} 个暂态，进入唯一的闭类。`,
  classes: (chain, closed, transient) =>
    `${chain}是可约的，有 ${grouped(closed)} 个闭类：它${transient > 0 ? `终将离开 ${grouped(transient)} 个暂态，并留在所进入的闭类中` : "始终留在出发时所在的闭类中"}。`,
  settles: "无论从哪里出发，它都趋于同一个平稳分布。",
  cycles: (period) => `各状态所占的时间比例趋于唯一的平稳分布，但 n 步后的分布可能以 ${period} 为周期永远循环。`,
  endsDiffer: "各个结局的概率取决于起点。",
  longRunsDiffer: "每个闭类各有自己的平稳分布，所以长期行为取决于起点。",
  classCycles: "在有周期的类中，n 步后的分布可能永远循环。",
  reversible: "它是可逆的：长期来看，任意两个状态之间往返的流量相等。",
  irreversible: "它不是可逆的。",
  uniform: (isOnly) => `它是双随机的，所以均匀分布是${isOnly ? "它唯一的平稳分布" : "它的平稳分布之一"}。`,
};

/** The sentences among which `verdict` chooses. */
export const VERDICT_WORDS = { en, zh };
