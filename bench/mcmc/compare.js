// Effective draws a second of `ergodic mcmc` with its default settings, beside emcee, warm-up included.
// Usage, after a build: PYTHON=python3 node bench/mcmc/compare.js [gaussian | schools], where that Python has emcee.
// Ours is the whole command, from the start of Node to the diagnostics. emcee's is its sampling alone, with the
// better of two numbers of walkers. Each side counts its worst parameter.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { precision } from "./gaussian.mjs";

const path = (name) => fileURLToPath(new URL(name, import.meta.url));
const SEEDS = [1, 2, 3, 4, 5];
const TARGETS = {
  gaussian: { model: "gaussian.mjs", walkers: [128, 512], job: { precision: [...precision], steps: 20_000, thin: 50 } },
  schools: { model: "../../examples/eight-schools.mjs", walkers: [64, 512], job: { steps: 5000, thin: 10 } },
};

function ours(model, seed, flags) {
  const words = [path("../../dist/cli.cjs"), "mcmc", path(model), "--json", "--seed", seed, ...flags];
  const started = performance.now();
  const { essBulk } = JSON.parse(execFileSync(process.execPath, words.map(String)));
  return { seconds: (performance.now() - started) / 1000, effective: Math.min(...essBulk) };
}

function peer(job) {
  return JSON.parse(execFileSync(process.env.PYTHON ?? "python3", [path("peer.py")], { input: JSON.stringify(job) }));
}

const rate = ({ effective, seconds }) => effective / seconds;
const median = (runs) => runs.toSorted((a, b) => rate(a) - rate(b))[runs.length >> 1];

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TARGETS)) {
  const { model, walkers, job } = TARGETS[name];
  const peers = walkers.map((count) => [`emcee, ${count} walkers`, peer({ ...job, walkers: count, seed: 1 })]);
  const runs = [
    ["ergodic", median(SEEDS.map((seed) => ours(model, seed, [])))],
    ["ergodic, one thread", median(SEEDS.map((seed) => ours(model, seed, ["--threads", 1])))],
    ...peers,
  ];
  const best = Math.max(...peers.map(([, run]) => rate(run)));
  const row = (run) => ({
    seconds: Number(run.seconds.toFixed(2)),
    "effective draws": Math.round(run.effective),
    "a second": Math.round(rate(run)),
    ratio: Number((rate(run) / best).toFixed(1)),
  });
  console.log(name);
  console.table(Object.fromEntries(runs.map(([who, run]) => [who, row(run)])));
}
