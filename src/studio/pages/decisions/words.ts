import { counted, grouped } from "../../../core/words.js";
import { translated } from "../../settings.js";

const en = {
  gallery: "Examples",
  examples: { classic: "Four by three", cliff: "The cliff", lake: "Frozen lake", maze: "Maze" },
  heading: "A grid world",
  lesson:
    "Entering a goal pays 1 and a hole costs 1; both end the episode. Paint the world, and see the best way through it, how value iteration finds that, and how a learner does without a map.",
  world: "The world",
  brushes: "Paint with",
  cells: { "#": "Wall", G: "Goal", H: "Hole", S: "Start", ".": "Floor" } as Record<string, string>,
  moves: { up: "up", right: "right", down: "down", left: "left" } as Record<string, string>,
  cell: (row: number, column: number) => `Row ${row}, column ${column}`,
  painting: "Click or drag to paint. The arrow keys move, and Space paints.",
  undo: "Undo",
  redo: "Redo",
  rules: "Rules",
  discount: "Discount",
  slip: "Chance to slip sideways",
  stepReward: "Reward for each move",
  height: "Rows",
  width: "Columns",
  watch: "Watch",
  modes: { best: "The best policy", sweeps: "Value iteration", learner: "A learner" },
  about: {
    best: "Each cell shows what the best play earns from there, and its best move. A faint arrow is just as good.",
    sweeps:
      "Each sweep looks one step further ahead, so values spread out from the goal and the arrows turn to follow.",
    learner:
      "The learner knows only what it has tried. The cells show its own estimates, and the yellow frame is where it stands.",
  },
  method: "Method",
  methods: {
    "q-learning": "Q-learning",
    "double-q": "Double Q",
    sarsa: "SARSA",
    "td-lambda": "TD(λ)",
    "monte-carlo": "Monte Carlo",
    reinforce: "REINFORCE",
    "actor-critic": "Actor-critic",
    "dyna-q": "Dyna-Q",
    model: "Estimate and plan",
  },
  solved: (best: string, bound: string) => `The start is worth ${best}, with a proved error of at most ${bound}.`,
  swept: (sweeps: number, reached: string, best: string) =>
    `After ${counted(sweeps, "sweep")} the start is worth ${reached}. In the end it is worth ${best}.`,
  learnt: (steps: number, episodes: number, reached: string, best: string) =>
    `After ${counted(steps, "step")} and ${counted(episodes, "episode")}, its arrows truly earn ${reached} from the start. The best earn ${best}.`,
  noStart: "With no start painted, these are means over all floors.",
  curve: { title: "Worth of the start", x: "step", y: "value", key: "the best" },
  dismiss: "Dismiss",
};

const zh: typeof en = {
  gallery: "示例",
  examples: { classic: "四乘三", cliff: "悬崖", lake: "冰湖", maze: "迷宫" },
  heading: "网格世界",
  lesson:
    "进入终点得 1，掉入陷阱失 1，两者都会结束回合。画出这个世界，看看最优的走法、价值迭代如何找到它，以及没有地图的学习者如何摸索。",
  world: "世界",
  brushes: "画笔",
  cells: { "#": "墙", G: "终点", H: "陷阱", S: "起点", ".": "地面" },
  moves: { up: "上", right: "右", down: "下", left: "左" },
  cell: (row, column) => `第 ${row} 行第 ${column} 列`,
  painting: "点击或拖动即可绘制。方向键移动，空格键绘制。",
  undo: "撤销",
  redo: "重做",
  rules: "规则",
  discount: "折扣因子",
  slip: "侧滑概率",
  stepReward: "每步奖励",
  height: "行数",
  width: "列数",
  watch: "观察",
  modes: { best: "最优策略", sweeps: "价值迭代", learner: "学习者" },
  about: {
    best: "每格显示从该处出发的最优价值和最优动作。浅色箭头表示同样好的动作。",
    sweeps: "每迭代一次就多看一步，于是价值从终点向外扩散，箭头随之转向。",
    learner: "学习者只知道自己试过的事。每格显示它自己的估计，黄框是它所在的位置。",
  },
  method: "方法",
  methods: {
    ...en.methods,
    "q-learning": "Q 学习",
    "double-q": "双 Q 学习",
    "monte-carlo": "蒙特卡洛",
    "actor-critic": "演员-评论家",
    model: "估计模型后规划",
  },
  solved: (best, bound) => `起点的价值为 ${best}，已证明误差不超过 ${bound}。`,
  swept: (sweeps, reached, best) => `迭代 ${grouped(sweeps)} 次后，起点的价值为 ${reached}，最终为 ${best}。`,
  learnt: (steps, episodes, reached, best) =>
    `经过 ${grouped(steps)} 步、${grouped(episodes)} 个回合，按它的箭头从起点出发实际可得 ${reached}，最优为 ${best}。`,
  noStart: "未画起点，以上为所有地面格的平均值。",
  curve: { title: "起点的价值", x: "步数", y: "价值", key: "最优" },
  dismiss: "关闭",
};

export const words = translated({ en, zh });
