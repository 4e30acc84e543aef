import { fit, poisson, simulate, simulateStream, test } from "ergodic/poisson";
import { range, uniforms } from "../shapes.js";

function times(count) {
  const random = uniforms();
  let now = 0;
  return range(count).map(() => (now -= Math.log(1 - random())));
}
const counts = (count, random = uniforms()) => ({ counts: range(count).map(() => Math.floor(6 * random())) });
const table = (count) => ({ times: range(count + 1), rates: range(count).map((at) => 1 + (at % 3)) });
const files = (arrivals) => ({ "arrivals.csv": `time\n${arrivals.join("\n")}` });
const none = () => ({});

export default [
  {
    name: "poisson.poisson",
    shapes: { table, mean: { make: (rate) => rate, size: 1e6 } },
    size: 100_000,
    run: (rate) => poisson({ rate, time: 3, events: 2 }),
  },
  { name: "poisson.fit", shapes: { times }, size: 200_000, run: (arrivals) => fit(arrivals) },
  { name: "poisson.test", shapes: { times, counts }, size: 30_000, small: 30, run: (data) => test(data, { seed: 1 }) },
  {
    name: "poisson.simulate",
    shapes: { paths: none },
    size: 30_000,
    run: (_, paths) => simulate({ rate: 3, time: 1, paths, size: { mean: 5, sd: 2 }, seed: 1 }),
  },
  {
    name: "poisson.simulateStream",
    shapes: { table },
    size: 100_000,
    run: (rate) => [...simulateStream({ rate, seed: 1 })],
  },
  {
    name: "ergodic poisson",
    shapes: { mean: none },
    size: 1e6,
    files: none,
    args: (_, rate) => `--rate ${rate} --time 1 --events ${rate}`,
  },
  {
    name: "ergodic poisson simulate",
    shapes: { events: none },
    size: 50_000,
    files: none,
    args: (_, rate) => `--rate ${rate} --time 1 --seed 1 -o arrivals.csv`,
  },
  { name: "ergodic poisson fit", shapes: { times }, size: 30_000, files, args: "arrivals.csv" },
  { name: "ergodic poisson test", shapes: { times }, size: 30_000, small: 30, files, args: "arrivals.csv" },
];
