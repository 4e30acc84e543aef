import { counted, grouped } from "../../../core/words.js";
import { translated } from "../../settings.js";

const en = {
  gallery: "Targets",
  targets: {
    banana: [
      "Banana",
      "A curved valley. Short steps are nearly all accepted but crawl, and long ones are nearly all rejected. Find the step size between that gives the most effective draws.",
    ],
    ridge: [
      "Narrow ridge",
      "A Gaussian with correlation 0.95. Steps must be short enough to stay on the ridge, so a random walk takes long to travel it. NUTS follows the gradient from end to end.",
    ],
    ring: [
      "Ring",
      "The mean lies where there is no mass at all. Watch how many steps each sampler takes to get round.",
    ],
    modes: [
      "Two modes",
      "Each chain looks healthy alone, yet stays in the mode where it began. Only comparing chains shows it. Can a long step get them across?",
    ],
    funnel: [
      "Funnel",
      "No one step size suits both the mouth and the neck, as in a hierarchical model. NUTS gives warning by diverging; a random walk only sticks.",
    ],
  },
  samplers: {
    walk: [
      "Random walk",
      "Proposes a Gaussian step, and takes it with the ratio of the densities as its chance. A cross is a rejected proposal.",
    ],
    slice: [
      "Slice",
      "Draws a height under the density, then a point along each axis that lies above it. Crosses are the points that it tried.",
    ],
    nuts: [
      "NUTS",
      "Gives the point a random push, and lets it slide over the log density until it turns back. Small dots are its leapfrog steps.",
    ],
  },
  sampler: "Sampler",
  stepSize: "Step size",
  walking: (steps: number) => `Four chains after ${counted(steps, "step")}`,
  scene: "The target's density, with the draws of four chains",
  verdict: "Have they mixed?",
  early: "It is too early to say. Play, or take more steps.",
  mixed: "No sign of poor mixing: the chains agree.",
  disagree: "The chains have not mixed: they still disagree, so their draws do not describe the target.",
  diverge: "The chains have not mixed: their steps are too long for some part of the target, and diverge there.",
  scant: "The chains have not mixed: their draws are worth too few independent ones.",
  rHat: "R-hat (should be at most 1.01)",
  effective: "Effective draws",
  outOf: (effective: number, all: number) => `${grouped(effective)} of ${grouped(all)}`,
  moved: "Steps that moved",
  cost: "Evaluations for each effective draw",
  divergences: "Divergences",
  untuned: "Here nothing is tuned and no warm-up is dropped. ergodic mcmc does both for a model of your own.",
  chain: (number: number) => `chain ${number}`,
  trace: (name: string) => ({ title: `Trace of ${name}`, x: "step", y: name }),
  ranks: (name: string) => ({
    title: `Ranks of ${name}`,
    x: "rank among all draws",
    y: "share of the chain",
    key: "if mixed",
  }),
  histogram: { title: "Histogram of x", x: "x", y: "share of the draws", key: "the target" },
  close: "Close these draws",
};

const zh: typeof en = {
  gallery: "目标分布",
  targets: {
    banana: [
      "香蕉形",
      "一条弯曲的峡谷。步长太小，提议几乎都被接受，却寸步难行；步长太大，几乎都被拒绝。试着找出有效样本最多的步长。",
    ],
    ridge: [
      "狭长山脊",
      "相关系数为 0.95 的高斯分布。步子必须小到不跌下山脊，所以随机游走要很久才能走完；NUTS 则沿梯度从一端滑到另一端。",
    ],
    ring: ["圆环", "均值所在之处毫无概率。看看各个采样器要多少步才能绕行一圈。"],
    modes: ["双峰", "每条链单看都很正常，却一直留在出发时的峰里。只有比较多条链才能发现。加大步长能让它们跨过去吗？"],
    funnel: ["漏斗", "没有哪个步长能同时适合漏斗口和漏斗颈，分层模型也是如此。NUTS 会以发散示警，随机游走则只是卡住。"],
  },
  samplers: {
    walk: ["随机游走", "提议一个高斯步，以密度之比为概率接受它。叉号是被拒绝的提议。"],
    slice: ["切片", "先在密度之下抽一个高度，再沿每条轴抽一个高于它的点。叉号是试过的点。"],
    nuts: ["NUTS", "随机推动一下，让点在对数密度上滑行，直到掉头。小点是蛙跳积分的各步。"],
  },
  sampler: "采样器",
  stepSize: "步长",
  walking: (steps) => `四条链，已走 ${grouped(steps)} 步`,
  scene: "目标分布的密度，以及四条链的样本",
  verdict: "混合了吗？",
  early: "现在判断还太早。请播放，或再走几步。",
  mixed: "没有混合不良的迹象：各条链彼此一致。",
  disagree: "各条链尚未混合：它们仍不一致，样本不能代表目标分布。",
  diverge: "各条链尚未混合：在目标分布的某些地方步长过大，出现了发散。",
  scant: "各条链尚未混合：样本只相当于很少的独立样本。",
  rHat: "R-hat（应不超过 1.01）",
  effective: "有效样本量",
  outOf: (effective, all) => `${grouped(effective)} / ${grouped(all)}`,
  moved: "发生移动的步",
  cost: "每个有效样本的密度计算次数",
  divergences: "发散次数",
  untuned: "这里不做任何调节，也不丢弃预热样本。对你自己的模型，ergodic mcmc 会完成这两件事。",
  chain: (number) => `链 ${number}`,
  trace: (name) => ({ title: `${name} 的轨迹`, x: "步", y: name }),
  ranks: (name) => ({ title: `${name} 的秩`, x: "在全部样本中的秩", y: "占该链的比例", key: "混合时" }),
  histogram: { title: "x 的直方图", x: "x", y: "占样本的比例", key: "目标分布" },
  close: "关闭这些样本",
};

export const words = translated({ en, zh });
