import { network, queue, simulate, staff, staffPeriods } from "ergodic/queue";
import { range } from "../shapes.js";

const servers = (count) => ({ arrival: 0.9 * count, service: 1, servers: count });
const impatient = (count) => ({ arrival: 1.1 * count, service: 1, servers: count, patience: 2 });
const day = (count) => range(count).map((at) => ({ period: `p${at}`, arrival: 100 + (at % 48) * 20 }));
const line = (count) =>
  range(count).map((at) => ({
    station: `s${at}`,
    arrival: 1 / count,
    service: 2,
    routes: at + 1 < count ? { [`s${at + 1}`]: 0.9 } : {},
  }));
const none = () => ({});

export default [
  {
    name: "queue.queue",
    shapes: { servers, impatient },
    size: 100_000,
    run: (model) => queue({ ...model, within: 0.01 }),
  },
  {
    name: "queue.staff",
    shapes: { servers },
    size: 100_000,
    run: ({ arrival }) => staff({ arrival, service: 1, serviceLevel: 0.8, within: 0.01 }),
  },
  {
    name: "queue.staffPeriods",
    shapes: { day },
    size: 300,
    run: (periods) => staffPeriods(periods, { service: 20, serviceLevel: 0.8, within: 0.005 }),
  },
  { name: "queue.network", shapes: { line }, size: 1000, run: (stations) => network(stations) },
  {
    name: "queue.simulate",
    shapes: { customers: () => servers(3) },
    size: 500_000,
    small: 100,
    run: (model, customers) => simulate({ ...model, customers, seed: 1 }),
  },
  {
    name: "queue.simulate",
    variant: "by default",
    shapes: { servers, impatient },
    size: 500,
    run: (model) => simulate({ ...model, seed: 1 }),
  },
  {
    name: "ergodic queue",
    shapes: { servers },
    size: 100_000,
    files: none,
    args: ({ arrival }, count) => `--arrival ${arrival} --service 1 --servers ${count}`,
  },
  {
    name: "ergodic queue simulate",
    shapes: { customers: none },
    size: 500_000,
    small: 100,
    files: none,
    args: (_, count) => `--arrival 9 --service 1 --servers 10 --variation 0.5 --customers ${count} --seed 1`,
  },
  {
    name: "ergodic queue staff",
    shapes: { day },
    size: 200,
    files: (periods) => ({ "day.csv": `period,arrivals per hour\n${periods.map(Object.values).join("\n")}` }),
    args: "day.csv --service-time 3min --service-level 80% --within 20s -o roster.csv",
  },
  {
    name: "ergodic queue network",
    shapes: { line },
    size: 50,
    power: 2,
    files: (stations) => ({
      "stations.csv": [
        ["station", "arrival", "service", ...stations.map(({ station }) => station)],
        ...stations.map(({ station, arrival, service, routes }) => [
          station,
          arrival,
          service,
          ...stations.map((to) => routes[to.station] ?? ""),
        ]),
      ].join("\n"),
    }),
    args: "stations.csv",
  },
];
