import type { Example } from "./gallery.js";

/** Chains of rates. All but the transplant's are made up. */
export const RATE_EXAMPLES = {
  pumps: {
    rows: "0 0.2 0; 2 0 0.1; 0 2 0",
    to: 2,
    words: {
      en: [
        "Two pumps",
        "both,one,none",
        "Each pump fails 0.1 times an hour, and one repairer mends 2 an hour. The shares settle within a few hours, yet the first moment with no pump at all is 115 hours away on average.",
      ],
      zh: [
        "两台水泵",
        "两台,一台,全停",
        "每台水泵每小时故障 0.1 次，一名维修工每小时可修好 2 台。各状态的比例几小时内就稳定下来，但首次全停平均要等 115 小时。",
      ],
    },
  },
  transplant: {
    rows: "0 0.128 0 0.042; 0.225 0 0.343 0.04; 0 0.131 0 0.306; 0 0 0 0",
    to: 3,
    words: {
      en: [
        "Heart transplant",
        "well,mild,severe,dead",
        "Yearly rates of artery disease after a transplant. The mean time to the last state is the life expectancy, and the curve of arrivals is survival upside down. Rates as fitted by Jackson (2011) to Papworth Hospital's patients.",
      ],
      zh: [
        "心脏移植",
        "健康,轻度,重度,死亡",
        "移植后动脉病变的年速率。到达最后一个状态的平均时间就是预期寿命，到达曲线则是倒过来的生存曲线。速率为杰克逊（2011）对帕普沃思医院患者的拟合结果。",
      ],
    },
  },
  barber: {
    rows: "0 3 0 0 0; 2 0 3 0 0; 0 4 0 3 0; 0 0 4 0 3; 0 0 0 4 0",
    to: 4,
    words: {
      en: [
        "Barber shop",
        "0,1,2,3,4",
        "Three customers come an hour; two barbers each serve two, and two chairs wait. A state that is left fast gets many visits but little time, so the long run is not the count of visits.",
      ],
      zh: [
        "理发店",
        "0,1,2,3,4",
        "每小时来三位顾客；两位理发师每小时各服务两位，另有两把椅子供等候。离开得快的状态被访问得多，停留的时间却少，所以长期比例不同于访问次数的比例。",
      ],
    },
  },
  folding: {
    rows: "0 1e6 0; 2.5e5 0 1e-6; 0 3e-7 0",
    to: 2,
    words: {
      en: [
        "Fast and slow",
        "bound,free,folded",
        "A molecule binds and comes free a million times a second, and folds once in a fortnight. Choose a span of 1e-5 to see the first balance form, and 5,000,000 to see the second.",
      ],
      zh: [
        "快与慢",
        "结合,游离,折叠",
        "分子每秒结合、游离约一百万次，却要两周才折叠一次。把时间跨度选为 1e-5，可看到第一个平衡的形成；选为 5,000,000，可看到第二个。",
      ],
    },
  },
} satisfies Record<string, Example>;
