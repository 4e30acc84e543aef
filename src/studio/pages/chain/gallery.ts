import ratingCounts from "../../../../examples/rating-counts.csv";
import type { Language } from "../../../core/language.js";
import type { Grid, Model } from "./model.js";
import { RATE_EXAMPLES } from "./rate-examples.js";

export interface Example extends Partial<Pick<Model, "damping" | "from" | "to">> {
  rows: string;
  time?: Grid["time"];
  /** The states are given between commas. */
  words: Record<Language, [title: string, states: string, lesson: string]>;
}

/** The rating agency's counts, without their labels. A firm in default stays there. */
const RATINGS = ratingCounts
  .trim()
  .split("\n")
  .slice(1)
  .map((line) => line.split(",").slice(1).join(" "))
  .join("; ")
  .replace(/0\s*$/, "1");

/** All but the credit ratings are made up. */
export const GALLERY = new Map<string, Example>(
  Object.entries({
    weather: {
      rows: "0.7 0.2 0.1; 0.3 0.5 0.2; 0.2 0.3 0.5",
      to: 2,
      words: {
        en: [
          "Weather",
          "sunny,cloudy,rainy",
          "Tomorrow depends on today alone. Press Play: within a week the forecast has forgotten how it began, while one walker's tally of days takes far longer to agree.",
        ],
        zh: [
          "天气",
          "晴,阴,雨",
          "明天只取决于今天。点击“播放”：不到一周，预报就忘记了起点；而一个游走者的天数统计要过很久才与之吻合。",
        ],
      },
    },
    market: {
      rows: "0.88 0.08 0.04; 0.16 0.78 0.06; 0.25 0.25 0.5",
      from: 1,
      to: 0,
      words: {
        en: [
          "Market",
          "bull,bear,stagnant",
          "Bull, bear and stagnant weeks each tend to last. The stickier the states, the nearer the second eigenvalue is to 1, and the longer today's mood matters.",
        ],
        zh: [
          "市场",
          "牛市,熊市,横盘",
          "牛市、熊市和横盘都倾向于持续。状态越“黏”，第二特征值越接近 1，今天的行情影响得就越久。",
        ],
      },
    },
    cycle: {
      rows: "0.05 0.95 0; 0 0.05 0.95; 0.95 0 0.05",
      to: 2,
      words: {
        en: [
          "Slow three-cycle",
          "A,B,C",
          "It nearly always moves on, so the probability sloshes round for dozens of steps before it evens out. A pair of complex eigenvalues close to the unit circle is the cause.",
        ],
        zh: [
          "缓慢的三循环",
          "A,B,C",
          "它几乎每步都向前走，所以概率要绕上几十步才会均匀。原因是一对靠近单位圆的复特征值。",
        ],
      },
    },
    bottleneck: {
      rows: "1 1 1 0 0 0; 1 1 1 0 0 0; 1 1 1 0.1 0 0; 0 0 0.1 1 1 1; 0 0 0 1 1 1; 0 0 0 1 1 1",
      to: 5,
      words: {
        en: [
          "Bottleneck",
          "A,B,C,X,Y,Z",
          "Two rooms and a narrow door, between C and X. The walker forgets its corner at once, and its room only slowly. Widen the door both ways, and watch the gap grow and the mixing time fall.",
        ],
        zh: [
          "瓶颈",
          "A,B,C,X,Y,Z",
          "两个房间之间只有 C 与 X 之间的一道窄门。游走者立刻忘记自己在哪个角落，却要很久才忘记在哪个房间。把门双向加宽，谱隙就会变大，混合时间随之缩短。",
        ],
      },
    },
    periodic: {
      rows: "0 1 0 0; 1/3 0 2/3 0; 0 2/3 0 1/3; 0 0 1 0",
      to: 3,
      words: {
        en: [
          "Periodic",
          "0,1,2,3",
          "Three balls lie in two urns, one ball changes urn at each step, and we count the left urn. Odd and even take turns, so the distribution never settles, yet the walker's shares do.",
        ],
        zh: [
          "周期链",
          "0,1,2,3",
          "三个球分在两个罐中，每步有一个球换罐，状态是左罐的球数。奇偶交替出现，分布永不收敛，但游走者的访问比例会收敛。",
        ],
      },
    },
    doubly: {
      rows: "1/2 1/3 1/6; 1/6 1/2 1/3; 1/3 1/6 1/2",
      to: 2,
      words: {
        en: [
          "Doubly stochastic",
          "A,B,C",
          "The columns sum to 1 as well as the rows, so the uniform distribution is stationary. Here, unusually, the forgetting factor changes the speed and leaves the answer alone.",
        ],
        zh: [
          "双随机",
          "A,B,C",
          "不仅每行之和为 1，每列之和也为 1，所以均匀分布是平稳的。这是个特例：遗忘因子只改变速度，不改变结果。",
        ],
      },
    },
    absorbing: {
      rows: "0.2 0.6 0 0.2; 0 0.2 0.7 0.1; 0 0 1 0; 0 0 0 1",
      to: 2,
      words: {
        en: [
          "Absorbing",
          "year 1,year 2,graduated,left",
          "Every student graduates or leaves in the end, and stays so. The question is no longer where the chain settles, but which end it reaches: click one to see.",
        ],
        zh: [
          "吸收链",
          "一年级,二年级,毕业,退学",
          "每个学生最终不是毕业就是退学，此后不再改变。问题不再是链稳定在哪里，而是到达哪个结局：点击一个看看。",
        ],
      },
    },
    ruin: {
      rows: "1 0 0 0 0; 0.6 0 0.4 0 0; 0 0.6 0 0.4 0; 0 0 0.6 0 0.4; 0 0 0 0 1",
      from: 2,
      to: 4,
      words: {
        en: [
          "Gambler's ruin",
          "broke,1,2,3,rich",
          "Bet a coin at a time, win four bets in ten, and stop at nothing or at four coins. From halfway, the small disadvantage compounds: only 4 gamblers in 13 end rich.",
        ],
        zh: [
          "赌徒破产",
          "破产,1,2,3,获胜",
          "每次押一枚硬币，胜率为四成，输光或攒到四枚即停。从中点出发，小小的劣势不断累积：13 个赌徒中只有 4 个获胜。",
        ],
      },
    },
    reducible: {
      rows: "0.5 0.3 0 0.2 0; 0 0.6 0.4 0 0; 0 0.5 0.5 0 0; 0 0 0 0.2 0.8; 0 0 0 0.7 0.3",
      to: 1,
      words: {
        en: [
          "Reducible",
          "start,A1,A2,B1,B2",
          "Two closed classes each have a stationary distribution of their own. The probability splits between them, but a single walker enters just one, so its shares never match the long run.",
        ],
        zh: [
          "可约链",
          "起点,A1,A2,B1,B2",
          "两个闭类各有自己的平稳分布。概率会分流到两边，而单个游走者只会进入其中一个，所以它的访问比例永远追不上长期分布。",
        ],
      },
    },
    machine: {
      rows: "0.9 0.09 0.01 0; 0 0.8 0.2 0; 0 0 0.25 0.75; 0.6 0 0 0.4",
      to: 2,
      words: {
        en: [
          "Machine repair",
          "good,worn,failed,in repair",
          "A machine wears, fails and is repaired, day by day. The long-run shares of good and worn add up to its availability, and the time to reach failed is its mean time to failure.",
        ],
        zh: [
          "机器维修",
          "良好,磨损,故障,维修中",
          "机器逐日磨损、发生故障、得到修理。“良好”与“磨损”的长期比例之和是它的可用率，到达“故障”的时间是平均无故障时间。",
        ],
      },
    },
    ratings: {
      rows: RATINGS,
      from: 3,
      to: 7,
      words: {
        en: [
          "Credit ratings",
          "AAA,AA,A,BBB,BB,B,C,D",
          "Counts of firms that changed rating in 2000, each row divided by its sum. Default absorbs them all in the end, so what matters is how long it takes. Data: Standard & Poor's, through ESMA's CEREP and the R package markovchain (MIT).",
        ],
        zh: [
          "信用评级",
          "AAA,AA,A,BBB,BB,B,C,D",
          "2000 年企业评级迁移的次数，每行除以该行之和。违约（D）终将吸收所有企业，所以关键在于需要多久。数据：标准普尔，经由 ESMA 的 CEREP 和 R 包 markovchain（MIT）。",
        ],
      },
    },
    pagerank: {
      rows: "0 1 1 1 0; 1 0 0 0 0; 1 0 0 1 0; 0 0 0 0 1; 0 0 0 1 0",
      damping: 0.85,
      to: 4,
      words: {
        en: [
          "PageRank",
          "home,about,blog,shop,cart",
          "A surfer follows a random link 85 times in 100, and otherwise jumps to any page. Slide the forgetting factor to 1, and the shop and its cart, which link only to each other, take all the rank.",
        ],
        zh: [
          "PageRank",
          "首页,关于,博客,商店,购物车",
          "浏览者有 85% 的概率随机点击一个链接，否则跳到任意页面。把遗忘因子调到 1，只互相链接的商店和购物车就会占据全部排名。",
        ],
      },
    },
  } satisfies Record<string, Example>),
);
for (const [key, example] of Object.entries(RATE_EXAMPLES)) GALLERY.set(key, { ...example, time: "continuous" });

export function exampleModel(example: string, language: Language): Model {
  const { rows, words, time = "discrete", damping = 1, from = 0, to = 0 } = GALLERY.get(example) as Example;
  const cells = rows.split(";").map((row) => row.trim().split(/\s+/));
  return { source: { states: words[language][1].split(","), cells, time }, damping, from, to, example };
}

/** Whether the numbers are no longer those that an example's lesson speaks of. */
export function isEdited({ example = "", source }: Model): boolean {
  return (
    GALLERY.has(example) &&
    String((source as Grid).cells) !== String((exampleModel(example, "en").source as Grid).cells)
  );
}

/** An example's states in another language, if they have not been renamed. */
export function translatedStates({ example = "", source }: Model, language: Language): string[] | undefined {
  const words = GALLERY.get(example)?.words;
  const states = String((source as Grid).states);
  if (!words || states === words[language][1]) return undefined;
  return Object.values(words).some(([, given]) => given === states) ? words[language][1].split(",") : undefined;
}
