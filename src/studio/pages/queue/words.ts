import { counted, grouped } from "../../../core/words.js";
import { translated } from "../../settings.js";

export const words = translated({
  en: {
    gallery: "Examples",
    examples: {
      calls: [
        "Call centre",
        "Twelve agents for ten erlangs of calls. Take one away, and the wait triples; take two, and the queue never settles.",
      ],
      till: ["One till", "Busy four fifths of the time, and yet the mean wait is four times the service."],
      wash: ["Car wash", "The same load as the till, but every service takes just as long. That halves the wait."],
      impatient: [
        "Impatient callers",
        "More calls than nine agents can take. The queue settles all the same, since callers give up.",
      ],
      parking: [
        "Car park",
        "Nobody waits: whoever finds it full drives on. How many do so depends only on the mean stay.",
      ],
      repair: ["Repair shop", "Twelve machines and two repairers. The more are broken, the fewer are left to break."],
    },
    live: (hours: string) => `The queue after ${hours} h`,
    scene: (waiting: number, busy: number, servers: number) =>
      `${grouped(waiting)} waiting, ${busy} of ${counted(servers, "server")} busy`,
    tally: (arrived: number, blocked: number, abandoned: number) =>
      `${grouped(arrived)} arrived, ${grouped(blocked)} turned away, ${grouped(abandoned)} gave up. A step is about one arrival.`,
    settings: "Settings",
    names: {
      arrival: "Arrivals an hour",
      serviceTime: "Mean service (min)",
      servers: "Servers",
      variation: "Variation of service",
      room: "Places to wait",
      patience: "Mean patience (min)",
      population: "Population",
      within: "Serve within (min)",
    },
    eachArrival: "An hour, for each",
    unlimited: "no limit",
    beside: (name: string) => `${name}: this run, and the theory`,
    heads: ["measure", "so far", "long run"],
    measures: {
      utilization: "Utilization",
      waitProbability: "Have to wait",
      serviceLevel: "Served in time",
      meanWait: "Mean wait (min)",
      meanInQueue: "Mean number waiting",
      blockingProbability: "Turned away",
      abandonProbability: "Give up",
    },
    unstable: (load: string, fewest: number) =>
      `The load is ${load}, so the queue grows without limit. It needs at least ${counted(fewest, "server")}.`,
    noFormula: "No exact formula covers this queue, so the run is all there is to go by.",
    needed: (servers: number, within: number) =>
      `To serve 80% within ${within} min takes ${counted(servers, "server")}.`,
    drop: "Drop a table of arrivals by period to staff each one.",
    close: "Close the file",
    roster: "Servers for each period",
    trace: { title: "Number in the system, lately", x: "hours", y: "customers", key: "long-run mean" },
    census: { title: "Number in the system", x: "customers", y: "share of the time", key: "theory" },
    waiting: { title: "Share who wait longer than a time", x: "minutes", y: "share of customers", key: "theory" },
    rosterWords: { title: "Servers needed in each period", x: "servers", key: "offered load" },
    run: "this run",
  },
  zh: {
    gallery: "示例",
    examples: {
      calls: ["呼叫中心", "十二名坐席承接十爱尔朗的话务。少一人，等待时间变为三倍；少两人，队列就永远无法稳定。"],
      till: ["单个收银台", "只有五分之四的时间在忙，平均等待却是服务时间的四倍。"],
      wash: ["洗车机", "负载与收银台相同，但每次服务用时完全一样，等待时间因此减半。"],
      impatient: ["没耐心的来电者", "来电多于九名坐席的处理能力，但因为有人放弃等待，队列仍会稳定。"],
      parking: ["停车场", "没有人排队：车位已满就离开。离开的比例只取决于平均停留时间。"],
      repair: ["维修车间", "十二台机器，两名维修工。坏的越多，还能出故障的就越少。"],
    },
    live: (hours: string) => `${hours} 小时后的队列`,
    scene: (waiting: number, busy: number, servers: number) =>
      `${grouped(waiting)} 人等待，${servers} 个服务台中 ${busy} 个在忙`,
    tally: (arrived: number, blocked: number, abandoned: number) =>
      `已到达 ${grouped(arrived)} 人，被拒 ${grouped(blocked)} 人，放弃 ${grouped(abandoned)} 人。一步约为一次到达。`,
    settings: "设置",
    names: {
      arrival: "每小时到达数",
      serviceTime: "平均服务时间（分）",
      servers: "服务台数",
      variation: "服务时间变异系数",
      room: "等待位置数",
      patience: "平均耐心（分）",
      population: "顾客总数",
      within: "目标等待时间（分）",
    },
    eachArrival: "每位每小时到达数",
    unlimited: "不限",
    beside: (name: string) => `${name}：本次运行与理论值`,
    heads: ["指标", "到目前为止", "长期"],
    measures: {
      utilization: "利用率",
      waitProbability: "需要等待",
      serviceLevel: "按时得到服务",
      meanWait: "平均等待（分）",
      meanInQueue: "平均排队人数",
      blockingProbability: "被拒绝",
      abandonProbability: "放弃等待",
    },
    unstable: (load: string, fewest: number) =>
      `负载为 ${load}，队列会无限增长。至少需要 ${grouped(fewest)} 个服务台。`,
    noFormula: "这种队列没有精确公式，只能参考模拟结果。",
    needed: (servers: number, within: number) =>
      `要让 80% 的顾客在 ${within} 分钟内得到服务，需要 ${grouped(servers)} 个服务台。`,
    drop: "拖入各时段到达量的表格，即可为每个时段排班。",
    close: "关闭文件",
    roster: "各时段的服务台数",
    trace: { title: "最近的系统内人数", x: "小时", y: "人数", key: "长期均值" },
    census: { title: "系统内人数", x: "人数", y: "时间占比", key: "理论值" },
    waiting: { title: "等待超过某一时间的比例", x: "分钟", y: "顾客占比", key: "理论值" },
    rosterWords: { title: "各时段所需的服务台数", x: "服务台数", key: "话务量" },
    run: "本次运行",
  },
});
